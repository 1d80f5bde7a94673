"""Dates and durations: exact across units, with no overflow.

A NumPy time is an int64 count of ticks, and a tick is `step` times a unit such as "s" or "D".
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np

from .._dtypes import DType, Number

_NAT = Number.int64.min
_DAY = 86_400
_SECONDS: dict[str, Fraction | int] = {
    "W": 7 * _DAY,
    "D": _DAY,
    "h": 3600,
    "m": 60,
    "s": 1,
    "ms": Fraction(1, 10**3),
    "us": Fraction(1, 10**6),
    "ns": Fraction(1, 10**9),
    "ps": Fraction(1, 10**12),
    "fs": Fraction(1, 10**15),
    "as": Fraction(1, 10**18),
}
_ATTOSECONDS = {unit: int(seconds * 10**18) for unit, seconds in _SECONDS.items()}
_MONTHS = {"Y": 12, "M": 1}
# The calendar repeats every 400 years. NumPy is asked only about dates within one such cycle,
# where it cannot overflow.
_CYCLE_MONTHS = 4800
_CYCLE_DAYS = 146_097


def change_unit(x: np.ndarray, target: DType) -> tuple[np.ndarray, np.ndarray | None]:
    """Express `x` in another unit of its kind, and also return where that is exact."""
    unit, step = np.datetime_data(x.dtype)
    new_unit, new_step = np.datetime_data(target)
    if unit == "generic":  # takes on any unit, as in NumPy
        return x.astype(target), None

    nat = np.isnat(x)
    ticks = np.where(nat, 0, x.view(np.int64))
    exact = np.ones(x.shape, dtype=bool)  # each step below clears it where it loses something
    if new_unit == "generic":
        exact[:] = False
    elif (unit in _MONTHS) == (new_unit in _MONTHS):
        length_of = _MONTHS if unit in _MONTHS else _SECONDS
        ratio = Fraction(length_of[unit] * step, length_of[new_unit] * new_step)
        ticks = scale(ticks, ratio, exact)
    elif x.dtype.kind == "m":  # a month has no length in days
        exact = ticks == 0
    elif unit in _MONTHS:
        months = scale(ticks, Fraction(_MONTHS[unit] * step), exact)
        days = _months_to_days(months, exact)
        ticks = scale(days, Fraction(_DAY, _SECONDS[new_unit] * new_step), exact)
    else:
        days = scale(ticks, Fraction(_SECONDS[unit] * step, _DAY), exact)
        months = _days_to_months(days, exact)
        ticks = scale(months, Fraction(1, _MONTHS[new_unit] * new_step), exact)
    return np.where(nat, _NAT, ticks).view(target), exact | nat


def scale(ticks: np.ndarray, ratio: Fraction, exact: np.ndarray) -> Any:
    """Multiply by `ratio`, clearing `exact` where the product is no int64."""
    if max(ratio.numerator, ratio.denominator) > Number.int64.max:
        exact &= ticks == 0
        return np.zeros_like(ticks)
    whole, remainder = np.divmod(ticks, ratio.denominator)
    exact &= (remainder == 0) & (np.abs(whole) <= Number.int64.max // ratio.numerator)
    return whole * ratio.numerator


def _months_to_days(months: np.ndarray, exact: np.ndarray) -> Any:
    """Return the first day of each month, clearing `exact` where that is no int64."""
    cycles, month_in_cycle = np.divmod(months, _CYCLE_MONTHS)
    exact &= np.abs(cycles) < Number.int64.max // _CYCLE_DAYS
    day_in_cycle = month_in_cycle.view("M8[M]").astype("M8[D]").view(np.int64)
    return cycles * _CYCLE_DAYS + day_in_cycle


def _days_to_months(days: np.ndarray, exact: np.ndarray) -> Any:
    """Return the month of each day, clearing `exact` where the day is not its first."""
    cycles, day_in_cycle = np.divmod(days, _CYCLE_DAYS)
    month_in_cycle = day_in_cycle.view("M8[D]").astype("M8[M]").view(np.int64)
    months = cycles * _CYCLE_MONTHS + month_in_cycle
    exact &= _months_to_days(months, exact) == days
    return months


def attoseconds(time: Any) -> int | None:
    """Return a NumPy time as an exact count. None for NaT, and for durations without a length."""
    unit, step = np.datetime_data(time.dtype)
    if np.isnat(time) or unit == "generic":
        return None
    if unit in _MONTHS:
        return None if time.dtype.kind == "m" else attoseconds(time.astype("M8[D]"))
    return int(time.view(np.int64)) * step * _ATTOSECONDS[unit]


def tick_attoseconds(dtype: DType) -> int:
    """Return the length of one tick of a dtype whose unit is no month or year."""
    unit, step = np.datetime_data(dtype)
    return step * _ATTOSECONDS[unit]


def tick_words(x: np.ndarray, *, ordered: bool) -> np.ndarray:
    """Return the ticks as words. With `ordered`, NaT sorts last."""
    ticks = x.view(np.int64)
    # NaT is the smallest int64, so one less wraps it round to the largest.
    return ticks - 1 if ordered else ticks


def from_ordered_words(words: np.ndarray, dtype: DType) -> Any:
    return (words + 1).view(dtype)
