"""Two operands in the one dtype that a result needs, with no value changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .._backends import NUMPY, Backend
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


def holds(dtype: DType, other: DType) -> bool:
    """Whether a dtype holds every value of another."""
    if not (isinstance(dtype, Number) and isinstance(other, Number)):
        return bool(dtype == other)
    if dtype.kind in "biu":
        return other.kind in "biu" and dtype.min <= other.min and other.max <= dtype.max
    if other.kind in "biu":
        return other.max.bit_length() <= dtype.part.mantissa + 1
    is_wider = dtype.part is other.part or dtype.part.bits > other.part.bits
    return is_wider and (dtype.kind, other.kind) != ("f", "c")


def folded_dtype(call: Call, operands: Sequence[Operand]) -> DType:
    """`result_dtype`, folded from the left."""
    so_far, *rest = operands
    for operand in rest[:-1]:
        none = so_far.taken(so_far.backend.arange(0))
        so_far = replace(as_dtype(call, none, result_dtype(call, so_far, operand)), untyped=False)
    return result_dtype(call, so_far, operands[-1])


def joined(call: Call, operands: Sequence[Operand]) -> Operand:
    """Flat operands end to end, in a dtype that holds them all."""
    dtype = folded_dtype(call, operands)
    return concat(call.b, *(as_dtype(call, operand, dtype) for operand in operands))


def result_dtype(call: Call, first: Operand, second: Operand, *, of_first: bool = False) -> DType:
    """Of values from both, or only `of_first`. Keys of several columns have a tuple of dtypes."""
    if first.parts:
        pairs = zip(first.parts, second.parts, strict=True)
        return tuple(_column_dtype(call, *pair, of_first) for pair in pairs)
    pair = first, first if of_first and not first.untyped else second
    dtype = _promoted(*pair)
    # Integers with nulls are shown as floats only while that rounds nothing.
    if call.gives_numpy and dtype.kind == "f" and any(map(is_packed, pair)):
        return _or_objects(dtype, pair)
    candidates = (dtype, HALVED.get(dtype, dtype), first.dtype, second.dtype)
    return next(candidate for candidate in candidates if call.result_backend.has(candidate))


def _column_dtype(call: Call, first: Operand, second: Operand, of_first: bool) -> DType:
    if not call.b.has(OBJECT) or (isinstance(first.dtype, Number) and not call.gives_matrix):
        return result_dtype(call, first, second, of_first=of_first)
    pair = first, first if of_first and not first.untyped else second
    if not call.gives_matrix:  # text stays in NumPy, also beside CPU tensors
        return _promoted(*pair)
    try:
        return _or_objects(_promoted(*pair), pair)
    except TypeError:
        return OBJECT


def _or_objects(dtype: DType, pair: tuple[Operand, Operand]) -> DType:
    kept = (convert(NUMPY, o.array, o.dtype, dtype)[1] for o in pair if o.result_dtype != dtype)
    return dtype if all(exact is None or exact.all() for exact in kept) else OBJECT


def _promoted(first: Operand, second: Operand) -> DType:
    typed = [o for o in (first, second) if not o.untyped] or [first]
    try:
        dtype = promote(typed[0].result_dtype, typed[-1].result_dtype)
    except (TypeError, OverflowError):
        raise TypeError(
            f"{first.name} has dtype {first.dtype} and {second.name} has dtype {second.dtype}, "
            "and no dtype holds both; cast one of them"
        ) from None
    if dtype.kind not in "SU" or first is second or all(dtype.kind in o.traits for o in typed):
        return dtype
    # One long string must not widen all the others, unless NumPy arrays were asked for.
    counts = [o.size * o.width for o in typed]
    sizes = (o.result_dtype.itemsize if o.result_dtype.kind in "SU" else 8 for o in typed)
    total = sum(count * size for count, size in zip(counts, sizes, strict=True))
    return OBJECT if pads_too_much(sum(counts), dtype.itemsize, total) else dtype


def as_dtype(
    call: Call, operand: Operand, dtype: DType, keep: Array = None, *, check: bool = True
) -> Operand:
    """The operand on the working backend in the result's dtype, which must hold what is kept."""
    b, held_by = call.b, operand.backend
    if operand.parts:
        mask = operand.mask
        parts = (
            replace(as_dtype(call, replace(part, mask=mask), own, keep, check=check), mask=None)
            for part, own in zip(operand.parts, dtype, strict=True)
        )
        return replace(operand, backend=b, parts=tuple(parts))
    if held_by is b and (
        dtype is operand.dtype or (operand.find_result_dtype and dtype.kind == "U")
    ):
        # What is packed stays so, since most of it may be dropped.
        return (
            replace(operand, find_result_dtype=lambda: dtype)
            if operand.find_result_dtype
            else operand
        )
    array, exact = convert(held_by, operand.array, operand.dtype, dtype)
    if exact is not None and operand.row_shape is not None:
        exact = held_by.xp.all(exact, axis=-1)
    if exact is not None and operand.mask is not None:
        exact = exact | operand.mask
    if held_by is not b:
        array = b.from_host(array)
        exact = None if exact is None or exact.all() else b.from_host(exact)
    if check and exact is not None and operand.size:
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
    return replace(operand, backend=b, array=array, dtype=dtype, find_result_dtype=None)


def settled(operand: Operand) -> Operand:
    """With a real array of its result's dtype, in this machine's byte order."""
    b, dtype = operand.backend, operand.result_dtype
    array = convert(b, operand.array, operand.dtype, operand.dtype)[0]
    if operand.find_result_dtype is None and array is operand.array:
        return operand
    return replace(operand, array=b.cast(array, dtype), dtype=dtype, find_result_dtype=None)


def concat(b: Backend, *operands: Operand) -> Operand:
    """Flat operands of one dtype, end to end."""
    first, mask = operands[0], None
    if any(o.mask is not None for o in operands):
        masks = [
            b.full(o.shape, False, Number.bool) if o.mask is None else o.mask for o in operands
        ]
        mask = b.xp.concat(masks)
    if first.parts:
        parts = tuple(concat(b, *own) for own in zip(*(o.parts for o in operands), strict=True))
        return replace(first, parts=parts, shape=parts[0].shape, mask=mask)
    first = settled(first)
    array = b.xp.concat([first.array, *(settled(o).array for o in operands[1:])])
    return first.holding(array, array.shape[:1], mask)
