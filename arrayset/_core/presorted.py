"""Matches that take the caller's word for it that the members are sorted."""

from __future__ import annotations

from collections.abc import Sequence

from .._blocks import Block, Keys, Stream, both, split
from .._dtypes import Array
from .._plan.ordered import MERGED, SEARCHED_IN_PLACE, merges_block
from .index import Index
from .membership import IndexedMatch, Match, Question
from .probes.common import Probe
from .probes.presorted import Presorted


class _PresortedIndex(Index):
    def _probe(self, all_present: bool) -> Probe:
        return Presorted(self.b, self.words, self.positions)


def search_in_place(elements: Stream, members: Array, question: Question) -> Match:
    """`members` are ascending words, or on the host values that serve as words."""
    index = _PresortedIndex(elements.b, Keys(members), 0, "search", positions=question.positions)
    index.plan = SEARCHED_IN_PLACE
    return IndexedMatch(elements, index, question)


class MergedMatch(Match):
    """Flags for ascending elements. A stable sort of two runs is a merge, and fits the cache."""

    def __init__(self, elements: Stream, members: Array, question: Question) -> None:
        super().__init__(elements, question, MERGED)
        self.members = members

    def start(self) -> Sequence[Block]:
        return split(self.elements.shape, self.elements.limit // 2)

    def find(self, block: Block) -> Array:
        b, keys = self.b, self.elements.read(block)
        words, starts = keys.words, self.b.run_starts(keys.words)
        low, high = int(words[0]), int(words[-1])
        begin, end = (
            self.members.searchsorted(words[0]),
            self.members.searchsorted(words[-1], "right"),
        )
        stretch = self.members[begin:end]
        if high - low >= 1 << 62 or not merges_block(len(words), len(stretch)):
            return both(Presorted(b, self.members, False).find(words), keys.valid)
        distinct = words if starts.all() else b.compress(words, starts)
        # The lowest bit marks an element, which so sorts right after the members that it equals.
        merged = b.xp.concat([stretch, distinct], dtype=b.xp.int64)
        merged -= low
        merged <<= 1
        merged[len(stretch) :] |= 1
        merged.sort(stable=True)
        places = b.nonzero((merged & 1).astype(bool))
        found = b.take(merged, places) - 1 == b.take(merged, places - 1)
        return both(found if distinct is words else b.take(found, starts.cumsum() - 1), keys.valid)
