"""Python objects: which of them are NaN, and how they sort."""

from __future__ import annotations

import contextlib
import datetime
import numbers
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np

NEVER_NAN = frozenset({str, bytes, int, bool, tuple, type(None), datetime.date})


def from_values(values: Iterable[Any]) -> np.ndarray:
    """A flat object array; np.array would unpack tuples."""
    return np.fromiter(values, dtype=object)


def is_nan(value: Any) -> bool:
    if isinstance(value, Decimal):  # a signalling NaN refuses `!=`
        return value.is_nan()
    if isinstance(value, np.ndarray):
        return False
    unequal = value != value
    return unequal is True or unequal is np.True_


def as_python(value: Any) -> Any:
    """A NumPy number as Python's, which compares exactly with any other."""
    is_number = isinstance(value, np.number) and not isinstance(value, np.timedelta64)
    return value.item() if is_number else value


@contextlib.contextmanager
def limited_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise ValueError("a value is nested too deeply, or holds itself; flatten it") from None


def nan_mask(values: list[Any]) -> np.ndarray | None:
    if NEVER_NAN.issuperset(map(type, values)):
        return None
    return np.fromiter(map(is_nan, values), dtype=bool, count=len(values))


def sorted_positions(values: list[Any]) -> list[int]:
    """The stable argsort, if need be within families of types that can be compared."""

    def by(keys: list[Any]) -> list[int]:
        return sorted(range(len(keys)), key=keys.__getitem__)

    with contextlib.suppress(TypeError, ValueError):
        return by(values)
    with contextlib.suppress(TypeError, ValueError):
        return by(list(map(_mixed_order, values)))
    return by([_mixed_order(value, by_text=True) for value in values])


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
    # Beside a column, None and pandas' NA sort with NaN.
    return isinstance(value, (int, float, str, bytes)) and not is_nan(value)
