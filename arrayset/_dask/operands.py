"""Arguments as Dask arrays whose chunks hold whole elements."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

import dask
import dask.array as da
import numpy as np
from array_api_compat import array_namespace

from .._backends import NUMPY, library_of
from .._dtypes import OBJECT, Array
from .._inputs import (
    NULLABLE,
    PLAIN,
    Call,
    LogicalType,
    Marked,
    Operand,
    check_same_shapes,
    checked_axis,
    common_type,
    has_dtype,
    marked,
    to_numpy,
    type_in,
)
from .._inputs.containers import is_fits_table, unlabelled
from .._inputs.stored_text import TextRule, storage_of
from .graph import All, Chunks, Stage, as_array, each
from .pieces import no_values
from .snapshots import snapshot
from .tokens import token_of


def as_dask(data: Any) -> da.Array | None:
    """Return the Dask array that `data` is or wraps. `__array__` would compute a wrapped one."""
    if isinstance(data, da.Array):
        return data
    if hasattr(type(data), "to_dask_array"):  # a Dask DataFrame or its column
        return _of_frame(data)
    if not hasattr(type(data), "__dask_graph__"):
        return None
    inner = unlabelled(data)  # from xarray
    inner = getattr(inner, "magnitude", inner)  # from pint
    return inner if isinstance(inner, da.Array) else None


def _of_frame(data: Any) -> da.Array:
    """Convert a frame. Dask's own way drops zones, forgets nulls, and rounds cells to one dtype."""
    dtypes = set(data.dtypes) if data.ndim == 2 else {data.dtype}
    meta = to_numpy("a Dask frame", data._meta, OBJECT, rows=False)
    is_zoned = any(getattr(dtype, "tz", None) for dtype in dtypes)
    if not is_zoned and (len(dtypes) == 1 or meta.dtype == OBJECT):
        array = data.to_dask_array()
        may_be_null = array.dtype.kind not in "biu"
        return _marked(array, NULLABLE) if may_be_null else array
    return data.map_partitions(_exact_partition, meta.dtype, meta=meta, enforce_metadata=False)


def _exact_partition(partition: Any, dtype: np.dtype[Any]) -> np.ndarray:
    values = to_numpy("a partition", partition, dtype, rows=False)
    if values.dtype != dtype:
        raise TypeError(
            f"a Dask frame holds values that the dtype {dtype} of its cells would round; "
            "pass columns(frame[a], frame[b], ...), or cast it to object"
        )
    return values


def _marked(array: da.Array, logical_type: LogicalType) -> da.Array:
    """Let every chunk carry the rules of a type, unless it has them already."""
    mark = partial(marked, logical_type=common_type(logical_type))
    meta = mark(array._meta)
    return array if meta is array._meta else array.map_blocks(mark, meta=meta)


def dask_arrays(arguments: dict[str, Any], axis: int | None = None) -> dict[str, da.Array]:
    """Return every argument as a Dask array, by its name. At least one must be lazy already."""
    lazy = {name: as_dask(data) for name, data in arguments.items()}
    model = next(array for array in lazy.values() if array is not None)
    arrays = {
        name: from_plain(name, arguments[name], model, axis) if array is None else array
        for name, array in lazy.items()
    }
    alike = with_text_alike(list(arguments.values()), list(arrays.values()))
    arrays = dict(zip(arguments, alike, strict=True))
    # Objects are reduced and sorted before they meet the other operand, but in the light of it.
    context = common_type(*(type_in(array._meta) for array in arrays.values()))
    for name, array in arrays.items():
        if array.dtype == OBJECT:
            arrays[name] = _marked(array, replace(context, nullable=False))
    return arrays


def with_text_alike(given: Sequence[Any], arrays: Sequence[da.Array]) -> list[da.Array]:
    """Decode and strip the text of arrays, as the containers that they were made of ask.

    This comes first, since chunks are sorted before they meet, and lose their class on the way.
    """
    examples = []
    for data, array in zip(given, arrays, strict=True):
        if isinstance(array._meta, np.ndarray):
            storage = storage_of(data if as_dask(data) is None else array._meta, array.dtype)
            examples.append(Operand.of("a chunk", NUMPY, np.empty(0, array.dtype), storage))
    if not any(example.type.is_stored_text for example in examples):
        return list(arrays)
    change = partial(_with_rule, rule=TextRule.of(examples, objects_are_text=True))
    return [array.map_blocks(change, meta=change(array._meta)) for array in arrays]


def _with_rule(chunk: np.ndarray, rule: TextRule) -> np.ndarray:
    values = rule.applied_to_array(np.asarray(chunk))
    if np.ma.isMA(chunk):
        return np.ma.MaskedArray(values, np.ma.getmaskarray(chunk))
    own = type_in(chunk)
    return marked(values, replace(PLAIN, nullable=own.nullable, has_records=own.has_records))


def lazily(name: str, data: Any, model: da.Array) -> da.Array:
    """Return one argument as a Dask array, whether or not it is lazy already."""
    array = as_dask(data)
    return from_plain(name, data, model, axis=None) if array is None else array


def check_library(name: str, data: Any, model: da.Array) -> None:
    library = library_of(data)
    if library not in (None, "numpy", library_of(model._meta)):
        raise TypeError(
            f"{name} is a {library} array and the other operand is a Dask array of "
            f"{library_of(model._meta)} chunks; convert one so that both are of the same library"
        )


