"""Keys of several columns travel through a graph as NumPy records."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import dask.array as da
import numpy as np

from .._backends import library_of
from .._dtypes import OBJECT
from .._inputs import Columns, check_same_shapes, split_columns, traits_in
from .._keys.meaning import as_read
from .._ops import Request
from .operands import as_dask, lazily

_FIELD = "column {}"


def by_records(
    function: Callable[..., Any], request: Request, *operands: Any, compared_operands: int | None
) -> Any:
    """Call a lazy function on operands of which some are `Columns`.

    The first `compared_operands`, or all, become records. Records in the result become tuples.
    """
    compared = operands[:compared_operands]
    others = operands[len(compared) :]
    count = next(len(data.arrays) for data in compared if isinstance(data, Columns))
    names = [f"operand {number}" for number in range(1, len(compared) + 1)]
    split = {
        name: split_columns(name, data, count, None)
        for name, data in zip(names, compared, strict=True)
    }
    models = [_model_among(same_column) for same_column in zip(*split.values(), strict=True)]
    records = [_packed(name, columns, models) for name, columns in split.items()]
    if request.axis is not None and any(array.ndim > 1 for array in records):
        raise ValueError("axis= on columns of several axes cannot be lazy; compute() them first")
    return _unpacked(function(request, *records, *others))


def _model_among(columns: Sequence[Any]) -> da.Array:
    """Return the first lazy column, as which Python's floats are rounded; else one of float64."""
    for column in columns:
        array = as_dask(column)
        if array is not None:
            return array
    return da.empty(0)


def _packed(name: str, columns: list[Any], models: list[da.Array]) -> da.Array:
    """Return the columns of one operand as an array of records."""
    arrays = [lazily(name, column, model) for column, model in zip(columns, models, strict=True)]
    shapes = {
        f"column {number} of {name}": tuple(-1 if math.isnan(n) else int(n) for n in array.shape)
        for number, array in enumerate(arrays)
    }
    check_same_shapes("column", shapes)
    other_libraries = {library_of(array._meta) for array in arrays} - {"numpy"}
    if other_libraries:
        raise TypeError(
            f"{name} has columns of {other_libraries.pop()} chunks, which have no records to "
            "travel in; stack them and pass axis=0, or compute() them first"
        )
    meta = _as_records(*(array._meta for array in arrays))
    axes = tuple(range(meta.ndim))
    arrays_and_axes = (item for array in arrays for item in (array, axes))
    return da.blockwise(_as_records, axes, *arrays_and_axes, dtype=meta.dtype, meta=meta)


def _as_records(*chunks: np.ndarray) -> np.ndarray:
    # A record cannot hold NumPy's strings of any length.
    fields = [
        (_FIELD.format(number), OBJECT if chunk.dtype.kind == "T" else chunk.dtype)
        for number, chunk in enumerate(chunks)
    ]
    records = np.empty(chunks[0].shape, fields)
    for (field, _), chunk in zip(fields, chunks, strict=True):
        # Records carry no marks, so nulls travel as NaN.
        has_nulls = chunk.dtype == OBJECT and "nulls" in traits_in(chunk)
        records[field] = as_read(chunk, frozenset({"nulls"})) if has_nulls else chunk
    if not any(map(np.ma.isMA, chunks)):
        return records
    masks = [np.ma.getmaskarray(chunk) for chunk in chunks]
    return np.ma.MaskedArray(records, np.any(masks, axis=0))


def _unpacked(result: Any) -> Any:
    if type(result) is tuple:
        return tuple(map(_unpacked, result))
    if isinstance(result, da.Array) and getattr(result.dtype, "names", None):
        return tuple(result[field] for field in result.dtype.names)
    return result


def as_columns(chunk: Any) -> Any:
    """Return a chunk as the columns that it was made of, if it was."""
    fields = getattr(chunk.dtype, "names", None) or ()
    if _FIELD.format(0) not in fields:
        return chunk
    return Columns(tuple(chunk[field] for field in fields))
