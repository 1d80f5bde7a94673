"""Dates and durations: exact across units, with no overflow."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np

from .._dtypes import DType, Number

_NAT = Number.int64.min
_DAY = 86_400
_SECONDS: dict[str, Fraction | int] = {"W": 7 * _DAY, "D": _DAY, "h": 3600, "m": 60, "s": 1}
_SECONDS |= {u: Fraction(1, 1000**n) for n, u in enumerate(["ms", "us", "ns", "ps", "fs", "as"], 1)}
_ATTOSECONDS = {unit: int(seconds * 10**18) for unit, seconds in _SECONDS.items()}
_MONTHS = {"Y": 12, "M": 1}
# The calendar repeats every 400 years.
_CYCLE_MONTHS, _CYCLE_DAYS = 4800, 146_097


def convert(x: np.ndarray, target: DType) -> tuple[np.ndarray, np.ndarray | None]:
    """Express `x` in another unit of its kind; also return where that is exact."""
    (unit, step), (new_unit, new_step) = np.datetime_data(x.dtype), np.datetime_data(target)
    nat = np.isnat(x)
    ticks = np.where(nat, 0, x.view(np.int64))
    exact = np.ones(x.shape, dtype=bool)
    if unit == "generic":  # takes on any unit, as in NumPy
        return x.astype(target), None
    if new_unit == "generic":
        exact[:] = False
    elif (unit in _MONTHS) == (new_unit in _MONTHS):
        size = _MONTHS if unit in _MONTHS else _SECONDS
        ticks = _scale(ticks, Fraction(size[unit] * step, size[new_unit] * new_step), exact)
    elif x.dtype.kind == "m":  # a month has no length in days
        exact = ticks == 0
    elif unit in _MONTHS:
        days = _first_days(_scale(ticks, Fraction(_MONTHS[unit] * step), exact), exact)
        ticks = _scale(days, Fraction(_DAY, _SECONDS[new_unit] * new_step), exact)
    else:
        days = _scale(ticks, Fraction(_SECONDS[unit] * step, _DAY), exact)
        cycles, day = np.divmod(days, _CYCLE_DAYS)
        months = cycles * _CYCLE_MONTHS + day.view("M8[D]").astype("M8[M]").view(np.int64)
        exact &= _first_days(months, exact) == days
        ticks = _scale(months, Fraction(1, _MONTHS[new_unit] * new_step), exact)
    return np.where(nat, _NAT, ticks).view(target), exact | nat


def _scale(ticks: np.ndarray, ratio: Fraction, exact: np.ndarray) -> Any:
    """Multiply by `ratio`, clearing `exact` where the product is no int64."""
    if max(ratio.numerator, ratio.denominator) > Number.int64.max:
        exact &= ticks == 0
        return np.zeros_like(ticks)
    whole, remainder = np.divmod(ticks, ratio.denominator)
    exact &= (remainder == 0) & (np.abs(whole) <= Number.int64.max // ratio.numerator)
    return whole * ratio.numerator


def _first_days(months: np.ndarray, exact: np.ndarray) -> Any:
    cycles, month = np.divmod(months, _CYCLE_MONTHS)
    exact &= np.abs(cycles) < Number.int64.max // _CYCLE_DAYS
    return cycles * _CYCLE_DAYS + month.view("M8[M]").astype("M8[D]").view(np.int64)


def attoseconds(time: Any) -> int | None:
    """A NumPy time as an exact count. None for NaT, and for durations that have no length."""
    unit, step = np.datetime_data(time.dtype)
    if np.isnat(time) or unit == "generic" or (unit in _MONTHS and time.dtype.kind == "m"):
        return None
    if unit in _MONTHS:
        return attoseconds(time.astype("M8[D]"))
    return int(time.view(np.int64)) * step * _ATTOSECONDS[unit]


def words(x: np.ndarray, *, ordered: bool) -> np.ndarray:
    # NaT is the smallest int64; one less wraps it round to last.
    return x.view(np.int64) - 1 if ordered else x.view(np.int64)


def from_words(keys: np.ndarray, dtype: DType) -> Any:
    return (keys + 1).view(dtype)
