"""The closest member: a search finds an element's two neighbours, and only they compete."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._blocks import Block
from .._dtypes import Array, Number
from .._keys import Keys, Stream, both, distances
from .._keys.distances import Point
from .._plan import Plan
from .match import Match, Question
from .probes.common import or_missing
from .probes.search import SortedMembers

if TYPE_CHECKING:
    from .engine import Engine

_PLAN = Plan("search", "a tolerance is no equivalence, so the neighbours are searched for")


class Side(NamedTuple):
    """One flat operand. Its ordered words are comparable with the other's."""

    keys: Stream
    values: Array
    dtype: Number


class Tolerance(NamedTuple):
    absolute: float  # or an int, which counts exactly
    relative: float


class Neighbours:
    """The members in order, with all that a search needs to know of each."""

    def __init__(self, engine: Engine, members: Side, *, real: Number, assume_sorted: bool) -> None:
        """There is at least one member. Distances are computed in `real`."""
        b = engine.b
        self.dtype = members.dtype
        self.real = real
        self.words, positions = _ascending(engine, members.keys.read(), assume_sorted=assume_sorted)
        count = self.words.shape[0]
        if not count:
            return
        # Slots i and i + 1 hold the neighbours of an element that sorts before member i. The
        # first and the last member each fill two slots.
        slots = b.xp.concat([b.arange(1), b.arange(count), b.arange(1) + (count - 1)])
        first_equals = b.take_or_last(positions, b.searchsorted(self.words, self.words))
        self.positions = b.take(first_equals, slots)
        values = b.take(members.values, self.positions)
        self.points = distances.as_points(b, values, members.dtype, real)
        self.upper_wins_ties = self.positions[1:] < self.positions[:-1]


class NearestMatch(Match):
    def __init__(
        self, elements: Side, members: Neighbours, question: Question, tolerance: Tolerance | None
    ) -> None:
        super().__init__(elements.keys, question, _PLAN)
        self.element_side = elements
        self.members = members
        self.real = members.real
        self.tolerance = tolerance
        self.are_integers = "f" not in (elements.dtype.kind, members.dtype.kind)

    def start(self) -> Sequence[Block]:
        return self.elements.blocks()

    def find(self, block: Block) -> Array:
        b, side = self.b, self.element_side
        words, valid = self.elements.read(block)
        if not self.members.words.shape[0]:
            return b.full(words.shape, -1, b.index)
        slots = b.searchsorted(self.members.words, words)
        with np.errstate(all="ignore"):
            point = distances.as_points(b, side.values[block.where], side.dtype, self.real)
            below = distances.distance(b, point, self._point(slots))
            above = distances.distance(b, self._point(slots + 1), point)
            goes_up = _is_less(above, below, if_equal=self._ties_go_up(slots, words))
            slots = slots + b.cast(goes_up, b.index)
            if self.tolerance is not None:
                gap = Point(
                    b.xp.where(goes_up, above.rounded, below.rounded),
                    b.xp.where(goes_up, above.rest, below.rest),
                )
                valid = both(valid, self._is_close(point, gap, slots, self.tolerance))
        found = b.take(self.members.positions, slots)
        return found if valid is None else or_missing(b, valid, found)

    def _point(self, slots: Array) -> Point:
        rounded, rest = self.members.points
        return Point(
            self.b.take(rounded, slots), None if rest is None else self.b.take(rest, slots)
        )

    def _ties_go_up(self, slots: Array, words: Array) -> Array:
        b = self.b
        ties_go_up = b.take(self.members.upper_wins_ties, slots)
        if b.flushes_subnormals:  # then a distance of 0 may be no match, and a true match must win
            return ties_go_up | (b.take_or_last(self.members.words, slots) == words)
        return ties_go_up

    def _is_close(self, point: Point, gap: Point, slots: Array, tolerance: Tolerance) -> Array:
        """Between integers `atol` counts exactly; else the gap is rounded, as the bound is."""
        b = self.b
        size = b.xp.abs(gap.rounded)
        bound, bound_rest = distances.as_bound(tolerance.absolute, self.real)
        bound_may_overflow = tolerance.relative > 0 or bound == math.inf
        if tolerance.relative:
            scale = b.xp.abs(b.take(self.members.points.rounded, slots))
            bound = bound + tolerance.relative * b.where(b.xp.isfinite(scale), scale, 0.0)
        if bound_may_overflow and tolerance.absolute != math.inf and not self.are_integers:
            is_finite = b.xp.isfinite(size)
            if not b.surely_all(is_finite):
                key = b.take(self.members.points.rounded, slots)
                if_vast = distances.is_vast_gap_close(
                    b, point.rounded, key, tolerance.absolute, tolerance.relative, self.real
                )
                return b.xp.where(is_finite, size <= bound, if_vast)
        if tolerance.relative or not self.are_integers:
            return size <= bound
        rest = b.xp.where(gap.rounded < 0, -gap.rest, gap.rest)
        return (size < bound) | ((size == bound) & (rest <= bound_rest))


def _is_less(first: Point, second: Point, *, if_equal: Array) -> Array:
    """Compare distances as tuples: by their rounded parts, and then by the rest."""
    by_rest = (first.rest < second.rest) | ((first.rest == second.rest) & if_equal)
    return (first.rounded < second.rounded) | ((first.rounded == second.rounded) & by_rest)


def _ascending(engine: Engine, keys: Keys, *, assume_sorted: bool) -> tuple[Array, Array]:
    """The valid words in order, and their positions."""
    b = engine.b
    index = engine.index(keys, 0, "search", positions=True)
    if assume_sorted and not index.has_stand_ins:  # which would break the order
        return index.words, b.arange(keys.words.shape[0]) if index.labels is None else index.labels
    members = SortedMembers(b, index.words, positions=True, labels=index.labels)
    return members.ordered, members.positions
