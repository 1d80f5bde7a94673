"""Rows, records and keys of several columns, of which some parts are masked.

To be compared, such a key becomes one of more columns: first the flags of each column, which say
what is masked in it, then its values, with zeros under the mask. So a masked part equals only a
masked part, and keys that have one sort last.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._dtypes import Number
from .operand import PARTS, Operand

_FLAGS_PER_BYTE = 8


def has_any(operand: Operand) -> bool:
    return any(column.cell_mask is not None for column in operand.parts or (operand,))


def with_flags(operands: Sequence[Operand]) -> list[Operand]:
    """Return the operands of one call as keys of flags and values, whether masked or not."""
    flags = []
    values = []
    for same_column in zip(*(operand.parts or (operand,) for operand in operands), strict=True):
        cell_count = max(map(_cell_count, same_column))
        flags.append([_flags_of(column, cell_count) for column in same_column])
        values.append([zeroed(column, same_column) for column in same_column])
    by_operand = zip(*flags, *values, strict=True)
    return list(map(_flagged_key, operands, by_operand))


def without_flags(operand: Operand) -> Operand:
    """Undo `with_flags`. Any other operand is returned as it is."""
    if not operand.flagged:
        return operand
    count = len(operand.parts) // 2
    columns = [
        replace(values, cell_mask=_cell_mask(flags, values, operand.mask))
        for flags, values in zip(operand.parts[:count], operand.parts[count:], strict=True)
    ]
    if operand.flagged == "array":
        return replace(columns[0], mask=operand.result_mask)
    return replace(operand, parts=tuple(columns), mask=operand.result_mask, flagged=None)


def zeroed(column: Operand, same_column: Sequence[Operand]) -> Operand:
    """Put zeros under the mask. Among objects, they are those of the dtype that they will meet."""
    if column.cell_mask is None:
        return replace(column, mask=None)
    values = np.array(column.array)
    leaves = _leaves(values)
    models = [_leaves(other.array) for other in same_column if isinstance(other.array, np.ndarray)]
    for number, (leaf, is_masked) in enumerate(zip(leaves, _leaves(column.cell_mask), strict=True)):
        dtypes = [leaf.dtype, *(model[number].dtype for model in models if number < len(model))]
        dtype = next((dtype for dtype in dtypes if dtype.kind != "O"), leaf.dtype)
        np.copyto(leaf, _zero(dtype, leaf.dtype), where=is_masked)
    return replace(column, array=values, mask=None, cell_mask=None)


def _zero(dtype: np.dtype[Any], holder: np.dtype[Any]) -> np.ndarray:
    """Return the zero of one dtype in a 0-d array of another. A cast would make ints of times."""
    zero = np.zeros((), holder)
    zero[()] = np.zeros((), dtype)[()]
    return zero


def _flagged_key(operand: Operand, parts: tuple[Operand, ...]) -> Operand:
    # Padding, and a masked value that has no parts, still match nothing.
    is_mask_in_flags = has_any(operand) and not operand.is_ragged
    mask = None if is_mask_in_flags else operand.mask
    key = Operand(operand.name, NUMPY, None, PARTS, operand.shape, mask, parts=parts)
    key.is_ragged = operand.is_ragged
    key.flagged = "columns" if operand.parts else "array"
    return key


def _leaves(array: np.ndarray) -> list[np.ndarray]:
    """Return views of the innermost fields, in the order of their names, by which records match."""
    if array.dtype.names is None:
        return [array]
    return [leaf for name in sorted(array.dtype.names) for leaf in _leaves(array[name])]


def _cell_count(column: Operand) -> int:
    """Return how many parts of one element can be masked."""
    if column.dtype.kind != "V":
        return column.width
    return column.width * np.ma.make_mask_descr(column.dtype).itemsize


def _flags_of(column: Operand, cell_count: int) -> Operand:
    """Return a column with a bit for each cell: a byte, or a row of bytes if they need more."""
    shape = column.shape
    byte_count = max(math.ceil(cell_count / _FLAGS_PER_BYTE), 1)
    packed = np.zeros((*shape, byte_count), np.uint8)
    if column.cell_mask is not None and column.size:
        bits = [leaf.reshape(*shape, -1) for leaf in _leaves(column.cell_mask)]
        own = np.packbits(np.concatenate(bits, axis=-1), axis=-1)
        packed[..., : own.shape[-1]] = own
    if byte_count == 1:
        return Operand(column.name, NUMPY, packed[..., 0], Number.uint8, shape)
    return Operand(column.name, NUMPY, packed, Number.uint8, shape, row_shape=(byte_count,))


def _cell_mask(flags: Operand, values: Operand, whole: np.ndarray | None) -> np.ndarray | None:
    """Return the mask that flags stand for. All cells are masked in the elements of `whole`."""
    if not flags.array.any():
        return None
    bits: Any = np.unpackbits(flags.array.reshape(values.size, -1), axis=-1).view(bool)
    if whole is not None:
        bits = bits | whole.reshape(-1, 1)
    if _cell_count(values) == 1:  # a record may have become one object
        bits = bits.any(axis=1, keepdims=True)
    mask = np.zeros(values.array.shape, np.ma.make_mask_descr(values.array.dtype))
    start = 0
    for leaf in _leaves(mask):
        stop = start + leaf.size // values.size
        leaf[...] = bits[:, start:stop].reshape(leaf.shape)
        start = stop
    return mask
