"""Python objects: numbered through a dict, so that they compare as members of a set do."""

from __future__ import annotations

import contextlib
import datetime
import numbers
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from decimal import Decimal
from functools import lru_cache, partial
from itertools import chain, count, repeat
from typing import Any

import numpy as np

from .._plan.encoding import BYTE_CODES
from .instants import as_moment, is_aware

ABSENT = -1
_NEVER_NAN = frozenset({str, bytes, int, bool, tuple, type(None), datetime.date})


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
    if type(value) in (int, str):
        return value
    if isinstance(value, (np.ndarray, np.void)):
        return _bucket(value.tolist())
    if isinstance(value, (list, tuple)):
        return tuple(map(_bucket, value))
    if isinstance(value, dict):
        return frozenset((key, _bucket(item)) for key, item in value.items())
    if type(value) in (set, bytearray):
        return frozenset(value)
    kind: Any = type(value)
    if names := _compared_fields(kind):
        return tuple(_bucket(getattr(value, name)) for name in names)
    return value if type(value).__hash__ is not None and not is_nan(value) else None


@lru_cache
def _compared_fields(kind: type[Any]) -> tuple[str, ...]:
    """Those of an unhashable dataclass whose `==` is the generated one."""
    source = getattr(getattr(kind.__eq__, "__code__", None), "co_filename", "")
    if kind.__hash__ is not None or "__eq__" not in vars(kind) or source != "<string>":
        return ()
    return tuple(f.name for f in fields(kind) if f.compare) if is_dataclass(kind) else ()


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
    # Beside a column, None and pandas' NA sort with NaN.
    return isinstance(value, (int, float, str, bytes)) and not is_nan(value)


def _distinct(values: list[Any]) -> tuple[list[Any], bool]:
    """The distinct values, and whether any is unhashable."""
    try:
        return list(dict.fromkeys(values)), False
    except TypeError:
        hashable: dict[Any, None] = {}
    unhashable: defaultdict[Any, list[Any]] = defaultdict(list)
    with limited_depth():
        for value in values:
            try:
                hashable[_frozen(value)] = None
            except TypeError:
                bucket = unhashable[_bucket(value)]
                if not any(_equal(value, other) for other in bucket):
                    bucket.append(value)
    return [*hashable, *chain.from_iterable(unhashable.values())], bool(unhashable)


def _needs_stand_ins(values: list[Any]) -> bool:
    """Python takes the two autumn hours for one, and Decimal refuses NumPy's numbers."""
    kinds = set(map(type, values))
    if kinds <= _NEVER_NAN:
        return False
    if any(issubclass(kind, (Decimal, np.integer, np.floating)) for kind in kinds):
        return True
    return any(issubclass(kind, datetime.datetime) for kind in kinds) and any(map(is_aware, values))


def _stand_in(value: Any) -> Any:
    return as_moment(value) if is_aware(value) else as_python(value)


def first_positions(x: np.ndarray) -> np.ndarray | None:
    """Each object's first equal, in one pass. None unless all are of the plainest types."""
    seen: dict[Any, int] = {}
    with contextlib.suppress(TypeError):
        places = np.fromiter(map(seen.setdefault, x.tolist(), count()), np.int64, len(x))
        if _NEVER_NAN.issuperset(map(type, seen)):
            return places
    return None


class Dictionary:
    """Codes for the distinct objects of an array; all NaNs share the last."""

    def __init__(self, known: np.ndarray, *, ordered: bool, merge_nans: bool) -> None:
        distinct, unhashable = _distinct(known.tolist())
        self._stand_ins = _needs_stand_ins(distinct)
        if self._stand_ins:
            distinct, unhashable = _distinct(list(map(_stand_in, known.tolist())))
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
        if self._stand_ins and _needs_stand_ins(values):
            values = list(map(_stand_in, values))
        try:
            codes = self._hashable_codes(values)
        except TypeError:
            with limited_depth():
                codes = np.fromiter(map(self._code, values), np.int64, len(values))
        if self._nan_code is not None:
            absent = np.flatnonzero(codes == ABSENT)
            nans = nan_mask(x[absent])
            if nans is not None:
                codes[absent[nans]] = self._nan_code
        return codes

    def _hashable_codes(self, values: list[Any]) -> np.ndarray:
        if len(self._codes) < BYTE_CODES and not self._buckets:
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
