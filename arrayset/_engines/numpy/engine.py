"""Which steps the "numpy" engine takes over. The methods stand in the files of their topics."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..._backends import NUMPY
from ..._core import (
    DistinctRequest,
    Engine,
    Fields,
    Groups,
    Index,
    Match,
    MatchRequest,
    Numbered,
    Question,
    Selection,
)
from ..._core.probes.open_table import OpenTable
from ..._core.search import Ranges
from ..._core.small_calls import Overlap, SmallMatch
from ..._dtypes import Array, Number
from ..._inputs import Operand, Text
from ..._keys import Keys, Ordering, Stream
from ..._plan import Kind, Plan, Profile
from ..._plan.compiled import WORDS_PER_GROUPED_KEY, WORDS_PER_SEARCH
from ..._plan.host import swaps_sides
from . import (
    consecutive,
    duplicated,
    grouping,
    join,
    membership,
    numbering,
    predicates,
    presorted,
    rows,
    search,
    setops,
    small_calls,
    subsets,
    take,
    unique,
)
from .index import HostIndex
from .open_table import HostOpenTable
from .representatives import representatives
from .swapped import SwappedMatch


class NumpyEngine(Engine):
    """Reading a value is free here, so a method may look at the data before it chooses a way."""

    name = "numpy"

    def __init__(self) -> None:
        super().__init__(NUMPY)
        # The work that compiled loops would have done faster, in words matched or their like.
        # Threads may lose some of the count, which does no harm.
        self.words_matched = 0

    @property
    def profile(self) -> Profile:
        return "host"

    # Keys

    def padded_rows(self, text: Text, row_bytes: int) -> Array:
        rows = super().padded_rows(text, row_bytes)
        self.words_matched += rows.size
        return rows

    def ordering(self, operand: Operand, *, equal_nan: bool, sorts: bool = True) -> Ordering:
        by_first_column = rows.ordering_by_first_column(self, operand, equal_nan=equal_nan)
        return by_first_column or super().ordering(operand, equal_nan=equal_nan, sorts=sorts)

    # Matching

    def match(
        self, elements: Operand, members: Operand, question: Question, request: MatchRequest
    ) -> Match:
        by_value = membership.match_by_value(self, elements, members, question, request)
        return by_value or super().match(elements, members, question, request)

    def match_sorted(
        self, elements: Operand, members: Operand, question: Question, request: MatchRequest
    ) -> Match | None:
        return (
            presorted.search_by_value(self, elements, members, question, request)
            or super().match_sorted(elements, members, question, request)
            or presorted.merge(self, elements, members, question, request)
        )

    def match_keys(
        self, elements: Stream, members: Stream, question: Question, kind: Kind | None = None
    ) -> Match:
        if swaps_sides(elements.size, members.size, kind):
            return SwappedMatch(self, elements, members, question, kind)
        return super().match_keys(elements, members, question, kind)

    def index(
        self,
        members: Keys,
        elements: int,
        kind: Kind | None = None,
        *,
        positions: bool,
        swapped: bool = False,
    ) -> HostIndex:
        """With `swapped`, the "members" are a call's elements, which its test values will mark."""
        return HostIndex(self, members, elements, kind, positions=positions, swapped=swapped)

    def ask(self, index: Index, elements: Stream, question: Question) -> Match:
        return membership.HostMatch(index, elements, question)

    def open_table(self, like: Array, encode: Callable[[Array], Array]) -> OpenTable:
        return HostOpenTable(self, like, encode)

    def holds_for_any(self, match: Match) -> Array:
        return subsets.holds_for_any(match)

    # Searching in order

    def stable_order(self, words: Array) -> tuple[Array, Array]:
        return search.order_of_words(words) or super().stable_order(words)

    def search(self, ordered: Array, words: Array, within: Ranges | None = None) -> Array:
        self.words_matched += WORDS_PER_SEARCH * len(words)
        return super().search(ordered, words, within)

    # Grouping

    def distinct(self, operand: Operand, request: DistinctRequest) -> Selection:
        selection = unique.with_missing_aside(self, operand, request)
        return selection or super().distinct(operand, request)

    def unshared_values(self, first: Operand, second: Operand) -> Operand | None:
        return setops.unshared_values(self, first, second)

    def group(self, stream: Stream, wanted: Fields) -> Groups:
        if not stream.size:
            return super().group(stream, wanted)
        if not wanted.only_words:
            self.words_matched += WORDS_PER_GROUPED_KEY * stream.size
        stream = stream if wanted.need_order else stream.in_memory_order()
        return grouping.group(self, rows.as_single_words(self, stream), wanted)

    def number(self, stream: Stream, wanted: Fields) -> Numbered:
        return numbering.number(self, stream.flattened(), wanted)

    def run_starts(self, words: Array, never_equal: int | None = None) -> Array:
        if never_equal is not None or len(words) <= NUMPY.block:
            return super().run_starts(words, never_equal)
        return consecutive.run_starts(words)

    def rank_wide_rows(self, words: Array) -> Array:
        return rows.ranks_by_first_word(self, words)

    def representatives(self, stream: Stream) -> Array:
        self.words_matched += WORDS_PER_GROUPED_KEY * stream.size
        return representatives(self, stream)

    def first_flags(self, stream: Stream) -> Array:
        return duplicated.first_flags(self, stream.flattened())

    def count_distinct(self, stream: Stream, batch_shape: tuple[int, ...]) -> Array:
        if batch_shape:
            return super().count_distinct(stream, batch_shape)
        count = NUMPY.xp.count_nonzero(self.first_flags(stream.in_memory_order()))
        return NUMPY.full((), count, Number.int64)

    def order_by_group(self, groups: Array, count: int) -> tuple[Array, Array]:
        if not count:
            return super().order_by_group(groups, count)
        return join.order_by_counting(groups, count)

    def owners(self, edges: Array, places: Array) -> Array:
        return join.owners_by_repeating(edges, places)

    def take(self, x: Array, places: Array, *, overwrites_places: bool = False) -> Array:
        if len(places) <= NUMPY.block or x.dtype.hasobject or not x.flags.c_contiguous:
            return super().take(x, places)
        return take.on_threads(x, places, overwrites_places=overwrites_places)

    def compress(self, x: Array, keep: Array) -> Array:
        return consecutive.compress(x, keep)

    # Predicates

    def test_each(self, test: Callable[[Array], Array], x: Array, out: Array) -> Array:
        return predicates.test_each(test, x, out)

    def test_any(self, test: Callable[[Array], Array], x: Array, mask: Array) -> Array:
        return predicates.test_any(test, x, mask)

    # Small calls

    def small_match(self, elements: Any, members: Any, *, may_index: bool) -> SmallMatch | None:
        return small_calls.match(self, elements, members, may_index=may_index)

    def small_comparison(self, members: Array, elements: int) -> Plan | None:
        """The plan, if a small call is to compare so many elements with each member."""
        return small_calls.comparison(members, elements)

    def small_words(self, elements: Any, dtype: Any) -> Array | None:
        return small_calls.words(elements, dtype)

    def small_unique(self, *arrays: Any) -> Array | None:
        return small_calls.unique(arrays)

    def small_set_operation(self, first: Any, second: Any, wanted: Overlap) -> Array | None:
        return small_calls.set_operation(first, second, wanted)

    def small_predicate(self, name: str, x: Any) -> Array | None:
        return small_calls.predicate(name, x)
