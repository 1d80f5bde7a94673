"""Python objects as NumPy arrays, each with a mask of the objects that it holds exactly."""

from __future__ import annotations

import contextlib
import numbers
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from typing import Any

import numpy as np

from .._dtypes import DType, Number, nearest_in_numpy, object_array
from . import times
from .instants import as_time
from .numpy_text import has_missing_value
from .objects import is_nan


def to_numbers(x: np.ndarray, target: Number) -> tuple[np.ndarray, np.ndarray]:
    """Convert the objects that equal a number of `target`'s kind to a wide dtype that holds them.

    Narrowing that to `target` is left to the caller.
    """
    types = set(map(type, x.tolist()))
    if types in ({int}, {float}):  # one conversion holds them all, unless an int is too wide
        with contextlib.suppress(OverflowError):
            return x.astype(np.int64 if int in types else np.float64), np.ones(len(x), bool)

    y = np.zeros(len(x), _widest_like(target))
    exact = np.zeros(len(x), bool)
    for position, value in enumerate(x.tolist()):
        if is_nan(value):
            value = float("nan")
        # NumPy counts its durations among the integers.
        if isinstance(value, np.timedelta64) or not isinstance(value, (numbers.Number, np.bool_)):
            continue
        number = value.item() if isinstance(value, np.generic) else value
        with contextlib.suppress(OverflowError, ValueError):  # the dtype has no such number
            exact[position] = _store_number(y, position, number)
    return y, exact


def _widest_like(target: Number) -> np.dtype[Any]:
    if target.kind == "u":
        return np.dtype(np.uint64)
    if target.kind in "bi":
        return np.dtype(np.int64)
    return np.promote_types(np.float64, nearest_in_numpy(target))


def _store_number(y: np.ndarray, position: int, number: Any) -> Any:
    """Write a Python number to `y[position]`, and return whether it kept its value."""
    if is_nan(number):
        y[position] = number
        return True
    dtype = y.dtype
    is_longdouble = dtype.char in "gG"
    if is_longdouble and _is_ratio(number):  # going through Python's float would round it
        numerator, denominator = number.as_integer_ratio()
        y[position] = np.longdouble(numerator) / np.longdouble(denominator)
        return y[position].real.as_integer_ratio() == (numerator, denominator)
    if dtype.kind == "c":
        y[position] = number
    elif dtype.kind == "f":
        y[position] = number.real
    else:
        y[position] = int(number.real)
    return y[position].item() == number


def _is_ratio(number: Any) -> bool:
    if isinstance(number, Decimal):
        return number.is_finite()
    return isinstance(number, (int, Fraction))


def to_strings(x: np.ndarray, target: DType) -> tuple[np.ndarray, np.ndarray]:
    """Convert the objects that a text dtype holds unchanged."""
    wanted = str if target.kind in "UT" else bytes
    exact = np.fromiter(map(isinstance, x.tolist(), repeat(wanted)), bool, len(x))
    strings = x[exact]
    if not {wanted}.issuperset(map(type, strings.tolist())):  # a subclass may print otherwise
        as_base_class = str.__str__ if wanted is str else bytes.__bytes__
        strings = object_array(map(as_base_class, strings))

    y = np.zeros(len(x), target)
    y[exact] = strings
    exact[exact] = y[exact].astype(object) == strings  # the dtype may have cut them short
    if has_missing_value(target):
        missing = [value is target.na_object or is_nan(value) for value in x.tolist()]
        y[missing] = target.na_object
        exact[missing] = True
    return y, exact


def without_trailing_nuls(x: np.ndarray, kind: str) -> np.ndarray:
    """Strip trailing NULs, as fixed-width text does: from bytes for kind "S", else from strings."""
    values = x.tolist()
    nul: Any = b"\0" if kind == "S" else "\0"
    text_type = type(nul)
    # They are seldom of mixed types, or have any NUL, and one join shows that quickly.
    with contextlib.suppress(TypeError):
        if nul not in text_type().join(values):
            return x
    return object_array(
        value.rstrip(nul) if isinstance(value, text_type) else value for value in values
    )


def to_times(x: np.ndarray, target: DType, *, aware: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Convert the objects that equal a value of a date or duration dtype.

    With `aware`, convert the times that have a zone instead, to UTC.
    """
    y = np.zeros(len(x), target)
    exact = np.zeros(len(x), bool)
    by_unit: defaultdict[DType, dict[int, Any]] = defaultdict(dict)
    for position, value in enumerate(x.tolist()):
        time = as_time(value, aware=aware)
        if is_nan(value) and (time is not None or isinstance(value, float)):
            y[position] = "NaT"
            exact[position] = True
        elif time is not None and time.dtype.kind == target.kind:
            by_unit[time.dtype][position] = time

    for unit, time_at in by_unit.items():
        positions = list(time_at)
        converted, kept = times.change_unit(np.array(list(time_at.values()), unit), target)
        y[positions] = converted
        exact[positions] = True if kept is None else kept
    return y, exact
