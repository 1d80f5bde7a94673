"""Python objects, numbered through a dict so that they compare as members of a set do."""

from __future__ import annotations

import contextlib
import datetime
from decimal import Decimal
from itertools import compress, count, repeat
from typing import Any, NamedTuple

import numpy as np

from .._backends import NUMPY
from .._plan.encoding import BYTE_CODES, MANY_OBJECTS, OBJECT_SAMPLE, outgrows_dict
from .engine import KeyEngine
from .instants import as_moment, is_aware
from .objects import NEVER_NAN, as_python, limited_depth, nan_mask, sorted_positions
from .stream import Keys, Stream
from .unhashables import ABSENT, Buckets, frozen

_IN_CACHE = 1 << 10  # objects


class Numbering(NamedTuple):
    distinct: list[Any]  # by code, and without NaN
    codes: np.ndarray  # of each object; all NaNs share the one after the last
    stand_ins: bool  # the distinct values have been through `_stand_in`


def number(engine: KeyEngine, x: np.ndarray, *, ordered: bool) -> Numbering:
    """Codes for a flat array, in one pass over it."""
    distinct, places = _by_hashes(engine, x) or _first_equals(x.tolist())
    if stand_ins := _needs_stand_ins(distinct):
        distinct, places = _first_equals(list(map(_stand_in, x.tolist())))
    heads = np.flatnonzero(places == np.arange(len(x)))
    if (nans := nan_mask(distinct)) is not None:
        distinct, heads = list(compress(distinct, (~nans).tolist())), heads[~nans]
    if ordered:
        order = sorted_positions(distinct)
        distinct, heads = list(map(distinct.__getitem__, order)), heads[order]
    codes = np.full(len(x), len(heads), np.int64)
    codes[heads] = np.arange(len(heads))
    return Numbering(distinct, codes.take(places), stand_ins)


def _first_equals(values: list[Any]) -> tuple[list[Any], np.ndarray]:
    """The distinct values in order of appearance, and where each value first occurs."""
    seen: dict[Any, int] = {}
    with contextlib.suppress(TypeError):
        places = np.fromiter(map(seen.setdefault, values, count()), np.intp, len(values))
        return list(seen), places
    buckets, firsts = Buckets(), []
    with limited_depth():
        for place, value in enumerate(values := list(map(frozen, values))):
            try:
                firsts.append(seen.setdefault(value, place))
            except TypeError:
                firsts.append(buckets.setdefault(value, place))
    return [values[first] for first in dict.fromkeys(firsts)], np.array(firsts, np.intp)


def _by_hashes(engine: KeyEngine, x: np.ndarray) -> tuple[list[Any], np.ndarray] | None:
    """`_first_equals` where a dict would outgrow the cache: array passes wait for no miss."""
    sample = x[:: len(x) // OBJECT_SAMPLE].tolist() if len(x) >= MANY_OBJECTS else []
    if not sample or not NEVER_NAN.issuperset(map(type, sample)):
        return None
    parts = [slice(start, start + _IN_CACHE) for start in range(0, len(x), _IN_CACHE)]
    try:
        if not outgrows_dict(len(sample), len(set(sample))):
            return None
        hashes = [np.fromiter(map(hash, x[part].tolist()), np.int64) for part in parts]
        chosen = engine.representatives(Stream.of(engine.b, Keys(np.concatenate(hashes))))
        places = np.arange(len(x))
        firsts = places.copy()
        np.minimum.at(firsts, chosen, places)
        firsts = NUMPY.take(firsts, chosen)
        distinct = x[firsts == places].tolist()
        is_plain = NEVER_NAN.issuperset(map(type, distinct))
        is_right = is_plain and all((x.take(firsts[part]) == x[part]).all() for part in parts)
    except TypeError:  # one of them cannot be hashed, or compared
        return None
    return (distinct, firsts) if is_right else None


class Dictionary:
    """The codes of some known objects, for any others."""

    def __init__(
        self, engine: KeyEngine, known: np.ndarray, *, ordered: bool, merge_nans: bool
    ) -> None:
        distinct, codes, self._stand_ins = number(engine, known, ordered=ordered)
        has_nan = merge_nans and codes.max(initial=ABSENT) == len(distinct)
        self._nan_code = len(distinct) if has_nan else None
        self._codes: dict[Any, int] = {}
        self._buckets = Buckets()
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
            return self._codes.get(frozen(value), ABSENT)
        except TypeError:
            return self._buckets.get(value)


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
