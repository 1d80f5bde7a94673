"""Sorting on the host: on threads, and with positions packed into the words."""

from __future__ import annotations

from ..._backends import NumpyBackend
from ..._blocks import Block, Stream, assemble, each, split
from ..._dtypes import Array, Number
from ..._plan.grouping import PARALLEL_SORT_SIZE, reuses_memory
from ..._threads import available_threads
from ..probes import table
from .portable import Groups, run_lengths


def distinct_by_sorting(b: NumpyBackend, stream: Stream, dtype: Number, counts: bool) -> Groups:
    words = b.empty(stream.shape, dtype)
    assemble(b, lambda at: stream.read(at).words, stream.blocks(), stream.shape, dtype, words)
    ordered = _by_halves(b, words)
    starts = b.run_starts(ordered)
    lengths = run_lengths(b, b.nonzero(starts), len(ordered)) if counts else None
    return Groups(without_repeats(b, ordered, starts), counts=lengths)


def _by_halves(b: NumpyBackend, words: Array) -> Array:
    """Sort in place: partition until there is a part for each thread."""

    def halves(part: Array) -> tuple[Array, Array]:
        middle = len(part) // 2
        b.partition_in_place(part, middle)
        return part[:middle], part[middle:]

    parts: list[Array] = [words]
    while len(parts[0]) >= PARALLEL_SORT_SIZE and len(parts) < available_threads():
        parts = [half for pair in each(b, halves, parts) for half in pair]
    each(b, b.sort_in_place, parts)
    return words


def stable_order(b: NumpyBackend, words: Array, low: int, high: int) -> tuple[Array, Array]:
    """The stable argsort and the sorted words, by sorting words with their positions packed in.

    That is five times as fast as an argsort. Words too wide to share a word lose their low bits,
    and the few that then tie wrongly are put right afterwards.
    """
    position_bits = len(words).bit_length()
    dropped = max((high - low).bit_length() + position_bits - 62, 0)
    order, blocks = b.empty(words.shape, Number.int64), split(words.shape, b.block)

    def pack(block: Block) -> None:
        packed = table.offsets(b, words[block.where] >> dropped, low >> dropped)
        packed <<= position_bits
        b.xp.bitwise_or(packed, b.xp.arange(block.start, block.stop), out=order[block.where])

    def unpack(block: Block) -> None:
        order[block.where] &= (1 << position_bits) - 1
        ordered[block.where] = b.take(words, order[block.where])

    each(b, pack, blocks)
    order = _by_halves(b, order)
    ordered = b.xp.empty_like(words)
    each(b, unpack, blocks)
    if dropped and len(descents := b.nonzero(ordered[1:] < ordered[:-1])):
        # The words are in order of their high bits, which is enough to find where each tie lies.
        tied = without_repeats(b, b.take(ordered, descents) >> dropped) << dropped
        begins = b.searchsorted(ordered, tied)
        lengths = b.xp.searchsorted(ordered, tied | ((1 << dropped) - 1), "right") - begins
        places = b.xp.repeat(begins - lengths.cumsum() + lengths, lengths)
        places += b.arange(len(places))
        sources = b.take(places, b.argsort(b.take(ordered, places)))
        order[places], ordered[places] = b.take(order, sources), b.take(ordered, sources)
    return order, ordered


def without_repeats(b: NumpyBackend, ordered: Array, starts: Array = None) -> Array:
    """Keep the first of each run of sorted words, reusing their memory."""
    starts = b.run_starts(ordered) if starts is None else starts
    count = int(b.xp.count_nonzero(starts))
    if count == len(ordered):
        return ordered
    result = (
        ordered if reuses_memory(count, len(ordered)) else b.xp.empty_like(ordered, shape=count)
    )
    done = 0
    for block in split(ordered.shape, b.block):
        kept = b.take(ordered[block.where], b.nonzero(starts[block.where]))
        result[done : done + len(kept)] = kept
        done += len(kept)
    return result[:count]
