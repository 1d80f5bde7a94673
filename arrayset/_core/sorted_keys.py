"""Matching, joining and grouping with keys that were sorted before the call.

A graph repeats all its work at each run, so a lookup brings its keys sorted. Every step here has
fixed shapes, and none sorts those keys again.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from .._backends import Backend
from .._blocks import Block
from .._dtypes import Array
from .._inputs import Operand
from .._keys import Keys, Stream, both
from .._plan import Plan
from .join import Stretches
from .match import Match, Question
from .probes.common import or_missing, position_dtype
from .probes.sort import true_positions
from .probes.sorted_rows import are_equal, bisect, count_before, is_less
from .rows import fold
from .sharded import ShardedMatch, is_split
from .unique import DistinctRequest, Selection, with_least_nan

if TYPE_CHECKING:
    from .engine import Engine

_PLAN = Plan("search", "the lookup's keys are sorted already")


class SortedKeys(NamedTuple):
    """Members in ascending order, with NaN last. Equal ones keep their order."""

    words: Array  # ordered words of the valid members, with all NaNs as one
    order: Array  # where each of those stood among the members, and then where the others did


class Piece(NamedTuple):
    """Consecutive elements of an operand."""

    size: int
    order: Array = None  # that of their `SortedKeys`, if they have any


def sort_keys(engine: Engine, members: Keys) -> SortedKeys:
    """Sort ordered words. Only where shapes are free may some of them be invalid."""
    b = engine.b
    order = _stable_order(engine, members.words)
    if members.valid is None:
        words = b.take(members.words, order)
    else:
        is_valid = b.take(members.valid, order)
        of_valid = b.compress(order, is_valid)
        words = b.take(members.words, of_valid)
        order = b.xp.concat([of_valid, b.compress(order, ~is_valid)])
    if b.concrete:
        order = b.cast(order, position_dtype(order.shape[0]))
    return SortedKeys(words, order)


def _stable_order(engine: Engine, words: Array) -> Array:
    order, _ = engine.stable_order(fold(engine, words, may_read=engine.b.scatters))
    return order


# Matching and joining. There is at least one valid member, and the elements have ordered words.


def match_sorted_keys(
    elements: Stream, members: SortedKeys, question: Question, batch_dims: int = 0
) -> Match:
    """Plan a match. With `batch_dims`, each batch meets its own share of the members."""
    b = elements.b
    if batch_dims:
        return _MatchInBatches(elements, members, question, batch_dims)
    words = Stream.of(b, Keys(members.words))
    if not is_split(elements, words):
        return _SortedMatch(elements, members, question)

    def match_shard(shard: Stream, its_words: Stream) -> Match:
        its_members = members._replace(words=its_words.array)
        return _SortedMatch(shard, its_members, Question(question.positions))

    return ShardedMatch(elements, words, question, _PLAN, match_shard)


class _SortedMatch(Match):
    def __init__(self, elements: Stream, members: SortedKeys, question: Question) -> None:
        super().__init__(elements, question, _PLAN)
        self.members = members

    def start(self) -> Sequence[Block]:
        return super().start() if self.b.traced else self.elements.blocks()

    def find(self, block: Block) -> Array:
        b = self.b
        keys = self.elements.read(block)
        places, found = self._check(keys, count_before(b, self.members.words, keys.words))
        if not self.question.positions:
            return found
        return or_missing(b, found, b.take(self.members.order, places))

    def _check(self, keys: Keys, places: Array) -> tuple[Array, Array]:
        """Return the places, with none past the end, and whether each key is the one there."""
        b, words = self.b, self.members.words
        places = b.where(places < words.shape[0], places, 0)
        return places, both(are_equal(b, b.take(words, places), keys.words), keys.valid)


class _MatchInBatches(_SortedMatch):
    """Equal members ascend by position, so those of one batch stand together among them."""

    def __init__(
        self, elements: Stream, members: SortedKeys, question: Question, batch_dims: int
    ) -> None:
        super().__init__(elements, members, question)
        self.elements_per_batch = math.prod(elements.shape[batch_dims:])
        self.members_per_batch = members.order.shape[0] // math.prod(elements.shape[:batch_dims])

    def find(self, block: Block) -> Array:
        b, members = self.b, self.members
        keys = self.elements.read(block)
        count = keys.words.shape[0]
        batches = (b.arange(count) + block.start) // self.elements_per_batch
        batch_starts = batches * self.members_per_batch

        def positions_in_batch(places: Array) -> Array:
            return b.cast(b.take(members.order, places), b.index) - batch_starts

        def is_before(places: Array) -> Array:
            words = b.take(members.words, places)
            is_in_earlier_batch = positions_in_batch(places) < 0
            is_equal_but_earlier = are_equal(b, words, keys.words) & is_in_earlier_batch
            return is_less(b, words, keys.words) | is_equal_but_earlier

        places, found = self._check(keys, bisect(b, members.words.shape[0], count, is_before))
        positions = positions_in_batch(places)
        found = found & (positions >= 0) & (positions < self.members_per_batch)
        return or_missing(b, found, positions) if self.question.positions else found


def equal_stretches(
    b: Backend, left: Keys, right: SortedKeys, *, keep_unmatched: bool
) -> Stretches:
    """Pair each left key with the stretch of sorted right keys that equal it."""
    begins = count_before(b, right.words, left.words)
    counts = count_before(b, right.words, left.words, or_equal=True) - begins
    if left.valid is not None:
        counts = b.where(left.valid, counts, 0)
    partners = b.xp.concat([b.cast(right.order, b.index), b.full((1,), -1, b.index)])
    if keep_unmatched:  # such a row is paired with the -1
        begins = b.where(counts > 0, begins, right.order.shape[0])
        counts = b.where(counts > 0, counts, 1)
    return Stretches(partners, begins, counts, left.words.shape[0])


# Grouping. The operand is flat and not empty, and `pieces` cover it.


class MergedGroups:
    """The groups of equal elements, found by merging pieces of which some are sorted already."""

    def __init__(
        self, engine: Engine, operand: Operand, pieces: Sequence[Piece], *, equal_nan: bool
    ) -> None:
        b = self.b = engine.b
        self.operand = operand
        words = engine.ordering(operand, equal_nan=equal_nan).stream.read().words
        self.order = _merged_order(engine, words, operand.mask, pieces)  # the masked come last
        ordered = b.take(words, self.order)
        is_new = ~are_equal(b, ordered[1:, ...], ordered[:-1, ...])
        self.starts = b.xp.concat([b.full((1,), True, b.dtype_of(is_new)), is_new])
        if operand.mask is not None:
            self.starts = self.starts & ~b.take(operand.mask, self.order)

    def first_flags(self) -> Array:
        """Flags for the first occurrence of each value that is not masked."""
        return self.b.unpermute(self.starts, self.order)

    def distinct(self, request: DistinctRequest) -> Selection:
        """Select the distinct elements that are not masked, with their first positions."""
        b = self.b
        smallest = None
        if request.by_appearance:
            is_first = self.first_flags()
            first = true_positions(b, is_first)
            earlier_groups = b.running_count(is_first) - b.cast(is_first, b.index)
            smallest = b.take(earlier_groups, self.order[:1])
        else:
            first = b.take(self.order, true_positions(b, self.starts))
            if request.equal_nan:
                first = with_least_nan(b, self.operand, first)
        chosen = self.operand.taken(first)
        return Selection(chosen, first, real_count=b.count(self.starts), smallest=smallest)


def _merged_order(engine: Engine, words: Array, mask: Array, pieces: Sequence[Piece]) -> Array:
    """Return the stable order of words in which the masked elements are the greatest."""
    b = engine.b
    merged = None
    start = 0
    for size, known_order in pieces:
        if not size:
            continue
        if known_order is None:
            order = _stable_order(engine, words[start : start + size, ...]) + start
        else:
            order = b.cast(known_order, b.index) + start
            if mask is not None:
                order = _with_masked_last(b, order, b.take(mask, order))
        merged = order if merged is None else _merge(b, words, merged, order)
        start = start + size
    return merged


def _with_masked_last(b: Backend, order: Array, is_masked: Array) -> Array:
    """Move the masked entries to the end, and keep the order within both kinds."""
    unmasked_then_masked = b.running_count(b.xp.concat([~is_masked, is_masked]))
    places = b.searchsorted(unmasked_then_masked, b.arange(order.shape[0]) + 1)
    return b.take(b.xp.concat([order, order]), places)


def _merge(b: Backend, words: Array, first: Array, second: Array) -> Array:
    """Merge two lists of positions, each in the order of their words. `first` wins ties."""
    ahead = count_before(b, b.take(words, first), b.take(words, second), or_equal=True)
    slots_of_second = ahead + b.arange(second.shape[0])
    slots = b.arange(first.shape[0] + second.shape[0])
    from_second = b.searchsorted(slots_of_second, slots)  # how many fill the earlier slots
    is_second = b.take_or_last(slots_of_second, from_second) == slots
    return b.xp.where(
        is_second, b.take_or_last(second, from_second), b.take_or_last(first, slots - from_second)
    )
