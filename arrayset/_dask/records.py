"""Keys of several columns travel through a graph as NumPy records."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np

from .._backends import library_of
from .._dtypes import OBJECT
from .._inputs import Columns, check_same, split_columns, traits_in
from .._keys.meaning import as_read
from .operands import as_dask, from_plain

_FIELD = "column {}"


def by_records(function: Callable[..., Any], *operands: Any, **options: Any) -> Any:
    """Call a lazy function on operands of which some are `Columns`."""
    keyed = 2 if function.__name__ == "remap" else len(operands)  # its values are no keys
    operands, others = operands[:keyed], operands[keyed:]
    count = next(len(data.arrays) for data in operands if isinstance(data, Columns))
    names = [f"operand {number}" for number in range(1, len(operands) + 1)]
    parts = [
        split_columns(name, data, count, None) for name, data in zip(names, operands, strict=True)
    ]
    lazy = [
        [array for array in map(as_dask, column) if array is not None]
        for column in zip(*parts, strict=True)
    ]
    # Python's floats are rounded as the lazy column beside them is, and else not at all.
    models = [next(iter(column), da.empty(0)) for column in lazy]
    records = [_packed(name, own, models) for name, own in zip(names, parts, strict=True)]
    axis = options["layout"].axis if "layout" in options else options.get("axis")
    if axis is not None and any(array.ndim > 1 for array in records):
        raise ValueError("axis= on columns of several axes cannot be lazy; compute() them first")
    return _unpacked(function(*records, *others, **options))


def _packed(name: str, parts: list[Any], models: list[da.Array]) -> da.Array:
    arrays = [
        from_plain(name, part, model, None) if (array := as_dask(part)) is None else array
        for part, model in zip(parts, models, strict=True)
    ]
    shapes = {f"column {i} of {name}": np.nan_to_num(a.shape, nan=-1) for i, a in enumerate(arrays)}
    check_same("column", {own: tuple(map(int, shape)) for own, shape in shapes.items()})
    if others := {library_of(array._meta) for array in arrays} - {"numpy"}:
        raise TypeError(
            f"{name} has columns of {others.pop()} chunks, which have no records to travel in; "
            "stack them and pass axis=0, or compute() them first"
        )
    meta = _as_records(*(array._meta for array in arrays))
    axes = tuple(range(meta.ndim))
    pairs = (item for array in arrays for item in (array, axes))
    return da.blockwise(_as_records, axes, *pairs, dtype=meta.dtype, meta=meta)


def _as_records(*chunks: np.ndarray) -> np.ndarray:
    fields = [
        (_FIELD.format(i), "O" if c.dtype.kind == "T" else c.dtype) for i, c in enumerate(chunks)
    ]
    records = np.empty(chunks[0].shape, fields)
    for (field, _), chunk in zip(fields, chunks, strict=True):
        # Records carry no marks, so nulls travel as NaN.
        is_column = chunk.dtype == OBJECT and "nulls" in traits_in(chunk)
        records[field] = as_read(chunk, frozenset({"nulls"})) if is_column else chunk
    if not any(map(np.ma.isMA, chunks)):
        return records
    return np.ma.MaskedArray(records, np.any(list(map(np.ma.getmaskarray, chunks)), axis=0))


def _unpacked(result: Any) -> Any:
    if type(result) is tuple:
        return tuple(map(_unpacked, result))
    fields = getattr(getattr(result, "dtype", None), "names", None)
    return tuple(result[field] for field in fields) if fields else result


def as_columns(chunk: Any) -> Any:
    """A chunk as the columns that it was made of, if it was."""
    fields = getattr(chunk.dtype, "names", None) or ()
    return Columns(tuple(chunk[field] for field in fields)) if _FIELD.format(0) in fields else chunk
