"""The loops of the general hash table.

The table is an array of words, in buckets that one vector instruction compares with a word. A
member takes the first free slot of its bucket or, if that is full, of the next one. So a search has
one branch, on whether the bucket is full, which is seldom taken whatever the share of hits.

Buckets are grouped in segments, and a search wraps round within one. That bounds the work for any
word, and lets threads fill different segments at once.

A free slot holds the `filler`, which is the first member, and the position 0. A word that equals
the filler is then rightly found there, so no value need be reserved to mean "free".
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import boolean, int64, njit, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from ..._dtypes import Array
from .instructions import BUCKET_SLOTS, matches, prefetch
from .loading import answers, kernel, reads, writes

SEGMENT_BUCKETS = 64
# Words are hashed in batches, by a loop of their own that becomes vector instructions.
_BATCH = 512
_SHARED_BATCH = 2048  # where a thread keeps only its own share of each
# How many words ahead a bucket is asked for, so that many cache misses overlap.
_AHEAD = 32
_MIXER = np.uint64(0x9E3779B1)
_LOW_HALF = np.uint64(0xFFFFFFFF)
_HALF_BITS = np.uint64(32)

# Without `_nrt=False`, each call would count references to its arrays, which triples the time.
_helper = njit(forceinline=True, _nrt=False)


@_helper
def _find_buckets(words: Array, multiplier: Any, slots: Array, starts: Array) -> None:
    """Write where each word's bucket starts.

    Every factor has 32 bits, as vector instructions need. The first round is the secret one, and
    the second spreads the evenly spaced words that it leaves bunched.
    """
    buckets = uint64(slots.size // BUCKET_SLOTS) & _LOW_HALF
    for i in range(words.size):
        word = uint64(words[i])
        mixed = (word & _LOW_HALF) * (multiplier & _LOW_HALF)
        mixed += (word >> _HALF_BITS) * (multiplier >> _HALF_BITS)
        folded = (mixed ^ (mixed >> _HALF_BITS)) & _LOW_HALF
        fraction = (folded * _MIXER) & _LOW_HALF
        starts[i] = ((fraction * buckets) >> _HALF_BITS) * uint64(BUCKET_SLOTS)


@_helper
def _prefetch_bucket(slots: Array, positions: Array, start: Any) -> None:
    prefetch(slots, start)
    if positions is not None:
        prefetch(positions, start)


@_helper
def _next_bucket(start: Any) -> Any:
    within_segment = uint64(SEGMENT_BUCKETS * BUCKET_SLOTS - 1)
    return (start & ~within_segment) | ((start + uint64(BUCKET_SLOTS)) & within_segment)


@_helper
def _is_full(slots: Array, start: Any, filler: Any) -> Any:
    return slots[start + uint64(BUCKET_SLOTS - 1)] != filler


@_helper
def _search(word: Any, start: Any, filler: Any, slots: Array) -> Any:
    """The bucket where the search for a word ends, and the bits of its slots that hold the word."""
    found = matches(slots, start, word)
    for _ in range(SEGMENT_BUCKETS):
        if not _is_full(slots, start, filler) or found:
            break
        start = _next_bucket(start)
        found = matches(slots, start, word)
    return start, found


@_helper
def _answer(positions: Array, start: Any, found: Any) -> Any:
    """A flag, or else the position in the first slot that has matched, or -1."""
    if positions is None:
        return found != 0
    last_slot = uint64(1 << (BUCKET_SLOTS - 1))  # read in vain if none has
    return (positions[start + trailing_zeros(found | last_slot)] + 1) * (found != 0) - 1


@kernel(
    lambda word, position: (
        reads(word),
        int64,
        uint64,
        word,
        uint64,
        uint64,
        writes(word),
        writes(position),
        writes(boolean),
    )
)
def insert(
    members: Array,
    first_position: int,
    multiplier: int,
    filler: int,
    low: int,
    high: int,
    slots: Array,
    positions: Array,
    is_first: Array,
) -> bool:
    """Insert the members whose buckets lie from `low` up to `high`. False if one has no room.

    Those that are new are flagged in `is_first`, unless that is empty.
    """
    starts = np.zeros(_SHARED_BATCH + _AHEAD, np.uint64)
    chosen = np.empty(_SHARED_BATCH, np.uint64)
    for batch in range(0, members.size, _SHARED_BATCH):
        words = members[batch : batch + _SHARED_BATCH]
        _find_buckets(words, multiplier, slots, starts)
        # Move this builder's members to the front, without a branch that would be mispredicted.
        count = uint64(0)
        for i in range(words.size):
            start = starts[i]
            starts[count], chosen[count] = start, i
            count += uint64(start - low < high - low)  # one below `low` wraps round
        for turn in range(min(count, uint64(_AHEAD))):
            _prefetch_bucket(slots, positions, starts[turn])
        for turn in range(count):
            _prefetch_bucket(slots, positions, starts[turn + uint64(_AHEAD)])
            word, start = words[chosen[turn]], starts[turn]
            if matches(slots, start, word):  # a repeat is mostly in its own bucket
                continue
            start, found = _search(word, start, filler, slots)
            if found:
                continue
            free = matches(slots, start, filler)
            if not free:
                return False
            slot = start + trailing_zeros(free)
            slots[slot] = word
            if positions is not None:
                positions[slot] = first_position + batch + int64(chosen[turn])
            if is_first.size:
                is_first[uint64(batch) + chosen[turn]] = True
    return True


@kernel(
    lambda word, position: (
        reads(word),
        uint64,
        word,
        reads(word),
        reads(position),
        answers(position),
    )
)
def look_up(
    words: Array,
    multiplier: int,
    filler: int,
    slots: Array,
    positions: Array,
    out: Array,
) -> None:
    starts = np.zeros(_BATCH + _AHEAD, np.uint64)
    for batch in range(0, words.size, _BATCH):
        batch_words = words[batch : batch + _BATCH + _AHEAD]
        batch_out = out[batch : batch + _BATCH]
        _find_buckets(batch_words, multiplier, slots, starts)
        for i in range(batch_out.size):
            _prefetch_bucket(slots, positions, starts[uint64(i + _AHEAD)])
            word, start = batch_words[i], starts[i]
            # Answering first, and seldom again, keeps the compiler from branching on a hit.
            batch_out[i] = _answer(positions, start, matches(slots, start, word))
            if _is_full(slots, start, filler):
                start, found = _search(word, start, filler, slots)
                batch_out[i] = _answer(positions, start, found)


@kernel(
    lambda word, position: (
        reads(word),
        uint64,
        word,
        writes(word),
        writes(position),
        int64,
        writes(int64),
        writes(int64),
    )
)
def number(
    words: Array,
    multiplier: int,
    filler: int,
    slots: Array,
    positions: Array,
    count: int,
    codes: Array,
    new_places: Array,
) -> tuple[int, int]:
    """Write each word's position into `codes`. One that is new gets the next after `count`.

    It stops when `new_places`, which notes where the new words stood, is full. Return how many
    words are done, and how many of them were new; -1 for those if a segment has filled up.
    """
    starts = np.zeros(_BATCH + _AHEAD, np.uint64)
    new = 0
    for batch in range(0, words.size, _BATCH):
        batch_words = words[batch : batch + _BATCH + _AHEAD]
        batch_codes = codes[batch : batch + _BATCH]
        _find_buckets(batch_words, multiplier, slots, starts)
        for i in range(batch_codes.size):
            _prefetch_bucket(slots, positions, starts[uint64(i + _AHEAD)])
            word, start = batch_words[i], starts[i]
            found = matches(slots, start, word)
            if not found:
                start, found = _search(word, start, filler, slots)
            if found:
                batch_codes[i] = positions[start + trailing_zeros(found)]
                continue
            if new == new_places.size:
                return batch + i, new
            free = matches(slots, start, filler)
            if not free:
                return batch + i, -1
            slot = start + trailing_zeros(free)
            slots[slot] = word
            positions[slot] = batch_codes[i] = count + new
            new_places[uint64(new)] = batch + i
            new += 1
    # The filler is found only in a free slot, so its segment must have kept one.
    _find_buckets(np.full(1, filler, words.dtype), multiplier, slots, starts)
    _, found = _search(filler, starts[0], filler, slots)
    return words.size, new if found else -1
