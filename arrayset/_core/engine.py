"""The seam between what an operation means and how fast it runs: the steps of an engine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .._backends import Backend
from .._dtypes import Array, Number
from .._inputs import Operand, Text
from .._keys import Coding, Keys, Ordering, Stream, column_text, encode_reals, numbers, ordering
from .._plan import Kind, Plan, Profile
from . import (
    duplicated,
    grouping,
    join,
    membership,
    neighbours,
    numbering,
    occurrence,
    predicates,
    presorted,
    remap,
    rows,
    search,
    unique,
)
from .groups import Fields, Groups
from .index import Index
from .match import Match, MatchRequest, Question
from .neighbours import Choice, Contest
from .numbering import Numbered
from .probes.open_table import OpenTable
from .remap import Gather
from .search import Ranges
from .small_calls import Overlap, SmallMatch
from .unique import DistinctRequest, Selection


class Engine:
    """The steps that operations are made of. Here each is its definition, for any library.

    The engines in `_engines` override the steps that they can run faster, and never change an
    answer. A step takes other steps from `self`, so it gains from whatever is overridden.
    """

    name = "portable"
    # Whether `ask` converts elements of another dtype on its way, so that they can be left as is.
    converts_while_matching = False

    def __init__(self, b: Backend) -> None:
        self.b = b

    @property
    def profile(self) -> Profile:
        """What the planner is to assume about costs."""
        return "device" if self.b.scatters else "fixed"

    def with_engine_name(self, plan: Plan) -> Plan:
        """The plan, with the name of the engine whose method it is."""
        return replace(plan, engine=self.name)

    # Keys

    def encode(self, x: Array, coding: Coding) -> Keys:
        """The keys of flat real numbers."""
        return encode_reals(self.b, x, coding)

    def decode(self, words: Array, x: Array, dtype: Number) -> Array:
        """The values of ordered words that were made from `x`."""
        return numbers.from_words(self.b, words, x, dtype)

    def padded_rows(self, text: Text, row_bytes: int) -> Array:
        """Each string's bytes, then zeros, and last a byte for its length, as a row of words."""
        return column_text.padded_rows(text, row_bytes)

    def ordering(self, operand: Operand, *, equal_nan: bool, sorts: bool = True) -> Ordering:
        """Keys that sort as the elements do; without `sorts`, only equality counts."""
        return ordering(self, operand, equal_nan=equal_nan, sorts=sorts)

    # Matching elements with members

    def match(
        self, elements: Operand, members: Operand, question: Question, request: MatchRequest
    ) -> Match:
        return membership.match(self, elements, members, question, request)

    def match_sorted(
        self, elements: Operand, members: Operand, question: Question, request: MatchRequest
    ) -> Match | None:
        """A match that relies on ascending members; None where an index is needed or faster."""
        return presorted.match_sorted(self, elements, members, question, request)

    def match_keys(
        self, elements: Stream, members: Stream, question: Question, kind: Kind | None = None
    ) -> Match:
        return membership.match_keys(self, elements, members, question, kind)

    def index(
        self, members: Keys, elements: int, kind: Kind | None = None, *, positions: bool
    ) -> Index:
        """Plan an index of the members, in which so many `elements` will be looked up."""
        return Index(self, members, elements, kind, positions=positions)

    def ask(self, index: Index, elements: Stream, question: Question) -> Match:
        """Answer a question about each element from an index."""
        return membership.IndexedMatch(index, elements, question)

    def open_table(self, like: Array, encode: Callable[[Array], Array]) -> OpenTable:
        """An empty table that grows, for values `like` these, whose words `encode` gives."""
        return OpenTable(self.b, like, encode)

    def holds_for_any(self, match: Match) -> Array:
        """A 0-d bool: whether any answer of a match is True."""
        return self.b.any(match.run())

    def gather(self, match: Match, request: Gather) -> Array:
        """Locate each element, and take its entry of a table."""
        return remap.gather(match, request)

    # Searching in order

    def stable_order(self, words: Array) -> tuple[Array, Array]:
        """The stable argsort of flat words, and the sorted words, which may be `words` itself."""
        order = self.b.argsort(words)
        return order, self.b.take(words, order)

    def search(self, ordered: Array, words: Array, within: Ranges | None = None) -> Array:
        """For each word, the first place that is not below it: among all, or in its own range."""
        return search.search(self.b, ordered, words, within)

    def closer(self, values: Array, positions: Array, contest: Contest) -> Choice:
        """Which of its two neighbours is closer to each element, as far as subtraction shows."""
        return neighbours.closer(self.b, values, positions, contest)

    # Grouping equal elements

    def distinct(self, operand: Operand, request: DistinctRequest) -> Selection:
        return unique.distinct(self, operand, request)

    def unshared_values(self, first: Operand, second: Operand) -> Operand | None:
        """The sorted values that just one operand holds. None leaves them to two matches."""
        return None

    def group(self, stream: Stream, wanted: Fields) -> Groups:
        """The groups of equal keys, in ascending order."""
        return grouping.group(self, stream, wanted)

    def number(self, stream: Stream, wanted: Fields) -> Numbered:
        """The groups of equal keys, in order of first appearance. The keys need not sort."""
        return numbering.number(self, stream, wanted)

    def run_starts(self, words: Array, never_equal: int | None = None) -> Array:
        """The duplicate mask: where words differ from their predecessor, or are `never_equal`."""
        starts = self.b.run_starts(words)
        return starts if never_equal is None else starts | (words == never_equal)

    def rank_wide_rows(self, words: Array) -> Array:
        """Smaller words for the same rows, which sort alike."""
        return rows.ranks(self, words.T).T

    def representatives(self, stream: Stream) -> Array:
        """For each element, the position of one element that stands for all that equal it."""
        return duplicated.first_equals(self, stream)

    def first_flags(self, stream: Stream) -> Array:
        """Flat flags for the first occurrence of each key."""
        return duplicated.first_flags(self, stream)

    def count_distinct(self, stream: Stream, batch_shape: tuple[int, ...]) -> Array:
        """How many distinct keys each batch holds."""
        return duplicated.count_distinct(self, stream, batch_shape)

    def order_by_group(self, groups: Array, count: int) -> tuple[Array, Array]:
        """The stable order of group numbers from 0 to `count`, and where each begins in it."""
        return join.order_by_group(self.b, groups, count)

    def occurrences(self, codes: Array, count: int) -> Array:
        """For each flat group number, all below `count`, how many equal ones precede it."""
        return occurrence.occurrences(self, codes, count)

    def pairs(self, rows: join.Stretches, size: int | None) -> tuple[Array, Array]:
        """The left and right positions of a join, cut or padded with -1 to `size` if given."""
        return join.pairs(self, rows, size)

    def owners(self, edges: Array, places: Array) -> Array:
        """For some consecutive places, the stretch between ascending `edges` that each lies in."""
        return self.b.searchsorted(edges[1:], places + 1)

    def take(self, x: Array, places: Array, *, overwrites_places: bool = False) -> Array:
        """`x[places]` of flat arrays. It may use up the places, if that is allowed."""
        return self.b.take(x, places)

    def compress(self, x: Array, keep: Array) -> Array:
        """`x[keep]` of a flat array."""
        return self.b.compress(x, keep)

    # Predicates

    def test_each(self, test: Callable[[Array], Array], x: Array, out: Array) -> Array:
        """An elementwise test of `x`. The flags may be written into `out`, if there is one."""
        return test(x)

    def test_any(self, test: Callable[[Array], Array], x: Array, mask: Array) -> Array:
        """A 0-d bool: whether an elementwise test holds for any element that is not masked."""
        return predicates.test_any(self.b, test, x, mask)

    # Small calls. These take the arguments as the user gave them, and skip reading them into
    # operands. None means that the call must take the steps above, which define its answer.

    def small_match(self, elements: Any, members: Any, *, may_index: bool) -> SmallMatch | None:
        return None

    def small_words(self, elements: Any, dtype: Any) -> Array | None:
        """The words of elements, in their shape, that are to meet integers of a NumPy dtype."""
        return None

    def small_unique(self, *arrays: Any) -> Array | None:
        return None

    def small_set_operation(self, first: Any, second: Any, wanted: Overlap) -> Array | None:
        return None

    def small_predicate(self, name: str, x: Any) -> Array | None:
        return None
