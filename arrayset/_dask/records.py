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
from .._dtypes import OBJECT, object_array
from .._inputs import Call, Columns, check_same_shapes, has_dtype, split_columns, type_in
from .._inputs.stored_text import records_of
from .._keys import missing_elements
from .._keys.meaning import none_mask
from .._ops import JoinRequest, PairRequest, Request, UnionRequest
from .._ops.join_kinds import has_no_type
from .._ops.results import one_per_column
from .graph import as_array, each
from .operands import as_dask, lazily, with_chunks, with_text_alike
from .pieces import no_values
from .python_data import Shape, read_together
from .units import check_same_unit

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
    # The items of a list of rows are keys, even where all of one column are lists.
    shapes: list[Shape] = ["known" if isinstance(data, Columns) else "flat" for data in compared]
    by_column = []
    for same_column in zip(*split.values(), strict=True):
        named = dict(zip(names, same_column, strict=True))
        check_same_unit(named)
        by_column.append(read_together(named, shapes, rows=False, has_batches=False))
    by_place = [_as_arrays(names, same_column) for same_column in by_column]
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
    if isinstance(request, JoinRequest):
        request = replace(request, untyped_columns=_untyped_places(by_column))
    fill_value = getattr(request, "fill_value", None)
    if fill_value is not None:
        fields = one_per_column("fill_value", fill_value, count) + ([0] if needs_owner else [])
        request = replace(request, fill_value=tuple(fields))  # type: ignore[call-arg]
    return _unpacked(function(request, *records, *others))


class _Place(NamedTuple):
    """What the columns in one place of all operands say about nulls."""

    has_nulls: bool  # one is a column of a frame or the like
    none_finds_nulls: bool  # and another holds Python's objects, perhaps with None

    @classmethod
    def of(cls, columns: Sequence[Any], arrays: Sequence[da.Array]) -> _Place:
        has_nulls = may_hold_none = False
        for column, array in zip(columns, arrays, strict=True):
            if type_in(array._meta).nullable:
                has_nulls = True
            elif array.dtype == OBJECT:
                may_hold_none |= as_dask(column) is not None or _holds_none(column)
        return cls(has_nulls, none_finds_nulls=has_nulls and may_hold_none)


def _holds_none(column: Any) -> bool:
    return none_mask(np.ravel(np.array(column, object))) is not None


def _untyped_places(by_column: list[list[Any]]) -> tuple[int, ...]:
    """Return the numbers of the places where some column was given as objects."""
    return tuple(
        number
        for number, columns in enumerate(by_column)
        if any(has_no_type(column, 0) for column in columns)
    )


def _merges_nans(request: Request) -> bool:
    return isinstance(request, UnionRequest) or bool(getattr(request, "equal_nan", False))


def _as_arrays(names: list[str], columns: Sequence[Any]) -> list[da.Array]:
    """Return the columns in one place of all operands as Dask arrays."""
    named = dict(zip(names, columns, strict=True))
    model = next((array for array in map(as_dask, columns) if array is not None), da.empty(0))
    typed = {name: lazily(name, data, model) for name, data in named.items() if has_dtype(data)}
    # Python's floats are rounded as the first column of floats is, lazy or not.
    if typed:
        floats = [array for array in typed.values() if array.dtype.kind in "fc"]
        model = (floats or list(typed.values()))[0]
    arrays = [typed[name] if name in typed else lazily(name, named[name], model) for name in names]
    return with_text_alike(columns, arrays)


def _packed(name: str, arrays: Sequence[da.Array], pack: Callable[..., np.ndarray]) -> da.Array:
    """Return the columns of one operand as an array of records."""
    other_libraries = {library_of(array._meta) for array in arrays} - {"numpy"}
    if other_libraries:
        raise TypeError(
            f"{name} has columns of {other_libraries.pop()} chunks, which have no records to "
            "travel in; stack them and pass axis=0, or compute() them first"
        )
    aligned = _aligned(name, arrays)
    meta = pack(*(no_values(array._meta) for array in arrays))
    return as_array(each(pack, *aligned), aligned[0].chunks, meta)


