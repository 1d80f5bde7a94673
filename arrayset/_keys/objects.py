"""Python objects: which of them are NaN, and how they sort."""

from __future__ import annotations

import contextlib
import datetime
import numbers
import sys
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np


class Frozen(tuple[Any, ...]):
    """A tuple, list, array or dict as a tuple that is equal where their values are.

    A null or NaN inside is None. That of a list or an array begins with `LIST`. That of a dict
    begins with `DICT`, and goes on with its entries as pairs, or with one `Entries`.
    """

    __slots__ = ()


class Entries(frozenset[Any]):
    """The entries of a dict whose keys have no sure order."""

    __slots__ = ()

    def __lt__(self, other: Any) -> bool:
        raise TypeError("being a subset is no order")


LIST = object()
DICT = object()
NEVER_NAN = frozenset({str, bytes, int, bool, tuple, Frozen, type(None), datetime.date})

# Objects that cannot be compared with each other sort by family, in this order.
_NUMBERS, _TEXT, _SEQUENCES, _OTHERS, _NONE = range(5)


def is_nan(value: Any) -> bool:
    """Whether the value differs from itself, as NaN and NaT do."""
    if isinstance(value, Decimal):  # a signalling NaN refuses `!=`
        return value.is_nan()
    if isinstance(value, np.ndarray):
        return False
    unequal = value != value
    return unequal is True or unequal is np.True_  # `!=` may give something that is no bool


def null_types() -> set[type]:
    pandas = sys.modules.get("pandas")  # there is no NA unless pandas has been imported
    return {type(None)} if pandas is None else {type(None), type(pandas.NA)}


def as_python(value: Any) -> Any:
    """Return a NumPy number as Python's, which compares exactly; anything else as it is."""
    is_number = isinstance(value, np.number) and not isinstance(value, np.timedelta64)
    return value.item() if is_number else value


@contextlib.contextmanager
def limited_depth() -> Iterator[None]:
    """Turn a RecursionError from walking nested values into an error that says what to do."""
    try:
        yield
    except RecursionError:
        raise ValueError("a value is nested too deeply, or holds itself; flatten it") from None


def nan_mask(values: list[Any]) -> np.ndarray | None:
    """Flag the NaNs. None if the types of the values show that there are none."""
    if NEVER_NAN.issuperset(map(type, values)):
        return None
    return np.fromiter(map(is_nan, values), dtype=bool, count=len(values))


def none_mask(values: list[Any]) -> np.ndarray | None:
    """Flag None and pandas' NA. None if there are neither."""
    nulls = null_types()
    if nulls.isdisjoint(map(type, values)):
        return None
    return np.fromiter(map(nulls.__contains__, map(type, values)), bool, len(values))


def sorted_positions(values: list[Any]) -> list[int]:
    """Return the stable argsort, if need be within families of types that can be compared."""
    with contextlib.suppress(TypeError, ValueError):
        return _argsort(values)
    with contextlib.suppress(TypeError, ValueError):
        return _argsort(list(map(_family_key, values)))
    return _argsort([_family_key(value, others_by_text=True) for value in values])


def _argsort(keys: list[Any]) -> list[int]:
    return sorted(range(len(keys)), key=keys.__getitem__)


def _family_key(value: Any, *, others_by_text: bool = False) -> tuple[Any, ...]:
    """Return a key that sorts by the family of the value's type, and then by the value.

    With `others_by_text`, values of no known family sort as they print, which cannot fail.
    """
    if isinstance(value, (numbers.Number, np.bool_)) and not isinstance(value, np.timedelta64):
        number: Any = value
        return (_NUMBERS, number.real, number.imag)
    if isinstance(value, (str, bytes)):
        return (_TEXT, isinstance(value, bytes), value)
    if isinstance(value, Entries):
        entries = sorted(_family_key(entry, others_by_text=others_by_text) for entry in value)
        return (_OTHERS, "", entries)
    if isinstance(value, tuple):
        tag = value[0] if value and (value[0] is LIST or value[0] is DICT) else None
        contents = value if tag is None else value[1:]
        items = [_family_key(item, others_by_text=others_by_text) for item in contents]
        return (_OTHERS, "dict", items) if tag is DICT else (_SEQUENCES, tag is LIST, items)
    family = _NONE if value is None else _OTHERS
    return (family, type(value).__name__, str(value) if others_by_text else value)


def has_fixed_place(value: Any) -> bool:
    """Whether every object sorts on one side of `value`, whatever else is sorted with them."""
    # Beside a column, None and pandas' NA sort with NaN.
    return isinstance(value, (int, float, str, bytes)) and not is_nan(value)
