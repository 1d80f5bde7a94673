"""Arguments as Dask arrays whose chunks hold whole elements."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import dask.array as da
import numpy as np
from array_api_compat import array_namespace
from dask.base import tokenize

from .._backends import library_of
from .._dtypes import OBJECT, Array
from .._inputs import (
    NO_TRAITS,
    Call,
    Marked,
    Traits,
    check_same,
    checked_axis,
    has_dtype,
    marked,
    to_numpy,
    traits_in,
)
from .graph import All, Stage, as_array, each, exact_token
from .pieces import flatten


def as_dask(data: Any) -> da.Array | None:
    """The Dask array that `data` is or wraps; `__array__` would compute a wrapped one."""
    if isinstance(data, da.Array):
        return data
    if hasattr(type(data), "to_dask_array"):  # a Dask DataFrame's column
        return _of_frame(data)
    inner = data.data if hasattr(type(data), "__dask_graph__") else None  # xarray
    return inner if isinstance(inner, da.Array) else None


def _of_frame(data: Any) -> da.Array:
    """Dask's own conversion drops zones, forgets what is null, and rounds a frame to one dtype."""
    dtypes = set(data.dtypes) if data.ndim == 2 else {data.dtype}
    meta = to_numpy("a Dask frame", data._meta, OBJECT, rows=False)
    is_zoned = any(getattr(dtype, "tz", None) for dtype in dtypes)
    if not is_zoned and (len(dtypes) == 1 or meta.dtype == OBJECT):
        array = data.to_dask_array()
        may_be_null = array.dtype.kind not in "biu" and dtypes != {OBJECT}
        return _marked(array, frozenset({"nulls"})) if may_be_null else array
    return data.map_partitions(_exact_partition, meta.dtype, meta=meta, enforce_metadata=False)


def _marked(array: da.Array, traits: Traits) -> da.Array:
    if not traits:
        return array
    return array.map_blocks(_mark_chunk, sorted(traits), meta=marked(array._meta, traits))


def _mark_chunk(chunk: Array, traits: list[Any]) -> Array:
    return marked(chunk, frozenset(traits))


def _exact_partition(partition: Any, dtype: np.dtype[Any]) -> np.ndarray:
    values = to_numpy("a partition", partition, dtype, rows=False)
    if values.dtype != dtype:
        raise TypeError(
            f"a Dask frame holds values that the dtype {dtype} of its cells would round; "
            "pass columns(frame[a], frame[b], ...), or cast it to object"
        )
    return values


def dask_arrays(axis: int | None, **arguments: Any) -> list[da.Array]:
    """Every argument as a Dask array; at least one is one already."""
    lazy = {name: as_dask(data) for name, data in arguments.items()}
    model = next(array for array in lazy.values() if array is not None)
    arrays = [
        from_plain(name, arguments[name], model, axis) if array is None else array
        for name, array in lazy.items()
    ]
    # Objects are reduced and sorted before they meet the other operand, but in the light of it.
    context = frozenset().union(*(traits_in(array._meta) for array in arrays)) - {"nulls"}
    return [_marked(a, context - traits_in(a._meta)) if a.dtype == OBJECT else a for a in arrays]


def check_library(name: str, data: Any, model: da.Array) -> None:
    if (library := library_of(data)) not in (None, "numpy", library_of(model._meta)):
        raise TypeError(
            f"{name} is a {library} array and the other operand is a Dask array of "
            f"{library_of(model._meta)} chunks; convert one so that both are of the same library"
        )


def from_plain(name: str, data: Any, model: da.Array, axis: int | None) -> da.Array:
    check_library(name, data, model)
    if library_of(data) is None:
        dtype = Call({"model": model._meta}).operands[0].dtype
        untyped = not has_dtype(data)
        data = to_numpy(name, data, dtype, rows=axis is not None)
        if untyped and data.shape == (0,):
            shape = [
                0 if axis is None or i == axis % model.ndim else n
                for i, n in enumerate(model.shape)
            ]
            data = np.empty(shape[:1] if axis is None else shape, model.dtype)
    chunks = -1 if data.dtype.hasobject or not data.size else "auto"
    data = np.asanyarray(data) if np.isscalar(data) else data
    traits, data = (
        (data.traits, np.asarray(data)) if isinstance(data, Marked) else (NO_TRAITS, data)
    )
    key = f"plain-{tokenize(exact_token(data), chunks)}"
    return _marked(da.from_array(data, chunks, key, asarray=False), traits)


