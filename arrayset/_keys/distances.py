"""Real numbers as points, and exact distances between them.

Numbers that no dtype holds are Python's integers and fractions in an array of objects, which are
exact by themselves. The only floats among them are the infinities.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from .._backends import Backend
from .._dtypes import Array, DType, Number
from . import floats
from .conversion import convert
from .engine import KeyEngine
from .stream import Coding


class Point(NamedTuple):
    """Numbers as sums of two floats, which hold any 64-bit integer and any difference of two."""

    rounded: Array
    rest: Array = None  # what rounding lost; None for nothing


def has_words(dtype: DType) -> bool:
    """Whether one word holds a number. If not, the numbers stand for their words, on the host."""
    return dtype.kind != "O" and dtype is not Number.longdouble


def ordered_words(engine: KeyEngine, x: Array, dtype: DType) -> Array:
    """Return what sorts and is searched as flat numbers do. What NaN gets is arbitrary."""
    return engine.encode(x, Coding(dtype, dtype, ordered=True)).words if has_words(dtype) else x


def greatest_word(dtype: DType) -> float:
    return dtype.signed.max if has_words(dtype) else math.inf


def as_points(b: Backend, x: Array, dtype: DType, real: DType) -> Point:
    """Return numbers of `dtype` as points whose floats are of the dtype `real`."""
    if dtype.kind == "O":
        return Point(x)
    if dtype.kind == "f" or dtype.max.bit_length() <= real.mantissa + 1:
        rounded, _ = convert(b, x, dtype, real)
        return Point(rounded)

    # The integer is too wide for one float, but each half of its bits fits.
    half = dtype.bits // 2
    half_mask = (1 << half) - 1
    if dtype.kind == "i":
        bits = x
        upper_half = bits >> half
    else:
        bits = b.as_signed(x, dtype)
        upper_half = (bits >> half) & half_mask  # the mask drops the copies of the sign bit
    high = b.cast(upper_half, real) * 2.0**half
    low = b.cast(bits & half_mask, real)
    rounded = high + low
    return Point(rounded, low - (rounded - high))


def distance(b: Backend, upper: Point, lower: Point) -> Point:
    """Return `upper - lower`. Distances compare as tuples do: by `rounded`, then by `rest`."""
    if b.dtype_of(upper.rounded).kind == "O":
        return _distance_of_objects(upper.rounded, lower.rounded)
    rounded, rest = two_sum(upper.rounded, -lower.rounded)
    finite = b.xp.isfinite(rounded)
    if upper.rest is not None or lower.rest is not None:
        if upper.rest is not None:
            rest = rest + upper.rest
        if lower.rest is not None:
            rest = rest - lower.rest
        total, rest = two_sum(rounded, rest)
        rounded = b.xp.where(finite, total, rounded)
    if b.surely_all(finite):
        return Point(rounded, rest)

    # An infinity lies beyond what only overflows, so it gets a rest of 1 where that gets 0.
    from_infinity = b.xp.isinf(upper.rounded) | b.xp.isinf(lower.rounded)
    rest = b.xp.where(finite, rest, b.xp.astype(from_infinity, rest.dtype))
    # Equal infinities, whose difference is NaN, are at distance 0.
    same_infinity = b.xp.isnan(rounded)
    return Point(b.replace(rounded, same_infinity, 0.0), b.replace(rest, same_infinity, 0.0))


def _distance_of_objects(upper: np.ndarray, lower: np.ndarray) -> Point:
    is_finite = (abs(upper) != math.inf) & (abs(lower) != math.inf)
    gaps = np.where(upper == lower, 0, math.inf).astype(object)
    gaps[is_finite] = upper[is_finite] - lower[is_finite]
    return Point(gaps, np.zeros(len(gaps)))


class Magnifier:
    """Lifts points that are compared together out of reach of a backend that flushes subnormals.

    Where all of them are tiny, they are multiplied by one power of two. Beside a larger one, a
    subnormal can only break a tie, which the least normal number of its sign does as well.
    """

    def __init__(self, b: Backend, points: Sequence[Point], real: Number) -> None:
        self.b = b
        self.real = real
        self.least_exponent = 1 - (real.inf_bits >> (real.mantissa + 1))  # of a normal number
        self.factor = 2 ** (-self.least_exponent * 3 // 4)
        tiny = 2.0 ** (self.least_exponent // 3)
        self.applies = reduce(operator.and_, (b.xp.abs(point.rounded) < tiny for point in points))

    @staticmethod
    def is_needed(b: Backend, real: DType) -> bool:
        return b.flushes_subnormals and has_words(real)

    def point(self, point: Point) -> Point:
        return point._replace(rounded=self.numbers(point.rounded))

    def numbers(self, x: Array) -> Array:
        b, real = self.b, self.real
        words = floats.ordered_words(b, x, real)  # that of a subnormal counts steps from zero
        steps = b.cast(words, real)
        least_normal = 2.0**self.least_exponent
        if_subnormal = b.xp.where(
            self.applies,
            steps * (least_normal * self.factor / 2**real.mantissa),
            (b.cast(words > 0, real) - b.cast(words < 0, real)) * least_normal,
        )
        if_normal = b.xp.where(self.applies, x * float(self.factor), x)
        return b.xp.where(b.xp.abs(words) < (1 << real.mantissa), if_subnormal, if_normal)


def two_sum(x: Array, y: Array) -> tuple[Array, Array]:
    """Return the rounded sum and exactly what rounding lost, by Knuth's TwoSum."""
    total = x + y
    y_in_total = total - x
    x_in_total = total - y_in_total
    return total, (x - x_in_total) + (y - y_in_total)
