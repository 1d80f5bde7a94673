"""Sorting on the host: on threads, and with positions packed into the words."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ..._backends import NumpyBackend, digit_sort
from ..._blocks import Block, Stream, assemble, each, split
from ..._dtypes import Array, Number
from ..._plan.grouping import PARALLEL_SORT_SIZE, reuses_memory
from ..._threads import available_threads
from ..probes import table
from .portable import Groups, run_lengths

R = TypeVar("R")


def distinct_by_sorting(b: NumpyBackend, stream: Stream, dtype: Number, counts: bool) -> Groups:
    def reduced(ordered: Array, start: int = 0) -> Groups:
        starts = b.run_starts(ordered)
        lengths = run_lengths(b, b.nonzero(starts), len(ordered)) if counts else None
        return Groups(without_repeats(b, ordered, starts), counts=lengths)

    words = b.empty(stream.shape, dtype)
    assemble(b, lambda at: stream.read(at).words, stream.blocks(), stream.shape, dtype, words)
    if not _avoids_partitioning(b, words):
        return reduced(_by_halves(b, words))
    parts = _by_ranges(b, words, reduced)
    del words  # before the result is made
    totals = b.xp.concat([part.counts for part in parts]) if counts else None
    return Groups(b.xp.concat([part.words for part in parts]), counts=totals)


def _sorted(b: NumpyBackend, words: Array) -> Array:
    """The words are overwritten."""
    if not _avoids_partitioning(b, words):
        return _by_halves(b, words)
    result = b.xp.empty_like(words)
    _by_ranges(b, words, lambda part, start: b.xp.copyto(result[start:][: len(part)], part))
    return result


def _avoids_partitioning(b: NumpyBackend, words: Array) -> bool:
    return len(words) > b.block and digit_sort.suits(words[: b.block])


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


def _by_ranges(b: NumpyBackend, words: Array, finish: Callable[[Array, int], R]) -> list[R]:
    """Sort each block in place, then gather and sort each range of values that a sample marks.

    `finish` gets a range's words, and how many are smaller. Equal words are in one range.
    """
    blocks = split(words.shape, max(b.block, len(words) >> 10))
    runs = each(b, b.sort_in_place, [words[block.where] for block in blocks])
    sample = b.sort(b.xp.concat([run[:: len(run) >> 10] for run in runs]))
    splitters = sample[:: len(sample) // len(runs)][1 : len(runs)]
    cuts = [[0, *b.searchsorted(run, splitters).tolist(), len(run)] for run in runs]
    edges = b.xp.sum(cuts, axis=0)

    def sort_range(number: int) -> R:
        pieces = [run[at[number] : at[number + 1]] for run, at in zip(runs, cuts, strict=True)]
        return finish(b.sort_in_place(b.xp.concat(pieces)), edges[number])

    return each(b, sort_range, b.nonzero(edges[1:] > edges[:-1]).tolist())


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
    order = _sorted(b, order)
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