def from_plain(name: str, data: Any, model: da.Array, axis: int | None) -> da.Array:
    """Return data in memory as a Dask array. It is read as it would be beside `model`."""
    check_library(name, data, model)
    is_array = library_of(data) is not None and not is_fits_table(data)
    array = data if is_array else _read_beside(name, data, model, axis)
    chunks = -1 if array.dtype.hasobject or not array.size else "auto"
    if np.isscalar(array):
        array = np.asanyarray(array)
    logical_type = type_in(array)
    if isinstance(array, Marked):
        array = np.asarray(array)
    if array.dtype.hasobject:  # Dask copies the array, but not the lists that it may hold
        array = snapshot(array)
    # What "auto" comes to depends on Dask's settings.
    key = f"plain-{token_of((array, dask.config.get('array.chunk-size')))}"
    return _marked(da.from_array(array, chunks, key, asarray=False), logical_type)


def _read_beside(name: str, data: Any, model: da.Array, axis: int | None) -> np.ndarray:
    dtype = Call({"model": model._meta}).operands[0].dtype
    array = to_numpy(name, data, dtype, rows=axis is not None)
    if has_dtype(data) or array.shape != (0,):
        return array
    # An empty list stands for no elements of the model's dtype and row shape.
    if axis is None:
        return np.empty(0, model.dtype)
    shape = [0 if i == axis % model.ndim else length for i, length in enumerate(model.shape)]
    return np.empty(shape, model.dtype)


def merged_along(name: str, array: da.Array, axes: range, *, resplit: bool = False) -> da.Array:
    """Merge the chunks along `axes`. With `resplit`, axis 0 is cut so that they stay small."""
    split_axes = [axis for axis in axes if array.numblocks[axis] > 1]
    if not split_axes:
        return array
    if any(math.isnan(array.shape[axis]) for axis in split_axes):
        raise ValueError(
            f"{name} has chunks of unknown size along an axis that must be merged here; "
            "call compute_chunk_sizes() on it first"
        )
    chunks: dict[int, Any] = dict.fromkeys(split_axes, -1)
    if resplit and not math.isnan(array.size) and not array.dtype.hasobject:
        chunks[0] = "auto"
    return array.rechunk(chunks)


def with_chunks(array: da.Array, chunks: Chunks) -> da.Array:
    """Rechunk the leading axes whose wanted chunks are known. This undoes `merged_along`."""
    changed = {
        axis: wanted
        for axis, wanted in enumerate(chunks)
        if not math.isnan(sum(wanted)) and wanted != array.chunks[axis]
    }
    return array.rechunk(changed) if changed else array


@dataclass
class Side:
    """An operand arranged for tasks: any rows lie along axis 0, each within one chunk."""

    array: da.Array
    axis: int | None  # 0 or None, as tasks pass it on
    result_chunks: Chunks  # of an elementwise result, which follows the argument's chunks

    @classmethod
    def of(
        cls, name: str, array: da.Array, axis: int | None, *, in_flat_order: bool = False
    ) -> Side:
        """Arrange an array. With `in_flat_order`, its chunks follow one another when flattened."""
        later_axes = range(1, array.ndim)
        if axis is not None:
            rows = da.moveaxis(array, checked_axis(name, axis, array.ndim), 0)
            return cls(merged_along(name, rows, later_axes), axis=0, result_chunks=rows.chunks[:1])
        arranged = merged_along(name, array, later_axes, resplit=True) if in_flat_order else array
        return cls(arranged, axis=None, result_chunks=array.chunks)

    @property
    def empty(self) -> Array:
        """A piece with no elements."""
        meta = self.array._meta
        if self.axis is None:
            return no_values(meta)
        if math.isnan(sum(self.array.shape[1:])):
            raise ValueError("the rows have an unknown shape; call compute_chunk_sizes() first")
        return array_namespace(meta).reshape(meta, (0, *self.array.shape[1:]))

    @property
    def task_chunks(self) -> Chunks:
        """The chunks of an elementwise result, as the tasks make it."""
        return self.array.chunks[: len(self.result_chunks)]

    def offsets(self) -> Stage:
        """Return one task with the position of each chunk's first element, and last the total."""
        return running_total(each(_element_count, self.array, self.axis))

    def elementwise(self, answers: Stage, meta: Array) -> da.Array:
        """Return the array of a stage that has answered each chunk's elements."""
        return with_chunks(as_array(answers, self.task_chunks, meta), self.result_chunks)


def sides(
    arguments: dict[str, Any], axis: int | None, *, in_flat_order: Container[str]
) -> list[Side]:
    """Arrange every argument. `in_flat_order` names those in which positions matter."""
    arranged = {
        name: Side.of(name, array, axis, in_flat_order=name in in_flat_order)
        for name, array in dask_arrays(arguments, axis).items()
    }
    check_same_shapes("row", {name: side.empty.shape[1:] for name, side in arranged.items()})
    return list(arranged.values())


def running_total(sizes: Stage) -> Stage:
    """Return one task with the sum of the sizes before each, and last the total."""
    return each(_accumulate, All(sizes))


def _accumulate(sizes: list[int]) -> list[int]:
    return list(accumulate(sizes, initial=0))


def _element_count(chunk: Array, axis: int | None) -> int:
    return math.prod(chunk.shape if axis is None else chunk.shape[:1])


def refuse_out(out: Any) -> None:
    if out is not None:
        raise TypeError("out cannot be filled lazily; use the returned Dask array, or store() it")


def refuse_raise(missing: Any) -> None:
    if isinstance(missing, str) and missing == "raise":
        raise ValueError(
            "missing='raise' would have to compute the Dask array; "
            "pass an integer such as -1 and test for it"
        )
