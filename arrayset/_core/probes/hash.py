"""Hash tables built with a scatter and probed with a gather.

A slot is the top bits of the word times an odd constant. A slot that different members want is
marked, and they all move to a smaller table with another constant; only words that land on a mark
follow them. What is left when the constants run out is searched, so the worst case is n log m.
"""

from __future__ import annotations

from typing import NamedTuple

from ..._backends import Backend
from ..._blocks import Block, split
from ..._dtypes import Array, Number
from ..._plan import Profile
from ..._plan import hashing as plan
from .common import Probe, or_missing, position_dtype
from .search import SortedMembers

# Odd constants, as int64.
MULTIPLIERS = tuple(
    constant - (1 << 64)
    for constant in (
        0x9E3779B97F4A7C15,
        0xC2B2AE3D27D4EB4F,
        0xD6E8FEB86659FD93,
        0xFF51AFD7ED558CCD,
        0xBF58476D1CE4E5B9,
        0x94D049BB133111EB,
        0xA0761D6478BD642F,
        0xE7037ED1A0B428DB,
    )
)
# Marks a contested slot in a table of words. A member with this value always moves on.
_KEY_MARK = 0x5BD1E995
_POSITION_MARK = -1
# In place of a multiplier: the slot is the word's own low bits.
_LOW_BITS = 1


class Level(NamedTuple):
    multiplier: int
    bits: int
    table: Array
    marked: bool = False  # some of its members moved on

    def slots(self, b: Backend, words: Array) -> Array:
        if self.multiplier == _LOW_BITS:
            return b.cast(words & ((1 << self.bits) - 1), Number.int64)
        wide = b.cast(words, Number.int64)
        if wide.dtype == words.dtype:  # the cast made no copy that could be overwritten
            wide = words * self.multiplier
        else:
            wide *= self.multiplier
        return b.top_bits(wide, self.bits)


class Losers(NamedTuple):
    """Entries whose slot went to another word."""

    slots: Array
    entries: Array


class HashTable(Probe):
    """Levels of slots. An entry is a member's word in one subclass, its position in the other."""

    mark: int
    members: Array = None  # what entries point to, if they are positions

    def __init__(self, b: Backend, entries: Array, elements: int, profile: Profile) -> None:
        self.b = b
        self.levels: list[Level] = []
        multipliers = MULTIPLIERS[: plan.most_attempts(profile)]
        if plan.tries_low_bits(profile, entries.shape[0], elements):
            multipliers = (_LOW_BITS, *multipliers)
        for attempt, multiplier in enumerate(multipliers):
            count = entries.shape[0]
            if not count:
                break
            bits = plan.hash_table_bits(count, elements)
            level = Level(multiplier, bits, self._blank(1 << bits, entries))
            moved = self._mark_contested(level, self._fill(level, entries))
            choosy = not self.levels and plan.is_choosy(profile, count, elements, attempt)
            if moved.shape[0] <= plan.most_moved(count, bits, choosy=choosy):
                self.levels.append(level._replace(marked=moved.shape[0] > 0))
                elements = plan.elements_at_next_level(elements, moved.shape[0], count)
                entries = moved
        self.rest = self._sorted(entries) if entries.shape[0] else None

    def find(self, words: Array, depth: int = 0) -> Array:
        b = self.b
        words = _widened(b, words)
        if depth == len(self.levels):
            assert self.rest is not None
            return self.rest.find(words)
        level = self.levels[depth]
        held = b.take_over(level.table, level.slots(b, words))
        found = self._answer(held, words)
        if level.marked:
            unsure = b.nonzero(held == self.mark)
            if unsure.shape[0]:
                b.scatter(found, unsure, self.find(b.take(words, unsure), depth + 1))
        return found

    def _mark_contested(self, level: Level, losers: list[Losers]) -> Array:
        """Mark the slots that had losers; return the losers and those slots' winners."""
        b = self.b
        winners = b.each(lambda lost: b.take(level.table, lost.slots), losers)
        b.each(lambda lost: b.scatter(level.table, lost.slots, self.mark), losers)
        return b.xp.concat([*winners, *(lost.entries for lost in losers)])

    def _blank(self, size: int, entries: Array) -> Array:
        """A member in every slot, so that empty ones need no flag."""
        raise NotImplementedError

    def _fill(self, level: Level, entries: Array) -> list[Losers]:
        """Write the entries; return, by block, those that lost."""
        raise NotImplementedError

    def _sorted(self, entries: Array) -> SortedMembers:
        raise NotImplementedError

    def _answer(self, held: Array, words: Array) -> Array:
        raise NotImplementedError


