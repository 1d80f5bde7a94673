"""The rows of a column as objects that compare as they do, also where no result could show them."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT, DType, object_array
from .._inputs import Coded, Column, Fields, Lists, LogicalType
from . import times
from .conversion import convert
from .frozen import Freezer
from .instants import Moment, MomentKind
from .objects import LIST, Frozen


def moment_kind(logical_type: LogicalType, dtype: DType) -> MomentKind:
    if logical_type.kind == "time":
        return "naive" if dtype.kind == "M" else "duration"
    return "aware" if logical_type.kind == "instant" else "clock"


def comparable(x: Any, context: LogicalType) -> np.ndarray:
    """Return a flat array, codes or a column as objects. A column's nulls are None."""
    if isinstance(x, Coded):
        if len(x) < len(x.categories):  # convert whichever are fewer
            return comparable(x.without_codes(), context)
        return comparable(x.categories, context)[x.codes]
    if isinstance(x, Column):
        return x.filled(partial(_of_values, logical_type=x.type, context=context), None, OBJECT)
    converted, _ = convert(NUMPY, x, NUMPY.dtype_of(x), OBJECT)
    return converted


def _of_values(values: Any, logical_type: LogicalType, context: LogicalType) -> np.ndarray:
    kind = logical_type.kind
    if kind in ("time", "instant"):
        return _moments(values, moment_kind(logical_type, values.dtype))
    if kind == "clock":  # Python's own where they can be, to meet other objects as they are
        result = _moments(values, "clock")
        is_whole = values.astype("m8[us]") == values
        result[is_whole] = logical_type.spell(values[is_whole])
        return result
    if kind in ("list", "map"):
        return _of_lists(values, context, are_maps=kind == "map")
    if kind == "record":
        return _of_records(values, logical_type.names, context)
    return logical_type.spell(values)


def _moments(values: np.ndarray, kind: MomentKind) -> np.ndarray:
    tick = times.tick_attoseconds(values.dtype)
    return object_array(Moment(kind, n * tick) for n in values.view(np.int64).tolist())


def _freezer(context: LogicalType) -> Freezer:
    return Freezer(typed_times=True, maps=context.has_maps)


def _items(x: Any, context: LogicalType) -> list[Any]:
    return _freezer(context).items(comparable(x, context).tolist())


def _of_lists(lists: Lists, context: LogicalType, *, are_maps: bool) -> np.ndarray:
    column, slices = lists.end_to_end()
    if are_maps:
        entries = _rows(column.values, context)
        of_entries = _freezer(context).of_entries
        return object_array(of_entries(entries[part]) for part in slices)
    items = _items(column, context)
    return object_array(Frozen([LIST, *items[part]]) for part in slices)


def _of_records(fields: Fields, names: tuple[str, ...] | None, context: LogicalType) -> np.ndarray:
    rows = _rows(fields, context)
    if names is None:
        return object_array(map(Frozen, rows))
    has_dicts = len(set(names)) == len(names)
    of_pairs = _freezer(context).of_entries if has_dicts else Frozen
    return object_array(of_pairs(list(zip(names, row, strict=True))) for row in rows)


def _rows(fields: Fields, context: LogicalType) -> list[tuple[Any, ...]]:
    return list(zip(*(_items(column, context) for column in fields.columns), strict=True))
