"""The dtype that holds a flat list of Python values exactly."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._dtypes import Number
from .._plan.encoding import pads_too_much

_NUMERIC = (int, float, complex, np.number, np.bool_)
_FEW = 1 << 10  # characters, which no padding makes large


def as_exact_array(items: list[Any], types: set[type], precision: Number | None) -> np.ndarray:
    if len(types) > 1:
        return _from_mixed(items, types, precision)
    kind = next(iter(types), float)
    if kind is int:
        for dtype in (np.int64, np.uint64):
            try:
                return np.array(items, dtype=dtype)
            except OverflowError:
                continue
    elif kind in (float, complex):
        return _round(np.array(items, dtype=kind), precision)
    elif kind is bool or issubclass(kind, (np.number, np.bool_, np.void, np.datetime64)):
        if kind not in (np.datetime64, np.timedelta64):
            return np.array(items)
        return _from_times(items)
    return _from_mixed(items, types, precision)


def _from_times(items: list[Any]) -> np.ndarray:
    """In the finest of their units, unless that overflows."""
    units = {item.dtype for item in items}
    try:
        values = np.array(items, dtype=np.result_type(*units))
    except (TypeError, OverflowError):  # no unit holds them all
        return np.fromiter(items, dtype=object)
    pairs = zip(values, items, strict=True)
    if len(units) == 1 or all(np.isnat(old) or new.astype(old.dtype) == old for new, old in pairs):
        return values
    return np.fromiter(items, dtype=object)


def _from_mixed(items: list[Any], types: set[type], precision: Number | None) -> np.ndarray:
    """In NumPy's choice of dtype if that holds every value, else as objects."""
    # Subclasses may print as something else.
    if (types <= {str, np.str_} or types <= {bytes, np.bytes_}) and _fits_fixed_width(items):
        return np.array(items)
    if types <= {bool, int}:
        return as_exact_array(items, {int}, None) if bool in types else np.array(items, object)
    objects = np.fromiter(items, dtype=object)
    for kind in types:
        if issubclass(kind, (float, complex)) and not issubclass(kind, np.generic):
            base = float if issubclass(kind, float) else complex
            if kind is base or precision is not None:
                own = np.fromiter((type(item) is kind for item in items), dtype=bool)
                objects[own] = _round(objects[own].astype(base), precision)
    if np.timedelta64 in types or not all(issubclass(kind, _NUMERIC) for kind in types):
        return objects
    values = np.array(objects.tolist())
    if any(issubclass(kind, np.generic) for kind in types):  # as Python numbers they are exact
        objects = np.fromiter((v.item() if isinstance(v, np.generic) else v for v in objects), "O")
    if values.dtype != object and ((values.astype(object) == objects) | np.isnan(values)).all():
        return values
    return objects


def _fits_fixed_width(strings: list[Any]) -> bool:
    """NumPy's fixed-width text drops trailing NULs, and pads all to the longest."""
    nul: Any = "\0" if isinstance(strings[0], str) else b"\0"
    text, size = nul[:0].join(strings), 4 if isinstance(nul, str) else 1
    if nul in text:
        return False
    longest = 0 if len(text) < _FEW else max(map(len, strings))
    return not pads_too_much(len(strings), size * longest, size * len(text))


def _round(x: np.ndarray, precision: Number | None) -> np.ndarray:
    """Round float64 or complex128 to a precision. What would overflow stays as it is."""
    if precision is None or precision.bits >= 64:
        return x
    if x.dtype.kind == "c":
        return _round(x.view(np.float64), precision).view(x.dtype)
    largest = precision.inf_bits >> (precision.mantissa + 1)
    step = np.maximum(np.frexp(x)[1] - 1, 1 - largest) - precision.mantissa
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = np.ldexp(np.rint(np.ldexp(x, -step)), step)
    return np.where(np.abs(rounded) < 2.0 ** (largest + 1), rounded, x)
