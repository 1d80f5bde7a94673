"""Methods of grouping that only the host can use: a sample of the words chooses among them."""

from __future__ import annotations

import threading
from functools import cache
from itertools import accumulate

from ..._backends import Backend, NumpyBackend
from ..._blocks import Block, Keys, Stream, compress, each, split
from ..._dtypes import Array, Number
from ..._plan import grouping as plan
from ..index import Index
from ..probes.table import Table
from .host_sieve import Sieve
from .host_sorting import distinct_by_sorting, stable_order, without_repeats
from .portable import Fields, Groups, group_by_sorting, run_lengths


def group_on_host(b: NumpyBackend, stream: Stream, wanted: Fields) -> Groups:
    if stream.size >= plan.GROUP_SAMPLING_SIZE:
        return _as_the_sample_suggests(b, stream, wanted)
    words = stream.read().words
    if not wanted.need_order or stream.size < plan.GROUP_ARGSORT_SIZE:
        return group_by_sorting(b, words, wanted)
    low, high = b.bounds(words)
    if plan.fits_table(high - low + 1, stream.size):
        return _by_table(b, Stream.of(b, Keys(words)), b.dtype_of(words), low, high, wanted)
    return _by_packed_sort(b, words, wanted)


def _as_the_sample_suggests(b: NumpyBackend, stream: Stream, wanted: Fields) -> Groups:
    @cache
    def bounds() -> tuple[int, int]:
        parts = each(b, lambda block: b.bounds(stream.read(block).words), stream.blocks())
        return min(low for low, _ in parts), max(high for _, high in parts)

    sample, dtype = _survey(b, stream)
    method = plan.group_method(sample, lambda: bounds()[1] - bounds()[0] + 1)
    if sample.ascends and not wanted.inverse and (groups := _as_they_lie(b, stream, wanted)):
        return groups
    if method == "runs" and (groups := _by_runs(b, stream, wanted)):
        return groups
    if method == "table":
        return _by_table(b, stream, dtype, *bounds(), wanted)
    if method == "hash":
        picked = stream.pick(_spread(b, stream.size, plan.draws_for_hashing(sample))).words
        return _look_up(b, stream, _with_the_rare(b, stream, picked), wanted)
    if wanted.need_order:
        return _by_packed_sort(b, stream.read().words, wanted)
    return distinct_by_sorting(b, stream, dtype, wanted.counts)


def _by_table(
    b: NumpyBackend, stream: Stream, dtype: Number, low: int, high: int, wanted: Fields
) -> Groups:
    seen = Table.of_flags(b, stream, low, high, inside=True)
    return _look_up(b, stream, b.cast(b.nonzero(seen.entries) + low, dtype), wanted)


def _as_they_lie(b: NumpyBackend, stream: Stream, wanted: Fields) -> Groups | None:
    """The duplicate mask needs no sort if the words ascend. None if they do not."""
    words, starts = stream.read().words, b.empty(stream.size, Number.bool)
    starts[0], earlier, later = True, words[:-1], words[1:]

    def descends(block: Block) -> bool:
        b.xp.not_equal(earlier[block.where], later[block.where], out=starts[1:][block.where])
        return bool(b.any(later[block.where] < earlier[block.where]))

    if any(each(b, descends, split(later.shape, b.block))):
        return None
    heads = b.nonzero(starts) if any(wanted) else None
    counts = run_lengths(b, heads, stream.size) if wanted.counts else None
    return Groups(compress(b, words, starts), heads, counts=counts)


def _with_the_rare(b: NumpyBackend, stream: Stream, picked: Array) -> Array:
    """The sorted distinct words. Only those that the sample missed are sorted."""

    def distinct(words: Array) -> Array:
        return distinct_by_sorting(b, Stream.of(b, Keys(words)), b.dtype_of(words), False).words

    common = distinct(picked)
    sieve = Sieve(b, common, stream.size)

    def misses(block: Block) -> Array:
        words = stream.read(block).words
        return b.take(words, sieve.misses(words))

    return distinct(b.xp.concat([common, *each(b, misses, stream.blocks())]))


def _spread(b: Backend, size: int, count: int) -> Array:
    """One position from each of `count` strata, jittered so that no period goes unseen."""
    stride, strata = (size - 1) // count, b.arange(count)
    return strata * stride + ((strata * strata * 0x9E3779B1 >> 8 & 0xFFFFFF) * stride >> 24)


