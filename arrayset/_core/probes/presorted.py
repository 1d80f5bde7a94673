"""Binary search among members that are in order already."""

from __future__ import annotations

from ..._backends import Backend, FusingBackend, Query
from ..._dtypes import Array
from .common import Probe, or_missing


class Presorted(Probe):
    def __init__(self, b: Backend, members: Array, positions: bool) -> None:
        self.b, self.members, self.positions = b, members, positions

    def find(self, words: Array) -> Array:
        places = self.b.searchsorted(self.members, words)
        found = self.b.take_or_last(self.members, places) == words
        return or_missing(self.b, found, places) if self.positions else found

    def launch(self, b: FusingBackend, query: Query) -> Array:
        return b.probe_levels(query, self.members, None)
