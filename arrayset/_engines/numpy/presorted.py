"""Sorted members: searched by value, or merged with sorted elements."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, split
from ..._core import Engine, Match, MatchRequest, Question
from ..._core.presorted import (
    is_one_word,
    is_sorted_without_nulls,
    keeps_its_order,
    ordered_keys,
    search_in_place,
)
from ..._core.probes.presorted import Presorted
from ..._dtypes import Array
from ..._inputs import Operand
from ..._keys import Stream, ValueEncoder, both
from ..._plan.presorted import MERGED, merges, merges_block, searches_in_place
from .equality import has_exact_equality

# Words that lie closer together than this leave room for one more bit.
_WIDEST_MERGE = 1 << 62


def search_by_value(
    engine: Engine, elements: Operand, members: Operand, question: Question, request: MatchRequest
) -> Match | None:
    """NumPy orders its own values, NaN and NaT last, so no pass need make words of the members."""
    x, dtype = members.array, members.dtype
    if not (type(x) is np.ndarray and has_exact_equality(x.dtype)):
        return None
    if request.equal_nan and dtype.kind in "fMm":
        return None
    can_search = keeps_its_order(NUMPY, elements, members)
    if not (can_search and searches_in_place(engine.profile, elements.size, members.size)):
        return None
    encoder = ValueEncoder(engine, dtype, members, equal_nan=True, by_value=True)
    return search_in_place(engine, encoder.stream(elements), encoder.known.read().words, question)


def merge(
    engine: Engine, elements: Operand, members: Operand, question: Question, request: MatchRequest
) -> Match | None:
    """None unless both sides ascend, and an index of the members would outgrow the cache."""
    if not request.both_sorted or question.positions or elements.dtype != members.dtype:
        return None
    can_merge = keeps_its_order(NUMPY, elements, members) and is_one_word(members)
    if not (can_merge and merges(members.size, NUMPY.block)):
        return None
    if elements.type.nullable and not is_sorted_without_nulls(NUMPY, elements):
        return None
    return MergedMatch(*ordered_keys(engine, elements, members, request), question)


class MergedMatch(Match):
    """Flags for ascending elements. A stable sort of two runs is a merge, and fits the cache."""

    def __init__(self, elements: Stream, members: Array, question: Question) -> None:
        super().__init__(elements, question, MERGED)
        self.members = members

    def start(self) -> Sequence[Block]:
        return split(self.elements.shape, self.elements.block_size // 2)

    def find(self, block: Block) -> Array:
        words, valid = self.elements.read(block)
        begin = self.members.searchsorted(words[0])
        end = self.members.searchsorted(words[-1], "right")
        stretch = self.members[begin:end]
        would_overflow = int(words[-1]) - int(words[0]) >= _WIDEST_MERGE
        if would_overflow or not merges_block(len(words), len(stretch)):
            return both(Presorted(NUMPY, self.members, positions=False).find(words), valid)
        starts = NUMPY.run_starts(words)
        if starts.all():
            return both(_found_by_merging(words, stretch), valid)
        found = _found_by_merging(NUMPY.compress(words, starts), stretch)
        return both(NUMPY.take(found, starts.cumsum() - 1), valid)


def _found_by_merging(words: Array, members: Array) -> Array:
    """Flags for distinct ascending words, given the members that lie within their range."""
    merged = np.concatenate([members, words], dtype=np.int64)
    merged -= words[0]
    # The lowest bit marks an element, which so sorts right after the members that it equals.
    merged <<= 1
    merged[len(members) :] |= 1
    merged.sort(stable=True)
    places = NUMPY.nonzero((merged & 1).astype(bool))
    return NUMPY.take(merged, places) - 1 == NUMPY.take(merged, places - 1)
