"""Real numbers and times as points on one line, and exact distances between them.

A point is the sum of two floats, which holds any 64-bit integer and any difference of two.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._backends import NUMPY, Backend
from .._dtypes import Array, DType, Number
from .._inputs import Coded, Nullable, Operand
from . import from_objects, instants, meaning, times
from .conversion import convert
from .masks import either


class Point(NamedTuple):
    rounded: Array
    rest: Array = None  # what rounding lost; None for nothing


def as_points(b: Backend, x: Array, dtype: Number, real: Number) -> Point:
    if dtype.kind == "f" or dtype.max.bit_length() <= real.mantissa + 1:
        return Point(convert(b, x, dtype, real)[0])
    half = dtype.bits // 2
    bits, mask = x if dtype.kind == "i" else b.as_signed(x, dtype), (1 << half) - 1
    upper = bits >> half if dtype.kind == "i" else bits >> half & mask
    high, low = b.cast(upper, real) * 2.0**half, b.cast(bits & mask, real)
    rounded = high + low
    return Point(rounded, low - (rounded - high))


def distance(b: Backend, upper: Point, lower: Point) -> Point:
    """`upper - lower`. Distances compare as tuples do."""
    rounded, rest = _two_sum(upper.rounded, -lower.rounded)
    finite = b.xp.isfinite(rounded)
    if upper.rest is not None or lower.rest is not None:
        rest = rest if upper.rest is None else rest + upper.rest
        total, rest = _two_sum(rounded, rest if lower.rest is None else rest - lower.rest)
        rounded = b.xp.where(finite, total, rounded)
    if b.surely_all(finite):
        return Point(rounded, rest)
    # Equal infinities are at distance 0, and an infinity lies beyond what only overflows.
    endless = b.xp.isinf(upper.rounded) | b.xp.isinf(lower.rounded)
    rest = b.xp.where(finite, rest, b.xp.astype(endless, rest.dtype))
    same = b.xp.isnan(rounded)
    return Point(b.replace(rounded, same, 0.0), b.replace(rest, same, 0.0))


def _two_sum(x: Array, y: Array) -> tuple[Array, Array]:
    """Knuth's: the rounded sum, and exactly what it lost."""
    total = x + y
    part = total - x
    return total, (x - (total - part)) + (y - part)


def on_one_line(first: Operand, second: Operand) -> tuple[Operand, Operand, DType]:
    """Flat operands of real dtypes, with nulls masked. Times become ticks of the dtype returned."""
    (first, zoned), (second, other_zoned) = _unpacked(first), _unpacked(second)
    typed = [(o, zone) for o, zone in ((first, zoned), (second, other_zoned)) if not o.untyped]
    if len({(o.dtype.kind if o.dtype.kind in "Mm" else "", zone) for o, zone in typed}) > 1:
        raise TypeError(
            f"{first.name} and {second.name} have no distance: both must be numbers, durations, "
            "naive times or times with a zone; convert one"
        )
    units = [o.dtype for o, _ in typed if o.dtype.kind in "Mm"]
    if not units:
        return first, second, None
    # Months differ in length, so dates are counted in days at least.
    try:
        unit = np.result_type(*units, *["M8[D]"] * (units[0].kind == "M"))
    except (TypeError, OverflowError):
        raise TypeError(f"no unit holds both {units[0]} and {units[-1]}; cast to one") from None
    return _ticks(first, unit), _ticks(second, unit), unit


def ticks_in(duration: Any, unit: DType) -> int:
    """How many whole ticks fit in a duration."""
    time = instants.as_time(duration)
    tick = np.ones((), unit.str.replace("M8", "m8"))[()]
    if time is None or time.dtype.kind != "m" or np.datetime_data(time.dtype)[0] == "generic":
        raise TypeError(f"atol must be a duration with a unit for times, got {duration!r}")
    monthly = [np.datetime_data(t.dtype)[0] in "YM" for t in (time, tick)]
    if np.isnat(time) or monthly[0] != monthly[1]:
        raise ValueError(f"atol={duration!r} has no length in ticks of {unit}; pass another")
    if monthly[0]:
        return int(time // tick)
    return int(times.attoseconds(time) or 0) // int(times.attoseconds(tick) or 1)


def _ticks(operand: Operand, unit: DType) -> Operand:
    array, exact = convert(NUMPY, operand.array, operand.dtype, unit)
    if exact is not None and not either(exact, operand.mask).all():
        raise ValueError(f"{operand.name} has a time that {unit} cannot hold; use a coarser unit")
    mask = either(operand.mask, nats if (nats := np.isnat(array)).any() else None)
    return replace(operand, array=array.view(np.int64), dtype=Number.int64, mask=mask)


def _unpacked(operand: Operand) -> tuple[Operand, bool]:
    """With a plain array, and whether its times have a zone."""
    if operand.parts or operand.dtype.kind not in "biufMmO":
        raise _no_distance(operand, "several columns" if operand.parts else operand.dtype)
    operand = operand.flattened()
    x: Any = operand.array
    nulls, zoned = None, False
    x = x.categories[x.codes] if isinstance(x, Coded) else x
    if isinstance(x, Nullable):
        x, nulls, zoned = x.values, x.nulls, x.zoned
    elif operand.dtype.kind == "O":
        x, nulls, zoned = _from_objects(operand, meaning.as_read(x, frozenset({"nulls"})))
    b = operand.backend
    x, mask = b.in_native_order(x, b.dtype_of(x)), either(operand.mask, nulls)
    # Objects without a single value say nothing of their kind, as an empty list does.
    blank = operand.dtype.kind == "O" and (not operand.size or (nulls is not None and nulls.all()))
    operand = replace(operand, array=x, dtype=b.dtype_of(x), mask=mask, find_result_dtype=None)
    return replace(operand, untyped=operand.untyped or blank), zoned


def _from_objects(operand: Operand, x: np.ndarray) -> tuple[Array, Array, bool]:
    nulls = np.fromiter((value != value for value in x), bool, len(x))
    shown = x[~nulls]
    zoned = bool(len(shown)) and instants.is_aware(shown[0])
    found = [instants.as_time(value, zoned) for value in shown]
    if found and all(time is not None and time.dtype.kind == found[0].dtype.kind for time in found):
        attempts = [from_objects.to_times(x, np.result_type(*{t.dtype for t in found}), zoned)]
    else:
        wide = (Number.int64, Number.uint64, Number.float64)
        attempts = [from_objects.to_numbers(x, dtype) for dtype in wide]
    for values, exact in attempts:
        if (exact | nulls).all():
            return values, nulls if nulls.any() else None, zoned
    raise _no_distance(operand, "objects that no one dtype of numbers or times holds")


def _no_distance(operand: Operand, what: Any) -> TypeError:
    return TypeError(
        f"nearest needs real numbers or times, but {operand.name} has {what}; "
        "convert it, or use index_of for exact matches"
    )


def as_bound(value: Any, real: Number) -> tuple[float, float]:
    """A Python number as a point, rounded as the distances are."""
    kind = np.dtype(real.name).type
    if not value < 2.0**100:
        return math.inf if value > np.finfo(kind).max.item() else float(value), 0.0
    rounded = float(kind(value))
    return rounded, float(value - int(rounded) if isinstance(value, int) else value - rounded)
