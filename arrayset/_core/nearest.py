"""The closest member: a search finds an element's two neighbours, and only they compete."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from .._blocks import Block
from .._dtypes import Array, DType
from .._keys import Stream, both, convert, distances, nan_mask
from .._plan import Plan
from .match import Match, Question
from .neighbours import Contest, Neighbours, closer_exactly
from .probes.common import or_missing
from .search import Ranges
from .tolerance import Tolerance, are_words_close, is_close

if TYPE_CHECKING:
    from .engine import Engine

Direction = Literal["nearest", "backward", "forward"]
_PLAN = Plan("search", "a tolerance is no equivalence, so the neighbours are searched for")


class Elements(NamedTuple):
    """Flat real numbers."""

    values: Array
    dtype: DType
    mask: Array  # True for those that match nothing, NaN apart; or None
    groups: Array  # numbered as the members' are, with -1 for one that has no member; or None


class Rules(NamedTuple):
    """Which members may be an element's answer."""

    direction: Direction
    allow_equal: bool
    tolerance: Tolerance | None
    real: DType  # in which distances are computed


class _Located(NamedTuple):
    """A block of elements, and where each would stand among the members."""

    values: Array
    dtype: DType  # the members' if that holds the whole block, else the elements' own
    # Those of the values in the members' dtype, or of a neighbour there if it cannot hold one.
    words: Array
    rounded_down: Array  # where that neighbour is below the value; None if nowhere
    is_held: Array  # where no neighbour was needed; None if everywhere
    places: Array  # the first slot whose word is not below the element's
    ranges: Ranges | None  # the slots of each element's group
    is_past_equals: bool  # `places` are instead the first slots whose words are above


