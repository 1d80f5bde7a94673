"""The dtype in which a growing set stores its members, and how it and later batches are fitted."""

from __future__ import annotations

import operator
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT, DType, Number, promote
from .._inputs import NULLABLE, Call, Column, Operand, as_given_to_numpy, type_of
from .._inputs.column import NUMBER
from .._inputs.stored_text import TextRule
from .._keys import convert, missing_elements
from .._keys.encoding import nan_mask
from .._keys.kinds import kind_of
from .._keys.meaning import as_read
from .promotion import as_dtype, unpacked
from .rows_and_columns import as_parts, from_parts


def as_stored(operand: Operand, *, equal_nan: bool) -> Operand:
    """Return elements of the first batch in the form and dtype that all members will have."""
    if operand.parts:
        parts = tuple(as_stored(part, equal_nan=equal_nan) for part in operand.parts)
        return replace(operand, parts=parts)
    x = operand.array
    if isinstance(x, Column) and x.type.kind == "number":
        # Without `equal_nan` its nulls are never stored; with it, floats would round later IDs.
        values = x.values.astype(object) if equal_nan else x.values
        return replace(operand, array=values, dtype=NUMPY.dtype_of(values), find_result_dtype=None)
    return unpacked(operand)


def fitted(call: Call, batch: Operand, like: Operand) -> Operand:
    """Return a batch in the form and dtype of the members. Raise if that would change a value."""
    if batch.parts or like.parts:
        batch = as_parts(batch)
        columns = zip(batch.parts, as_parts(like).parts, strict=True)
        parts = tuple(fitted(call, column, like_column) for column, like_column in columns)
        batch = replace(batch, backend=call.b, parts=parts)
        return batch if like.parts else from_parts(batch, like)

    stores_objects = like.dtype.kind == "O"
    if has_only_nulls(batch) and not (stores_objects and batch.dtype.kind == "O"):
        batch = nulls_like(batch, np.nan if kind_of(like) == "numbers" else None)
    if batch.dtype.kind == "O" and like.dtype.kind in "biufcMm":
        batch = with_none_as_nan(batch)
    x = batch.array
    if stores_objects and isinstance(x, Column) and x.type.kind == "number":
        objects = replace(x, dtype=OBJECT).unpack()  # exact, where a result would have floats
        return replace(batch, array=objects, dtype=OBJECT, find_result_dtype=None)
    if like.dtype.kind in "SU":
        return _fitted_text(unpacked(batch), like)
    if stores_objects and batch.dtype.kind in "Mm":
        # As objects, NumPy's times would not meet the dates that they equal.
        raise _misfit_error(unpacked(batch), like)
    try:
        return unpacked(as_dtype(call, batch, like.dtype))
    except ValueError:
        raise _misfit_error(batch, like) from None


def as_integer_column(members: Operand, model: Operand) -> Operand:
    """Undo what `as_stored` does to a column of integers with a null, which it makes objects."""
    if members.parts:
        return replace(members, parts=tuple(map(as_integer_column, members.parts, model.parts)))
    stored = model.array.values if isinstance(model.array, Column) else model.array
    is_column = model.type.nullable and model.row_shape is None
    if not (is_column and isinstance(stored, np.ndarray) and stored.dtype.kind in "iu"):
        return members
    if type_of(model.array) not in (None, NUMBER) or members.array.dtype != OBJECT:
        return members
    nulls = nan_mask(NUMPY, as_read(members.array, NULLABLE), OBJECT)
    if nulls is None or not nulls.any():
        return members
    for dtype in (NUMPY.dtype_of(stored), Number.int64, Number.uint64):
        values, exact = convert(NUMPY, np.where(nulls, 0, members.array), OBJECT, dtype)
        if exact is None or exact.all():
            column = as_given_to_numpy(Column(values, NUMBER, nulls))
            return replace(members, array=column, dtype=NUMPY.dtype_of(column))
    return members


def in_stored_encoding(operands: list[Operand], like: Operand) -> list[Operand]:
    """Turn text into bytes where the members are text that is stored as bytes."""
    if like.parts:
        columns = zip(*(as_parts(operand).parts for operand in operands), strict=True)
        encoded = map(in_stored_encoding, map(list, columns), like.parts)
        by_operand = zip(operands, zip(*encoded, strict=True), strict=True)
        return [replace(as_parts(operand), parts=parts) for operand, parts in by_operand]
    if not like.type.encoded:
        return operands
    rule = TextRule.of([like, *operands]).reversed()
    return operands if rule.changes_nothing else list(map(rule.applied, operands))


def has_only_nulls(column: Operand) -> bool:
    """Whether values were read beside a typed column and are all null, so their dtype is chance."""
    if not column.context.nullable or column.row_shape is not None or column.parts:
        return False
    if not column.size or column.backend is not NUMPY:
        return False
    # The first value nearly always settles it.
    for part in (column.taken(np.arange(1)), column):
        is_null = missing_elements(NUMPY, part)
        if is_null is None or not is_null.all():
            return False
    return True


def nulls_like(column: Operand, null: Any) -> Operand:
    nulls = np.full(column.shape, null, object)
    return replace(column, array=nulls, dtype=OBJECT, find_result_dtype=None)


