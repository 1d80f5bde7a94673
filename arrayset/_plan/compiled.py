"""Matching with compiled loops."""

from __future__ import annotations

from collections.abc import Callable

from . import GENERAL, HANDFUL, MAX_TABLE_SPAN, NARROW, Facts, Plan, tables

# Loading Numba takes half a second, and its loops save a nanosecond a word with few members,
# and ten with millions.
WORDS_THAT_REPAY_LOADING = 1 << 27
# Up to this many elements, NumPy's `==` is done before a general call has been set up.
SMALL_CALL_ELEMENTS = 1 << 15
# Up to this many members, comparing with vectors beats a table.
COMPARE_MEMBERS = 8
# A table of flags over a longer range has a bit for each word, and not a byte.
BYTE_TABLE_SPAN = 1 << 18
# Members get a slot each if a table of this many bits allows it, as it does for about 1,400.
OWN_SLOT_BITS = 18
# A hash table of up to this many bytes stays in the processor's caches.
CACHE_BYTES = 1 << 22
# Threads share the building of a hash table from this many members each.
MEMBERS_PER_BUILDER = 1 << 15
# Each builder reads all members, so more would gain little.
MOST_BUILDERS = 8


def repays_loading(words_matched: int) -> bool:
    return words_matched >= WORDS_THAT_REPAY_LOADING


def is_small_call(elements: int) -> bool:
    return elements <= SMALL_CALL_ELEMENTS


def choose(facts: Facts, fits_span: Callable[[int], bool]) -> Plan:
    """`fits_span` reads whether the members' range is no longer than a number."""
    if not facts.positions and is_handful(facts.members):
        return HANDFUL
    return NARROW if facts.word_bits <= 16 or fits_span(_longest_table(facts)) else GENERAL


def is_handful(members: int) -> bool:
    return members <= COMPARE_MEMBERS


def _longest_table(facts: Facts) -> int:
    """A table beats hashing unless it takes much more memory."""
    if facts.swapped:  # NumPy calls will mark it
        return tables.longest_table(facts)
    hash_table_bytes = (24 if facts.positions else 16) * facts.members
    bits_per_entry = 32 if facts.positions else 1
    longest = max(hash_table_bytes, tables.FREE_TABLE_BYTES) * 8 // bits_per_entry
    return min(longest, MAX_TABLE_SPAN)


def packs_flags(span: int) -> bool:
    return span > BYTE_TABLE_SPAN


def own_slot_bits(members: int, elements: int) -> int | None:
    """The size of a table in which no two members collide; None if that would not repay finding it.

    With an eighth of the members' square, at least one multiplier in 55 has no collision.
    """
    bits = max((members * members // 8).bit_length(), 4)
    return bits if bits <= OWN_SLOT_BITS and 1 << bits <= elements // 2 else None


def bucket_slots(members: int, elements: int, word_bytes: int) -> int:
    """A table is at most half full. While it fits the cache it is emptier, so few buckets fill."""
    roomy = min(4 * members, CACHE_BYTES // word_bytes, elements)
    return max(2 * members, roomy)


def block_read_in_place(elements: int, block: int, threads: int) -> int:
    """Without temporaries, larger blocks save calls. Each thread must still get several."""
    return min(max(elements // (4 * threads), block), 4 * block)


def builders(members: int, threads: int) -> int:
    return max(min(members // MEMBERS_PER_BUILDER, threads, MOST_BUILDERS), 1)
