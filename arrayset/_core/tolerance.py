"""Whether a member is near enough: `|x - key| <= absolute + relative * |key|`.

Between integers `absolute` alone counts exactly. Else the gap and the bound are each rounded to
float64, also on a backend that has only float32, which then computes with sums of several floats.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .._backends import Backend
from .._blocks import Block
from .._dtypes import Array, DType, Number
from .._keys import distances
from .._keys.distances import Magnifier, Point, two_sum

# So many float32 hold a float64.
_NARROW_TERMS = 3
# The product of two float32 of so many significant bits is exact.
_SHORT_BITS = 12


class Tolerance(NamedTuple):
    # A Python number; or one for each element, as flat arrays whose sum it is, the largest first.
    absolute: Any
    relative: Any  # a Python number
    is_exact: bool  # the operands are integers, and nothing is relative

    @property
    def is_uniform(self) -> bool:
        return not isinstance(self.absolute, tuple)

    def of_block(self, block: Block) -> Tolerance:
        if self.is_uniform:
            return self
        return self._replace(absolute=tuple(term[block.where] for term in self.absolute))

    def terms(self, real: DType) -> tuple[Any, ...]:
        """Return `absolute` as a sum of what the dtype `real` holds, the largest term first."""
        if not self.is_uniform:
            return self.absolute
        return (self.absolute,) if real.kind == "O" else _terms_of_number(self.absolute, real)


def _terms_of_number(value: float | Fraction, real: Number) -> tuple[float, ...]:
    float_type = np.float32 if real is Number.float32 else np.float64
    if value > np.finfo(float_type).max.item():
        return (math.inf,) + (0.0,) * (_NARROW_TERMS - 1)
    terms = []
    rest = Fraction(value)
    for _ in range(_NARROW_TERMS):
        terms.append(float(float_type(float(rest))))
        rest -= Fraction(terms[-1])
    return tuple(terms)


def narrow_terms(values: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return host numbers as a sum of arrays of float32."""
    terms = []
    rest = values.astype(np.float64)
    with np.errstate(all="ignore"):
        for _ in range(_NARROW_TERMS):
            terms.append(rest.astype(np.float32))
            rest = np.where(np.isfinite(terms[-1]), rest - terms[-1], 0)
    return tuple(terms)


def are_words_close(b: Backend, words: Array, key_words: Array, absolute: float) -> Array:
    """Test the ordered words of integers, which lie as far apart as the integers do."""
    dtype = b.dtype_of(words)
    gaps = b.xp.maximum(words, key_words) - b.xp.minimum(words, key_words)
    widest_gap = math.floor(min(absolute, dtype.max - dtype.min))
    # A gap may wrap, but is right as unsigned, and then sorts by a flipped top bit.
    return (gaps ^ dtype.sign_bit) <= widest_gap + dtype.sign_bit


def is_close(b: Backend, x: Point, key: Point, tolerance: Tolerance, real: DType) -> Array:
    """Test points whose floats are of the dtype `real`."""
    xp = b.xp
    terms, relative = tolerance.terms(real), tolerance.relative
    if Magnifier.is_needed(b, real) and not tolerance.is_exact:
        magnifier = Magnifier(b, (x, key), real)
        x, key = magnifier.point(x), magnifier.point(key)
        terms = _magnified_terms(b, tolerance, magnifier)
    absolute, *lesser_terms = terms
    if real.kind == "O":
        sizes = abs(key.rounded)
        bound = absolute + relative * np.where(sizes == math.inf, 0, sizes)
        return abs(distances.distance(b, x, key).rounded) <= bound

    needs_rest = tolerance.is_exact or real is Number.float32
    if needs_rest or x.rest is not None or key.rest is not None:
        gap = _absolute_value(b, distances.distance(b, x, key))
    else:
        size = xp.abs(x.rounded - key.rounded)
        gap = Point(b.replace(size, xp.isnan(size), 0.0))  # equal infinities are at distance 0
    if tolerance.is_exact and real is not Number.float32:
        rest = lesser_terms[0] if lesser_terms else 0.0
        return (gap.rounded < absolute) | ((gap.rounded == absolute) & (gap.rest <= rest))

    bound = absolute
    if relative:
        bound = bound + relative * b.where(xp.isfinite(key.rounded), xp.abs(key.rounded), 0.0)
    result = gap.rounded <= bound
    if real is Number.float32:
        margin = _margin_in_float64(b, gap, key, terms, relative)
        result = xp.where(xp.isfinite(margin), margin >= 0, result)
    is_finite = xp.isfinite(gap.rounded)
    if b.surely_all(is_finite):
        return result
    if_vast = _is_vast_gap_close(b, x.rounded, key.rounded, tolerance, real)
    return xp.where(is_finite, result, if_vast)