def whole_along(name: str, array: da.Array, axes: range, first: Any = None) -> da.Array:
    """Merge the chunks along `axes`; `first` says how to chunk axis 0 if any were merged."""
    split = [axis for axis in axes if array.numblocks[axis] > 1]
    if any(math.isnan(array.shape[axis]) for axis in split):
        raise ValueError(
            f"{name} has chunks of unknown size along an axis that must be merged here; "
            "call compute_chunk_sizes() on it first"
        )
    chunks: dict[int, Any] = dict.fromkeys(split, -1)
    if split and first and not math.isnan(array.size) and not array.dtype.hasobject:
        chunks[0] = first
    return array.rechunk(chunks) if split else array


def with_chunks(result: da.Array, chunks: tuple[tuple[Any, ...], ...]) -> da.Array:
    """Undo `whole_along`."""
    changed = {
        axis: wanted
        for axis, wanted in enumerate(chunks)
        if not math.isnan(sum(wanted)) and wanted != result.chunks[axis]
    }
    return result.rechunk(changed) if changed else result


@dataclass
class Side:
    """An operand arranged for tasks: any rows lie along axis 0, each within one chunk."""

    array: da.Array
    axis: int | None  # 0 or None, as tasks pass it on
    chunks: tuple[tuple[Any, ...], ...]  # of an elementwise result

    @classmethod
    def of(cls, name: str, array: da.Array, axis: int | None, *, in_order: bool = False) -> Side:
        """With `in_order`, the chunks follow one another in the flattened array."""
        if axis is not None:
            array = da.moveaxis(array, checked_axis(name, axis, array.ndim), 0)
        chunks = array.chunks if axis is None else array.chunks[:1]
        if axis is not None or in_order:
            array = whole_along(name, array, range(1, array.ndim), "auto" if axis is None else None)
        return cls(array, None if axis is None else 0, chunks)

    @property
    def empty(self) -> Array:
        """A piece with no elements."""
        meta = self.array._meta
        if self.axis is None:
            return flatten(meta, None)[:0]
        if math.isnan(sum(self.array.shape[1:])):
            raise ValueError("the rows have an unknown shape; call compute_chunk_sizes() first")
        return array_namespace(meta).reshape(meta, (0, *self.array.shape[1:]))

    def offsets(self) -> Stage:
        """One task with the position of each chunk's first element, and last the total."""
        return running_total(each(_element_count, self.array, self.axis))

    def elementwise(self, answers: Stage, meta: Array) -> da.Array:
        own = self.array.chunks[: len(self.chunks)]
        return with_chunks(as_array(answers, own, meta), self.chunks)


def sides(axis: int | None, in_order: tuple[bool, bool], **arguments: Any) -> list[Side]:
    arrays = zip(arguments, dask_arrays(axis, **arguments), in_order, strict=True)
    found = {name: Side.of(name, array, axis, in_order=order) for name, array, order in arrays}
    check_same("row", {name: side.empty.shape[1:] for name, side in found.items()})
    return list(found.values())


def running_total(sizes: Stage) -> Stage:
    return each(_accumulate, All(sizes))


def _accumulate(sizes: list[int]) -> list[int]:
    return list(accumulate(sizes, initial=0))


def _element_count(chunk: Array, axis: int | None) -> int:
    return math.prod(chunk.shape if axis is None else chunk.shape[:1])


def refuse_out(out: Any) -> None:
    if out is not None:
        raise TypeError("out cannot be filled lazily; use the returned Dask array, or store() it")