def _survey(b: NumpyBackend, stream: Stream) -> tuple[plan.Sample, Number]:
    positions = _spread(b, stream.size, plan.survey_size(stream.size))
    words = stream.pick(positions).words
    changes = int(b.count(words[::8] != stream.pick(positions[::8] + 1).words))
    found = group_by_sorting(b, words, Fields(counts=True))
    once, twice = (int(b.count(found.counts == times)) for times in (1, 2))
    estimate = len(found.words) + once * (once - 1) / (2 * twice + 2)  # Chao's estimator
    span = int(found.words[-1]) - int(found.words[0]) + 1
    ascends = not b.any(words[1:] < words[:-1])
    run_length = len(words[::8]) / (changes + 1)
    return plan.Sample(stream.size, estimate, run_length, span, ascends), b.dtype_of(words)


def _by_runs(b: NumpyBackend, stream: Stream, wanted: Fields) -> Groups | None:
    """Group one word per run of equal neighbours. None if the sample misled."""

    def collapse(block: Block) -> tuple[Array, Array]:
        words = stream.read(block).words
        heads = b.nonzero(b.run_starts(words))
        return b.take(words, heads), heads + block.start

    blocks = split(stream.shape, 2 * stream.limit)  # little work per word, so larger blocks pay
    words, heads = map(b.xp.concat, zip(*each(b, collapse, blocks), strict=True))
    if not plan.runs_repay(len(words), stream.size):
        return None
    first, inverse, counts, _ = wanted
    runs = group_on_host(b, Stream.of(b, Keys(words)), Fields(first, inverse or counts))
    lengths = run_lengths(b, heads, stream.size)
    totals = b.full(len(runs.words), 0, b.index) if counts else None
    if counts:
        b.scatter_add(totals, runs.inverse, lengths)
    return Groups(
        runs.words,
        b.take(heads, runs.first) if first else None,
        b.xp.repeat(runs.inverse, lengths) if inverse else None,
        totals,
    )


def _by_packed_sort(b: NumpyBackend, words: Array, wanted: Fields) -> Groups:
    """`group_by_sorting` in blocks, on threads, and reusing memory."""
    first, inverse, counts, _ = wanted
    order, ordered = stable_order(b, words, *b.bounds(words))
    starts, codes = b.run_starts(ordered), None
    if inverse:
        codes, blocks = b.empty(words.shape, b.index), split(words.shape, b.block)
        sizes = (b.xp.count_nonzero(starts[block.where]) for block in blocks)

        def number(part: tuple[Block, int]) -> None:
            block, before = part
            b.scatter(codes, order[block.where], starts[block.where].cumsum() + before)

        each(b, number, list(zip(blocks, accumulate(sizes, initial=-1), strict=False)))
    return Groups(
        without_repeats(b, ordered, starts),
        without_repeats(b, order, starts) if first else None,
        codes,
        run_lengths(b, b.nonzero(starts), len(words)) if counts else None,
    )


def _look_up(b: NumpyBackend, stream: Stream, words: Array, wanted: Fields) -> Groups:
    """Complete the groups by locating every element among the distinct words."""
    first, inverse, counts, _ = wanted
    if not any(wanted):
        return Groups(words)
    index = Index(b, Keys(words), stream.size, positions=True).build(all_present=True)
    groups = Groups(
        words,
        b.full(len(words), stream.size, b.index) if first else None,
        b.empty(stream.size, b.index) if inverse else None,
        b.full(len(words), 0, b.index) if counts else None,
    )
    lock = threading.Lock()

    def visit(block: Block) -> None:
        codes = index.find(stream.read(block))
        if inverse:
            groups.inverse[block.where] = codes
        codes = b.cast(codes, b.index) if first or counts else codes
        with lock:
            if first:
                b.scatter_min(groups.first, codes, b.xp.arange(block.start, block.stop))
            if counts:
                b.scatter_add(groups.counts, codes, 1)

    each(b, visit, stream.blocks())
    return groups


def places_on_host(b: NumpyBackend, groups: Array, count: int) -> tuple[Array, Array]:
    """`places_by_group`, by counting."""
    sizes = b.full(count + 2, 0, b.index)
    b.scatter_add(sizes[1:], groups, 1)
    is_sorted = not b.any(groups[1:] < groups[:-1])
    order = b.arange(len(groups)) if is_sorted else stable_order(b, groups, 0, count)[0]
    return order, sizes[:-1].cumsum()
