"""Sort the members, then binary-search each word."""

from __future__ import annotations

from .._backends import Backend
from .._dtypes import Array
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
