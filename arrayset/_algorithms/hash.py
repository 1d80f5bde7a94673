"""Hash tables built with a scatter and probed with a gather.

A slot is the top bits of the key times an odd constant. A slot that different members want is
marked, and they all move to a smaller table with another constant; only keys that land on a mark
follow them. What is left when the constants run out is searched, so the worst case is n log m.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .._backends import ScatterBackend
from .._blocks import Block, each, split
from .._dtypes import Array, Number
from .._plan.hashing import hash_table_bits, most_moved, tries_low_bits
from . import search
from .common import Probe, or_missing, position_dtype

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
# Marks a contested slot in a table of keys. A member with this value always moves on.
_KEY_MARK = 0x5BD1E995
_POSITION_MARK = -1
# In place of a multiplier: the slot is the key's own low bits.
_LOW_BITS = 1
_CHOOSY_ATTEMPTS = 4


class _Hash(NamedTuple):
    b: ScatterBackend
    multiplier: int
    bits: int

    def slots(self, keys: Array) -> Array:
        if self.multiplier == _LOW_BITS:
            return self.b.cast(keys & ((1 << self.bits) - 1), Number.int64)
        wide = self.b.cast(keys, Number.int64)
        if wide.dtype == keys.dtype:
            wide = keys * self.multiplier
        else:
            wide *= self.multiplier
        return self.b.top_bits(wide, self.bits)


class _Level(NamedTuple):
    hash: _Hash
    table: Array
    marked: bool


def contains(b: ScatterBackend, members: Array, elements: int) -> Probe:
    dtype = b.dtype_of(members)
    if dtype.bits < 32:
        return _widened(b, contains, members, elements)

    def fill(hash: _Hash, keys: Array) -> tuple[Array, Array]:
        table = b.empty(1 << hash.bits, dtype)
        table[...] = keys[:1]  # a member in every slot, so that empty ones need no flag

        def losers(block: Block) -> tuple[Array, Array]:
            part = keys[block.where]
            slots = hash.slots(part)
            lost = b.nonzero((b.take(table, slots) != part) | (part == _KEY_MARK))
            return b.take(slots, lost), b.take(part, lost)

        blocks = split(keys.shape, b.block)
        each(b, lambda at: b.scatter(table, hash.slots(keys[at.where]), keys[at.where]), blocks)
        return table, _mark(b, table, each(b, losers, blocks), _KEY_MARK)

    levels, rest = _build(b, members, elements, fill)
    last = search.contains(b, rest) if rest.shape[0] else None
    return _chain(b, levels, last, _KEY_MARK, lambda held, keys: held == keys)


def locate(b: ScatterBackend, members: Array, elements: int, *, all_present: bool = False) -> Probe:
    """`all_present` promises that every key is a member, which saves checking it."""
    if b.dtype_of(members).bits < 32:
        return _widened(b, locate, members, elements)
    count = members.shape[0]
    dtype = position_dtype(count)

    def fill(hash: _Hash, positions: Array) -> tuple[Array, Array]:
        table = b.full(1 << hash.bits, 0, dtype)

        def keys_of(block: Block) -> Array:
            at = block.where
            return members[at] if positions is everything else b.take(members, positions[at])

        def rivals(block: Block) -> tuple[Array, Array, Array]:
            keys, own = keys_of(block), positions[block.where]
            slots = hash.slots(keys)
            winners = b.take(table, slots)
            beaten = b.nonzero(winners != own)
            equal = b.take(members, b.take(winners, beaten)) == b.take(keys, beaten)
            return b.take(slots, beaten), b.take(own, beaten), equal

        blocks = split(positions.shape, b.block)
        each(b, lambda at: b.scatter(table, hash.slots(keys_of(at)), positions[at.where]), blocks)
        losers = []
        for slots, own, equal in each(b, rivals, blocks):
            # Any repeat of a key may have won its slot; the first is wanted.
            repeats = b.nonzero(equal)
            if repeats.shape[0]:
                b.scatter_min(table, b.take(slots, repeats), b.take(own, repeats))
                lost = b.nonzero(~equal)
                slots, own = b.take(slots, lost), b.take(own, lost)
            losers.append((slots, own))
        return table, _mark(b, table, losers, _POSITION_MARK)

    def answer(held: Array, keys: Array) -> Array:
        return held if all_present else or_missing(b, b.take(members, held) == keys, held)

    everything = b.xp.arange(count, dtype=b.native_dtype(dtype), device=b.device)
    levels, rest = _build(b, everything, elements, fill)
    last = _search_among(b, members, b.sort(rest)) if rest.shape[0] else None
    return _chain(b, levels, last, _POSITION_MARK, answer)


def _widened(
    b: ScatterBackend, build: Callable[..., Probe], members: Array, elements: int
) -> Probe:
    """Narrow keys can hold neither the mark nor a slot's mask."""
    probe = build(b, b.cast(members, Number.int32), elements)
    return lambda keys: probe(b.cast(keys, Number.int32))


def _search_among(b: ScatterBackend, members: Array, positions: Array) -> Probe:
    find = search.locate(b, b.take(members, positions))

    def probe(keys: Array) -> Array:
        found = find(keys)
        return or_missing(b, found >= 0, b.take(positions, found))

    return probe


def _mark(b: ScatterBackend, table: Array, losers: list[tuple[Array, Array]], mark: int) -> Array:
    """Mark the slots that had losers; return the losers and those slots' winners."""
    winners = each(b, lambda lost: b.take(table, lost[0]), losers)
    each(b, lambda lost: b.scatter(table, lost[0], mark), losers)
    return b.xp.concat([*winners, *(entries for _, entries in losers)])


def _build(
    b: ScatterBackend,
    entries: Array,
    elements: int,
    fill: Callable[[_Hash, Array], tuple[Array, Array]],
) -> tuple[list[_Level], Array]:
    """Return the levels, and the entries that found a slot in none."""
    levels: list[_Level] = []
    low_bits = b.host and tries_low_bits(entries.shape[0], elements)
    for attempt, multiplier in enumerate((_LOW_BITS,) * low_bits + MULTIPLIERS):
        count = entries.shape[0]
        if not count:
            break
        hash = _Hash(b, multiplier, hash_table_bits(count, elements))
        table, moved = fill(hash, entries)
        choosy = b.host and not levels and attempt < _CHOOSY_ATTEMPTS
        if moved.shape[0] <= most_moved(count, hash.bits, elements if choosy else 0):
            levels.append(_Level(hash, table, marked=moved.shape[0] > 0))
            entries, elements = moved, max(elements * moved.shape[0] // count, 1 << 14)
    return levels, entries


def _chain(
    b: ScatterBackend,
    levels: list[_Level],
    last: Probe | None,
    mark: int,
    answer: Callable[[Array, Array], Array],
) -> Probe:
    if not levels:
        assert last is not None
        return last
    hash, table, marked = levels[0]
    deeper = _chain(b, levels[1:], last, mark, answer) if marked else None

    def probe(keys: Array) -> Array:
        held = b.take_over(table, hash.slots(keys))
        result = answer(held, keys)
        if deeper is not None and (unsure := b.nonzero(held == mark)).shape[0]:
            b.scatter(result, unsure, deeper(b.take(keys, unsure)))
        return result

    return probe
