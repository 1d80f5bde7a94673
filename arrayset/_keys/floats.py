"""Floats as their bits, so that no backend's `==`, sort or flush-to-zero is relied on.

The bits are read as a signed integer: a sign bit, then the magnitude. Magnitudes sort as the
absolute values do, with infinity above every number and the NaNs above infinity.
"""

from __future__ import annotations

import numpy as np

from .._backends import Backend
from .._dtypes import Array, Number

_FLOAT32_STEP = 2.0**-149  # the distance between subnormals

# The first word of a longdouble, before it gets its sign.
_EXPONENT_OFFSET = 1 << 15  # lifts every exponent above zero
_INFINITY_WORD = 1 << 16
_NAN_WORD = 1 << 17
_MANTISSA_SCALE = 2.0**62  # moves one word's worth of a fraction before the point


def is_nan(b: Backend, x: Array, dtype: Number) -> Array:
    if dtype.bits == 16:  # NumPy lacks one 16-bit type and emulates the other
        return magnitude(b, x, dtype) > dtype.inf_bits
    return b.xp.isnan(x)


def magnitude(b: Backend, x: Array, dtype: Number) -> Array:
    """Return the bits without the sign."""
    return b.to_bits(x, dtype) & dtype.magnitude_bits


def is_zero(b: Backend, x: Array, dtype: Number) -> Array:
    """Return `x == 0`, without taking subnormals for zero."""
    if dtype is Number.longdouble:  # no integer is wide enough for its bits
        return x == 0
    return magnitude(b, x, dtype) == 0


def equal(b: Backend, x: Array, y: Array, dtype: Number) -> Array:
    """Return `x == y`, without taking subnormals for zero."""
    if b.flushes_subnormals:
        return equality_words(b, x, dtype) == equality_words(b, y, dtype)
    return x == y


def equality_words(b: Backend, x: Array, dtype: Number) -> Array:
    """Return the bits, with those of -0.0, which are the sign bit alone, made those of 0.0."""
    bits = b.to_bits(x, dtype)
    return b.replace(bits, bits == dtype.sign_bit, 0)


def ordered_words(b: Backend, x: Array, dtype: Number) -> Array:
    """Return words that sort as the floats do: the magnitude, negated where the sign is set.

    Both zeros become 0.
    """
    bits = b.to_bits(x, dtype)
    sign = bits >> (dtype.bits - 1)  # -1, which has every bit set, if negative; otherwise 0
    words = bits & dtype.magnitude_bits
    # Flipping every bit and adding one negates. Where `sign` is 0, neither step does anything.
    words ^= sign
    words -= sign
    return words


def from_ordered_words(b: Backend, words: Array, dtype: Number) -> Array:
    """Undo `ordered_words`. Words above that of the plain NaN give the plain NaN."""
    bits = b.xp.abs(words)
    bits |= words & dtype.sign_bit
    return b.from_bits(b.replace(bits, bits > dtype.nan_bits, dtype.nan_bits), dtype)


def longdouble_words(x: np.ndarray) -> np.ndarray:
    """Return rows that sort as the values do: the exponent, then the mantissa in two words.

    The raw bytes cannot serve, since they hold undefined padding.
    """
    finite = np.isfinite(x)
    fraction, exponent = np.frexp(np.where(finite, x, 0))

    shifted = fraction * _MANTISSA_SCALE
    high = shifted.astype(np.int64)
    low = ((shifted - high) * _MANTISSA_SCALE).astype(np.int64)

    sign = (x > 0).astype(np.int64) - (x < 0)
    unsigned_exponent = np.where(finite, exponent + _EXPONENT_OFFSET, _INFINITY_WORD)
    first_word = np.where(np.isnan(x), _NAN_WORD, unsigned_exponent * sign)
    return np.stack([first_word, high, low], axis=1)


def resize(b: Backend, x: Array, source: Number, target: Number) -> Array:
    """Cast between floating types other than bfloat16, keeping subnormals."""
    cast = b.cast(x, target)
    if not b.flushes_subnormals or {source, target} != {Number.float32, Number.float64}:
        return cast
    if source is Number.float32:
        return _widen_subnormals(b, x, cast)
    return _narrow_to_subnormals(b, x, cast)


def _widen_subnormals(b: Backend, x: Array, cast: Array) -> Array:
    """Mend `cast`, the float64 of the float32 `x`, where a subnormal was flushed to zero."""
    negative = b.to_bits(x, Number.float32) < 0
    steps = magnitude(b, x, Number.float32)  # that of a subnormal counts steps from zero
    rebuilt = b.cast(b.xp.where(negative, -steps, steps), Number.float64) * _FLOAT32_STEP
    subnormal = (steps < (1 << Number.float32.mantissa)) & (steps > 0)
    return b.xp.where(subnormal, rebuilt, cast)


def _narrow_to_subnormals(b: Backend, x: Array, cast: Array) -> Array:
    """Mend `cast`, the float32 of the float64 `x`, where it should be subnormal."""
    target = Number.float32
    negative = b.to_bits(x, Number.float64) < 0
    subnormal = b.xp.abs(x) < _FLOAT32_STEP * 2**target.mantissa
    # The bits of a subnormal are its sign and its count of steps from zero.
    steps = b.cast(b.where(subnormal, b.xp.abs(x), 0) / _FLOAT32_STEP, Number.int32)
    rebuilt_bits = b.xp.where(negative, steps | target.sign_bit, steps)
    return b.from_bits(b.xp.where(subnormal, rebuilt_bits, b.to_bits(cast, target)), target)


def is_held_by(b: Backend, x: Array, source: Number, target: Number) -> Array:
    """Return where a narrower floating type holds the values exactly. It holds NaN too.

    This reads the bits alone, so it cannot be optimised away as a cast down and back can.
    """
    bits = magnitude(b, x, source)
    exponent = (bits >> source.mantissa) - _greatest_exponent(source)
    # The target has a shorter mantissa, and loses one more bit at each step into its subnormals.
    steps_down = (1 - _greatest_exponent(target)) - exponent
    in_range = (exponent <= _greatest_exponent(target)) & (steps_down <= target.mantissa)
    lost_count = b.where(in_range & (steps_down > 0), steps_down, 0)
    lost_count = lost_count + (source.mantissa - target.mantissa)
    loses_only_zeros = (bits >> lost_count) << lost_count == bits
    return (in_range & loses_only_zeros) | (bits == 0) | (bits >= source.inf_bits)


def _greatest_exponent(dtype: Number) -> int:
    """Return the largest power of two's exponent. It is also what a stored exponent has added."""
    return dtype.inf_bits >> (dtype.mantissa + 1)


def widen_bfloat16(b: Backend, x: Array) -> Array:
    """Return bfloat16 as float32, of which it is the upper half."""
    bits = b.cast(b.to_bits(x, Number.bfloat16), Number.int32)
    return b.from_bits(bits << 16, Number.float32)


def narrow_to_bfloat16(b: Backend, x: Array) -> tuple[Array, Array]:
    """Cut float32 to its upper half, and also return where that lost nothing."""
    # A NaN whose payload is all in the lower half would become infinity.
    bits = b.replace(b.to_bits(x, Number.float32), b.xp.isnan(x), Number.float32.nan_bits)
    upper_half = b.cast(bits >> 16, Number.int16)
    return b.from_bits(upper_half, Number.bfloat16), (bits & 0xFFFF) == 0