class NearestMatch(Match):
    def __init__(
        self,
        engine: Engine,
        elements: Elements,
        members: Neighbours,
        question: Question,
        rules: Rules,
    ) -> None:
        super().__init__(Stream(engine.b, elements.values, elements.values.shape), question, _PLAN)
        self.engine = engine
        self.given = elements
        self.members = members
        self.rules = rules

    def start(self) -> Sequence[Block]:
        if self.rules.direction == "nearest":  # threads would each build them
            _ = self.members.values, self.members.first_positions
        return self.elements.blocks()

    def find(self, block: Block) -> Array:
        b, given, rules = self.b, self.given, self.rules
        with np.errstate(all="ignore"):
            located = self._locate(block)
            if rules.direction == "nearest":
                slots = self._closer_neighbour(located)
                found = b.take(self.members.first_positions, slots)
            else:
                neighbour = self._below if rules.direction == "backward" else self._above
                slots = neighbour(located, or_equal=rules.allow_equal)
                found = b.take(self.members.positions, slots)

            valid = None if given.mask is None else ~given.mask[block.where]
            if located.dtype.kind == "f":
                valid = both(valid, ~nan_mask(b, located.values, located.dtype))
            if rules.tolerance is not None:
                valid = both(valid, self._is_close(located, slots, rules.tolerance.of_block(block)))
        return found if valid is None or b.surely_all(valid) else or_missing(b, valid, found)

    def _locate(self, block: Block) -> _Located:
        b, given, members = self.b, self.given, self.members
        values, dtype = given.values[block.where], given.dtype
        converted, is_held = convert(b, values, dtype, members.dtype)
        words = distances.ordered_words(self.engine, converted, members.dtype)
        if is_held is None or b.surely_all(is_held):
            values, dtype = converted, members.dtype
            rounded_down = is_held = None
        else:
            values = b.in_native_order(values, dtype)
            words, is_above = self._beside_values(values, converted, words, is_held)
            rounded_down = is_above & ~is_held
        ranges = None if given.groups is None else members.ranges_of(given.groups[block.where])
        past_equals = is_held is None and self._searches_past_equals(words)
        places = self.engine.search(members.words, words + 1 if past_equals else words, ranges)
        return _Located(values, dtype, words, rounded_down, is_held, places, ranges, past_equals)

    def _searches_past_equals(self, words: Array) -> bool:
        """Whether only the places after equal members are needed, and every word has a next."""
        b, rules = self.b, self.rules
        is_wanted = rules.direction == ("backward" if rules.allow_equal else "forward")
        if not (is_wanted and b.reads_are_free and words.ndim == 1):
            return False
        dtype = b.dtype_of(words)
        return dtype.kind == "i" and int(b.xp.max(words)) < dtype.max

    def _beside_values(
        self, values: Array, converted: Array, words: Array, is_held: Array
    ) -> tuple[Array, Array]:
        """Mend the words of values that the members' dtype cannot hold, so that each is adjacent.

        Also return which of those values lie above their word.
        """
        b, dtype, target, real = self.b, self.given.dtype, self.members.dtype, self.rules.real
        point = distances.as_points(b, values, dtype, real)
        if target.kind == "f":  # an integer has been rounded
            rounded = distances.as_points(b, converted, target, real)
            return words, distances.distance(b, point, rounded).rounded > 0
        # A fraction has been cut towards zero, and what is out of range goes to its end.
        too_high = ~is_held & (point.rounded >= float(target.max + 1))
        too_low = ~is_held & (point.rounded < float(target.min))
        words = b.replace(words, too_high, target.signed.max)
        return b.replace(words, too_low, target.signed.min), self._is_positive(values)

    def _is_positive(self, values: Array) -> Array:
        """Test by words, since a backend may take a subnormal for zero."""
        dtype = self.given.dtype
        word_of_zero = dtype.sign_bit if dtype.kind == "u" else 0
        return distances.ordered_words(self.engine, values, dtype) > word_of_zero

    def _below(self, located: _Located, *, or_equal: bool) -> Array:
        """Return the last slot whose member is below each element."""
        places = self._places(located, after_equals=or_equal)
        if located.ranges is None:
            return places - 1
        return or_missing(self.b, places > located.ranges.begins, places - 1)

    def _above(self, located: _Located, *, or_equal: bool) -> Array:
        """Return the first slot whose member is above each element."""
        places = self._places(located, after_equals=not or_equal)
        if located.ranges is None:
            return places
        return or_missing(self.b, places < located.ranges.ends, places)

    def _places(self, located: _Located, *, after_equals: bool) -> Array:
        """Return where each element would be inserted: before members that equal it, or after."""
        b = self.b
        if after_equals == located.is_past_equals and located.is_held is None:
            return located.places
        passes = self._has_equal_word(located)
        if located.is_held is not None:
            may_pass = located.rounded_down
            if after_equals:
                may_pass = may_pass | located.is_held
            passes = passes & may_pass
        steps = b.cast(passes, b.index)
        if self.members.run_lengths is not None:
            steps = steps * b.take(self.members.run_lengths, located.places)
        return located.places + steps

    def _has_equal_word(self, located: _Located) -> Array:
        is_equal = self.b.take_or_last(self.members.words, located.places) == located.words
        ends = self.members.valid_count if located.ranges is None else located.ranges.ends
        return is_equal if ends is None else is_equal & (located.places < ends)

    def _closer_neighbour(self, located: _Located) -> Array:
        """Compare plain differences, and exact ones only where those do not settle it."""
        b, members, dtype, real = self.b, self.members, located.dtype, self.rules.real
        below = self._below(located, or_equal=False)
        above = self._above(located, or_equal=self.rules.allow_equal)
        contest = Contest(located.values, below, above)
        # Floats need a second look where they are not sure, and their subnormals kept.
        suits_floats = b.reads_are_free and not b.flushes_subnormals
        can_subtract = dtype.kind == "i" or (dtype.kind == "f" and suits_floats)
        if dtype is not members.dtype or not can_subtract:
            return closer_exactly(b, members, contest, dtype, real)
        slots, is_sure = self.engine.closer(members.values, members.first_positions, contest)
        if is_sure is not None and not b.surely_all(is_sure):
            unsure = b.nonzero(~is_sure)
            exact = closer_exactly(b, members, contest.taken(b, unsure), dtype, real)
            b.scatter(slots, unsure, exact)
        return slots

    def _is_close(self, located: _Located, slots: Array, tolerance: Tolerance) -> Array:
        b, members, real = self.b, self.members, self.rules.real
        keys = b.take(members.values, slots)
        has_integer_words = located.is_held is None and members.dtype.kind in "iu"
        if has_integer_words and tolerance.is_exact and tolerance.is_uniform:
            key_words = distances.ordered_words(self.engine, keys, members.dtype)
            return are_words_close(b, located.words, key_words, tolerance.absolute)
        x = distances.as_points(b, located.values, located.dtype, real)
        key = distances.as_points(b, keys, members.dtype, real)
        return is_close(b, x, key, tolerance, real)
