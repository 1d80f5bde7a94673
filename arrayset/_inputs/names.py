"""The names of columns. Frames pair by position, so names that say otherwise are refused."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from . import frames
from .column import type_of_column
from .containers import is_astropy_table, is_pandas, is_polars
from .held import HeldColumn


class _Named(NamedTuple):
    """An argument whose columns have names."""

    argument: str  # as messages call it
    data: Any
    names: list[Hashable]
    pairs_by_name: bool  # as records and structs do among themselves


def check_column_order(arguments: dict[str, Any], *, frames_are_rows: bool) -> None:
    """Raise if a name stands in different places in two arguments that pair by position.

    The levels of a `MultiIndex` pair by position, and so do the columns of a frame that is read as
    rows. Records pair by name among themselves, so their order matters only beside one of those.
    """
    by_position = {}
    for argument, data in arguments.items():
        if is_pandas(data, "MultiIndex"):
            by_position[argument] = _unless_default(data.names)
        elif isinstance(data, HeldColumn) and data.level_names is not None:
            by_position[argument] = _unless_default(data.level_names)
        elif frames_are_rows and frames.is_frame(data):
            by_position[argument] = _unless_default(frames.labels_of(data))
    if not by_position:
        return

    named = []
    for argument, data in arguments.items():
        if argument in by_position:
            named.append(_Named(argument, data, by_position[argument], pairs_by_name=False))
        else:
            named.append(_Named(argument, data, list(_field_names(data)), pairs_by_name=True))
    for first, second in combinations(named, 2):
        if not second.pairs_by_name:
            _check_pair(second, model=first)
        elif not first.pairs_by_name:
            _check_pair(first, model=second)


def _field_names(data: Any) -> Sequence[str]:
    """Return the fields of records or of a struct column. Other data has none."""
    if is_astropy_table(data):
        return data.colnames
    if isinstance(data, HeldColumn):
        return type_of_column(data.values).names or ()
    if (fields := frames.struct_fields(data)) is not None:
        return fields
    dtype = data.dtype if hasattr(data, "dtype") else getattr(data, "type", None)  # as Arrow has it
    dtype = getattr(dtype, "pyarrow_dtype", dtype)  # as pandas wraps that
    return getattr(dtype, "names", None) or ()


def _unless_default(labels: Sequence[Hashable]) -> list[Hashable]:
    """Return the labels, or none if they only count the columns."""
    are_default = all(type(label) is int and label == place for place, label in enumerate(labels))
    return [] if are_default else list(labels)


def _places_by_name(names: list[Hashable]) -> dict[Hashable, list[int]]:
    places: dict[Hashable, list[int]] = {}
    for place, name in enumerate(names):
        if name is not None:  # a level of a MultiIndex that has no name
            places.setdefault(name, []).append(place)
    return places


def _check_pair(found: _Named, model: _Named) -> None:
    places = _places_by_name(found.names)
    for name, wanted in _places_by_name(model.names).items():
        if places.get(name, wanted) != wanted:
            reordered, unnamed = _remedies(found, _in_order_of(found.names, model.names))
            raise ValueError(
                f"{model.argument} has the columns {model.names} and {found.argument} has "
                f"{found.names}, so {name!r} stands in different places; to pair by name, reorder "
                f"the columns, as in {reordered}; to pair by position, pass {unnamed}"
            )


def _in_order_of(names: list[Hashable], model: list[Hashable]) -> list[Hashable]:
    """Move each shared name to its place in `model`. The others fill the gaps."""
    others = [name for name in names if name not in model]
    ordered = []
    for name in model:
        if name in names:
            ordered.append(name)
        elif others:
            ordered.append(others.pop(0))
    return ordered + others


def _remedies(found: _Named, order: list[Hashable]) -> tuple[str, str]:
    """Write the code that reorders an argument's columns, and the code that drops their names."""
    argument = found.argument
    if is_pandas(found.data, "MultiIndex"):
        return f"{argument}.reorder_levels({order})", f"columns({argument}.to_frame())"
    if is_pandas(found.data, "DataFrame") or is_polars(found.data):
        return f"{argument}[{order}]", f"columns({argument})"
    return f"{argument}.select({order})", f"columns({argument})"
