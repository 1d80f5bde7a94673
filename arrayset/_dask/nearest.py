"""nearest: every chunk meets all the keys, and brings its own part of `atol` and of the groups."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from .. import _ops
from .._backends import library_of
from .._dtypes import Array
from .._inputs import (
    Call,
    Columns,
    arrays_in,
    columns,
    frames,
    require_order,
    split_columns,
    to_numpy,
)
from .._inputs.names import check_column_order
from .._inputs.units import Unit, check_units
from .._ops import FixedStore, NearestRequest
from .._ops.nearest_groups import KEY_GROUPS, X_GROUPS, check_shape
from .._ops.nearest_tolerance import lone_unit_error
from . import pieces
from .graph import All, Stage, each
from .operands import as_dask, from_plain, lazily, merged_along, refuse_raise, with_chunks
from .sharing import share
from .units import units_of_container


class _Groups(NamedTuple):
    of_keys: Stage  # of one task, whose value is a `FixedStore`; None without groups
    of_x: tuple[da.Array, ...] = ()  # one array or several columns, each in the chunks of x


def nearest(
    request: NearestRequest,
    x: Any,
    keys: Any,
    atol: Any = None,
    x_groups: Any = None,
    key_groups: Any = None,
) -> da.Array:
    refuse_raise(request.missing)
    require_order(x=x, keys=keys, atol=atol, **{X_GROUPS: x_groups, KEY_GROUPS: key_groups})
    atol = _without_unit(atol, units_of_container("x", x) + units_of_container("keys", keys))
    if as_dask(x) is None and as_dask(keys) is None:
        x = from_plain("x", x, _model_like(keys), axis=None)
    elements, shared = share({"x": x, "keys": keys}, axis=None, in_flat_order={"keys"})

    example_atol = atol
    if as_dask(atol) is not None or _has_axes(atol):
        atol = lazily("atol", atol, _model_like(None, elements.array))
        atol = _aligned("atol", atol, elements.array) if atol.ndim else atol
        example_atol = pieces.no_values(atol._meta)
    meta = _ops.nearest(request, elements.empty, shared.example, example_atol)
    groups = _Groups(None) if x_groups is None else _groups(x_groups, key_groups, elements.array)
    arguments = (elements.array, shared.stage, atol, groups.of_keys, *groups.of_x)
    return elements.elementwise(each(_nearest, request, *arguments), meta)


def _nearest(
    request: NearestRequest,
    chunk: Array,
    keys: FixedStore,
    atol: Any,
    key_groups: FixedStore | None,
    *x_groups: Array,
) -> Array:
    groups = () if key_groups is None else (_joined(x_groups), key_groups)
    return _ops.nearest(request, chunk, keys, atol, *groups)


def _has_axes(atol: Any) -> bool:
    return atol is not None and bool(Call({"atol": atol}).operands[0].shape)


def _joined(arrays: tuple[Array, ...]) -> Any:
    return arrays[0] if len(arrays) == 1 else Columns(arrays)


def _without_unit(atol: Any, operand_units: tuple[Unit, ...]) -> Any:
    """Check the unit of `atol` and drop it, since the chunks that it meets may have lost theirs."""
    units = units_of_container("atol", atol)
    if not units:
        return atol
    if not operand_units:
        raise lone_unit_error()
    check_units([*operand_units, *units])
    array = as_dask(atol)
    return _magnitude(atol) if array is None else array.map_blocks(_magnitude, dtype=array.dtype)


def _magnitude(quantity: Any) -> np.ndarray:
    return to_numpy("atol", quantity, np.dtype(np.float64), rows=False)


def _model_like(data: Any, chunks_like: da.Array | None = None) -> da.Array:
    """Return an array beside which Python's floats are rounded as they would be beside `data`."""
    array = as_dask(data)
    if array is not None:
        return array
    dtype = getattr(data, "dtype", None)
    has_floats = isinstance(dtype, np.dtype) and dtype.kind == "f"
    if chunks_like is not None and library_of(chunks_like._meta) != "numpy":
        return chunks_like.astype(np.float64)
    return da.empty(0, dtype=dtype if has_floats else np.float64)


def _aligned(name: str, array: da.Array, x: da.Array, *, may_have_rows: bool = False) -> da.Array:
    """Return an array of the shape of `x`, or of its rows, with a chunk for each chunk of `x`."""
    if may_have_rows and (array.ndim, x.ndim) == (2, 1):
        array = merged_along(name, array, range(1, 2))
        shape = array.shape[:1]
    else:
        shape = array.shape
    are_sizes_known = not math.isnan(sum(shape) + sum(x.shape))
    if are_sizes_known or len(shape) != x.ndim:
        check_shape(name, shape, "x", x.shape)
        return with_chunks(array, x.chunks)
    if array.numblocks[: x.ndim] != x.numblocks:
        raise ValueError(
            f"{name} must have the chunks of x, since their sizes are unknown; "
            "call compute_chunk_sizes() first"
        )
    return array


def _groups(x_groups: Any, key_groups: Any, x: da.Array) -> _Groups:
    given = {X_GROUPS: x_groups, KEY_GROUPS: key_groups}
    check_column_order(
        {name: frames.stand_in(data) for name, data in given.items()}, frames_are_rows=True
    )
    x_groups, key_groups = (
        columns(data) if frames.is_any_frame(data) else data for data in given.values()
    )
    key_columns = arrays_in([key_groups])
    if isinstance(key_groups, Columns) and as_dask(x_groups) is None:
        x_columns = split_columns(X_GROUPS, x_groups, len(key_columns), None)
    else:
        x_columns = list(arrays_in([x_groups]))
    models = key_columns if len(key_columns) == len(x_columns) else [None] * len(x_columns)
    of_x = []
    for column, model in zip(x_columns, models, strict=True):
        array = lazily(X_GROUPS, column, _model_like(model, x))
        of_x.append(_aligned(X_GROUPS, array, x, may_have_rows=True))
    return _Groups(each(_store, *map(_whole, key_columns)), tuple(of_x))


def _whole(data: Any) -> Any:
    """Return a stage of one task whose value is all of a lazy array, or other data as it is."""
    array = as_dask(data)
    if array is None:
        return data
    return each(pieces.concat, All(merged_along(KEY_GROUPS, array, range(1, array.ndim))))


def _store(*arrays: Any) -> FixedStore:
    return FixedStore(_joined(arrays), None)
