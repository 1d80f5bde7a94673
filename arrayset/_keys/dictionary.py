"""Python objects, numbered through a dict so that they compare as members of a set do."""

from __future__ import annotations

import contextlib
import datetime
from dataclasses import fields, is_dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import compress, count, repeat
from typing import Any, NamedTuple

import numpy as np

from .._plan.encoding import BYTE_CODES, MANY_OBJECTS, OBJECT_SAMPLE, outgrows_dict
from .instants import as_moment, is_aware
from .numbering import representatives
from .objects import NEVER_NAN, as_python, is_nan, limited_depth, nan_mask, sorted_positions

ABSENT = -1
_IN_CACHE = 1 << 10  # objects


class Numbering(NamedTuple):
    distinct: list[Any]  # by code, and without NaN
    codes: np.ndarray  # of each object; all NaNs share the one after the last
    stand_ins: bool  # the distinct values have been through `_stand_in`


def number(x: np.ndarray, *, ordered: bool) -> Numbering:
    """Codes for a flat array, in one pass over it."""
    distinct, places = _by_hashes(x) or _first_equals(x.tolist())
    if stand_ins := _needs_stand_ins(distinct):
        distinct, places = _first_equals(list(map(_stand_in, x.tolist())))
    heads = np.flatnonzero(places == np.arange(len(x)))
    if (nans := nan_mask(distinct)) is not None:
        distinct, heads = list(compress(distinct, (~nans).tolist())), heads[~nans]
    if ordered:
        order = sorted_positions(distinct)
        distinct, heads = list(map(distinct.__getitem__, order)), heads[order]
    codes = np.full(len(x), len(heads))
    codes[heads] = np.arange(len(heads))
    return Numbering(distinct, codes.take(places), stand_ins)


def _first_equals(values: list[Any]) -> tuple[list[Any], np.ndarray]:
    """The distinct values in order of appearance, and where each value first occurs."""
    seen: dict[Any, int] = {}
    with contextlib.suppress(TypeError):
        places = np.fromiter(map(seen.setdefault, values, count()), np.int64, len(values))
        return list(seen), places
    buckets, firsts = _Buckets(), []
    with limited_depth():
        for place, value in enumerate(values := list(map(_frozen, values))):
            try:
                firsts.append(seen.setdefault(value, place))
            except TypeError:
                firsts.append(buckets.setdefault(value, place))
    return [values[first] for first in dict.fromkeys(firsts)], np.array(firsts, np.int64)


def _by_hashes(x: np.ndarray) -> tuple[list[Any], np.ndarray] | None:
    """`_first_equals` where a dict would outgrow the cache: array passes wait for no miss."""
    sample = x[:: len(x) // OBJECT_SAMPLE].tolist() if len(x) >= MANY_OBJECTS else []
    if not sample or not NEVER_NAN.issuperset(map(type, sample)):
        return None
    parts = [slice(start, start + _IN_CACHE) for start in range(0, len(x), _IN_CACHE)]
    try:
        if not outgrows_dict(len(sample), len(set(sample))):
            return None
        hashes = [np.fromiter(map(hash, x[part].tolist()), np.int64) for part in parts]
        chosen, places = representatives(np.concatenate(hashes)[:, None]), np.arange(len(x))
        firsts = places.copy()
        np.minimum.at(firsts, chosen, places)
        firsts = firsts.take(chosen)
        distinct = x[firsts == places].tolist()
        is_plain = NEVER_NAN.issuperset(map(type, distinct))
        is_right = is_plain and all((x.take(firsts[part]) == x[part]).all() for part in parts)
    except TypeError:  # one of them cannot be hashed, or compared
        return None
    return (distinct, firsts) if is_right else None


class Dictionary:
    """The codes of some known objects, for any others."""

    def __init__(self, known: np.ndarray, *, ordered: bool, merge_nans: bool) -> None:
        distinct, codes, self._stand_ins = number(known, ordered=ordered)
        has_nan = merge_nans and codes.max(initial=ABSENT) == len(distinct)
        self._nan_code = len(distinct) if has_nan else None
        self._codes: dict[Any, int] = {}
        self._buckets = _Buckets()
        with contextlib.suppress(TypeError):
            self._codes = dict(zip(distinct, count()))
            return
        for code, value in enumerate(distinct):
            try:
                self._codes[value] = code
            except TypeError:
                self._buckets.setdefault(value, code)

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
            if (nans := nan_mask(x[absent].tolist())) is not None:
                codes[absent[nans]] = self._nan_code
        return codes

    def _hashable_codes(self, values: list[Any]) -> np.ndarray:
        if len(self._codes) < BYTE_CODES and not self._buckets.entries:
            small = bytearray(map(self._codes.get, values, repeat(ABSENT % 256)))
            return np.frombuffer(small, np.int8).astype(np.int64)
        return np.fromiter(map(self._codes.get, values, repeat(ABSENT)), np.int64, len(values))

    def _code(self, value: Any) -> int:
        try:
            return self._codes.get(_frozen(value), ABSENT)
        except TypeError:
            return self._buckets.get(value)


class _Buckets:
    """A dict for unhashable values: each is compared with the few that share its summary."""

    def __init__(self) -> None:
        self.entries: dict[Any, list[tuple[Any, int]]] = {}

    def get(self, value: Any) -> int:
        return _find(self.entries.get(_summary(value), []), value)

    def setdefault(self, value: Any, code: int) -> int:
        bucket = self.entries.setdefault(_summary(value), [])
        if (found := _find(bucket, value)) != ABSENT:
            return found
        bucket.append((value, code))
        return code


def _find(bucket: list[tuple[Any, int]], value: Any) -> int:
    outcome: Any
    for other, code in bucket:
        if isinstance(value, np.ndarray) or isinstance(other, np.ndarray):
            outcome = np.array_equal(value, other)
        else:
            outcome = value is other or value == other
        if outcome is True or outcome is np.True_:
            return code
    return ABSENT


def _summary(value: Any) -> Any:
    """Hashable, and shared by equal values."""
    kind: Any = type(value)
    if kind is int or kind is str:
        return value
    if names := _compared_fields(kind):
        return tuple([_summary(getattr(value, name)) for name in names])
    if isinstance(value, (np.ndarray, np.void)):
        return _summary(value.tolist())
    if isinstance(value, (list, tuple)):
        return tuple(map(_summary, value))
    if isinstance(value, dict):
        return frozenset((key, _summary(item)) for key, item in value.items())
    if kind in (set, bytearray):
        return frozenset(value)
    return value if kind.__hash__ is not None and not is_nan(value) else None


@lru_cache
def _compared_fields(kind: type[Any]) -> tuple[str, ...]:
    """Those of an unhashable dataclass whose `==` is the generated one."""
    source = getattr(getattr(kind.__eq__, "__code__", None), "co_filename", "")
    if kind.__hash__ is not None or "__eq__" not in vars(kind) or source != "<string>":
        return ()
    return tuple(f.name for f in fields(kind) if f.compare) if is_dataclass(kind) else ()


def _frozen(value: Any) -> Any:
    """The hashable twin that a set or bytearray is equal to."""
    if isinstance(value, (set, bytearray)):
        return frozenset(value) if isinstance(value, set) else bytes(value)
    return value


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
