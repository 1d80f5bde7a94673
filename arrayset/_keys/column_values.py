"""Converts what meets a typed column to values like that column's own.

Each function returns the values and a mask of those that are exact, as `conversion` does.
"""

from __future__ import annotations

import numbers
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any
from uuid import UUID

import numpy as np

from .._dtypes import Array, DType
from .._inputs import wide
from . import times
from .instants import Moment, MomentKind, as_moment
from .objects import as_python

Converted = tuple[np.ndarray, Array]
_MOST_DIGITS = 80  # of an integer of 256 bits


def ticks_in_unit(values: np.ndarray, dtype: DType) -> Converted:
    """Convert a column's times, among which NaT is a number that no other unit can hold."""
    if values.dtype == dtype:
        return values, None
    converted, exact = times.change_unit(values, dtype)
    return converted, exact & ~np.isnat(values)


def ticks_from_objects(x: np.ndarray, kind: MomentKind, dtype: DType) -> Converted:
    tick = times.tick_attoseconds(dtype)

    def count_ticks(value: Any) -> int | None:
        moment = as_moment(value)
        if type(moment) is not Moment or moment.kind != kind or moment.attoseconds % tick:
            return None
        return moment.attoseconds // tick

    ticks, exact = _from_ints(list(map(count_ticks, x.tolist())), words=1)
    return ticks.view(dtype), exact


def periods_from_objects(x: np.ndarray, frequency: Any) -> Converted:
    period = sys.modules["pandas"].Period
    ordinals = [
        value.ordinal if isinstance(value, period) and value.freq == frequency.freq else None
        for value in x.tolist()
    ]
    return _from_ints(ordinals, words=1)


def uuids_from_objects(x: np.ndarray) -> Converted:
    exact = np.fromiter((isinstance(value, UUID) for value in x.tolist()), bool, len(x))
    rows = np.zeros((len(x), 2), np.int64)
    data = b"".join(value.bytes for value in x[exact].tolist())
    rows[exact] = np.frombuffer(data, np.int64).reshape(-1, 2)
    return rows, exact


def decimals_in_scale(integers: np.ndarray, more_digits: int, words: int) -> Converted:
    """Convert a column's decimals to a scale with so many more digits, and to so many words."""
    if not more_digits:
        return wide.resized(integers, words)
    factor = Fraction(10) ** more_digits
    if words == wide.word_count(integers) == 1 and integers.min(initial=0) > -(2**63):
        exact = np.ones(len(integers), bool)
        return times.scale(integers, factor, exact), exact
    scaled = (integer * factor for integer in wide.as_ints(integers).tolist())
    return _from_ints([int(value) if value.denominator == 1 else None for value in scaled], words)


def decimals_from_objects(x: np.ndarray, scale: int, words: int) -> Converted:
    return _from_ints([_scaled_integer(value, scale) for value in x.tolist()], words)


def _scaled_integer(value: Any, scale: int) -> int | None:
    """Return a number times ten to the power `scale`, or None unless that is an integer."""
    if not isinstance(value, (numbers.Number, np.bool_)) or isinstance(value, np.timedelta64):
        return None
    number = int(value) if isinstance(value, np.bool_) else as_python(value)
    if isinstance(number, Decimal):
        # The ratio of 1e999999999 would take minutes to make.
        if not number.is_finite() or (number and abs(number.adjusted() + scale) > _MOST_DIGITS):
            return None
    elif number.imag:
        return None
    try:
        numerator, denominator = number.real.as_integer_ratio()
    except (OverflowError, ValueError, AttributeError):  # infinity, NaN, or a number of no ratio
        return None
    whole, rest = divmod(numerator * 10 ** max(scale, 0), denominator * 10 ** max(-scale, 0))
    return None if rest else whole


def _from_ints(integers: list[int | None], words: int) -> Converted:
    """Store Python's integers in so many words each. None, and any that is wider, is not exact."""
    limit = 1 << (64 * words - 1)
    fits = [integer is not None and -limit <= integer < limit for integer in integers]
    kept: list[Any] = [integer if fit else 0 for integer, fit in zip(integers, fits, strict=True)]
    exact = np.array(fits, bool)
    if words == 1:
        return np.array(kept, np.int64), exact
    data = b"".join(integer.to_bytes(8 * words, "little", signed=True) for integer in kept)
    return np.frombuffer(data, np.int64).reshape(-1, words), exact
