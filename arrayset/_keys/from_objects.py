"""The Python objects that a NumPy dtype holds exactly."""

from __future__ import annotations

import contextlib
import numbers
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction
from itertools import repeat
from typing import Any

import numpy as np

from .._dtypes import DType, Number
from . import times
from .instants import as_time
from .objects import from_values, is_nan


def to_numbers(x: np.ndarray, target: Number) -> tuple[np.ndarray, np.ndarray]:
    """The objects that equal a number of `target`'s kind, in a dtype that holds them."""
    kinds = set(map(type, x.tolist()))
    if kinds in ({int}, {float}):  # one conversion holds them all, unless an int is too wide
        with contextlib.suppress(OverflowError):
            return x.astype(np.int64 if int in kinds else np.float64), np.ones(len(x), bool)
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
    strings = x[exact]
    if not {wanted}.issuperset(map(type, strings.tolist())):  # a subclass may print otherwise
        strings = from_values(map(str.__str__ if wanted is str else bytes.__bytes__, strings))
    y[exact] = strings
    exact[exact] = y[exact].astype(object) == strings
    if not isinstance(getattr(target, "na_object", ""), str):
        missing = [value is target.na_object or is_nan(value) for value in x.tolist()]
        y[missing], exact[missing] = target.na_object, True
    return y, exact


def without_trailing_nuls(x: np.ndarray, kind: str) -> np.ndarray:
    """Objects with their strings, or for kind "S" their bytes, as fixed-width text holds them."""
    values = x.tolist()
    nul: Any = b"\0" if kind == "S" else "\0"
    with contextlib.suppress(TypeError):  # they are seldom of mixed types, or have any NUL
        if nul not in nul[:0].join(values):
            return x
    return from_values(v.rstrip(nul) if isinstance(v, type(nul)) else v for v in values)


def to_times(x: np.ndarray, target: DType, aware: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The objects that equal a value of a date or duration dtype, or else an instant in UTC."""
    y, exact = np.zeros(len(x), target), np.zeros(len(x), bool)
    by_unit: defaultdict[DType, dict[int, Any]] = defaultdict(dict)
    for position, value in enumerate(x.tolist()):
        time = as_time(value, aware)
        if is_nan(value) and (time is not None or isinstance(value, float)):
            y[position], exact[position] = "NaT", True
        elif time is not None and time.dtype.kind == target.kind:
            by_unit[time.dtype][position] = time
    for unit, found in by_unit.items():
        converted, held = times.convert(np.array(list(found.values()), unit), target)
        y[list(found)], exact[list(found)] = converted, True if held is None else held
    return y, exact
