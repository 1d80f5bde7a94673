"""Real numbers as points, and exact distances between them."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from .._backends import Backend
from .._dtypes import Array, Number
from .conversion import convert

# A bound from here on exceeds any distance between integers, so it needs no second float.
_BEYOND_INTEGERS = 2.0**100


class Point(NamedTuple):
    """Numbers as sums of two floats, which hold any 64-bit integer and any difference of two."""

    rounded: Array
    rest: Array = None  # what rounding lost; None for nothing


def as_points(b: Backend, x: Array, dtype: Number, real: Number) -> Point:
    """Return numbers of `dtype` as points whose floats are of the dtype `real`."""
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


def as_bound(value: Any, real: Number) -> tuple[float, float]:
    """Return a Python number as the two floats of a point, rounded as the distances are."""
    float_type = np.dtype(real.name).type
    if not value < _BEYOND_INTEGERS:
        overflows = value > np.finfo(float_type).max.item()
        return (math.inf if overflows else float(value)), 0.0
    rounded = float(float_type(value))
    # An int minus a float would round the int first.
    rest = value - int(rounded) if isinstance(value, int) else value - rounded
    return rounded, float(rest)


def distance(b: Backend, upper: Point, lower: Point) -> Point:
    """Return `upper - lower`. Distances compare as tuples do: by `rounded`, then by `rest`."""
    rounded, rest = _two_sum(upper.rounded, -lower.rounded)
    finite = b.xp.isfinite(rounded)
    if upper.rest is not None or lower.rest is not None:
        if upper.rest is not None:
            rest = rest + upper.rest
        if lower.rest is not None:
            rest = rest - lower.rest
        total, rest = _two_sum(rounded, rest)
        rounded = b.xp.where(finite, total, rounded)
    if b.surely_all(finite):
        return Point(rounded, rest)

    # An infinity lies beyond what only overflows, so it gets a rest of 1 where that gets 0.
    from_infinity = b.xp.isinf(upper.rounded) | b.xp.isinf(lower.rounded)
    rest = b.xp.where(finite, rest, b.xp.astype(from_infinity, rest.dtype))
    # Equal infinities, whose difference is NaN, are at distance 0.
    same_infinity = b.xp.isnan(rounded)
    return Point(b.replace(rounded, same_infinity, 0.0), b.replace(rest, same_infinity, 0.0))


def is_vast_gap_close(
    b: Backend, x: Array, key: Array, absolute: float, relative: float, real: Number
) -> Array:
    """Test `|x - key| <= absolute + relative * |key|` where the gap is infinite or overflows.

    The bound may overflow too, so both sides are halved. `absolute` is finite.
    """
    half_key = key * 0.5
    half_gap = b.xp.abs(x * 0.5 - half_key)
    half_absolute, _ = as_bound(absolute // 2, real)
    half_bound = half_absolute + relative * b.xp.abs(half_key)
    return b.xp.isfinite(half_gap) & (half_gap <= half_bound)


def _two_sum(x: Array, y: Array) -> tuple[Array, Array]:
    """Return the rounded sum and exactly what rounding lost, by Knuth's TwoSum."""
    total = x + y
    y_in_total = total - x
    x_in_total = total - y_in_total
    return total, (x - x_in_total) + (y - y_in_total)
