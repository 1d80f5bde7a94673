"""Physical units. Converting between them rounds, so that is left to the caller."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import frames
from .containers import has_dtype, is_column


class Unit(NamedTuple):
    name: str  # of the argument that has it
    unit: Any
    field: str | None = None  # in a table of records, each field has its own


def units_of(name: str, data: Any, field: str | None = None) -> tuple[Unit, ...]:
    if hasattr(type(data), "colnames"):  # astropy's tables
        return sum((units_of(name, data[own], own) for own in data.colnames), ())
    if frames.is_frame(data):
        units = [getattr(dtype, "units", None) for dtype in getattr(data, "dtypes", ())]
    elif is_column(data):  # any label of a pandas column may pass for an attribute
        units = [getattr(getattr(data, "dtype", None), "units", None)]
    else:
        units = [getattr(data, attribute, None) for attribute in ("unit", "units")]
    # A string is only a label, and an array is a field or a coordinate of that name.
    real = (u for u in units if not (u is None or isinstance(u, str) or has_dtype(u)))
    return tuple(Unit(name, unit, field) for unit in real)


def check_units(units: list[Unit]) -> None:
    firsts: dict[str | None, Unit] = {}
    for name, unit, field in units:
        first, wanted, _ = firsts.setdefault(field, Unit(name, unit))
        # pint refuses to compare the units of two registries, as after unpickling.
        if unit is not wanted and str(unit) != str(wanted) and unit != wanted:
            raise TypeError(
                f"{first} has the unit {str(wanted)!r} and {name} has {str(unit)!r}, and "
                f"converting may round; convert one first, as with .to({str(wanted)!r})"
            )
