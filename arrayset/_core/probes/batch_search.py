"""Sort each batch's members, then bisect all batches at once, a gather for each step."""

from __future__ import annotations

from ..._backends import Backend
from ..._dtypes import Array, Number
from .common import Probe, or_missing


class SortedBatches(Probe):
    """Members and words have a row for each batch. Positions count from the row's start."""

    def __init__(self, b: Backend, members: Array, *, positions: bool, valid: Array = None) -> None:
        self.b = b
        self.positions = positions
        self.valid = None
        batches, self.width = members.shape
        self.starts = b.arange(batches)[:, None] * self.width  # of each batch among all members
        if valid is None and not positions:
            self.ordered = b.reshape(b.sort(members), (-1,))
            return
        if valid is None:
            self.order = b.argsort(members)
        else:  # both sorts are stable, so a valid member leads its equals
            valid_first = b.argsort(b.cast(~valid, Number.int8))
            by_value = b.argsort(self._arranged(members, valid_first))
            self.order = self._arranged(valid_first, by_value)
            self.valid = self._arranged(valid, self.order)
        self.ordered = b.reshape(self._arranged(members, self.order), (-1,))

    def find(self, words: Array) -> Array:
        b = self.b
        # The first match, if there is one, is among so many `candidates` from `places` on.
        places, candidates = b.xp.broadcast_to(self.starts, words.shape), self.width
        while candidates > 1:
            half = candidates // 2
            is_below = self._at(self.ordered, places + (half - 1)) < words
            places = places + b.cast(is_below, b.index) * half
            candidates -= half
        found = self._at(self.ordered, places) == words
        if self.valid is not None:
            found = found & self._at(self.valid, places)
        return or_missing(b, found, self._at(self.order, places)) if self.positions else found

    def _arranged(self, x: Array, order: Array) -> Array:
        return self._at(x, order + self.starts)

    def _at(self, x: Array, places: Array) -> Array:
        b = self.b
        return b.reshape(b.take(b.reshape(x, (-1,)), b.reshape(places, (-1,))), places.shape)
