"""Sort each batch's members, then bisect all batches at once, a gather for each step."""

from __future__ import annotations

from ..._backends import Backend
from ..._dtypes import Array, Number
from .common import Probe, or_missing


class SortedBatches(Probe):
    """Members and words have a row for each batch. Positions count from the row's start."""

    def __init__(self, b: Backend, members: Array, positions: bool, valid: Array = None) -> None:
        self.b, self.positions, self.valid = b, positions, None
        batches, self.width = members.shape
        self.starts = b.arange(batches)[:, None] * self.width
        if valid is None and not positions:
            self.ordered = b.reshape(b.sort(members), (-1,))
            return
        self.order = b.argsort(members if valid is None else b.cast(~valid, Number.int8))
        if valid is not None:  # both sorts are stable, so a valid member leads its equals
            by_value = b.argsort(self._arranged(members, self.order))
            self.order = self._arranged(self.order, by_value)
            self.valid = self._arranged(valid, self.order)
        self.ordered = b.reshape(self._arranged(members, self.order), (-1,))

    def find(self, words: Array) -> Array:
        b, places, left = self.b, self.b.xp.broadcast_to(self.starts, words.shape), self.width
        while left > 1:  # the first match, if any, is among the `left` from `places` on
            half = left // 2
            below = self._at(self.ordered, places + (half - 1)) < words
            places, left = places + b.cast(below, b.index) * half, left - half
        found = self._at(self.ordered, places) == words
        found = found if self.valid is None else found & self._at(self.valid, places)
        return or_missing(b, found, self._at(self.order, places)) if self.positions else found

    def _arranged(self, x: Array, order: Array) -> Array:
        return self._at(x, order + self.starts)

    def _at(self, x: Array, places: Array) -> Array:
        b = self.b
        return b.reshape(b.take(b.reshape(x, (-1,)), b.reshape(places, (-1,))), places.shape)
