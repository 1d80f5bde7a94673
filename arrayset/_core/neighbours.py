"""Members in order, and the choice between the two that an element lies between.

A slot is a place in that order. The slot -1, and the one after the last, stand for no member.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .._backends import Backend
from .._dtypes import Array, DType, Number
from .._keys import distances
from .._keys.distances import Magnifier, Point
from .probes.common import or_missing
from .search import Ranges

if TYPE_CHECKING:
    from .engine import Engine


class Neighbours:
    """The members by group, then by value, then by position. Those that match nothing are last.

    Every array that is read by slot has one more entry, which the slots of no member read.
    """

    def __init__(
        self,
        engine: Engine,
        values: Array,
        dtype: DType,
        valid: Array,
        groups: Array,
        *,
        assume_sorted: bool,
        known_order: Array = None,
    ) -> None:
        """Put at least one member in order.

        Args:
            engine: The engine that sorts.
            values: Flat real numbers.
            dtype: Their dtype, in which elements will be searched for.
            valid: False for members that match nothing; None if there are none.
            groups: For each member a number below their count, or -1 for none; or None.
            assume_sorted: Whether the valid members of each group ascend as they lie.
            known_order: The stable order of the valid members and then the others, if it is known.
        """
        b = engine.b
        self.engine = engine
        self.dtype = dtype
        count = values.shape[0]
        words = distances.ordered_words(engine, values, dtype)
        greatest = distances.greatest_word(dtype)
        if valid is not None:
            words = b.where(valid, words, greatest)
        if known_order is not None:
            order = b.cast(known_order, b.index)
            words = b.take(words, order)
        elif assume_sorted:
            order = b.arange(count)
        else:
            order, words = engine.stable_order(words)

        self._groups: Array = None  # by slot
        self._group_ranges: Ranges | None = None  # by group
        self.valid_count: Array = None  # None if all are valid, or if groups say which are
        if groups is not None:
            has_group = groups >= 0 if valid is None else valid & (groups >= 0)
            groups = engine.take(b.where(has_group, groups, count), order)
            by_group, edges = engine.order_by_group(groups, count)
            order, words, self._groups = (engine.take(x, by_group) for x in (order, words, groups))
            # The last range, which the group -1 reads, is empty.
            self._group_ranges = Ranges(edges, b.xp.concat([edges[1:], edges[count:]]))
        elif valid is not None:
            self.valid_count = b.count(valid)
            # No float has the greatest word, so a sort has put the valid ones first already.
            has_sorted_floats = not assume_sorted and dtype in (Number.float32, Number.float64)
            if known_order is None and not has_sorted_floats:
                valid_first = b.argsort(b.cast(~b.take(valid, order), Number.int8))
                order, words = b.take(order, valid_first), b.take(words, valid_first)

        self.words = words  # it alone has no extra entry
        self._order = order
        self._unordered_values = values
        if self.valid_count is not None:
            order = or_missing(b, b.arange(count) < self.valid_count, order)
        self.positions = b.xp.concat([order, b.full((1,), -1, b.index)])

    def completed(self) -> Neighbours:
        """Build now what is else built on first use, so that later calls may share it."""
        _ = self.values, self.first_positions, self.run_lengths
        return self

    def ranges_of(self, groups: Array) -> Ranges:
        """Return the slots that each of some groups fills."""
        assert self._group_ranges is not None
        return Ranges(*(self.engine.b.take(edges, groups) for edges in self._group_ranges))

    @cached_property
    def values(self) -> Array:
        """By slot, the member's value."""
        b = self.engine.b
        return b.take(self._unordered_values, b.xp.concat([self._order, self._order[:1]]))

    @cached_property
    def first_positions(self) -> Array:
        """By slot, the position of the first member that equals this one."""
        if self._runs is None:
            return self.positions
        b = self.engine.b
        firsts = b.take(self.positions, self.engine.search(self._runs, self._runs))
        return b.xp.concat([firsts, b.full((1,), -1, b.index)])

    @cached_property
    def run_lengths(self) -> Array:
        """By slot, how many members from this one on are equal. None if that is always one."""
        if self._runs is None:
            return None
        b = self.engine.b
        lengths = self.engine.search(self._runs, self._runs + 1) - b.arange(self._runs.shape[0])
        return b.xp.concat([lengths, b.full((1,), 0, b.index)])

    @cached_property
    def _runs(self) -> Array:
        """Numbers that ascend by one wherever the member changes. None if all members differ."""
        b = self.engine.b
        starts = self._run_starts(self.words)
        if self._groups is not None:
            starts = starts | self._run_starts(self._groups)
        if self.valid_count is not None:
            starts = starts | (b.arange(starts.shape[0]) >= self.valid_count)
        return None if b.surely_all(starts) else b.running_count(starts)

    def _run_starts(self, words: Array) -> Array:
        b = self.engine.b
        if b.concrete:
            return self.engine.run_starts(words)
        # A shorter slice would tie a graph for every length to three members or more.
        slots = b.arange(words.shape[0])
        return (b.take_or_any(words, slots - 1) != words) | (slots == 0)


