"""Finds the dtype that holds a flat list of Python values exactly."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._dtypes import Number, object_array
from .._plan.encoding import pads_too_much

_NUMERIC = (int, float, complex, np.number, np.bool_)
_SHORT_TEXT = 1 << 10  # characters in all, which no padding makes large
_CHARACTER_BYTES = 4  # in NumPy's fixed-width strings


def as_exact_array(items: list[Any], types: set[type], precision: Number | None) -> np.ndarray:
    """Return a flat array that holds every item exactly, as objects if no other dtype does.

    `types` are those of the items. Python's floats are first rounded to `precision`.
    """
    if len(types) > 1:
        return _from_any_types(items, types, precision)
    kind = next(iter(types), float)  # an empty list gives floats, as in NumPy
    if kind is int:
        for dtype in (np.int64, np.uint64):
            try:
                return np.array(items, dtype=dtype)
            except OverflowError:
                continue
        return np.array(items, dtype=object)
    if kind in (float, complex):
        return _rounded(np.array(items, dtype=kind), precision)
    if kind in (np.datetime64, np.timedelta64):
        return _from_times(items)
    if kind is bool or issubclass(kind, (np.number, np.bool_, np.void, np.datetime64)):
        return np.array(items)
    return _from_any_types(items, types, precision)


def _from_times(items: list[Any]) -> np.ndarray:
    """Return NumPy's times in the finest of their units, or as objects if that overflows."""
    dtypes = {item.dtype for item in items}
    try:
        values = np.array(items, dtype=np.result_type(*dtypes))
    except (TypeError, OverflowError):  # no unit holds them all
        return object_array(items)
    if len(dtypes) == 1 or all(map(_is_same_time, values, items)):
        return values
    return object_array(items)


def _is_same_time(converted: Any, original: Any) -> bool:
    return np.isnat(original) or converted.astype(original.dtype) == original


def _from_any_types(items: list[Any], types: set[type], precision: Number | None) -> np.ndarray:
    """Return the items in NumPy's choice of dtype if that holds every value, else as objects."""
    # Subclasses are left out, since they may print as something else.
    is_text = types <= {str, np.str_} or types <= {bytes, np.bytes_}
    if is_text and _fits_fixed_width(items):
        return np.array(items)
    if types == {bool, int}:
        return as_exact_array(items, {int}, precision=None)
    objects = object_array(items)
    for kind in types:
        if issubclass(kind, (float, complex)) and not issubclass(kind, np.generic):
            _round_in_place(objects, items, kind, precision)
    # NumPy counts its durations among the integers.
    if np.timedelta64 in types or not all(issubclass(kind, _NUMERIC) for kind in types):
        return objects
    return _from_mixed_numbers(objects, types)


def _round_in_place(
    objects: np.ndarray, items: list[Any], kind: type, precision: Number | None
) -> None:
    """Round the objects whose items are of one type of Python floats or complex numbers."""
    base = float if issubclass(kind, float) else complex
    if kind is base or precision is not None:  # a subclass keeps its type unless it is rounded
        is_of_kind = np.fromiter((type(item) is kind for item in items), dtype=bool)
        objects[is_of_kind] = _rounded(objects[is_of_kind].astype(base), precision)


def _from_mixed_numbers(objects: np.ndarray, types: set[type]) -> np.ndarray:
    """Return numbers in the dtype that they promote to, or as objects if that changes one."""
    promoted = np.array(objects.tolist())
    if any(issubclass(kind, np.generic) for kind in types):
        # Python's numbers compare exactly, and NumPy's scalars do not.
        numbers = (value.item() if isinstance(value, np.generic) else value for value in objects)
        objects = object_array(numbers)
    if promoted.dtype == object:
        return objects
    is_unchanged = (promoted.astype(object) == objects) | np.isnan(promoted)
    return promoted if is_unchanged.all() else objects


def _fits_fixed_width(strings: list[Any]) -> bool:
    """Whether NumPy's text will do, which drops trailing NULs and pads all to the longest."""
    text: str | bytes
    if isinstance(strings[0], str):
        text = "".join(strings)
        has_nul = "\0" in text
        character_bytes = _CHARACTER_BYTES
    else:
        text = b"".join(strings)
        has_nul = b"\0" in text
        character_bytes = 1
    if has_nul:
        return False
    if len(text) < _SHORT_TEXT:
        return True
    longest = max(map(len, strings))
    return not pads_too_much(len(strings), character_bytes * longest, character_bytes * len(text))


def _rounded(values: np.ndarray, precision: Number | None) -> np.ndarray:
    """Round float64 or complex128 to a precision. What would overflow stays as it is."""
    if precision is None or precision.bits >= 64:
        return values
    if values.dtype.kind == "c":
        return _rounded(values.view(np.float64), precision).view(values.dtype)
    max_exponent = precision.inf_bits >> (precision.mantissa + 1)
    min_exponent = 1 - max_exponent  # subnormal numbers are spaced as those with this exponent
    exponents = np.maximum(np.frexp(values)[1] - 1, min_exponent)
    # Each value is scaled so that the last bit that is kept is worth 1, rounded, and scaled back.
    last_bit = exponents - precision.mantissa
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = np.ldexp(np.rint(np.ldexp(values, -last_bit)), last_bit)
    return np.where(np.abs(rounded) < 2.0 ** (max_exponent + 1), rounded, values)
