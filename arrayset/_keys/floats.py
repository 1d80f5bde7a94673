"""Floats as their bits, so that no backend's `==`, sort or flush-to-zero is relied on."""

from __future__ import annotations

import numpy as np

from .._backends import Backend
from .._dtypes import Array, Number

_FLOAT32_STEP = 2.0**-149  # the distance between subnormals


def is_nan(b: Backend, x: Array, dtype: Number) -> Array:
    if dtype.bits == 16:  # NumPy lacks one 16-bit type and emulates the other
        return magnitude(b, x, dtype) > dtype.inf_bits
    return b.xp.isnan(x)


def magnitude(b: Backend, x: Array, dtype: Number) -> Array:
    return b.to_bits(x, dtype) & dtype.magnitude_bits


def is_zero(b: Backend, x: Array, dtype: Number) -> Array:
    return x == 0 if dtype is Number.longdouble else magnitude(b, x, dtype) == 0


def same(b: Backend, x: Array, y: Array, dtype: Number) -> Array:
    """`x == y`, without taking subnormals for zero."""
    if b.flushes_subnormals:
        return equality_words(b, x, dtype) == equality_words(b, y, dtype)
    return x == y


def equality_words(b: Backend, x: Array, dtype: Number) -> Array:
    bits = b.to_bits(x, dtype)
    return b.replace(bits, bits == dtype.sign_bit, 0)


def ordered_words(b: Backend, x: Array, dtype: Number) -> Array:
    """Sign and magnitude become two's complement, in which both zeros are 0."""
    bits = b.to_bits(x, dtype)
    sign = bits >> (dtype.bits - 1)
    words = bits & dtype.magnitude_bits
    words ^= sign
    words -= sign
    return words


def from_ordered_words(b: Backend, words: Array, dtype: Number) -> Array:
    bits = b.xp.abs(words)
    bits |= words & dtype.sign_bit
    return b.from_bits(b.replace(bits, bits > dtype.nan_bits, dtype.nan_bits), dtype)


def longdouble_words(x: np.ndarray) -> np.ndarray:
    """Ordered rows of exponent and mantissa; the raw bytes hold undefined padding."""
    finite = np.isfinite(x)
    fraction, exponent = np.frexp(np.where(finite, x, 0))
    scale = np.where(finite, exponent + (1 << 15), 1 << 16)  # above zero for every exponent
    shifted = fraction * 2.0**62
    high = shifted.astype(np.int64)
    low = ((shifted - high) * 2.0**62).astype(np.int64)
    lead = np.where(np.isnan(x), 1 << 17, scale * ((x > 0).astype(np.int64) - (x < 0)))
    return np.stack([lead, high, low], axis=1)


def resize(b: Backend, x: Array, source: Number, target: Number) -> Array:
    """Cast between floating types other than bfloat16, keeping subnormals."""
    y = b.cast(x, target)
    if not b.flushes_subnormals or {source, target} != {Number.float32, Number.float64}:
        return y
    negative = b.to_bits(x, source) < 0
    if source is Number.float32:
        steps = magnitude(b, x, source)
        tiny = b.cast(b.xp.where(negative, -steps, steps), target) * _FLOAT32_STEP
        return b.xp.where((steps < 1 << source.mantissa) & (steps > 0), tiny, y)
    subnormal = b.xp.abs(x) < _FLOAT32_STEP * 2**target.mantissa
    steps = b.cast(b.where(subnormal, b.xp.abs(x), 0) / _FLOAT32_STEP, Number.int32)
    tiny = b.xp.where(negative, steps | target.sign_bit, steps)
    return b.from_bits(b.xp.where(subnormal, tiny, b.to_bits(y, target)), target)


def widen_bfloat16(b: Backend, x: Array) -> Array:
    """bfloat16 is the upper half of float32."""
    bits = b.cast(b.to_bits(x, Number.bfloat16), Number.int32)
    return b.from_bits(bits << 16, Number.float32)


def narrow_to_bfloat16(b: Backend, x: Array) -> tuple[Array, Array]:
    """Truncate float32; also return where that lost nothing."""
    bits = b.replace(b.to_bits(x, Number.float32), b.xp.isnan(x), Number.float32.nan_bits)
    return b.from_bits(b.cast(bits >> 16, Number.int16), Number.bfloat16), bits & 0xFFFF == 0
