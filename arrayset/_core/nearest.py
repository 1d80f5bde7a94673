"""The closest member: a search finds an element's two neighbours, and only they compete."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._backends import Backend
from .._blocks import Block, Keys, Stream, both
from .._dtypes import Array, Number
from .._keys import distances
from .._keys.distances import Point
from .._plan import Plan
from .index import Index
from .membership import Match, Question
from .probes.common import or_missing
from .probes.search import SortedMembers

_PLAN = Plan("search", "a tolerance is no equivalence, so the neighbours are searched for")


class Side(NamedTuple):
    """One flat operand. Its ordered words are comparable with the other's."""

    keys: Stream
    values: Array
    dtype: Number


class Tolerance(NamedTuple):
    absolute: float  # or an int, which counts exactly
    relative: float


class NearestMatch(Match):
    def __init__(
        self,
        elements: Side,
        members: Side,
        real: Number,
        tolerance: Tolerance | None,
        question: Question,
        assume_sorted: bool,
    ) -> None:
        """There is at least one member. Distances are computed in `real`."""
        super().__init__(elements.keys, question, _PLAN)
        self.own, self.real, self.tolerance = elements, real, tolerance
        self.whole = "f" not in (elements.dtype.kind, members.dtype.kind)
        b = self.b
        self.words, positions = _ascending(b, members.keys.read(), assume_sorted)
        if not (count := self.words.shape[0]):
            return
        # Slots i and i + 1 hold the neighbours of an element that sorts before member i.
        slots = b.xp.concat([b.arange(1), b.arange(count), b.arange(1) + (count - 1)])
        firsts = b.take_or_last(positions, b.searchsorted(self.words, self.words))
        self.positions = b.take(firsts, slots)
        self.points = distances.as_points(
            b, b.take(members.values, self.positions), members.dtype, real
        )
        self.upper_wins_ties = self.positions[1:] < self.positions[:-1]

    def start(self) -> Sequence[Block]:
        return self.elements.blocks()

    def find(self, block: Block) -> Array:
        b, (words, valid) = self.b, self.elements.read(block)
        if not self.words.shape[0]:
            return b.full(words.shape, -1, b.index)
        slots = b.searchsorted(self.words, words)
        with np.errstate(all="ignore"):
            point = distances.as_points(b, self.own.values[block.where], self.own.dtype, self.real)
            below = distances.distance(b, point, self._point(slots))
            above = distances.distance(b, self._point(slots + 1), point)
            ties_go_up = b.take(self.upper_wins_ties, slots)
            if b.flushes_subnormals:  # so a distance of 0 may be no match
                ties_go_up = ties_go_up | (b.take_or_last(self.words, slots) == words)
            goes_up = (above.rest < below.rest) | ((above.rest == below.rest) & ties_go_up)
            goes_up = (above.rounded < below.rounded) | ((above.rounded == below.rounded) & goes_up)
            slots = slots + b.cast(goes_up, b.index)
            if self.tolerance is not None:
                gap = Point(
                    *(b.xp.where(goes_up, *pair) for pair in zip(above, below, strict=True))
                )
                valid = both(valid, self._is_close(gap, slots, self.tolerance))
        found = b.take(self.positions, slots)
        return found if valid is None else or_missing(b, valid, found)

    def _point(self, slots: Array) -> Point:
        return Point(*(None if part is None else self.b.take(part, slots) for part in self.points))

    def _is_close(self, gap: Point, slots: Array, tolerance: Tolerance) -> Array:
        """Between integers `atol` counts exactly; else the gap is rounded, as the bound is."""
        b, size = self.b, self.b.xp.abs(gap.rounded)
        bound, bound_rest = distances.as_bound(tolerance.absolute, self.real)
        if tolerance.relative:
            scale = b.xp.abs(b.take(self.points.rounded, slots))
            bound = bound + tolerance.relative * b.where(b.xp.isfinite(scale), scale, 0.0)
        if tolerance.relative or not self.whole:
            return size <= bound
        rest = b.xp.where(gap.rounded < 0, -gap.rest, gap.rest)
        return (size < bound) | ((size == bound) & (rest <= bound_rest))


def _ascending(b: Backend, keys: Keys, assume_sorted: bool) -> tuple[Array, Array]:
    """The valid words in order, and their positions."""
    index = Index(b, keys, 0, "search", positions=True)
    if assume_sorted and (b.host or index.labels is None):  # stand-ins would break the order
        return index.words, b.arange(keys.words.shape[0]) if index.labels is None else index.labels
    found = SortedMembers(b, index.words, True, index.labels)
    return found.ordered, found.positions
