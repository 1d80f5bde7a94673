"""Physical units are checked while a graph is built, since its chunks carry only the numbers."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from .._inputs import frames, has_dtype
from .._inputs.containers import unlabelled
from .._inputs.python_data import as_items
from .._inputs.units import Unit, check_units, units_of
from .operands import as_dask


def check_same_unit(arguments: dict[str, Any]) -> None:
    """Raise if two of the arguments, lazy or not, have different units."""
    units: list[Unit] = []
    for name, data in arguments.items():
        if has_dtype(data):
            units += units_of_container(name, data)
    if not units:  # which spares a pass over every list
        return
    for name, data in arguments.items():
        if not has_dtype(data) and isinstance(data, Collection):
            as_items(name, data, units)
    check_units(units)


def units_of_container(name: str, data: Any) -> tuple[Unit, ...]:
    """Return the unit of a quantity, which may also be around a Dask array or be its chunks."""
    data = unlabelled(frames.stand_in(data))
    array = as_dask(data)
    return units_of(name, data) + (() if array is None else units_of(name, array._meta))
