"""Binary search among members that are in order already."""

from __future__ import annotations

from ..._backends import Backend
from ..._dtypes import Array
from ..search import Search
from .common import Probe, or_missing


class Presorted(Probe):
    def __init__(
        self, b: Backend, members: Array, *, positions: bool, search: Search | None = None
    ) -> None:
        self.b = b
        self._search = search or b.searchsorted
        self.members = members
        self.positions = positions

    def find(self, words: Array) -> Array:
        places = self._search(self.members, words)
        found = self.b.take_or_last(self.members, places) == words
        return or_missing(self.b, found, places) if self.positions else found
