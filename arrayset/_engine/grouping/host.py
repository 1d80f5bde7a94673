"""Groups of equal one-word keys on the host, where a sample can choose the method."""

from __future__ import annotations

import threading
from functools import cache
from itertools import accumulate

from ..._algorithms.sort import run_starts
from ..._backends import Backend, NumpyBackend
from ..._blocks import Block, Keys, Stream, each, split
from ..._dtypes import Array, Number
from ..._plan.grouping import GROUP_ARGSORT_SIZE, GROUP_SAMPLING_SIZE, Sample, group_method
from ..index import Index
from . import host_sorting as distinct
from .portable import Groups, group_by_argsort, group_sorted, run_lengths


def group_on_host(
    b: NumpyBackend, stream: Stream, first: bool, inverse: bool, counts: bool
) -> Groups:
    if stream.size >= GROUP_SAMPLING_SIZE:
        return _group_large(b, stream, first, inverse, counts)
    keys = stream.read().words
    if not (first or inverse):
        return group_sorted(b, b.sort(keys), counts)
    if stream.size < GROUP_ARGSORT_SIZE:
        return group_by_argsort(b, keys, inverse)
    return _group_by_packed_sort(b, keys, first, inverse, counts)


def _group_large(
    b: NumpyBackend, stream: Stream, first: bool, inverse: bool, counts: bool
) -> Groups:
    @cache
    def bounds() -> tuple[int, int]:
        parts = each(b, lambda block: b.bounds(stream.read(block).words), stream.blocks())
        return min(low for low, _ in parts), max(high for _, high in parts)

    sample, dtype = _survey(b, stream)
    method = group_method(sample, lambda: bounds()[1] - bounds()[0] + 1)
    if method == "runs" and (groups := _group_runs(b, stream, first, inverse, counts)):
        return groups
    if method == "table":
        keys = distinct.by_table(b, stream, *bounds(), dtype)
    elif method == "hash":
        # Four draws per distinct key leave about 2% of the elements unmatched.
        picked = _spread(b, stream.size, max(int(4 * sample.distinct), 1 << 12))
        keys = distinct.by_hash(b, stream, stream.pick(picked).words)
    elif first or inverse:
        return _group_by_packed_sort(b, stream.read().words, first, inverse, counts)
    else:
        ordered = distinct.sorted_copy(b, stream, dtype)
        return (
            group_sorted(b, ordered, counts)
            if counts
            else Groups(distinct.without_repeats(b, ordered))
        )
    return _look_up(b, stream, keys, first, inverse, counts)


def _spread(b: Backend, size: int, count: int) -> Array:
    """One position from each of `count` strata, jittered so that no period goes unseen."""
    stride, strata = (size - 1) // count, b.arange(count)
    return strata * stride + ((strata * strata * 0x9E3779B1 >> 8 & 0xFFFFFF) * stride >> 24)


def _survey(b: NumpyBackend, stream: Stream) -> tuple[Sample, Number]:
    positions = _spread(b, stream.size, min(int(4 * stream.size**0.5), stream.size // 16))
    keys = stream.pick(positions).words
    changes = int(b.count(keys[::8] != stream.pick(positions[::8] + 1).words))
    found = group_sorted(b, b.sort(keys), counts=True)
    once, twice = (int(b.count(found.counts == times)) for times in (1, 2))
    estimate = len(found.keys) + once * (once - 1) / (2 * twice + 2)  # Chao's estimator
    span = int(found.keys[-1]) - int(found.keys[0]) + 1
    return Sample(stream.size, estimate, len(keys[::8]) / (changes + 1), span), b.dtype_of(keys)


def _group_runs(
    b: NumpyBackend, stream: Stream, first: bool, inverse: bool, counts: bool
) -> Groups | None:
    """Group one key per run of equal neighbours. None if the sample misled."""

    def collapse(block: Block) -> tuple[Array, Array]:
        keys = stream.read(block).words
        heads = b.nonzero(run_starts(b, keys))
        return b.take(keys, heads), heads + block.start

    blocks = split(stream.shape, 2 * stream.limit)  # little work per key, so larger blocks pay
    keys, heads = map(b.xp.concat, zip(*each(b, collapse, blocks), strict=True))
    if 2 * len(keys) > stream.size:
        return None
    runs = group_on_host(b, Stream.of(b, Keys(keys)), first, inverse or counts, counts=False)
    lengths = run_lengths(b, heads, stream.size)
    totals = b.full(len(runs.keys), 0, b.index) if counts else None
    if counts:
        b.scatter_add(totals, runs.inverse, lengths)
    return Groups(
        runs.keys,
        b.take(heads, runs.first) if first else None,
        b.xp.repeat(runs.inverse, lengths) if inverse else None,
        totals,
    )


def _group_by_packed_sort(
    b: NumpyBackend, keys: Array, first: bool, inverse: bool, counts: bool
) -> Groups:
    """`group_by_argsort` for the host: in blocks, on threads, and reusing memory."""
    order, ordered = distinct.stable_order(b, keys, *b.bounds(keys))
    starts, codes = run_starts(b, ordered), None
    if inverse:
        codes, blocks = b.empty(keys.shape, b.index), split(keys.shape, b.block)
        sizes = (b.xp.count_nonzero(starts[block.where]) for block in blocks)

        def number(part: tuple[Block, int]) -> None:
            block, before = part
            b.scatter(codes, order[block.where], starts[block.where].cumsum() + before)

        each(b, number, list(zip(blocks, accumulate(sizes, initial=-1), strict=False)))
    return Groups(
        distinct.without_repeats(b, ordered, starts),
        distinct.without_repeats(b, order, starts) if first else None,
        codes,
        run_lengths(b, b.nonzero(starts), len(keys)) if counts else None,
    )


def _look_up(
    b: NumpyBackend, stream: Stream, keys: Array, first: bool, inverse: bool, counts: bool
) -> Groups:
    """Complete the groups by locating every element among the distinct keys."""
    if not (first or inverse or counts):
        return Groups(keys)
    locate = Index(b, Keys(keys), stream.size, None, positions=True).build(all_present=True)
    groups = Groups(
        keys,
        b.full(len(keys), stream.size, b.index) if first else None,
        b.empty(stream.size, b.index) if inverse else None,
        b.full(len(keys), 0, b.index) if counts else None,
    )
    lock = threading.Lock()

    def visit(block: Block) -> None:
        codes = locate(stream.read(block))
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
