"""Sorting on the host: on threads, and with positions packed into the words."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, split
from ..._core.probes.table import offsets
from ..._dtypes import Array
from ..._plan.grouping import reuses_memory, splits_sort
from ..._threads import available_threads


def sort_on_threads(words: Array) -> None:
    """Sort in place: partition until there is a part for each thread."""

    def halves(part: Array) -> tuple[Array, Array]:
        middle = len(part) // 2
        part.partition(middle)
        return part[:middle], part[middle:]

    parts = [words]
    while splits_sort(len(parts[0])) and len(parts) < available_threads():
        parts = [half for pair in NUMPY.each(halves, parts) for half in pair]
    NUMPY.each(NUMPY.sort_in_place, parts)


def stable_order(words: Array, low: int, high: int) -> tuple[Array, Array]:
    """The stable argsort and the sorted words, by sorting words with their positions packed in.

    That is five times as fast as an argsort. Words too wide to share a word lose their low bits,
    and the few that then tie wrongly are put right afterwards.
    """
    position_bits = len(words).bit_length()
    dropped_bits = max((high - low).bit_length() + position_bits - 62, 0)
    blocks = split(words.shape, NUMPY.block)
    order = np.empty(len(words), np.int64)

    def pack(block: Block) -> None:
        packed = offsets(NUMPY, words[block.where] >> dropped_bits, low >> dropped_bits)
        packed <<= position_bits
        np.bitwise_or(packed, np.arange(block.start, block.stop), out=order[block.where])

    def unpack(block: Block) -> None:
        order[block.where] &= (1 << position_bits) - 1
        ordered[block.where] = NUMPY.take(words, order[block.where])

    NUMPY.each(pack, blocks)
    sort_on_threads(order)
    ordered = np.empty_like(words)
    NUMPY.each(unpack, blocks)
    if dropped_bits:
        _sort_ties(order, ordered, dropped_bits)
    return order, ordered


def _sort_ties(order: Array, ordered: Array, dropped_bits: int) -> None:
    """Finish, in place, a sort that has heeded only the high bits."""
    descents = NUMPY.nonzero(ordered[1:] < ordered[:-1])
    if not len(descents):
        return
    # The words are in order of their high bits, which is enough to find where each tie lies.
    lowest = without_repeats(NUMPY.take(ordered, descents) >> dropped_bits) << dropped_bits
    highest = lowest | ((1 << dropped_bits) - 1)
    begins = ordered.searchsorted(lowest)
    lengths = ordered.searchsorted(highest, "right") - begins
    # The places of all those ties, end to end.
    earlier_lengths = lengths.cumsum() - lengths
    places = NUMPY.repeat(begins - earlier_lengths, lengths)
    places += np.arange(len(places))
    sources = NUMPY.take(places, NUMPY.argsort(NUMPY.take(ordered, places)))
    order[places] = NUMPY.take(order, sources)
    ordered[places] = NUMPY.take(ordered, sources)


def without_repeats(ordered: Array, starts: Array = None) -> Array:
    """Keep the first of each run of sorted words, reusing their memory if most are kept."""
    if starts is None:
        starts = NUMPY.run_starts(ordered)
    count = int(np.count_nonzero(starts))
    if count == len(ordered):
        return ordered
    result = ordered if reuses_memory(count, len(ordered)) else np.empty(count, ordered.dtype)
    done = 0
    for block in split(ordered.shape, NUMPY.block):
        kept = NUMPY.take(ordered[block.where], NUMPY.nonzero(starts[block.where]))
        result[done : done + len(kept)] = kept
        done += len(kept)
    return result[:count]
