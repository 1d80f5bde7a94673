"""The dtype in which a growing set stores its members, and how later batches are fitted to it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT
from .._inputs import Call, Nullable, Operand
from .._keys import convert
from .._keys.meaning import as_read
from .promotion import as_dtype, unpacked
from .rows_and_columns import as_parts, from_parts


def as_stored(operand: Operand, *, equal_nan: bool) -> Operand:
    """Return elements of the first batch in the form and dtype that all members will have."""
    if operand.parts:
        parts = tuple(as_stored(part, equal_nan=equal_nan) for part in operand.parts)
        return replace(operand, parts=parts)
    x = operand.array
    if isinstance(x, Nullable) and not x.zoned and x.values.dtype.kind in "biu":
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

    x = batch.array
    stores_objects = like.dtype.kind == "O"
    if stores_objects and isinstance(x, Nullable) and not x.box:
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


def _fitted_text(batch: Operand, like: Operand) -> Operand:
    """Return text of the members' kind in any width, or else as objects."""
    if batch.dtype.kind == like.dtype.kind:
        return batch
    objects, _ = convert(NUMPY, batch.array, batch.dtype, OBJECT)
    text_type = str if like.dtype.kind == "U" else bytes
    if not all(_is_text_or_null(value, text_type) for value in np.ravel(objects).tolist()):
        raise _misfit_error(batch, like)
    return replace(batch, array=as_read(objects, like.traits & {"S", "U"}), dtype=OBJECT)


def _is_text_or_null(value: Any, text_type: type) -> bool:
    return isinstance(value, text_type) or value is None or value != value


def _misfit_error(batch: Operand, like: Operand) -> ValueError:
    return ValueError(
        f"{batch.name} ({batch.dtype}) has a value that the keys' dtype {like.dtype} cannot hold "
        "exactly, so nothing was added; start from keys of a wider dtype"
    )
