"""What remap and take give for an element, in the one dtype that their result needs."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend
from .._blocks import OnDisk
from .._dtypes import OBJECT, Array, DType, Number, promote
from .._inputs import Call, Operand
from .._keys import convert
from .._keys.kinds import kind_of
from .._keys.numpy_text import has_missing_value
from .promotion import fits, holds, objects_if_padded

# What a dtype may widen to, in order. 16-bit floats would surprise, and only NumPy has longdouble.
_BY_WIDTH = (
    *(Number.int8, Number.uint8, Number.int16, Number.uint16),
    *(Number.int32, Number.uint32, Number.int64, Number.uint64),
    *(Number.float32, Number.float64, Number.complex64, Number.complex128),
)


@dataclass(slots=True)
class Replacements:
    """All that an element can be replaced by."""

    values: Operand  # an entry for each key
    default: Operand | None

    @property
    def operands(self) -> list[Operand]:
        return [self.values] if self.default is None else [self.values, self.default]

    @property
    def entry_shape(self) -> tuple[int, ...]:
        return self.values.shape[1:]

    @property
    def default_is_elementwise(self) -> bool:
        """Whether each element has a default of its own."""
        return self.default is not None and self.default.shape not in ((), self.entry_shape)

    def result_dtype(self, call: Call) -> DType:
        """Return the values' dtype if it holds the default, else the next that holds both."""
        operands = self.operands
        if self.default is not None and self.values.untyped:
            operands = [self.default]
        elementwise = self.default_is_elementwise
        if all(isinstance(operand.dtype, Number) for operand in operands):
            candidates = _number_candidates(call, operands, elementwise=elementwise)
        else:
            candidates = _other_candidates(operands, elementwise=elementwise)
        dtype = _first_that_fits(call, candidates, operands)
        if dtype is None:
            named = " and ".join(f"{operand.name} ({operand.dtype})" for operand in operands)
            raise ValueError(
                f"no {call.result_backend.name} dtype is sure to hold {named}; "
                "cast them to one that the library has"
            )
        return dtype

    def completed(self, dtype: DType) -> DType:
        """Give text without a width, or times without a unit, those that the operands need."""
        is_unsized = dtype.kind in "SU" and not dtype.itemsize
        is_unitless = dtype.kind in "Mm" and np.datetime_data(dtype)[0] == "generic"
        if not (is_unsized or is_unitless):
            return dtype
        for operand in self.operands:
            own = operand.dtype
            if own.kind in "OT" and is_unsized:
                own = np.array(operand.array.tolist(), dtype).dtype
            if own.kind == dtype.kind:
                dtype = promote(dtype, own)
        return dtype

    def check_dtype(self, dtype: DType, remedy: str) -> None:
        """Raise unless a dtype that the caller has fixed holds the values and the default."""
        for operand in self.operands:
            if not fits(operand, dtype):
                raise ValueError(
                    f"the result's dtype {dtype} cannot hold {operand.name} ({operand.dtype}) "
                    f"exactly; {remedy}"
                )

    def dtype_with_nulls(self, call: Call) -> DType:
        """Return the dtype of the values with nulls among them, as a column's would have."""
        dtype = self.values.dtype
        candidates = [dtype, OBJECT]
        if dtype.kind in "iuf":
            candidates = [dtype, Number.float64, Number.float32, OBJECT]
        elif dtype.kind == "c":
            candidates = [dtype, Number.complex64]
        for candidate in filter(has_null, candidates):
            if call.result_backend.has(candidate) and fits(self.values, candidate):
                return candidate
        raise ValueError(
            f"x has nulls, and no {call.result_backend.name} dtype holds both them and values "
            f"({dtype}); pass default="
        )

    def with_null_default(self, dtype: DType) -> Replacements:
        """Return the same values, with the null of `dtype` for the elements that have no key."""
        if not has_null(dtype):
            raise ValueError(
                f"x has nulls, which the result's dtype {dtype} cannot hold; pass default="
            )
        if dtype.kind in "Mm":
            null = np.array("NaT", dtype)
        elif dtype.kind == "O":
            null = as_one_object(None)
        else:
            null = np.array(np.nan)
        return Replacements(self.values, Operand.of("default", NUMPY, null))

    def table(self, b: Backend, dtype: DType) -> Array:
        """Return the values, and a last entry for the elements that have no key."""
        last = b.full((1, *self.entry_shape), 0, dtype)
        if self.default is not None and not self.default_is_elementwise:
            last = b.xp.broadcast_to(converted(b, self.default, dtype), last.shape)
        return b.xp.concat([converted(b, self.values, dtype), last])

    def elementwise_default(self, b: Backend, dtype: DType) -> Array:
        """Return the default if each element has its own, and else None."""
        default = self.default
        if default is None or not self.default_is_elementwise:
            return None
        are_integers = default.dtype.kind in "iu" and dtype.kind in "iu"
        if are_integers and holds(dtype, default.dtype) and default.backend is b:
            return default.array  # it is cast block by block
        if isinstance(default.array, OnDisk) and dtype == default.dtype and default.backend is b:
            return default.array
        return converted(b, default, dtype)


