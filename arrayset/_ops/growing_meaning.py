"""What the keys of a growing set mean beyond their dtype, and data that is read with that meaning.

The set keeps an example of its first batch, which every call reads in its place. So its unit, its
nulls and its zone count as they would for the batch itself.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY, library_of
from .._dtypes import OBJECT, Number, object_array
from .._inputs import (
    NULLABLE,
    PLAIN,
    Call,
    Columns,
    LogicalType,
    Operand,
    has_dtype,
    is_frame,
    marked,
    split_columns,
)
from .._inputs.containers import is_pandas, unlabelled
from .._inputs.copies import held, needs_container
from .._inputs.held import HeldColumn
from .._inputs.marked import ListWithNulls
from .._inputs.python_data import is_scalar
from .._inputs.units import units_of
from .._keys.meaning import missing_elements
from .growing_dtypes import as_integer_column
from .results import as_result

_NESTING = (list, tuple, range, Set)


def example_for(call: Call, x: Any, like: Operand, axis: int | None, *, equal_nan: bool) -> Any:
    """Return a little data that means what the batch `x` means. `like` is one stored element."""
    if has_masked_parts(like):  # beside one such key, every call compares the masks too
        start = int(np.argmax(call.operands[0].result_mask))
        return _one_key(x, axis, start)
    if isinstance(x, Columns):
        columns = zip(x.arrays, like.parts, strict=True)
        return Columns(
            tuple(example_for(call, *column, axis, equal_nan=equal_nan) for column in columns)
        )
    if not has_dtype(x):
        if call.has_unit:  # the items are quantities
            return held(_head(x, axis))
        is_python_float = np.full((1, values_per_key(like)), _may_hold_python_floats(like))
        return as_argument(call, like, axis, is_python_float if call.gives_numpy else None)
    x = unlabelled(x)
    # Without `equal_nan` no null is stored, and floats are read alike in a column and in an array.
    is_plain = like.dtype.kind in "biufc" and not equal_nan
    stores_nulls = equal_nan and like.type.nullable
    is_special = stores_nulls or (not is_plain and needs_container(x, like))
    if like.parts or is_special or is_frame(x) or units_of("x", x):
        return held(_head(x, axis))
    return as_argument(call, like, axis)


def has_masked_parts(keys: Operand) -> bool:
    return keys.flagged is not None


def brings_first_null(batch: Operand, model: Operand) -> bool:
    """Whether a column's null joins keys whose example does not say that None is a null."""
    if batch.parts and model.parts:
        return any(map(brings_first_null, batch.parts, model.parts))
    if not batch.type.nullable or model.type.nullable or model.parts:
        return False
    is_null = missing_elements(batch.backend, batch)
    return is_null is not None and bool(is_null.any())


def knowing_nulls(example: Any, model: Operand, batch: Operand) -> Any:
    """Return an example, which was read as `model`, that also stands for the nulls of a batch."""
    if has_masked_parts(model) or not brings_first_null(batch, model):
        return example
    if isinstance(example, Columns):
        return Columns(tuple(map(knowing_nulls, example.arrays, model.parts, batch.parts)))
    if isinstance(example, list):
        return ListWithNulls(example)
    if model.parts or library_of(example) != "numpy":
        return example
    (alone,) = Call({"keys": example}).operands
    return _marked_as(np.array(alone.array), alone.type.beside(NULLABLE), example)


def _one_key(x: Any, axis: int | None, position: int) -> Any:
    """Return a copy of the element of a batch at a flat position, in the batch's container."""
    if isinstance(x, Columns):
        return Columns(tuple(_one_key(array, axis, position) for array in x.arrays))
    if axis is None and isinstance(x, np.ndarray):
        x = x.reshape(-1)
    return held(_head(x, axis, position))


def _head(x: Any, axis: int | None, start: int = 0) -> Any:
    """Return as little of a batch as is still read in the same way."""
    if getattr(x, "shape", None) == () or not hasattr(x, "__getitem__"):
        return x
    by_position = x.iloc if is_pandas(x, "Series", "DataFrame") else x  # it may slice by label
    if axis in (None, 0):
        return by_position[start : start + 1]
    if not isinstance(x, np.ndarray):
        return x
    return x[(slice(None),) * (axis % x.ndim) + (slice(start, start + 1),)]


def as_argument(
    call: Call, members: Operand, axis: int | None, is_python_float: np.ndarray | None = None
) -> Any:
    """Return plain data with the values of these members.

    `is_python_float` has a row of flags for each member. Where one is set the data is a list, whose
    Python floats each query rounds to its own precision.
    """
    if has_masked_parts(members):
        data = as_result(call, members, axis)
        return Columns(data) if isinstance(data, tuple) else data
    if members.parts:
        flags: list[Any] = [None] * len(members.parts)
        if is_python_float is not None:
            ends = np.cumsum([part.width for part in members.parts])
            flags = np.split(is_python_float, ends[:-1], axis=1)
        columns = zip(members.parts, flags, strict=True)
        return Columns(tuple(as_argument(call, part, axis, own) for part, own in columns))
    if is_python_float is not None and is_python_float.any() and _fits_a_list(members):
        return unmasked(as_result(call, _as_objects(members, is_python_float), axis)).tolist()
    data = unmasked(as_result(call, members, axis))
    # As NumPy's fixed-width text, other strings would make NULs at the end count for nothing.
    kind = members.dtype.kind
    became_fixed_width = kind in "SU" and not members.type.has_fixed_text(kind)
    return data.tolist() if became_fixed_width and data.size else data


