"""Small calls on a Lookup of integers: numbers, lists and arrays go straight to its index."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._core import Engine, Index, Question
from .._core.membership import IndexedMatch
from .._dtypes import Array
from .._engines import host_engine
from .._keys import Keys
from .._plan import Plan
from .lookup import FixedStore, read_pair
from .matching import plan_match
from .requests import PairRequest

_PLAIN_KEYS = (np.ndarray, list, tuple, range)


class SmallQuery(NamedTuple):
    """A `SmallMatch` that can also give positions."""

    kept: Index
    words: np.ndarray

    @property
    def plan(self) -> Plan:
        return self.kept.plan

    def find(self) -> Array:
        return self.kept.find(Keys(self.words.ravel())).reshape(self.words.shape)

    def run(self, *, invert: bool) -> Array:
        found = self.find()
        return np.invert(found, out=found) if invert else found


class _Shortcut(NamedTuple):
    engine: Engine  # that built the index
    kept: Index | None  # None unless the keys are plain integers
    dtype: Any = None  # theirs


def small_query(
    request: PairRequest, element: Any, store: FixedStore, *, positions: bool
) -> SmallQuery | None:
    """Plan a query that has no option but `equal_nan`, or return None if it is no small call."""
    engine = host_engine()
    shortcut = store.shortcuts.get(positions)
    if shortcut is None or shortcut.engine is not engine:
        if type(store.members) not in _PLAIN_KEYS or not _is_integers(element):
            return None
        shortcut = _shortcut(engine, request, store, positions=positions)
        store.shortcuts[positions] = shortcut
    _, kept, dtype = shortcut
    if kept is None:
        return None
    words = engine.small_words(element, dtype)
    return None if words is None else SmallQuery(kept, words)


def _is_integers(element: Any) -> bool:
    """Whether it begins as integers do, so that their index is the one that it needs anyway."""
    first = element[0] if type(element) is list and element else element
    if isinstance(first, (np.ndarray, np.generic)):
        return bool(first.dtype.kind in "iu")
    return type(first) is int


def _shortcut(
    engine: Engine, request: PairRequest, store: FixedStore, *, positions: bool
) -> _Shortcut:
    call, prepared = read_pair({"element": store.argument, "keys": store}, request)
    elements, members = call.operands
    if members.dtype.kind not in "iu" or call.has_unit or not members.size:
        return _Shortcut(engine, None)
    match = plan_match(call.b, elements, members, Question(positions), request, prepared)
    if not isinstance(match, IndexedMatch):
        return _Shortcut(engine, None)
    return _Shortcut(engine, match.index.build(), call.b.native_dtype(members.dtype))