class Contest(NamedTuple):
    """Elements, each with the slots of its two neighbours."""

    values: Array
    below: Array
    above: Array

    def taken(self, b: Backend, positions: Array) -> Contest:
        return Contest(*(b.take(x, positions) for x in self))


class Choice(NamedTuple):
    slots: Array
    # False where two distances between floats have rounded alike; None for integers.
    is_sure: Array


def closer(b: Backend, values: Array, positions: Array, contest: Contest) -> Choice:
    """Choose the closer neighbour by one subtraction each; on a tie, that of the lower position.

    The members' `values` and `positions` are read by slot. Members and elements have one dtype, of
    signed integers or floats. Where the choice is not sure, it is left to `closer_exactly`.
    """
    x, below, above = contest
    gap_down, gap_up = x - b.take(values, below), b.take(values, above) - x
    down, up = b.take(positions, below), b.take(positions, above)
    dtype = b.dtype_of(x)
    if dtype.kind == "f":
        is_closer = gap_up < gap_down
        is_sure = is_closer | (gap_down < gap_up) | ((down | up) < 0)
    else:  # a difference may wrap, but is right as unsigned, and then sorts by a flipped top bit
        is_closer = (gap_up ^ dtype.sign_bit) < (gap_down ^ dtype.sign_bit)
        is_closer = is_closer | ((gap_up == gap_down) & (up < down))
        is_sure = None
    return Choice(_chosen(b, contest, is_closer, down, up), is_sure)


def closer_exactly(
    b: Backend, members: Neighbours, contest: Contest, dtype: DType, real: DType
) -> Array:
    """Return the slots that `closer` would, for elements of any `dtype`, with no rounding."""
    x, below, above = contest
    point = distances.as_points(b, x, dtype, real)
    lower, upper = (
        distances.as_points(b, b.take(members.values, slots), members.dtype, real)
        for slots in (below, above)
    )
    if Magnifier.is_needed(b, real) and "f" in (dtype.kind, members.dtype.kind):
        points = (point, lower, upper)
        point, lower, upper = map(Magnifier(b, points, real).point, points)
    down, up = b.take(members.first_positions, below), b.take(members.first_positions, above)
    gap_down, gap_up = distances.distance(b, point, lower), distances.distance(b, upper, point)
    return _chosen(b, contest, _is_less(gap_up, gap_down, if_equal=up < down), down, up)


def _chosen(b: Backend, contest: Contest, is_closer: Array, down: Array, up: Array) -> Array:
    """Go up where that neighbour is closer or the only one. `down` and `up` are their positions."""
    goes_up = (up >= 0) & (is_closer | (down < 0))
    return contest.below + (contest.above - contest.below) * b.cast(goes_up, b.index)


def _is_less(first: Point, second: Point, *, if_equal: Array) -> Array:
    """Compare distances as tuples: by their rounded parts, and then by the rest."""
    by_rest = (first.rest < second.rest) | ((first.rest == second.rest) & if_equal)
    return (first.rounded < second.rounded) | ((first.rounded == second.rounded) & by_rest)
