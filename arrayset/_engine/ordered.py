"""Matches that take the caller's word for it that the members are sorted."""

from __future__ import annotations

from collections.abc import Sequence

from .._algorithms.common import Probe
from .._algorithms.presorted import Presorted
from .._blocks import Block, Keys, Stream
from .._dtypes import Array
from .._plan.ordered import MERGED, SEARCHED_IN_PLACE
from .index import Index
from .match import IndexedMatch, Match, Question


class _PresortedIndex(Index):
    def _probe(self, all_present: bool) -> Probe:
        return Presorted(self.b, self.words, self.positions)


def search_in_place(elements: Stream, members: Array, question: Question) -> Match:
    """`members` are ascending words, or on the host values that serve as words."""
    index = _PresortedIndex(elements.b, Keys(members), 0, "search", positions=question.positions)
    index.plan = SEARCHED_IN_PLACE
    return IndexedMatch(elements, index, question)


class MergedMatch(Match):
    """Flags for ascending elements: a block meets a stretch of the members that fits the cache."""

    def __init__(self, elements: Stream, members: Array, question: Question) -> None:
        super().__init__(elements, question, MERGED)
        self.members = members

    def start(self) -> Sequence[Block]:
        return self.elements.blocks()

    def find(self, block: Block) -> Array:
        keys = self.elements.read(block)
        low = self.members.searchsorted(keys.words[0])
        high = self.members.searchsorted(keys.words[-1], "right")
        stretch = Keys(self.members[low:high])
        return Index(self.b, stretch, len(keys.words), positions=False).build().find(keys)
