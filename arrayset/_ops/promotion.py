"""Operands in the one dtype that a result needs, with no value changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend
from .._blocks import by_tiles, groups_of, split
from .._dtypes import OBJECT, Array, DType, Number, promote
from .._inputs import Call, Operand
from .._keys import both, convert, is_packed
from .._plan.encoding import pads_too_much

# What a library without 64-bit types uses instead.
HALVED = {
    Number.int64: Number.int32,
    Number.uint64: Number.uint32,
    Number.float64: Number.float32,
    Number.complex128: Number.complex64,
}
_POINTER_BYTES = 8


def read_dtype(call: Call, given: Any) -> DType:
    """Return the dtype that `dtype=` names, in NumPy's way or in that of the result's library."""
    library = call.result_backend
    try:
        in_numpy = np.dtype(given)
    except TypeError:  # the libraries print their own as "torch.float32" is printed
        dtype: DType = Number.__members__.get(str(given).rpartition(".")[2])
    else:
        is_unsized_text = in_numpy.kind in "SU" and not in_numpy.itemsize
        dtype = in_numpy if is_unsized_text else NUMPY.dtype_of(NUMPY.unwrap(np.empty(0, in_numpy)))
    if dtype is None or not library.has(dtype):
        raise TypeError(f"dtype must be one that {library.name} has, got {given!r}")
    return dtype


def holds(dtype: DType, other: DType) -> bool:
    """Whether a dtype holds every value of another."""
    if not (isinstance(dtype, Number) and isinstance(other, Number)):
        return bool(dtype == other)
    if dtype.kind in "biu":
        return other.kind in "biu" and dtype.min <= other.min and other.max <= dtype.max
    if other.kind in "biu":
        return other.max.bit_length() <= dtype.part.mantissa + 1
    if dtype.kind == "f" and other.kind == "c":
        return False
    return dtype.part is other.part or dtype.part.bits > other.part.bits


def fits(operand: Operand, dtype: DType) -> bool:
    """Whether a dtype holds all values exactly. Under a tracer, only their dtype can tell."""
    b = operand.backend
    if dtype.kind == "O" or holds(dtype, operand.dtype):
        return True
    if b.traced or not b.has(dtype):
        return False
    blocks = by_tiles(split(operand.shape, b.block), operand.array)
    for block in chain.from_iterable(groups_of(blocks)):
        _, exact = convert(b, operand.array[block.where], operand.dtype, dtype)
        if exact is not None and operand.mask is not None:
            exact = exact | operand.mask[block.where]
        if exact is not None and not b.xp.all(exact):
            return False
    return True


def folded_dtype(call: Call, operands: Sequence[Operand]) -> DType:
    """Return the `result_dtype` of several operands, folded from the left."""
    so_far = operands[0]
    for operand in operands[1:-1]:
        so_far = empty_result(call, so_far, operand)
    return result_dtype(call, so_far, operands[-1])


def empty_result(call: Call, first: Operand, second: Operand) -> Operand:
    """Return an operand without elements that has the `result_dtype` of two others."""
    no_elements = first.taken(first.backend.arange(0))
    return replace(as_dtype(call, no_elements, result_dtype(call, first, second)), untyped=False)


def joined(call: Call, operands: Sequence[Operand]) -> Operand:
    """Put flat operands end to end, in a dtype that holds them all."""
    dtype = folded_dtype(call, operands)
    if len(operands) > 2 and not operands[0].parts:  # the fold has seen only two at a time
        dtype = objects_if_padded(dtype, [operand for operand in operands if not operand.untyped])
    return concat(call.b, *(as_dtype(call, operand, dtype) for operand in operands))


def result_dtype(call: Call, first: Operand, second: Operand, *, of_first: bool = False) -> DType:
    """Return the dtype of a result with values from both operands, or only `of_first`.

    Keys of several columns have a tuple of dtypes.
    """
    if first.parts:
        columns = zip(first.parts, second.parts, strict=True)
        dtypes = tuple(_column_dtype(call, *pair, of_first=of_first) for pair in columns)
        if not first.flagged:
            return dtypes
        pairs = zip(dtypes, first.parts, second.parts, strict=True)
        return tuple(
            _records_if_exact(pair) if dtype == OBJECT else dtype for dtype, *pair in pairs
        )
    sources = _sources(first, second, of_first=of_first)
    dtype = _promoted(*sources)
    # Integers with nulls are given as floats only while that rounds nothing.
    if call.gives_numpy and dtype.kind == "f" and any(map(is_packed, sources)):
        return _objects_unless_exact(dtype, sources)
    candidates = (dtype, HALVED.get(dtype, dtype), first.dtype, second.dtype)
    return next(candidate for candidate in candidates if call.result_backend.has(candidate))


def _sources(first: Operand, second: Operand, *, of_first: bool) -> tuple[Operand, Operand]:
    """Return the operands that have a say in the dtype. An empty list leaves it to the other."""
    if of_first and not first.untyped:
        return first, first
    return first, second


def _column_dtype(call: Call, first: Operand, second: Operand, *, of_first: bool) -> DType:
    is_array_of_numbers = isinstance(first.dtype, Number) and not call.gives_matrix
    if is_array_of_numbers or not call.b.has(OBJECT):
        return result_dtype(call, first, second, of_first=of_first)
    sources = _sources(first, second, of_first=of_first)
    if not call.gives_matrix:  # text stays in NumPy, also beside CPU tensors
        return _promoted(*sources)
    try:
        return _objects_unless_exact(_promoted(*sources), sources)
    except TypeError:
        return OBJECT


def _records_if_exact(operands: Sequence[Operand]) -> DType:
    """Return records for a result of tuples and records: no part of an object can be masked."""
    records = next((operand.dtype for operand in operands if operand.dtype.kind == "V"), None)
    if records is None or not records.names:
        return OBJECT
    if _objects_unless_exact(records, operands) == records:
        return records
    of_objects = np.dtype([(name, OBJECT, records[name].shape) for name in records.names])
    return _objects_unless_exact(of_objects, operands)


def _objects_unless_exact(dtype: DType, operands: Sequence[Operand]) -> DType:
    for operand in operands:
        if operand.result_dtype != dtype:
            _, exact = convert(NUMPY, operand.array, operand.dtype, dtype)
            if exact is not None and not exact.all():
                return OBJECT
    return dtype


def _promoted(first: Operand, second: Operand) -> DType:
    typed = [operand for operand in (first, second) if not operand.untyped] or [first]
    try:
        dtype = promote(typed[0].result_dtype, typed[-1].result_dtype)
    except (TypeError, OverflowError):
        raise TypeError(
            f"{first.name} has dtype {first.dtype} and {second.name} has dtype {second.dtype}, "
            "and no dtype holds both; cast one of them"
        ) from None
    return dtype if first is second else objects_if_padded(dtype, typed)


def objects_if_padded(dtype: DType, operands: Sequence[Operand]) -> DType:
    """Return the dtype, or that of objects where one long string would widen all the others.

    Text keeps its fixed width if all operands came as NumPy arrays of it.
    """
    if dtype.kind not in "SU":
        return dtype
    if all(operand.type.has_fixed_text(dtype.kind) for operand in operands):
        return dtype
    return OBJECT if _is_mostly_padding(dtype, operands) else dtype


def _is_mostly_padding(text_dtype: DType, operands: Sequence[Operand]) -> bool:
    value_count = byte_count = 0
    for operand in operands:
        count = operand.size * operand.width
        dtype = operand.result_dtype
        value_count += count
        byte_count += count * (dtype.itemsize if dtype.kind in "SU" else _POINTER_BYTES)
    return pads_too_much(value_count, text_dtype.itemsize, byte_count)


def as_dtype(
    call: Call, operand: Operand, dtype: DType, keep: Array = None, *, check: bool = True
) -> Operand:
    """Return the operand on the working backend, in a result's dtype.

    With `check`, raise unless the dtype holds every element that `keep` flags, by default all.
    """
    b = call.b
    holder = operand.backend
    if operand.parts:
        parts = []
        for part, part_dtype in zip(operand.parts, dtype, strict=True):
            masked_part = replace(part, mask=operand.mask)
            converted = as_dtype(call, masked_part, part_dtype, keep, check=check)
            parts.append(replace(converted, mask=None))
        return replace(operand, backend=b, parts=tuple(parts))

    if holder is b:
        # What is packed stays so, since most of it may be dropped.
        if operand.find_result_dtype and (dtype is operand.dtype or dtype.kind == "U"):
            return replace(operand, find_result_dtype=lambda: dtype)
        if dtype is operand.dtype:
            return operand

    array, exact = convert(holder, operand.array, operand.dtype, dtype)
    if exact is not None and operand.row_shape is not None:
        exact = holder.xp.all(exact, axis=-1)
    if exact is not None and operand.mask is not None:
        exact = exact | operand.mask
    if holder is not b:
        array = b.from_host(array)
        exact = None if exact is None or exact.all() else b.from_host(exact)
    if check and exact is not None and operand.size:
        _refuse_inexact(b, operand, dtype, exact, keep)
    return replace(operand, backend=b, array=array, dtype=dtype, find_result_dtype=None)


def _refuse_inexact(b: Backend, operand: Operand, dtype: DType, exact: Array, keep: Array) -> None:
    if b.traced:
        raise ValueError(
            f"{operand.name} may hold values that the result's dtype {dtype} cannot, and a "
            "tracer cannot check; cast both operands to one dtype first"
        )
    if b.any(both(~exact, keep)):
        raise ValueError(
            f"{operand.name} ({operand.dtype}) has a value that the result's dtype {dtype} "
            "cannot hold exactly; cast both operands to a dtype that can, or to object"
        )


def unpacked(operand: Operand) -> Operand:
    """Return the operand with a real array of its result's dtype, in this machine's byte order."""
    b = operand.backend
    dtype = operand.result_dtype
    array, _ = convert(b, operand.array, operand.dtype, operand.dtype)
    if operand.find_result_dtype is None and array is operand.array:
        return operand
    return replace(operand, array=b.cast(array, dtype), dtype=dtype, find_result_dtype=None)


def concat(b: Backend, *operands: Operand) -> Operand:
    """Put flat operands of one dtype end to end."""
    mask = None
    if any(operand.mask is not None for operand in operands):
        mask = b.xp.concat([_full_mask(b, operand) for operand in operands])
    if operands[0].parts:
        columns = zip(*(operand.parts for operand in operands), strict=True)
        parts = tuple(concat(b, *column) for column in columns)
        return replace(operands[0], parts=parts, shape=parts[0].shape, mask=mask)
    plain = [unpacked(operand) for operand in operands]
    array = b.xp.concat([operand.array for operand in plain])
    return plain[0].with_elements(array, array.shape[:1], mask)


def _full_mask(b: Backend, operand: Operand) -> Array:
    return b.full(operand.shape, False, Number.bool) if operand.mask is None else operand.mask
