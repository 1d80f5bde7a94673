"""Matching and numbering with compiled loops."""

from __future__ import annotations

import math
from collections.abc import Callable

from . import GENERAL, HANDFUL, MAX_TABLE_SPAN, NARROW, Facts, Plan, tables

# Loading Numba takes up to a second. Its loops save a nanosecond a word with few members,
# and ten with millions.
WORDS_THAT_REPAY_LOADING = 1 << 27
# Grouping a key saves as much as matching this many words.
WORDS_PER_GROUPED_KEY = 8
# A binary search saves as much as matching this many.
WORDS_PER_SEARCH = 16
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
# From this many keys, a sample says how large a table will number them.
SAMPLED_NUMBERING = 1 << 16
# From this many distinct words, threads share one table to find where they first occur.
SHARED_TABLE_WORDS = 1 << 15
# The smallest table that grows has room for this many keys.
LEAST_ROOM = 1 << 8
# So many neighbours show whether a block comes in runs.
RUN_SAMPLE = 512


def repays_loading(words_matched: int) -> bool:
    return words_matched >= WORDS_THAT_REPAY_LOADING


def is_small_call(elements: int) -> bool:
    return elements <= SMALL_CALL_ELEMENTS


def choose(facts: Facts, fits_span: Callable[[int], bool]) -> Plan:
    """Return the plan for a match. `fits_span` reads whether the members' range fits a length."""
    if not facts.positions and is_handful(facts.members):
        return HANDFUL
    return NARROW if facts.word_bits <= 16 or fits_span(_longest_table(facts)) else GENERAL


def is_handful(members: int) -> bool:
    return members <= COMPARE_MEMBERS


def _longest_table(facts: Facts) -> int:
    """Return the longest range for a table, which beats hashing unless it is much larger."""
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
    """Return the slots of a hash table, which is at most half full.

    While it fits the cache it is emptier, so that few buckets fill.
    """
    roomy = min(4 * members, CACHE_BYTES // word_bytes, elements)
    return max(2 * members, roomy)


def block_read_in_place(elements: int, block: int, threads: int) -> int:
    """Return the size of a block that needs no temporaries.

    Larger blocks save calls, but each thread must still get several.
    """
    return min(max(elements // (4 * threads), block), 4 * block)


def builders(members: int, threads: int) -> int:
    return max(min(members // MEMBERS_PER_BUILDER, threads, MOST_BUILDERS), 1)


def draws_for_numbering(elements: int) -> int:
    """Return the size of the sample that estimates the number of keys; 0 for no sample.

    It holds about thirty repeats even if there are as many keys as elements.
    """
    return min(int(8 * elements**0.5), elements // 8) if elements >= SAMPLED_NUMBERING else 0


def distinct_draws(draws: int, pool: float) -> float:
    """How many different keys to expect among so many draws from a pool."""
    return draws if math.isinf(pool) else -pool * math.expm1(-draws / pool)


def room_for_draws(draws: int, pool: float) -> int:
    """Return the room for the keys among so many draws from a pool.

    It has a margin, since the pool's size is an estimate and a table costs much to rebuild.
    """
    return min(int(1.2 * distinct_draws(draws, pool)), draws)


def flags_while_building(elements: int, pool: float) -> bool:
    return distinct_draws(elements, pool) >= SHARED_TABLE_WORDS


def looks_up_first(new: int, keys: int) -> bool:
    """Whether threads should look the next keys up, if so many of the last ones were new."""
    return 2 * new <= keys


def is_settled(missed: int, keys: int) -> bool:
    return 32 * missed <= keys


def next_round(blocks: int, threads: int, *, is_settled: bool) -> int:
    """Return how many blocks the threads look up before the new keys are added.

    Small rounds miss least, and large ones wait least for their slowest thread.
    """
    return min(4 * max(blocks, threads), 32 * threads) if is_settled else threads


def indexes_known(known: int, since_last: int, remaining: int) -> bool:
    """Whether an index of the known keys costs little beside the keys before it, and after."""
    return 32 * known <= min(since_last, remaining)


def grown_room(count: int, needed: int, elements: int = 0) -> int:
    """Return the next room of a table that is full.

    A set that is kept grows by half, to stay under 64 bytes a key. One that only numbers so many
    `elements` has shown its sample wrong, and grows faster.
    """
    return max(needed, count + count // 2, min(4 * count, elements), LEAST_ROOM)


def writes_pairs_by_row(most_pairs_of_a_block: int, block: int) -> bool:
    """Whether one thread may write all pairs of a block of left rows, while Ctrl-C waits."""
    return most_pairs_of_a_block <= 64 * block


def run_sample(elements: int) -> int:
    """How many of a block's first elements to look at for runs; 0 if the block is too short."""
    return RUN_SAMPLE if elements >= 4 * RUN_SAMPLE else 0


def collapses_runs(runs: int, elements: int) -> bool:
    """Whether looking up one element per run repays finding and repeating the runs."""
    return 8 * runs <= elements
