"""Python objects, numbered through a dict so that they compare as members of a set do."""

from __future__ import annotations

import contextlib
import datetime
from collections import defaultdict
from dataclasses import fields, is_dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import chain, count, repeat
from typing import Any

import numpy as np

from .._plan.encoding import BYTE_CODES
from .instants import as_moment, is_aware
from .objects import NEVER_NAN, as_python, from_values, in_order, is_nan, limited_depth, nan_mask

ABSENT = -1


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
    if kinds <= NEVER_NAN:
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
        if NEVER_NAN.issuperset(map(type, seen)):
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
            distinct = in_order(distinct)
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
