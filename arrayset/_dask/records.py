"""Keys of several columns travel through a graph as NumPy records."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np

from .._backends import NUMPY, library_of
from .._dtypes import OBJECT
from .._inputs import Call, Columns, check_same_shapes, split_columns, traits_in
from .._inputs.stored_text import records_of
from .._keys import missing_elements
from .._keys.meaning import as_read, none_mask
from .._ops import PairRequest, Request, UnionRequest
from .operands import as_dask, lazily, with_text_alike

_FIELD = "column {}"
_OWNER = "owner"  # the field that has the number of the operand, in keys that match nothing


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
    by_column = list(zip(*split.values(), strict=True))
    models = list(map(_model_among, by_column))
    by_place = [
        _as_arrays(names, same_column, model)
        for same_column, model in zip(by_column, models, strict=True)
    ]
    places = list(map(_Place.of, by_column, by_place))
    # Records carry no marks, so every null travels as NaN. For None to find those, NaN must equal
    # NaN, and one more field then keeps apart the keys whose NaN was to match nothing.
    needs_owner = any(place.none_finds_nulls for place in places) and not _merges_nans(request)
    records = []
    for number, arrays in enumerate(zip(*by_place, strict=True)):
        pack = partial(_as_records, places=places, owner=number + 1 if needs_owner else None)
        records.append(_packed(names[number], arrays, pack))
    if request.axis is not None and any(array.ndim > 1 for array in records):
        raise ValueError("axis= on columns of several axes cannot be lazy; compute() them first")
    if needs_owner and isinstance(request, PairRequest):
        request = replace(request, equal_nan=True)
    return _unpacked(function(request, *records, *others))


class _Place(NamedTuple):
    """What the columns in one place of all operands say about nulls."""

    has_nulls: bool  # one is a column of a frame or the like
    none_finds_nulls: bool  # and another holds Python's objects, perhaps with None

    @classmethod
    def of(cls, columns: Sequence[Any], arrays: Sequence[da.Array]) -> _Place:
        has_nulls = may_hold_none = False
        for column, array in zip(columns, arrays, strict=True):
            if "nulls" in traits_in(array._meta):
                has_nulls = True
            elif array.dtype == OBJECT:
                is_lazy = as_dask(column) is not None
                may_hold_none |= (
                    is_lazy or none_mask(np.ravel(np.array(column, object))) is not None
                )
        return cls(has_nulls, none_finds_nulls=has_nulls and may_hold_none)


def _merges_nans(request: Request) -> bool:
    return isinstance(request, UnionRequest) or bool(getattr(request, "equal_nan", False))


def _as_arrays(names: list[str], columns: Sequence[Any], model: da.Array) -> list[da.Array]:
    """Return the columns in one place of all operands as Dask arrays."""
    arrays = [lazily(name, column, model) for name, column in zip(names, columns, strict=True)]
    return with_text_alike(columns, arrays)


def _model_among(columns: Sequence[Any]) -> da.Array:
    """Return the first lazy column, as which Python's floats are rounded; else one of float64."""
    for column in columns:
        array = as_dask(column)
        if array is not None:
            return array
    return da.empty(0)


def _packed(name: str, arrays: Sequence[da.Array], pack: Callable[..., np.ndarray]) -> da.Array:
    """Return the columns of one operand as an array of records."""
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
    meta = pack(*(array._meta for array in arrays))
    axes = tuple(range(meta.ndim))
    arrays_and_axes = (item for array in arrays for item in (array, axes))
    return da.blockwise(pack, axes, *arrays_and_axes, dtype=meta.dtype, meta=meta)


def _as_records(*chunks: np.ndarray, places: list[_Place], owner: int | None) -> np.ndarray:
    """Put columns side by side. With an `owner`, keys that match nothing get it as a last field."""
    fields = {}
    for number, (chunk, place) in enumerate(zip(chunks, places, strict=True)):
        values = np.asarray(chunk)
        if values.dtype.kind == "T":  # a record cannot hold NumPy's strings of any length
            values = values.astype(OBJECT)
        elif values.dtype == OBJECT and place.has_nulls:
            values = as_read(values, frozenset({"nulls"}))
        fields[_FIELD.format(number)] = values
    if owner is not None:
        is_unmatchable = np.any(list(map(_unmatchable, chunks, places)), axis=0)
        fields[_OWNER] = np.where(is_unmatchable, owner, 0)
    records = records_of(fields, chunks[0].shape)
    if not any(map(np.ma.isMA, chunks)):
        return records
    mask: Any = np.ma.make_mask_none(records.shape, records.dtype)
    for number, chunk in enumerate(chunks):
        mask[_FIELD.format(number)] = np.ma.getmaskarray(chunk)
    return np.ma.MaskedArray(records, mask)


def _unmatchable(chunk: np.ndarray, place: _Place) -> np.ndarray:
    """Flag the NaNs and nulls of a column that match nothing without `equal_nan`."""
    (operand,) = Call({"chunk": chunk}).operands
    is_found_by_none = place.none_finds_nulls and "nulls" in operand.traits
    missing = None if is_found_by_none else missing_elements(NUMPY, operand)
    if missing is None:
        return np.zeros(chunk.shape, bool)
    missing = missing.reshape(chunk.shape)
    return missing if operand.mask is None else missing & ~operand.mask


def _unpacked(result: Any) -> Any:
    if type(result) is tuple:
        return tuple(map(_unpacked, result))
    if isinstance(result, da.Array) and getattr(result.dtype, "names", None):
        return tuple(result[field] for field in result.dtype.names if field != _OWNER)
    return result


def as_columns(chunk: Any) -> Any:
    """Return a chunk as the columns that it was made of, if it was."""
    fields = getattr(chunk.dtype, "names", None) or ()
    if _FIELD.format(0) not in fields:
        return chunk
    return Columns(tuple(chunk[field] for field in fields))
