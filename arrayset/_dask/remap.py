"""remap: every chunk meets all the keys and values."""

from __future__ import annotations

import math
from collections.abc import Sized
from dataclasses import replace
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import OBJECT, Array
from .._inputs import Call, has_dtype, require_order
from .._ops import NO_DEFAULT, FixedStore, RemapRequest
from .._ops.remap_values import is_one_object
from .._ops.replacements import as_one_object
from . import pieces
from .graph import All, Chunks, as_array, each
from .operands import as_dask, from_plain, lazily, merged_along, refuse_out, with_chunks
from .sharing import SharedSet, ask, share
from .units import check_same_unit


class _Table(NamedTuple):
    """The values as tasks get them, and what stands for them while the graph is built."""

    values: Any  # plain data, or a stage of one task
    example_keys: Any
    example_values: Any
    entry_shape: tuple[int, ...]
    holds_objects: bool


def remap(
    request: RemapRequest, x: Any, keys: Any, values: Any, default: Any = NO_DEFAULT
) -> da.Array:
    refuse_out(request.out)
    if default is NO_DEFAULT:
        raise ValueError(
            "remap would have to compute x to raise for an absent element; pass default="
        )
    require_order(x=x, keys=keys, values=values)
    check_same_unit({"values": values, "default": default})
    if as_dask(x) is None and as_dask(keys) is None:
        x = from_plain("x", x, da.empty(0), request.axis)
    elements, shared = share({"x": x, "keys": keys}, request.axis, in_flat_order={"keys"})
    in_task = replace(request, axis=shared.axis)
    if as_dask(keys) is None and as_dask(values) is None:
        no_entries = ask(_ops.remap, replace(in_task, dtype=None), elements.empty, keys, values)
        table = _Table(values, keys, values, no_entries.shape[1:], no_entries.dtype == OBJECT)
    else:
        table = _lazy_table(keys, values, shared, request.axis)

    entry_chunks = tuple((length,) for length in table.entry_shape)
    chunks = elements.task_chunks + entry_chunks
    shape = tuple(map(sum, chunks))
    if table.holds_objects and not table.entry_shape and is_one_object(default, shape):
        default = as_one_object(default)
    example_default = default
    if as_dask(default) is not None or _rank(default) > len(table.entry_shape):
        default = _aligned(default, elements.array, chunks)
        example_default = _without_entries(default, table.entry_shape)
    examples = (table.example_keys, table.example_values, example_default)
    meta = ask(_ops.remap, in_task, elements.empty, *examples)
    # No chunk may choose a dtype of its own by the values that it happens to hold.
    in_task = replace(in_task, dtype=meta.dtype)
    answers = each(_remap, in_task, elements.array, shared.stage, table.values, default)
    return with_chunks(as_array(answers, chunks, meta), elements.result_chunks + entry_chunks)


def _lazy_table(keys: Any, values: Any, shared: SharedSet, axis: int | None) -> _Table:
    """Gather the values in one task, where they or the keys are lazy."""
    array = lazily("values", values, model=da.empty(0))
    lazy_keys = as_dask(keys)
    if lazy_keys is None:
        key_shape = Call({"keys": keys}, axis).operands[0].shape
        example_keys = []
    else:
        key_shape = lazy_keys.shape
        example_keys = shared.example
    holds_objects = array.dtype == OBJECT
    if not array.ndim:  # a scalar serves every key
        if as_dask(values) is None:
            return _Table(values, example_keys, values, (), holds_objects)
        return _Table(array, example_keys, _without_entries(array, ()), (), holds_objects)
    is_shaped_like_keys = axis is None and array.shape[: len(key_shape)] == key_shape
    entry_shape = array.shape[len(key_shape) :] if is_shaped_like_keys else array.shape[1:]
    in_flat_order = merged_along("values", array, range(1, array.ndim))
    stage = each(_as_table, All(in_flat_order), entry_shape)
    example_values = _without_entries(array, entry_shape)
    return _Table(stage, example_keys, example_values, entry_shape, holds_objects)


def _rank(default: Any) -> int:
    if isinstance(default, (list, tuple, range)):
        return np.ndim(default)
    if hasattr(default, "shape"):
        return len(default.shape)
    return 1 if has_dtype(default) and isinstance(default, Sized) else 0  # Arrow's have no shape


def _without_entries(array: da.Array, entry_shape: tuple[int, ...]) -> Array:
    empty = pieces.no_values(array._meta)
    return array_namespace(empty).reshape(empty, (0, *entry_shape))


def _as_table(chunks: list[Array], entry_shape: tuple[int, ...]) -> Array:
    joined = pieces.concat(chunks)
    return array_namespace(joined).reshape(joined, (-1, *entry_shape))


def _aligned(default: Any, elements: da.Array, chunks: Chunks) -> da.Array:
    """Return the default as an array with a chunk for each chunk of the result."""
    array = lazily("default", default, model=elements)
    if array.ndim < len(chunks) and not math.isnan(elements.size):
        return da.broadcast_to(array.rechunk(-1), tuple(map(sum, chunks)), chunks)
    if array.ndim == len(chunks):
        array = with_chunks(array, chunks)
    if array.numblocks != tuple(map(len, chunks)):
        raise ValueError(
            f"default must be a scalar or have the result's shape, got shape {array.shape}; "
            "if sizes are unknown, call compute_chunk_sizes() first"
        )
    return array


def _remap(
    request: RemapRequest, chunk: Array, keys: FixedStore, values: Any, default: Any
) -> Array:
    return ask(_ops.remap, request, chunk, keys, values, default)
