"""Sort the members, then binary-search each word."""

from __future__ import annotations

from ..._backends import Backend
from ..._dtypes import Array, Number
from ..search import Search
from .common import Probe, or_missing


class SortedMembers(Probe):
    def __init__(
        self,
        b: Backend,
        members: Array,
        *,
        positions: bool,
        labels: Array = None,
        search: Search | None = None,
    ) -> None:
        """`labels` are the positions to report for the members, if not their own."""
        self.b = b
        self._search = search or b.searchsorted
        self.positions: Array = None
        if positions:
            order = b.argsort(members)  # stable, so the first of equal members leads
            self.ordered = b.take(members, order)
            self.positions = order if labels is None else b.take(labels, order)
        else:
            self.ordered = b.sort(members)

    def find(self, words: Array) -> Array:
        b = self.b
        places = self._search(self.ordered, words)
        found = b.take_or_last(self.ordered, places) == words
        if self.positions is None:
            return found
        return or_missing(b, found, b.take_or_last(self.positions, places))


class Intervals(Probe):
    """The search in two passes, for devices that cannot fuse it: find an interval, read its answer.

    Interval 2i + 1 holds the ith sorted member alone, and interval 2i the gap below it.
    """

    def __init__(
        self, b: Backend, members: Array, *, positions: bool, labels: Array = None
    ) -> None:
        """A label of -1 makes its member no match."""
        sorted_members = SortedMembers(b, members, positions=positions, labels=labels)
        ordered, dtype = sorted_members.ordered, b.dtype_of(members)
        absent = -1 if positions else False
        if positions:
            hits = sorted_members.positions
        elif labels is None:
            hits = b.full((1,), True, Number.bool)
        else:
            hits = labels >= 0  # they are all alike, so their order does not matter
        # A repeated member has no gap below it, and nor has the least word there is.
        has_gap = ordered > b.xp.concat([b.full((1,), dtype.min, dtype), ordered[:-1]])
        gap_ends = ordered - b.cast(has_gap, dtype)
        self.b = b
        self.ends = b.reshape(b.xp.stack([gap_ends, ordered], axis=1), (-1,))
        self.answers = b.full(self.ends.shape[0] + 1, absent, b.dtype_of(hits))
        self.answers[1::2] = hits
        self.answers[:1] = b.replace(hits[:1], has_gap[:1], absent)

    def find(self, words: Array) -> Array:
        return self.b.take(self.answers, self.b.searchsorted(self.ends, words))
