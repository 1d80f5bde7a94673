"""Binary searches that advance in batches and without a branch, so their cache misses overlap.

Each round first reads a word for every search, and then compares them all. In one loop, the
compiler would turn the comparison back into a branch, which is mispredicted half of the time.
"""

from __future__ import annotations

import numpy as np
from numba import int64, njit, uint64

from ..._core.search import Ranges
from ..._dtypes import Array
from .loading import kernel, reads, writes
from .probe import contiguous

BATCH = 64  # searches that advance together
STRETCH = BATCH * BATCH  # words that are tested for being in order
SHORT_RANGE = 16  # so few ordered words are all compared


def has_loop_for(words: Array) -> bool:
    return bool(words.dtype == np.int64 and words.ndim == 1)


def can_search(ordered: Array, words: Array) -> bool:
    """Whether there is a loop for these, which needs no copy of all ordered words."""
    are_words = has_loop_for(ordered) and has_loop_for(words)
    return are_words and len(ordered) > 0 and ordered.flags.c_contiguous and ordered.flags.aligned


def search(ordered: Array, words: Array, within: Ranges | None) -> Array:
    places = np.empty(len(words), np.int64)
    if within is None:
        search_all.load(words.dtype)(ordered, contiguous(words), places)
    else:
        arrays = map(contiguous, (words, *within))
        search_within.load(words.dtype)(ordered, *arrays, places)
    return places


@njit(nogil=True)
def _bisect(
    ordered: Array, begin: int, end: int, words: Array, probed: Array, places: Array
) -> None:
    """Search from `begin` to `end`. No read leaves that range, whatever order the words are in."""
    for i in range(words.size):
        places[i] = begin
    remaining = end - begin
    while remaining > 0:
        step = (remaining + 1) >> 1
        for i in range(words.size):
            probed[i] = ordered[uint64(places[i] + step - 1)]
        for i in range(words.size):
            places[i] += step * (probed[i] < words[i])
        remaining -= step


@njit(nogil=True)
def _count_below(ordered: Array, begin: int, end: int, words: Array, places: Array) -> None:
    """Do what `_bisect` does for a short range, by comparisons that become vector instructions."""
    for i in range(words.size):
        places[i] = begin
    for key in ordered[begin:end]:
        for i in range(words.size):
            places[i] += key < words[i]


@njit(nogil=True)
def _ascends(words: Array) -> bool:
    if words[0] > words[words.size - 1]:
        return False
    descents = 0
    for i in range(words.size - 1):
        descents += words[uint64(i + 1)] < words[i]
    return descents == 0


@kernel(lambda word, _: (reads(word), reads(word), writes(int64)))
def search_all(ordered: Array, words: Array, out: Array) -> None:
    """Where words ascend, the first of each batch is found ahead, to narrow its range."""
    fence_words = np.empty(BATCH + 1, words.dtype)
    fences = np.empty(BATCH + 1, np.int64)
    probed = np.empty(BATCH + 1, ordered.dtype)
    for start in range(0, words.size, STRETCH):
        stretch, places = words[start : start + STRETCH], out[start : start + STRETCH]
        batches = (stretch.size + BATCH - 1) // BATCH
        ascends = _ascends(stretch)
        if ascends:
            for batch in range(batches + 1):
                fence_words[batch] = stretch[min(batch * BATCH, stretch.size - 1)]
            _bisect(ordered, 0, ordered.size, fence_words[: batches + 1], probed, fences)
        for batch in range(batches):
            begin = fences[batch] if ascends else 0
            end = fences[batch + 1] if ascends else ordered.size
            low, high = batch * BATCH, (batch + 1) * BATCH
            if end - begin <= SHORT_RANGE:
                _count_below(ordered, begin, end, stretch[low:high], places[low:high])
            else:
                _bisect(ordered, begin, end, stretch[low:high], probed, places[low:high])


@kernel(lambda word, _: (reads(word), reads(word), reads(int64), reads(int64), writes(int64)))
def search_within(ordered: Array, words: Array, begins: Array, ends: Array, out: Array) -> None:
    """There is at least one ordered word. Ranges are cut to lie within them."""
    limits = np.empty(BATCH, np.int64)
    probed = np.empty(BATCH, ordered.dtype)
    for start in range(0, words.size, BATCH):
        some, places = words[start : start + BATCH], out[start : start + BATCH]
        longest = 0
        for i in range(some.size):
            limits[i] = max(min(ends[uint64(start + i)], ordered.size), 0)
            places[i] = max(min(begins[uint64(start + i)], limits[i]), 0)
            longest = max(longest, limits[i] - places[i])
        while longest > 0:
            step = (longest + 1) >> 1
            for i in range(some.size):
                further = min(places[i] + step, limits[i])
                probed[i] = ordered[uint64(max(further - 1, 0))]
            for i in range(some.size):
                further = min(places[i] + step, limits[i])
                places[i] = further if probed[i] < some[i] else places[i]
            longest -= step
