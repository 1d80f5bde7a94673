"""The host's methods of grouping single words. A sample of the words chooses among them."""

from __future__ import annotations

import threading
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, split
from ..._core import Engine, Fields, Groups
from ..._core.grouping import group_by_sorting, run_lengths
from ..._dtypes import Array
from ..._keys import Keys, Stream
from ..._plan import grouping as plan
from .flag_table import flag_table
from .runs import CollapsedStream
from .sampling import spread_positions, survey
from .sorting import sort_on_threads, stable_order, without_repeats


def group(engine: Engine, stream: Stream, wanted: Fields) -> Groups:
    """Group a flat stream of at least one word."""
    if plan.repays_sampling(stream.size):
        return _as_a_sample_suggests(engine, stream, wanted)
    words = stream.read().words
    if not wanted.need_order or plan.is_small(stream.size):
        return group_by_sorting(engine, words, wanted)
    low, high = NUMPY.bounds(words)
    if plan.fits_table(high - low + 1, stream.size):
        return _by_table(engine, Stream.of(NUMPY, Keys(words)), low, high, wanted)
    return _by_packed_sort(words, wanted)


def _as_a_sample_suggests(engine: Engine, stream: Stream, wanted: Fields) -> Groups:
    @cache
    def bounds() -> tuple[int, int]:
        parts = NUMPY.each(lambda block: NUMPY.bounds(stream.read(block).words), stream.blocks())
        return min(low for low, _ in parts), max(high for _, high in parts)

    sample = survey(engine, stream)
    if sample.ascends and not wanted.inverse:
        groups = _as_they_lie(engine, stream, wanted)
        if groups is not None:
            return groups
    method = plan.group_method(sample, span=lambda: bounds()[1] - bounds()[0] + 1)
    if method == "runs":
        groups = _by_runs(engine, stream, wanted)
        if groups is not None:
            return groups
    if method == "table":
        return _by_table(engine, stream, *bounds(), wanted)
    if method == "hash":
        return _by_hashing(engine, stream, plan.draws_for_hashing(sample), wanted)
    if wanted.need_order:
        return _by_packed_sort(stream.read().words, wanted)
    return _by_plain_sort(stream, wanted)


def _as_they_lie(engine: Engine, stream: Stream, wanted: Fields) -> Groups | None:
    """The duplicate mask needs no sort if the words ascend. None if they do not."""
    words = stream.read().words
    starts = np.empty(stream.size, bool)
    starts[0] = True
    earlier, later, differs = words[:-1], words[1:], starts[1:]

    def descends(block: Block) -> bool:
        np.not_equal(earlier[block.where], later[block.where], out=differs[block.where])
        return bool(np.any(later[block.where] < earlier[block.where]))

    if any(NUMPY.each(descends, split(later.shape, NUMPY.block))):
        return None
    heads = None if wanted.only_words else NUMPY.nonzero(starts)
    counts = run_lengths(NUMPY, heads, stream.size) if wanted.counts else None
    return Groups(engine.compress(words, starts), heads, counts=counts)


def _by_runs(engine: Engine, stream: Stream, wanted: Fields) -> Groups | None:
    """Group one word per run of equal neighbours. None if the sample misled."""
    runs = CollapsedStream(stream)
    if not runs.has_few_runs:
        return None
    wanted_of_runs = Fields(first=wanted.first, inverse=wanted.inverse or wanted.counts)
    words, first, inverse, *_ = group(engine, runs.stream, wanted_of_runs)
    if not wanted.first:
        first = None
    return Groups(words, *runs.spread(wanted, len(words), first, inverse))


def _by_table(engine: Engine, stream: Stream, low: int, high: int, wanted: Fields) -> Groups:
    table = flag_table(stream, low, high, all_inside=True)
    words = NUMPY.nonzero(table.entries) + np.int64(low)
    return _locate_all(engine, stream, words.astype(_word_dtype(stream), copy=False), wanted)


def _by_hashing(engine: Engine, stream: Stream, draws: int, wanted: Fields) -> Groups:
    """Learn the common words from so many draws. Only those that they missed are sorted."""
    common = _distinct_words(stream.pick(spread_positions(stream.size, draws)).words)
    index = engine.index(Keys(common), stream.size, positions=False).build()

    def rare_words(block: Block) -> Array:
        keys = stream.read(block)
        return NUMPY.take(keys.words, NUMPY.nonzero(~index.find(keys)))

    words = _distinct_words(np.concatenate([common, *NUMPY.each(rare_words, stream.blocks())]))
    return _locate_all(engine, stream, words, wanted)


def _distinct_words(words: Array) -> Array:
    """The words are overwritten."""
    sort_on_threads(words)
    return without_repeats(words)


def _by_plain_sort(stream: Stream, wanted: Fields) -> Groups:
    """For words and counts, which need no positions."""
    words = np.empty(stream.size, _word_dtype(stream))

    def fill(block: Block) -> None:
        words[block.where] = stream.read(block).words

    NUMPY.each(fill, stream.blocks())
    sort_on_threads(words)
    starts = NUMPY.run_starts(words)
    counts = run_lengths(NUMPY, NUMPY.nonzero(starts), len(words)) if wanted.counts else None
    return Groups(without_repeats(words, starts), counts=counts)


def _by_packed_sort(words: Array, wanted: Fields) -> Groups:
    """`group_by_sorting` in blocks, on threads, and reusing memory."""
    order, ordered = stable_order(words, *NUMPY.bounds(words))
    starts = NUMPY.run_starts(ordered)
    inverse = _inverse(order, starts) if wanted.inverse else None
    return Groups(
        without_repeats(ordered, starts),
        without_repeats(order, starts) if wanted.first else None,
        inverse,
        run_lengths(NUMPY, NUMPY.nonzero(starts), len(words)) if wanted.counts else None,
    )


def _inverse(order: Array, starts: Array) -> Array:
    inverse = np.empty(len(order), np.int64)
    blocks = split(order.shape, NUMPY.block)
    groups_in_blocks = (int(np.count_nonzero(starts[block.where])) for block in blocks)
    groups_before = list(accumulate(groups_in_blocks, initial=0))

    def fill(number: int) -> None:
        where = blocks[number].where
        inverse[order[where]] = starts[where].cumsum() + (groups_before[number] - 1)

    NUMPY.each(fill, range(len(blocks)))
    return inverse


def _locate_all(engine: Engine, stream: Stream, words: Array, wanted: Fields) -> Groups:
    """Complete the groups by locating every element among the distinct words."""
    if wanted.only_words:
        return Groups(words)
    index = engine.index(Keys(words), stream.size, positions=True).build(all_present=True)
    groups = Groups(
        words,
        np.full(len(words), stream.size, np.int64) if wanted.first else None,
        np.empty(stream.size, np.int64) if wanted.inverse else None,
        np.zeros(len(words), np.int64) if wanted.counts else None,
    )
    lock = threading.Lock()

    def visit(block: Block) -> None:
        codes = index.find(stream.read(block))
        if wanted.inverse:
            groups.inverse[block.where] = codes
        if not (wanted.first or wanted.counts):
            return
        codes = codes.astype(np.intp, copy=False)
        with lock:
            if wanted.first:
                np.minimum.at(groups.first, codes, np.arange(block.start, block.stop))
            if wanted.counts:
                np.add.at(groups.counts, codes, 1)

    NUMPY.each(visit, stream.blocks())
    return groups


def _word_dtype(stream: Stream) -> Any:
    return stream.pick(NUMPY.arange(0)).words.dtype