class WordTable(HashTable):
    mark = _KEY_MARK

    def __init__(self, b: Backend, members: Array, elements: int, profile: Profile) -> None:
        super().__init__(b, _widened(b, members), elements, profile)

    def _blank(self, size: int, entries: Array) -> Array:
        table = self.b.empty(size, self.b.dtype_of(entries))
        table[...] = entries[:1]
        return table

    def _fill(self, level: Level, entries: Array) -> list[Losers]:
        b = self.b
        parts = [entries[block.where] for block in split(entries.shape, b.block)]

        def losers(words: Array) -> Losers:
            slots = level.slots(b, words)
            lost = b.nonzero((b.take(level.table, slots) != words) | (words == self.mark))
            return Losers(b.take(slots, lost), b.take(words, lost))

        b.each(lambda words: b.scatter(level.table, level.slots(b, words), words), parts)
        return b.each(losers, parts)

    def _sorted(self, entries: Array) -> SortedMembers:
        return SortedMembers(self.b, entries, positions=False)

    def _answer(self, held: Array, words: Array) -> Array:
        return held == words


class PositionTable(HashTable):
    mark = _POSITION_MARK

    def __init__(
        self, b: Backend, members: Array, elements: int, profile: Profile, *, all_present: bool
    ) -> None:
        """`all_present` promises that every word is a member, which saves checking it."""
        self.members = _widened(b, members)
        self.all_present = all_present
        dtype = b.native_dtype(position_dtype(members.shape[0]))
        positions = b.xp.arange(members.shape[0], dtype=dtype, device=b.device)
        super().__init__(b, positions, elements, profile)

    def _blank(self, size: int, entries: Array) -> Array:
        return self.b.full(size, 0, self.b.dtype_of(entries))

    def _fill(self, level: Level, entries: Array) -> list[Losers]:
        b, members, table = self.b, self.members, level.table

        def words_of(block: Block) -> Array:
            if not self.levels:  # the entries are all positions, in order
                return members[block.where]
            return b.take(members, entries[block.where])

        def write(block: Block) -> None:
            b.scatter(table, level.slots(b, words_of(block)), entries[block.where])

        def rivals(block: Block) -> tuple[Array, Array, Array]:
            """The slots and entries that another entry beat, and whether its word is the same."""
            words, own = words_of(block), entries[block.where]
            slots = level.slots(b, words)
            winners = b.take(table, slots)
            beaten = b.nonzero(winners != own)
            equal = b.take(members, b.take(winners, beaten)) == b.take(words, beaten)
            return b.take(slots, beaten), b.take(own, beaten), equal

        blocks = split(entries.shape, b.block)
        losers = []
        b.each(write, blocks)
        for slots, own, equal in b.each(rivals, blocks):
            # Any repeat of a word may have won its slot; the first is wanted.
            repeats = b.nonzero(equal)
            if repeats.shape[0]:
                b.scatter_min(table, b.take(slots, repeats), b.take(own, repeats))
                lost = b.nonzero(~equal)
                slots, own = b.take(slots, lost), b.take(own, lost)
            losers.append(Losers(slots, own))
        return losers

    def _sorted(self, entries: Array) -> SortedMembers:
        entries = self.b.sort(entries)
        words = self.b.take(self.members, entries)
        return SortedMembers(self.b, words, positions=True, labels=entries)

    def _answer(self, held: Array, words: Array) -> Array:
        if self.all_present:
            return held
        return or_missing(self.b, self.b.take(self.members, held) == words, held)


def _widened(b: Backend, words: Array) -> Array:
    """Narrow words can hold neither the mark nor a slot's mask."""
    return b.cast(words, Number.int32) if b.dtype_of(words).bits < 32 else words
