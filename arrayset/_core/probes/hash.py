"""Hash tables built with a scatter and probed with a gather.

A slot is the top bits of the word times an odd constant. A slot that different members want is
marked, and they all move to a smaller table with another constant; only words that land on a mark
follow them. What is left when the constants run out is searched, so the worst case is n log m.
"""

from __future__ import annotations

from typing import NamedTuple

from ..._backends import Backend, FusingBackend, Query
from ..._blocks import Block, each, split
from ..._dtypes import Array, Number
from ..._plan.device import HASH_ATTEMPTS
from ..._plan.hashing import elements_at_next_level, hash_table_bits, most_moved, tries_low_bits
from .common import Probe, or_missing, position_dtype
from .search import SortedMembers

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
        if wide.dtype == words.dtype:
            wide = words * self.multiplier
        else:
            wide *= self.multiplier
        return b.top_bits(wide, self.bits)


class HashTable(Probe):
    """Levels of slots. An entry is a member's word in one subclass, its position in the other."""

    mark: int
    members: Array = None  # what entries point to, if they are positions

    def __init__(self, b: Backend, entries: Array, elements: int) -> None:
        self.b, self.levels = b, list[Level]()
        low_bits = b.host and tries_low_bits(entries.shape[0], elements)
        multipliers = (_LOW_BITS,) * low_bits + MULTIPLIERS[: None if b.host else HASH_ATTEMPTS]
        for attempt, multiplier in enumerate(multipliers):
            if not (count := entries.shape[0]):
                break
            bits = hash_table_bits(count, elements)
            level = Level(multiplier, bits, self._blank(1 << bits, entries))
            moved = self._mark_contested(level, self._fill(level, entries))
            first = b.host and not self.levels
            if moved.shape[0] <= most_moved(count, bits, elements if first else 0, attempt):
                self.levels.append(level._replace(marked=moved.shape[0] > 0))
                entries, elements = moved, elements_at_next_level(elements, moved.shape[0], count)
        self.rest = self._sorted(entries) if entries.shape[0] else None

    def find(self, words: Array, depth: int = 0) -> Array:
        b, words = self.b, _widened(self.b, words)
        if depth == len(self.levels):
            assert self.rest is not None
            return self.rest.find(words)
        level = self.levels[depth]
        held = b.take_over(level.table, level.slots(b, words))
        found = self._answer(held, words)
        if level.marked and (unsure := b.nonzero(held == self.mark)).shape[0]:
            b.scatter(found, unsure, self.find(b.take(words, unsure), depth + 1))
        return found

    def launch(self, b: FusingBackend, query: Query) -> Array:
        ordered, positions = (self.rest.ordered, self.rest.positions) if self.rest else (None, None)
        levels = [(level.multiplier, level.bits, level.table) for level in self.levels]
        return b.probe_levels(query, ordered, positions, levels, self.mark, self.members)

    def _mark_contested(self, level: Level, losers: list[tuple[Array, Array]]) -> Array:
        """Mark the slots that had losers; return the losers and those slots' winners."""
        b = self.b
        winners = each(b, lambda lost: b.take(level.table, lost[0]), losers)
        each(b, lambda lost: b.scatter(level.table, lost[0], self.mark), losers)
        return b.xp.concat([*winners, *(entries for _, entries in losers)])

    def _blank(self, size: int, entries: Array) -> Array:
        """A member in every slot, so that empty ones need no flag."""
        raise NotImplementedError

    def _fill(self, level: Level, entries: Array) -> list[tuple[Array, Array]]:
        """Write the entries; return, by block, the slots and entries that lost to another."""
        raise NotImplementedError

    def _sorted(self, entries: Array) -> SortedMembers:
        raise NotImplementedError

    def _answer(self, held: Array, words: Array) -> Array:
        raise NotImplementedError


class WordTable(HashTable):
    mark = _KEY_MARK

    def __init__(self, b: Backend, members: Array, elements: int) -> None:
        super().__init__(b, _widened(b, members), elements)

    def _blank(self, size: int, entries: Array) -> Array:
        table = self.b.empty(size, self.b.dtype_of(entries))
        table[...] = entries[:1]
        return table

    def _fill(self, level: Level, entries: Array) -> list[tuple[Array, Array]]:
        b, parts = self.b, [entries[at.where] for at in split(entries.shape, self.b.block)]

        def losers(words: Array) -> tuple[Array, Array]:
            slots = level.slots(b, words)
            lost = b.nonzero((b.take(level.table, slots) != words) | (words == self.mark))
            return b.take(slots, lost), b.take(words, lost)

        each(b, lambda words: b.scatter(level.table, level.slots(b, words), words), parts)
        return each(b, losers, parts)

    def _sorted(self, entries: Array) -> SortedMembers:
        return SortedMembers(self.b, entries, positions=False)

    def _answer(self, held: Array, words: Array) -> Array:
        return held == words


class PositionTable(HashTable):
    mark = _POSITION_MARK

    def __init__(self, b: Backend, members: Array, elements: int, all_present: bool) -> None:
        """`all_present` promises that every word is a member, which saves checking it."""
        self.members, self.all_present = _widened(b, members), all_present
        dtype = b.native_dtype(position_dtype(members.shape[0]))
        super().__init__(b, b.xp.arange(members.shape[0], dtype=dtype, device=b.device), elements)

    def _blank(self, size: int, entries: Array) -> Array:
        return self.b.full(size, 0, self.b.dtype_of(entries))

    def _fill(self, level: Level, entries: Array) -> list[tuple[Array, Array]]:
        b, members, table = self.b, self.members, level.table

        def words_of(block: Block) -> Array:
            return b.take(members, entries[block.where]) if self.levels else members[block.where]

        def write(block: Block) -> None:
            b.scatter(table, level.slots(b, words_of(block)), entries[block.where])

        def rivals(block: Block) -> tuple[Array, Array, Array]:
            words, own = words_of(block), entries[block.where]
            slots = level.slots(b, words)
            winners = b.take(table, slots)
            beaten = b.nonzero(winners != own)
            equal = b.take(members, b.take(winners, beaten)) == b.take(words, beaten)
            return b.take(slots, beaten), b.take(own, beaten), equal

        blocks, losers = split(entries.shape, b.block), []
        each(b, write, blocks)
        for slots, own, equal in each(b, rivals, blocks):
            # Any repeat of a word may have won its slot; the first is wanted.
            repeats = b.nonzero(equal)
            if repeats.shape[0]:
                b.scatter_min(table, b.take(slots, repeats), b.take(own, repeats))
                lost = b.nonzero(~equal)
                slots, own = b.take(slots, lost), b.take(own, lost)
            losers.append((slots, own))
        return losers

    def _sorted(self, entries: Array) -> SortedMembers:
        entries = self.b.sort(entries)
        return SortedMembers(self.b, self.b.take(self.members, entries), True, labels=entries)

    def _answer(self, held: Array, words: Array) -> Array:
        if self.all_present:
            return held
        return or_missing(self.b, self.b.take(self.members, held) == words, held)


def _widened(b: Backend, words: Array) -> Array:
    """Narrow words can hold neither the mark nor a slot's mask."""
    return b.cast(words, Number.int32) if b.dtype_of(words).bits < 32 else words