def _aligned(name: str, arrays: Sequence[da.Array]) -> list[da.Array]:
    """Cut columns alike. Dask's own way would broadcast a chunk of one value to an empty one."""
    finest = max(arrays, key=lambda array: array.npartitions)
    if any(math.isnan(array.size) for array in arrays):
        if any(array.numblocks != finest.numblocks for array in arrays):
            raise ValueError(
                f"the columns of {name} have chunks of unknown size, which cannot be aligned; "
                "call compute_chunk_sizes() on them first"
            )
        return list(arrays)  # the tasks compare their shapes
    shapes = {f"column {number} of {name}": array.shape for number, array in enumerate(arrays)}
    check_same_shapes("column", shapes)
    if not finest.size:  # Dask leaves the chunks of an empty array as they are
        return list(map(_in_one_chunk, arrays))
    return [with_chunks(array, finest.chunks) for array in arrays]


def _in_one_chunk(empty: da.Array) -> da.Array:
    chunk = each(np.reshape, no_values(empty._meta), empty.shape)
    return as_array(chunk, tuple((length,) for length in empty.shape), empty._meta)


class _Null(float):
    """The NaN as which a null travels among objects. It keeps the None or NA that it stands for."""

    spelling: Any

    @classmethod
    def of(cls, spelling: Any) -> _Null:
        null = cls("nan")
        null.spelling = spelling
        return null


def _with_nulls_as_nan(values: np.ndarray) -> np.ndarray:
    is_null = none_mask(values.reshape(-1))
    if is_null is None:
        return values
    flat = values.flatten()
    flat[is_null] = object_array(map(_Null.of, flat[is_null]))
    return flat.reshape(values.shape)


def _as_records(*chunks: np.ndarray, places: list[_Place], owner: int | None) -> np.ndarray:
    """Put columns side by side. With an `owner`, keys that match nothing get it as a last field."""
    if any(chunk.shape != chunks[0].shape for chunk in chunks):
        raise ValueError(
            f"column shapes differ: {' and '.join(str(chunk.shape) for chunk in chunks)} in chunks "
            "of unknown size; if only the chunks differ, call compute_chunk_sizes() first"
        )
    fields = {}
    for number, (chunk, place) in enumerate(zip(chunks, places, strict=True)):
        values = np.asarray(chunk)
        if values.dtype.kind == "T":  # a record cannot hold NumPy's strings of any length
            values = values.astype(OBJECT)
        elif values.dtype == OBJECT and place.has_nulls:
            values = _with_nulls_as_nan(values)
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
    is_found_by_none = place.none_finds_nulls and operand.type.nullable
    missing = None if is_found_by_none else missing_elements(NUMPY, operand)
    if missing is None:
        return np.zeros(chunk.shape, bool)
    missing = missing.reshape(chunk.shape)
    return missing if operand.mask is None else missing & ~operand.mask


def _unpacked(result: Any) -> Any:
    if type(result) is tuple:
        return tuple(map(_unpacked, result))
    if isinstance(result, da.Array) and getattr(result.dtype, "names", None):
        return tuple(_column(result, field) for field in result.dtype.names if field != _OWNER)
    return result


def _column(records: da.Array, field: str) -> da.Array:
    meta = _column_of_chunk(records._meta, field)
    return as_array(each(_column_of_chunk, records, field), records.chunks, meta)


def _column_of_chunk(records: np.ndarray, field: str) -> np.ndarray:
    values = np.asarray(records)[field]
    if values.dtype == OBJECT:
        spelled = (value.spelling if type(value) is _Null else value for value in values.flat)
        values = object_array(spelled).reshape(values.shape)
    if not np.ma.isMA(records):
        return values
    # NumPy's own field of masked records has a fill value that Dask cannot concatenate.
    mask: Any = np.ma.getmaskarray(records)
    return np.ma.MaskedArray(values, mask[field])


def as_columns(chunk: Any) -> Any:
    """Return a chunk as the columns that it was made of, if it was."""
    fields = getattr(chunk.dtype, "names", None) or ()
    if _FIELD.format(0) not in fields:
        return chunk
    return Columns(tuple(chunk[field] for field in fields))
