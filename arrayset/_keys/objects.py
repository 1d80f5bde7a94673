"""Python objects: numbered through a dict, so that they compare as members of a set do."""

from __future__ import annotations

import contextlib
import datetime
import numbers
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from .._dtypes import DType, Number
from . import times

ABSENT = -1
_NEVER_NAN = frozenset({str, bytes, int, bool, tuple, type(None), datetime.date})


def from_values(values: Iterable[Any]) -> np.ndarray:
    """A flat object array; np.array would unpack tuples."""
    return np.fromiter(values, dtype=object)


def is_nan(value: Any) -> bool:
    if isinstance(value, Decimal):  # a signalling NaN refuses `!=`
        return value.is_nan()
    unequal = value != value
    return unequal is True or unequal is np.True_


def nan_mask(x: np.ndarray) -> np.ndarray | None:
    values = x.tolist()
    if _NEVER_NAN.issuperset(map(type, values)):
        return None
    return np.fromiter(map(is_nan, values), dtype=bool, count=len(values))


def _equal(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    outcome = first is second or first == second
    return outcome is True or outcome is np.True_


def _bucket(value: Any) -> Any:
    """A hashable summary that equal values share, so that `==` meets few candidates."""
    if isinstance(value, (np.ndarray, np.void)):
        return _bucket(value.tolist())
    if isinstance(value, (list, tuple)):
        return tuple(map(_bucket, value))
    if isinstance(value, dict):
        return frozenset((key, _bucket(item)) for key, item in value.items())
    if type(value) in (set, bytearray):
        return frozenset(value)
    return value if type(value).__hash__ is not None and not is_nan(value) else None


def _in_order(values: list[Any]) -> list[Any]:
    """Sorted, if need be within families of types that can be compared."""
    for key in (None, _mixed_order):
        with contextlib.suppress(TypeError, ValueError):
            return sorted(values, key=key)
    return sorted(values, key=partial(_mixed_order, by_text=True))


def _mixed_order(value: Any, by_text: bool = False) -> tuple[Any, ...]:
    if isinstance(value, (numbers.Number, np.bool_)):
        number: Any = value
        return (0, number.real, number.imag)
    if isinstance(value, (str, bytes)):
        return (1, isinstance(value, bytes), value)
    if isinstance(value, (tuple, list)):
        return (2, isinstance(value, list), [_mixed_order(item, by_text) for item in value])
    return (3 + (value is None), type(value).__name__, str(value) if by_text else value)


def has_fixed_place(value: Any) -> bool:
    """Whether every object sorts on one side of `value`, whatever else is sorted with them."""
    return isinstance(value, (int, float, str, bytes))


class Dictionary:
    """Codes for the distinct objects of an array; all NaNs share the last."""

    def __init__(self, known: np.ndarray, *, ordered: bool, merge_nans: bool) -> None:
        hashable: dict[Any, Any] = {}
        unhashable: defaultdict[Any, list[Any]] = defaultdict(list)
        values = known.tolist()
        try:
            hashable = dict.fromkeys(values)
        except TypeError:
            for value in values:
                try:
                    hashable[_frozen(value)] = None
                except TypeError:
                    bucket = unhashable[_bucket(value)]
                    if not any(_equal(value, other) for other in bucket):
                        bucket.append(value)
        distinct = [*hashable, *(value for bucket in unhashable.values() for value in bucket)]
        nans = nan_mask(from_values(distinct))
        if nans is not None:
            distinct = [
                value for value, nan in zip(distinct, nans.tolist(), strict=True) if not nan
            ]
        self._nan_code = len(distinct) if merge_nans and nans is not None and nans.any() else None
        self._codes: dict[Any, int] = {}
        self._buckets: defaultdict[Any, list[tuple[Any, int]]] = defaultdict(list)
        if ordered:
            distinct = _in_order(distinct)
        if not unhashable:
            self._codes = dict(zip(distinct, range(len(distinct)), strict=True))
            return
        for code, value in enumerate(distinct):
            try:
                self._codes[value] = code
            except TypeError:
                self._buckets[_bucket(value)].append((value, code))

    def encode(self, x: np.ndarray) -> np.ndarray:
        values = x.tolist()
        try:
            codes = self._hashable_codes(values)
        except TypeError:
            codes = np.fromiter(map(self._code, values), np.int64, len(values))
        if self._nan_code is not None:
            absent = np.flatnonzero(codes == ABSENT)
            nans = nan_mask(x[absent])
            if nans is not None:
                codes[absent[nans]] = self._nan_code
        return codes

    def _hashable_codes(self, values: list[Any]) -> np.ndarray:
        if len(self._codes) < 128 and not self._buckets:  # a bytearray fills a third faster
            small = bytearray(map(self._codes.get, values, repeat(ABSENT % 256)))
            return np.frombuffer(small, np.int8).astype(np.int64)
        return np.fromiter(map(self._codes.get, values, repeat(ABSENT)), np.int64, len(values))

    def _code(self, value: Any) -> int:
        try:
            return self._codes.get(_frozen(value), ABSENT)
        except TypeError:
            candidates = self._buckets.get(_bucket(value), ())
            return next((code for other, code in candidates if _equal(value, other)), ABSENT)


def _frozen(value: Any) -> Any:
    """The hashable twin that a set or bytearray is equal to."""
    if isinstance(value, (set, bytearray)):
        return frozenset(value) if isinstance(value, set) else bytes(value)
    return value


def to_numbers(x: np.ndarray, target: Number) -> tuple[np.ndarray, np.ndarray]:
    """The objects that equal a number of `target`'s kind, in the widest dtype of that kind."""
    if target.kind in "biu":
        wide = np.dtype(np.uint64 if target.kind == "u" else np.int64)
    else:
        wide = np.promote_types(np.float64, target.name.replace("bfloat", "float"))
    y, exact = np.zeros(len(x), wide), np.zeros(len(x), bool)
    for position, value in enumerate(x.tolist()):
        if is_nan(value):
            value = float("nan")
        if isinstance(value, np.timedelta64) or not isinstance(value, (numbers.Number, np.bool_)):
            continue
        number: Any = value.item() if isinstance(value, np.generic) else value
        with contextlib.suppress(OverflowError, ValueError):
            if is_nan(number):
                y[position], exact[position] = number, True
            elif wide.char in "gG" and _is_ratio(number):  # Python's float would round it
                ratio = number.as_integer_ratio()
                y[position] = np.longdouble(ratio[0]) / np.longdouble(ratio[1])
                exact[position] = y[position].real.as_integer_ratio() == ratio
            else:
                part = number if wide.kind == "c" else number.real
                y[position] = int(part) if wide.kind in "iu" else part
                exact[position] = y[position].item() == number
    return y, exact


def _is_ratio(number: Any) -> bool:
    return (
        number.is_finite() if isinstance(number, Decimal) else isinstance(number, (int, Fraction))
    )


def to_strings(x: np.ndarray, target: DType) -> tuple[np.ndarray, np.ndarray]:
    """The objects that a text dtype holds unchanged."""
    wanted = str if target.kind in "UT" else bytes
    exact = np.fromiter(map(isinstance, x.tolist(), repeat(wanted)), bool, len(x))
    y = np.zeros(len(x), target)
    y[exact] = x[exact]
    exact[exact] = y[exact].astype(object) == x[exact]
    if not isinstance(getattr(target, "na_object", ""), str):
        missing = [value is target.na_object or is_nan(value) for value in x.tolist()]
        y[missing], exact[missing] = target.na_object, True
    return y, exact


def as_time(value: Any) -> Any:
    """The NumPy scalar for a date or duration object, else None."""
    if isinstance(value, (np.datetime64, np.timedelta64)):
        return value
    if getattr(value, "tzinfo", None) is not None:  # never equal to a naive time
        return None
    if isinstance(value, (datetime.date, datetime.timedelta)):
        if hasattr(value, "asm8"):  # pandas keeps its nanoseconds there
            return value.asm8
        if isinstance(value, datetime.date):
            return np.datetime64(value)
        # Microseconds overflow long before timedelta does.
        whole = value.days * 86_400 + value.seconds
        return np.timedelta64(value) if value.microseconds else np.timedelta64(whole, "s")
    return None


def to_times(x: np.ndarray, target: DType) -> tuple[np.ndarray, np.ndarray]:
    """The objects that equal a value of a date or duration dtype."""
    y, exact = np.zeros(len(x), target), np.zeros(len(x), bool)
    by_unit: defaultdict[DType, dict[int, Any]] = defaultdict(dict)
    for position, value in enumerate(x.tolist()):
        time = as_time(value)
        if is_nan(value) and (time is not None or isinstance(value, float)):
            y[position], exact[position] = "NaT", True
        elif time is not None and time.dtype.kind == target.kind:
            by_unit[time.dtype][position] = time
    for unit, found in by_unit.items():
        converted, held = times.convert(np.array(list(found.values()), unit), target)
        y[list(found)], exact[list(found)] = converted, True if held is None else held
    return y, exact
