"""Dtypes. The numeric ones are described without reference to any array library."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import Any, TypeAlias

import numpy as np

# The standard defines no class for arrays, and its libraries share no base class.
Array: TypeAlias = Any


class Number(Enum):
    """A numeric dtype: NumPy's kind letter, the width in bits, and the stored mantissa bits."""

    bool = ("b", 8)
    int8 = ("i", 8)
    int16 = ("i", 16)
    int32 = ("i", 32)
    int64 = ("i", 64)
    uint8 = ("u", 8)
    uint16 = ("u", 16)
    uint32 = ("u", 32)
    uint64 = ("u", 64)
    float16 = ("f", 16, 10)
    bfloat16 = ("f", 16, 7)
    float32 = ("f", 32, 23)
    float64 = ("f", 64, 52)
    longdouble = ("f", 128, int(np.finfo(np.longdouble).nmant))
    complex64 = ("c", 64)
    complex128 = ("c", 128)
    clongdouble = ("c", 256)

    __hash__ = object.__hash__  # Enum's own runs in Python, which small calls notice

    def __init__(self, kind: str, bits: int, mantissa: int = 0) -> None:
        self.kind = kind
        self.bits = bits
        self.mantissa = mantissa
        # Bit patterns are given as the signed integers of this width that have them.
        self.sign_bit = -(1 << (bits - 1))

        # Limits of an integer type.
        self.min = self.sign_bit if kind == "i" else 0
        self.max = 1 if kind == "b" else self.min + (1 << bits) - 1

        # Bit patterns of a floating type, whose bits are the sign, the exponent and the mantissa.
        self.magnitude_bits = ~self.sign_bit
        # Infinity has every bit of the exponent set, and none of the mantissa.
        self.inf_bits = (self.magnitude_bits >> mantissa) << mantissa
        # The plain NaN also has the top bit of the mantissa.
        self.nan_bits = self.inf_bits | ((1 << mantissa) >> 1)

    def __str__(self) -> str:
        return self.name

    @property
    def signed(self) -> Number:
        """The signed integer type of this width."""
        return SIGNED[self.bits]

    @property
    def part(self) -> Number:
        """The type of a complex number's parts; any other type is its own."""
        return _PARTS.get(self, self)


SIGNED = {8: Number.int8, 16: Number.int16, 32: Number.int32, 64: Number.int64}
_PARTS = {
    Number.complex64: Number.float32,
    Number.complex128: Number.float64,
    Number.clongdouble: Number.longdouble,
}

# A Number, or the NumPy dtype of text, times, records or objects. Both have a `kind`.
DType: TypeAlias = Any
OBJECT = np.dtype(object)


def promote(first: DType, second: DType) -> DType:
    """Return the dtype that NumPy promotes to, but `first` for a signed integer with uint64."""
    kinds = {first.kind, second.kind}
    if "O" in kinds:
        return OBJECT
    if not (isinstance(first, Number) and isinstance(second, Number)):
        return np.promote_types(nearest_in_numpy(first), nearest_in_numpy(second))

    pair = {first, second}
    if first is second or (kinds == {"i", "u"} and Number.uint64 in pair):
        return first
    if pair == {Number.bfloat16, Number.float16}:
        return Number.float32
    result = np.promote_types(nearest_in_numpy(first), nearest_in_numpy(second))
    if result == np.float16 and Number.bfloat16 in pair:
        return Number.bfloat16
    numpy_numbers = (number for number in Number if number is not Number.bfloat16)
    return next(number for number in numpy_numbers if result == number.name)


def nearest_in_numpy(dtype: DType) -> Any:
    """Return the dtype as NumPy accepts it. NumPy has no bfloat16, so float16 takes its place."""
    if dtype is Number.bfloat16:
        return "float16"
    return dtype.name if isinstance(dtype, Number) else dtype


def object_array(values: Iterable[Any]) -> np.ndarray:
    """Return a flat object array of the values. `np.array` would take tuples apart."""
    return np.fromiter(values, dtype=object)