def converted(b: Backend, operand: Operand, dtype: DType) -> Array:
    """Return an operand's array on the backend `b`, in a dtype that is known to hold it."""
    array, source = operand.array, operand.dtype
    if operand.backend.traced and source is Number.bfloat16 and dtype is not source:
        array = operand.backend.cast(array, Number.float32)  # a gradient cannot follow its bits
        source = Number.float32
    array, _ = convert(operand.backend, array, source, dtype)
    return b.receive(array, operand.backend)


def as_one_object(value: Any) -> np.ndarray:
    """Return a 0-d array of objects. `np.array` would take a container apart."""
    return np.fromiter([value], dtype=object).reshape(())


def has_null(dtype: DType) -> bool:
    """Whether a dtype has a value that stands for none: NaN, NaT, None or a missing string."""
    return dtype.kind in "fcMmO" or (dtype.kind == "T" and has_missing_value(dtype))


def _first_that_fits(call: Call, candidates: list[DType], operands: list[Operand]) -> DType | None:
    """Return the first dtype that holds the operands.

    If the library lacks it, only another of its family may stand in: integers stay integers, and
    floats stay floats.
    """
    family = None
    for dtype in candidates:
        if family not in (None, _family_of(dtype)):
            continue
        if all(fits(operand, dtype) for operand in operands):
            if call.result_backend.has(dtype):
                return dtype
            family = _family_of(dtype)
    return None


def _family_of(dtype: DType) -> str:
    return "i" if dtype.kind in "biu" else str(dtype.kind)


def _number_candidates(call: Call, operands: list[Operand], *, elementwise: bool) -> list[DType]:
    """List the dtypes to try for the values and the default, best first.

    Arrays count by their dtype for as long as any dtype holds that, so the data decide nothing.
    """
    first, last = operands[0], operands[-1]
    counts_by_value = not elementwise and isinstance(last.array, np.ndarray)
    by_dtype = [first] if counts_by_value else operands
    is_complex = "c" in (first.dtype.kind, last.dtype.kind)
    wider = [dtype for dtype in _BY_WIDTH if is_complex or dtype.kind != "c"]
    if first.dtype.kind == "u":  # it stays unsigned if it can
        wider.sort(key=lambda dtype: dtype.kind != "u")
    candidates = [
        dtype
        for dtype in (first.dtype, *wider)
        if all(holds(dtype, operand.dtype) for operand in by_dtype)
    ]
    # Where a wide integer has to make room, the values that it really holds decide.
    if elementwise:
        candidates.append(last.dtype)
    least_bits = min(first.dtype.bits, call.result_backend.index.bits)
    return candidates + [dtype for dtype in wider if dtype.bits >= least_bits]


def _other_candidates(operands: list[Operand], *, elementwise: bool) -> list[DType]:
    """List the dtypes to try where the values or the default are no numbers, best first."""
    first, last = operands[0].dtype, operands[-1].dtype
    kinds = {first.kind, last.kind}
    if len(kinds) == 1 or kinds == {"U", "T"} or "O" in kinds:
        with suppress(TypeError, OverflowError):  # no unit holds both
            promoted = objects_if_padded(promote(first, last), operands)
            return [promoted, first] if elementwise else [first, promoted]
        return [first]
    if None in map(kind_of, operands):  # records, or an empty list
        return [first]
    # They are of two kinds. Only the missing value of a StringDType can stand for another's NaN.
    return [first, OBJECT] if first.kind == "T" else [OBJECT]
