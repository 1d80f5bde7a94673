"""Sort the members, then binary-search each word."""

from __future__ import annotations

from ..._backends import Backend, FusingBackend, Query
from ..._dtypes import Array, Number
from .common import Probe, or_missing


class SortedMembers(Probe):
    def __init__(self, b: Backend, members: Array, positions: bool, labels: Array = None) -> None:
        """`labels` are the positions to report for the members, if not their own."""
        order = b.argsort(members) if positions else None  # stable: the first equal one leads
        self.b = b
        self.ordered = b.take(members, order) if positions else b.sort(members)
        self.positions = order if labels is None else b.take(labels, order)

    def find(self, words: Array) -> Array:
        b, places = self.b, self.b.searchsorted(self.ordered, words)
        found = b.take_or_last(self.ordered, places) == words
        if self.positions is None:
            return found
        return or_missing(b, found, b.take_or_last(self.positions, places))

    def launch(self, b: FusingBackend, query: Query) -> Array:
        return b.probe_levels(query, self.ordered, self.positions)


class Intervals(Probe):
    """The search in two passes, for devices that cannot fuse it: find an interval, read its answer.

    Interval 2i + 1 holds the ith sorted member alone, and interval 2i the gap below it.
    """

    def __init__(self, b: Backend, members: Array, positions: bool, labels: Array = None) -> None:
        """A label of -1 makes its member no match."""
        found = SortedMembers(b, members, positions, labels if positions else None)
        ordered, dtype = found.ordered, b.dtype_of(members)
        has_gap = ordered > b.xp.concat([b.full((1,), dtype.min, dtype), ordered[:-1]])
        hits: Array
        if positions:
            hits, absent = found.positions, -1
        else:
            hits, absent = b.full((1,), True, Number.bool) if labels is None else labels >= 0, False
        self.b = b
        self.ends = b.reshape(
            b.xp.stack([ordered - b.cast(has_gap, dtype), ordered], axis=1), (-1,)
        )
        self.answers = b.full(self.ends.shape[0] + 1, absent, b.dtype_of(hits))
        self.answers[1::2] = hits
        self.answers[:1] = b.replace(hits[:1], has_gap[:1], absent)  # the least word has no gap

    def find(self, words: Array) -> Array:
        return self.b.take(self.answers, self.b.searchsorted(self.ends, words))