def with_meaning(data: Any, model: Operand, example: Any) -> Any:
    """Give plain data the type and the unit of an example, which was read as `model`."""
    if has_masked_parts(model):
        return data
    if isinstance(data, Columns):
        if not model.parts:
            return data
        examples = split_columns("keys", example, len(model.parts), None)
        return Columns(tuple(map(with_meaning, data.arrays, model.parts, examples)))
    if isinstance(data, list) and isinstance(example, ListWithNulls):
        return ListWithNulls(data)
    if library_of(data) != "numpy":
        return data
    if data.dtype == OBJECT and data.ndim == 1 and not units_of("keys", example):
        integers = as_integer_column(model.with_elements(data, data.shape), model).array
        if integers is not data:
            return HeldColumn(integers)
    may_have_nulls = data.dtype.kind not in "biuSU"
    is_special = may_have_nulls or model.type.is_stored_text
    return _marked_as(data, model.type if is_special else PLAIN, example)


def _marked_as(data: np.ndarray, logical_type: LogicalType, example: Any) -> np.ndarray:
    """Mark an array with a type, and with the unit of an example."""
    units = (found.unit for found in units_of("keys", example) if found.field is None)
    return marked(data, replace(logical_type, unit=next(units, None)))


def unmasked(data: Any) -> Any:
    """Drop the mask that a masked first batch gives to results, unless something is masked."""
    return data.data if np.ma.isMA(data) and not _has_masked_cells(data) else data


def _has_masked_cells(data: np.ma.MaskedArray) -> bool:
    return bool(np.ma.getmaskarray(data).reshape(-1).copy().view(bool).any())


def holds_python_data(example: Any) -> bool:
    """Whether an example, or one of its columns, is a list that may hold Python's floats."""
    if isinstance(example, Columns):
        return any(map(holds_python_data, example.arrays))
    if not isinstance(example, list):
        return False
    return _may_hold_python_floats(Call({"keys": example}).operands[0])


def values_per_key(keys: Operand) -> int:
    return sum(column.width for column in keys.parts or (keys,))


def python_floats_in(x: Any, batch: Operand, axis: int | None) -> np.ndarray:
    """Flag the values of a batch that are Python's floats, with a row for each element."""
    if isinstance(x, Columns):
        columns = zip(x.arrays, batch.parts, strict=True)
        return np.hstack([python_floats_in(data, part, axis) for data, part in columns])
    shape = (batch.size, values_per_key(batch))
    types = set(map(type, x)) if isinstance(x, list) else {type(x)}
    if types == {float} or types == {str}:  # the commonest lists are spared a slower pass
        return np.full(shape, float in types)
    flags = np.fromiter(_float_flags(x), bool)
    if flags.size != shape[0] * shape[1]:  # it holds arrays, or keys that are collections
        return np.zeros(shape, bool)
    if batch.row_shape is not None and axis is not None:
        given_shape = list(batch.row_shape)
        given_shape.insert(axis % (len(given_shape) + 1), batch.size)
        flags = np.moveaxis(flags.reshape(given_shape), axis, 0)
    return flags.reshape(shape)


def _float_flags(data: Any) -> Iterator[bool]:
    for item in data if isinstance(data, _NESTING) else (data,):
        if isinstance(item, (float, complex)):
            yield not isinstance(item, np.generic)
        elif isinstance(item, _NESTING):
            yield from _float_flags(item)
        else:
            yield False


def _may_hold_python_floats(keys: Operand) -> bool:
    return keys.dtype in (Number.float64, Number.complex128) or keys.dtype.kind == "O"


def _fits_a_list(members: Operand) -> bool:
    """Whether a list of the members would be read as the same values, none taken apart."""
    if members.backend is not NUMPY or not _may_hold_python_floats(members):
        return False
    if members.dtype.kind != "O":
        return True
    return all(value is None or is_scalar(value) for value in np.asarray(members.array).flat)


def _as_objects(members: Operand, is_python_float: np.ndarray) -> Operand:
    """Return the members as objects. Floats without a flag become NumPy's, which are exact."""
    values = np.asarray(members.array).astype(object)
    is_exact = ~is_python_float.reshape(values.shape)
    values[is_exact] = object_array(map(_typed_if_float, values[is_exact]))
    return replace(members, array=values, dtype=OBJECT, find_result_dtype=None)


def _typed_if_float(value: Any) -> Any:
    if type(value) is float:
        return np.float64(value)
    return np.complex128(value) if type(value) is complex else value
