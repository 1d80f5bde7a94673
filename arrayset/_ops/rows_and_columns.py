"""Rows and columns as two forms of one key: a frame is read as either, by its dtypes and nulls."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .._inputs import Operand
from .._inputs.operand import PARTS


def as_parts(operand: Operand) -> Operand:
    """Split rows or records into their columns. Plain values are one column."""
    if operand.parts:
        return operand
    b = operand.backend
    x = operand.array
    if operand.row_shape is not None:
        columns = [x[..., number] for number in range(x.shape[-1])]
    elif operand.dtype.kind == "V":
        columns = [x[name] for name in operand.dtype.names]
    else:
        columns = [x]
    plain = replace(operand, mask=None, row_shape=None)
    parts = tuple(replace(plain, array=column, dtype=b.dtype_of(column)) for column in columns)
    return replace(operand, array=None, dtype=PARTS, row_shape=None, parts=parts)


def from_parts(operand: Operand, like: Operand) -> Operand:
    """Join an operand's columns into the rows, records or plain values that `like` has."""
    b = operand.backend
    columns = [part.array for part in operand.parts]
    if like.row_shape is not None:
        array = b.xp.stack(columns, axis=1)
    elif like.dtype.kind == "V":
        array = np.rec.fromarrays(columns, like.dtype).view(like.dtype, np.ndarray)
    else:
        (array,) = columns
    return replace(like, backend=b, array=array, dtype=b.dtype_of(array), shape=operand.shape)
