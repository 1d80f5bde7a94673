"""remap: every chunk meets all the keys and values."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from .._inputs import Call, require_order
from .._ops import FixedStore
from . import pieces
from .graph import All, as_array, each
from .membership import Shared, ask, share
from .operands import as_dask, from_plain, refuse_out, whole_along, with_chunks


def remap(
    x: Any,
    members: Any,
    values: Any,
    *default: Any,
    equal_nan: bool = False,
    axis: int | None = None,
    out: Any = None,
) -> da.Array:
    refuse_out(out)
    if not default:
        raise ValueError(
            "remap would have to compute x to raise for an absent element; pass default="
        )
    require_order(x=x, keys=members, values=values)
    if as_dask(x) is None and as_dask(members) is None:
        x = from_plain("x", x, da.empty(0), axis)
    own, shared = share({"x": x, "keys": members}, axis)
    table = _Table(values, shared, members, axis)
    entry_shape, (fallback,) = table.example.shape[1:] if table.is_lazy else None, default
    eager, empty = partial(ask, partial(_ops.remap, equal_nan=equal_nan), shared.axis), own.empty
    if entry_shape is None:
        entry_shape = eager(empty, table.keys, table.example).shape[1:]
    chunks = (*own.array.chunks[: len(own.chunks)], *((length,) for length in entry_shape))
    example = fallback
    is_list = isinstance(fallback, list)
    rank = len(np.shape(fallback) if is_list else getattr(fallback, "shape", ()))
    if as_dask(fallback) is not None or rank > len(entry_shape):
        fallback = _aligned(fallback, own.array, chunks)
        example = _without_elements(fallback, entry_shape)
    meta = eager(empty, table.keys, table.example, example)
    answers = each(_remap, eager, own.array, shared.stage, table.stage, fallback, meta.dtype)
    return with_chunks(as_array(answers, chunks, meta), (*own.chunks, *chunks[len(own.chunks) :]))


class _Table:
    """The values as one task's result, and keys and values from which their dtype follows."""

    def __init__(self, values: Any, shared: Shared, members: Any, axis: int | None) -> None:
        lazy_values, lazy_keys = as_dask(values), as_dask(members)
        self.is_lazy = lazy_values is not None or lazy_keys is not None
        self.stage: Any = values
        self.keys, self.example = shared.example, values
        if not self.is_lazy:
            return
        array = (
            from_plain("values", values, da.empty(0), None) if lazy_values is None else lazy_values
        )
        shape = (
            Call({"keys": members}, axis).operands[0].shape
            if lazy_keys is None
            else lazy_keys.shape
        )
        rank = len(shape) if axis is None and array.shape[: len(shape)] == shape else 1
        self.example = _without_elements(array, array.shape[rank:])
        self.keys = [] if lazy_keys is None else shared.example
        array = whole_along("values", array, range(1, array.ndim))
        self.stage = each(_as_table, All(array), array.shape[rank:])


def _without_elements(array: da.Array, entry_shape: tuple[int, ...]) -> Array:
    meta = pieces.flatten(array._meta, None)[:0]
    return array_namespace(meta).reshape(meta, (0, *entry_shape))


def _as_table(chunks: list[Array], entry_shape: tuple[int, ...]) -> Array:
    joined = pieces.concat(chunks)
    return array_namespace(joined).reshape(joined, (-1, *entry_shape))


def _aligned(default: Any, like: da.Array, chunks: tuple[tuple[Any, ...], ...]) -> da.Array:
    array = (
        from_plain("default", default, like, None) if (lazy := as_dask(default)) is None else lazy
    )
    if array.ndim < len(chunks) and not math.isnan(like.size):
        return da.broadcast_to(array.rechunk(-1), tuple(map(sum, chunks)), chunks)
    array = with_chunks(array, chunks) if array.ndim == len(chunks) else array
    if array.numblocks != tuple(map(len, chunks)):
        raise ValueError(
            f"default must be a scalar or have the result's shape, got shape {array.shape}; "
            "if sizes are unknown, call compute_chunk_sizes() first"
        )
    return array


def _remap(
    eager: partial[Array],
    chunk: Array,
    members: FixedStore,
    values: Any,
    default: Any,
    dtype: Any,
) -> Array:
    result = eager(chunk, members, values, default)
    if result.dtype != dtype:
        raise ValueError(
            f"the result's dtype {dtype} cannot hold values and default exactly; cast them to one"
        )
    return result