def _magnified_terms(b: Backend, tolerance: Tolerance, magnifier: Magnifier) -> tuple[Array, ...]:
    if not tolerance.is_uniform:
        return tuple(map(magnifier.numbers, tolerance.absolute))
    real = magnifier.real
    magnified = _terms_of_number(tolerance.absolute * magnifier.factor, real)
    return tuple(
        b.xp.where(magnifier.applies, b.full((), large, real), b.full((), plain, real))
        for large, plain in zip(magnified, tolerance.terms(real), strict=True)
    )


def _absolute_value(b: Backend, point: Point) -> Point:
    if point.rest is None:
        return Point(b.xp.abs(point.rounded))
    return Point(b.xp.abs(point.rounded), b.xp.where(point.rounded < 0, -point.rest, point.rest))


def _is_vast_gap_close(
    b: Backend, x: Array, key: Array, tolerance: Tolerance, real: Number
) -> Array:
    """Test a gap that is infinite or overflows. The bound may overflow too, so both are halved."""
    if tolerance.is_uniform:
        if tolerance.absolute == math.inf:
            return b.full(x.shape, True, Number.bool)
        half_absolute = _terms_of_number(Fraction(tolerance.absolute) / 2, real)[0]
    else:
        half_absolute = tolerance.absolute[0] * 0.5
    half_key = key * 0.5
    half_gap = b.xp.abs(x * 0.5 - half_key)
    half_bound = half_absolute + tolerance.relative * b.xp.abs(half_key)
    result = b.xp.isfinite(half_gap) & (half_gap <= half_bound)
    return result if tolerance.is_uniform else result | (half_absolute == math.inf)


def _margin_in_float64(
    b: Backend, gap: Point, key: Point, absolute: tuple[Any, ...], relative: float
) -> Array:
    """Return from float32 alone a number that is negative where float64 finds the gap too wide.

    It is the bound less the gap, plus the half step of float64 that rounding forgives. Where
    anything overflows, it is not finite.
    """
    narrow = Number.float32
    # Just below a power of two, steps are half as long.
    gap_bits = b.to_bits(gap.rounded, narrow) - b.cast(gap.rest <= 0, Number.int32)
    power_of_two = b.from_bits(b.where(gap_bits > 0, gap_bits, 0) & narrow.inf_bits, narrow)
    half_step = power_of_two * 2.0 ** -(Number.float64.mantissa + 1)

    terms = [*absolute, -gap.rest, half_step]
    if relative:
        size = _absolute_value(b, key)
        upper_bits = b.to_bits(size.rounded, narrow) & -(1 << _SHORT_BITS)
        upper = b.from_bits(upper_bits, narrow)
        parts = [upper, size.rounded - upper] + ([] if size.rest is None else [size.rest])
        terms += [part * factor for factor in _short_floats(relative) for part in parts]
    # Each sum keeps what the one before it lost by rounding.
    total = -gap.rounded
    zero = total * 0.0  # no constant, since a compiler would add up constants ahead of their turn
    lost = lost_again = zero
    for term in terms:
        total, error = two_sum(total, zero + term)
        lost, error = two_sum(lost, error)
        lost_again = lost_again + error
    return (total + lost) + lost_again


def _short_floats(value: float) -> list[float]:
    """Split a float into a sum of floats that have few significant bits each."""
    parts = []
    while value:
        fraction, exponent = math.frexp(value)
        parts.append(math.ldexp(math.floor(fraction * 2**_SHORT_BITS), exponent - _SHORT_BITS))
        value -= parts[-1]
    return parts