def with_none_as_nan(batch: Operand) -> Operand:
    """Spell the nulls among plain objects as NaN, which numbers and times have a form of."""
    if not isinstance(batch.array, np.ndarray):
        return batch
    return replace(batch, array=as_read(batch.array, NULLABLE))


def retyped(call: Call, nulls: Operand, batch: Operand) -> Operand:
    """Return members that are all null in the dtype of a batch, or as objects if it has no null."""
    like = as_stored(batch.taken(batch.backend.arange(1)), equal_nan=True)
    if like.dtype.kind not in "fcMm":
        null = np.nan if kind_of(batch) == "numbers" else None
        return nulls_like(nulls, null)
    return fitted(call, nulls_like(nulls, np.nan), like)


def widened(call: Call, members: Operand, batch: Operand) -> Operand:
    """Return the members in a dtype that also holds a batch. Raise if a value would change."""
    if members.parts:
        columns = zip(members.parts, as_parts(batch).parts, strict=True)
        return replace(members, parts=tuple(widened(call, *pair) for pair in columns))
    with suppress(ValueError):
        fitted(call, batch, members)
        return members
    for dtype in _wider_dtypes(call, members.dtype, batch):
        with suppress(ValueError):
            wider = unpacked(as_dtype(call, members, dtype))
            fitted(call, batch, wider)
            return wider
    raise _misfit_error((batch.parts or (batch,))[0], members)


def _wider_dtypes(call: Call, dtype: DType, batch: Operand) -> list[DType]:
    """Return the dtypes to try for members of `dtype`, the narrowest first."""
    columns = batch.parts or (batch,)
    if dtype.kind in "biu":
        return _wider_integers(call, dtype, columns)
    if dtype.kind in "TU":  # objects have room for a null, and for a NUL at the end
        objects = (np.asarray(column.array, object) for column in columns)
        return [OBJECT] if all(_are_text_or_nulls(values, str) for values in objects) else []
    if dtype.kind in "Mm":
        same_kind = [column.dtype for column in columns if column.dtype.kind == dtype.kind]
        # Python's times count microseconds, and those of pandas nanoseconds.
        candidates = same_kind or [np.dtype(f"{dtype.kind}8[{unit}]") for unit in ("us", "ns")]
    elif dtype.kind == "V" and _have_same_kinds(dtype, batch.dtype):
        candidates = [batch.dtype]
    else:
        return []
    wider = []
    for candidate in candidates:
        with suppress(TypeError, OverflowError):  # months have no length in days
            wider.append(np.result_type(dtype, candidate))
    return wider


def _wider_integers(call: Call, dtype: Number, columns: tuple[Operand, ...]) -> list[DType]:
    of_batch = [column.dtype for column in columns if column.dtype.kind in "iu"]
    promoted = [promote(dtype, other) for other in of_batch]
    candidates = [*promoted, Number.int64, Number.uint64, Number.int32, Number.uint32]
    integers = [candidate for candidate in candidates if candidate.kind in "iu"]
    wider: list[DType] = list(filter(call.result_backend.has, integers))
    if call.gives_numpy and all(map(_holds_integers_and_nulls, columns)):
        wider.append(OBJECT)  # for nulls, and for integers beyond 64 bits
    return wider


def _holds_integers_and_nulls(column: Operand) -> bool:
    if column.dtype.kind in "biu" or has_only_nulls(column):
        return True
    if column.dtype.kind not in "fO":
        return False
    values = as_read(np.asarray(column.array, object), NULLABLE)
    return all(map(_is_integer_or_nan, values.flat))


def _is_integer_or_nan(value: Any) -> bool:
    if isinstance(value, float):
        return value != value or value.is_integer()
    return isinstance(value, Integral)


def _have_same_kinds(records: DType, other: DType) -> bool:
    """Whether two record dtypes differ only in how wide their integers, text and times are."""
    if other.kind != "V" or not records.names or records.names != other.names:
        return False
    return all(
        records[name] == other[name] or records[name].kind == other[name].kind != "f"
        for name in records.names
    )


def _fitted_text(batch: Operand, like: Operand) -> Operand:
    """Return text of the members' kind in any width, or else as objects."""
    if batch.dtype.kind == like.dtype.kind:
        return batch
    objects, _ = convert(NUMPY, batch.array, batch.dtype, OBJECT)
    if not _are_text_or_nulls(objects, str if like.dtype.kind == "U" else bytes):
        raise _misfit_error(batch, like)
    stored = as_read(objects, replace(like.type, nullable=False))
    # A StringDType alone keeps its trailing NULs beside fixed-width text, so it must not lose them.
    if batch.dtype.kind == "T" and not all(map(operator.is_, stored.flat, objects.flat)):
        raise _misfit_error(batch, like)
    return replace(batch, array=stored, dtype=OBJECT)


def _are_text_or_nulls(objects: np.ndarray, text_type: type) -> bool:
    values = as_read(objects, NULLABLE).ravel().tolist()
    return all(isinstance(value, text_type) or value != value for value in values)


def _misfit_error(batch: Operand, like: Operand) -> ValueError:
    return ValueError(
        f"{batch.name} ({batch.dtype}) has a value that the keys' dtype {like.dtype} cannot hold "
        "exactly, so nothing was added; start from keys of a wider dtype"
    )
