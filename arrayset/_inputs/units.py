"""Physical units. Converting between them rounds, so that is left to the caller."""

from __future__ import annotations

from itertools import chain
from typing import Any, NamedTuple

from . import frames
from .containers import has_dtype, is_astropy_table, is_series
from .held import HeldColumn, HeldFrame


class Unit(NamedTuple):
    """A unit of astropy, pint or unyt, and where it was found."""

    name: str  # of the argument that has it
    unit: Any
    field: str | None = None  # in a table of records, each field has its own


def units_of(name: str, data: Any, field: str | None = None) -> tuple[Unit, ...]:
    """Return the units of a quantity, or of the columns of a table. Most data has none."""
    if is_astropy_table(data):
        by_column = (units_of(name, data[column], field=column) for column in data.colnames)
        return tuple(chain.from_iterable(by_column))
    if isinstance(data, HeldFrame):
        candidates = [column.unit for column in data.columns]
    elif frames.is_frame(data):
        candidates = [getattr(dtype, "units", None) for dtype in getattr(data, "dtypes", ())]
    elif is_series(data):
        return units_of_series(name, data)
    else:
        candidates = [getattr(data, "unit", None), getattr(data, "units", None)]
    return tuple(Unit(name, unit, field) for unit in candidates if _is_unit(unit))


def units_of_series(name: str, data: Any) -> tuple[Unit, ...]:
    """Return the unit of a column's dtype. Any label of the column may pass for an attribute."""
    dtype = getattr(data, "dtype", None)
    unit = data.unit if isinstance(data, HeldColumn) else getattr(dtype, "units", None)
    return (Unit(name, unit),) if _is_unit(unit) else ()


def _is_unit(candidate: Any) -> bool:
    # A string is only a label, and an array is a field or a coordinate of that name.
    return not (candidate is None or isinstance(candidate, str) or has_dtype(candidate))


def check_units(units: list[Unit]) -> None:
    """Raise unless the units of each field are all the same."""
    first_by_field: dict[str | None, Unit] = {}
    for found in units:
        first = first_by_field.setdefault(found.field, found)
        if not _is_same_unit(found.unit, first.unit):
            wanted = str(first.unit)
            raise TypeError(
                f"{first.name} has the unit {wanted!r} and {found.name} has {str(found.unit)!r}, "
                f"and converting may round; convert one first, as with .to({wanted!r})"
            )


def _is_same_unit(unit: Any, other: Any) -> bool:
    # Names come before `==`: pint refuses to compare units of two registries, as after unpickling.
    return unit is other or str(unit) == str(other) or unit == other
