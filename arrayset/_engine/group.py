"""Group: the distinct keys in order, and each one's first position, count and members."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from .._algorithms import distinct
from .._algorithms.sort import run_starts, true_positions
from .._backends import Backend, NumpyBackend
from .._blocks import Block, Keys, Stream, each, split
from .._dtypes import Array, Number
from .._plan import GROUP_ARGSORT_SIZE, GROUP_SAMPLING_SIZE, Sample, group_method
from .index import Index


class Groups(NamedTuple):
    """Fields that were not asked for may be None."""

    keys: Array
    first: Array = None
    inverse: Array = None  # flat
    counts: Array = None
    # Where shapes are fixed, there is an entry per element and only this many mean anything.
    live: Array = None


def group(
    b: Any, stream: Stream, *, first: bool = False, inverse: bool = False, counts: bool = False
) -> Groups:
    if not stream.size:
        none = b.full((0,), 0, b.index)
        keys = stream.read().words
        return Groups(keys if keys.ndim == 1 else none, none, b.copy(none), b.copy(none))
    if not (first or inverse):
        stream = stream.in_memory_order()
    if b.host and stream.size >= GROUP_SAMPLING_SIZE:
        stream = stream.flattened()
        if stream.pick(b.arange(1)).words.ndim == 2:
            stream = Stream.of(b, Keys(fold(b, stream.read().words, read=True)))
        return _group_large(b, stream, first, inverse, counts)
    keys = fold(b, stream.read().words, read=b.scatters)
    if b.concrete and not (first or inverse):
        return _group_sorted(b, b.sort(keys), counts)
    if b.host and stream.size >= GROUP_ARGSORT_SIZE:
        return _group_by_packed_sort(b, keys, first, inverse, counts)
    return _group_by_argsort(b, keys, inverse)


def _group_by_argsort(b: Backend, keys: Array, inverse: bool) -> Groups:
    total, order = keys.shape[0], b.argsort(keys)
    ordered = b.take(keys, order)
    starts = run_starts(b, ordered)
    live = None if b.concrete else b.count(starts)
    heads = b.nonzero(starts) if b.concrete else true_positions(b, starts)
    ends = heads if live is None else b.where(b.arange(total) < live, heads, total)
    codes = b.unpermute(b.running_count(starts) - 1, order) if inverse else None
    counts = _run_lengths(b, ends, total)
    return Groups(b.take(ordered, heads), b.take(order, heads), codes, counts, live)


def _group_sorted(b: Any, ordered: Array, counts: bool) -> Groups:
    if b.host and not counts:
        return Groups(distinct.without_repeats(b, ordered))
    heads = b.nonzero(run_starts(b, ordered))
    lengths = _run_lengths(b, heads, ordered.shape[0]) if counts else None
    return Groups(b.take(ordered, heads), counts=lengths)


def _run_lengths(b: Backend, heads: Array, total: int) -> Array:
    lengths = b.xp.concat([heads[1:], b.full((1,), total, b.index)])
    lengths -= heads
    return lengths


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
        return _group_sorted(b, distinct.sorted_copy(b, stream, dtype), counts)
    return _look_up(b, stream, keys, first, inverse, counts)


def _group_by_packed_sort(
    b: NumpyBackend, keys: Array, first: bool, inverse: bool, counts: bool
) -> Groups:
    """`_group_by_argsort` for the host: in blocks, on threads, and reusing memory."""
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
        _run_lengths(b, b.nonzero(starts), len(keys)) if counts else None,
    )


def _spread(b: Backend, size: int, count: int) -> Array:
    """One position from each of `count` strata, jittered so that no period goes unseen."""
    stride, strata = (size - 1) // count, b.arange(count)
    return strata * stride + ((strata * strata * 0x9E3779B1 >> 8 & 0xFFFFFF) * stride >> 24)


def _survey(b: NumpyBackend, stream: Stream) -> tuple[Sample, Number]:
    positions = _spread(b, stream.size, min(int(4 * stream.size**0.5), stream.size // 16))
    keys = stream.pick(positions).words
    changes = int(b.count(keys[::8] != stream.pick(positions[::8] + 1).words))
    found = _group_sorted(b, b.sort(keys), counts=True)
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

    keys, heads = map(b.xp.concat, zip(*each(b, collapse, stream.blocks()), strict=True))
    if 2 * len(keys) > stream.size:
        return None
    runs = group(b, Stream.of(b, Keys(keys)), first=first, inverse=inverse or counts)
    lengths = _run_lengths(b, heads, stream.size)
    totals = b.full(len(runs.keys), 0, b.index) if counts else None
    if counts:
        b.scatter_add(totals, runs.inverse, lengths)
    return Groups(
        runs.keys,
        b.take(heads, runs.first) if first else None,
        b.xp.repeat(runs.inverse, lengths) if inverse else None,
        totals,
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


def ranks(b: Backend, keys: Array) -> Array:
    """Dense ranks from 0, in the shape of the keys."""
    flat = Stream.of(b, Keys(b.reshape(keys, (-1,))))
    return b.reshape(group(b, flat, inverse=True).inverse, keys.shape)


def fold(b: Backend, words: Array, *, read: bool) -> Array:
    """One word per row, ordered as the rows are. Each round at least halves the width."""
    if words.ndim == 2 and not words.shape[0]:
        return words[..., 0]
    narrow: Callable[[Any, Array], Array] = _pack if read else _rank_pairs
    while words.ndim == 2:
        words = narrow(b, words) if words.shape[1] > 1 else words[:, 0]
    return words


def _pack(b: Any, words: Array) -> Array:
    """Treat neighbouring words as digits; rank them first if two would not fit."""
    low, high = b.bounds(words)
    if high - low >= 1 << 32:
        words = ranks(b, words.T).T
        low, high = b.bounds(words)
    (count, width), radix = words.shape, max(high - low + 1, 2)
    most = max(digits for digits in range(2, 65) if radix**digits <= 1 << 64)
    packed_width = -(-width // most)
    digits = -(-width // packed_width)
    packed = b.full((packed_width, count), 0, Number.int64)

    def fill(block: Block) -> None:
        columns = b.cast(b.transposed(words[block.where]), Number.int64) - low
        part = packed[:, block.start : block.stop]
        for digit in range(digits):
            part *= radix
            part[: len(range(digit, width, digits)), ...] += columns[digit::digits, ...]
        if radix**digits > 1 << 63:  # the top bit is in use, and must not read as a sign
            part ^= Number.int64.sign_bit

    each(b, fill, split((count,), b.block // width or 1))
    return packed.T


def _rank_pairs(b: Backend, words: Array) -> Array:
    """Rank neighbouring pairs by two stable sorts: no value is read, and nothing can overflow."""
    count, width = words.shape
    if width % 2:
        words = b.xp.concat([words, words[:, :1]], axis=1)
    major, minor = (b.reshape(words[:, start::2], (-1,)) for start in (0, 1))
    order = b.argsort(minor)
    order = b.take(order, b.argsort(b.take(major, order)))
    starts = run_starts(b, b.take(major, order), b.take(minor, order))
    return b.reshape(b.unpermute(b.running_count(starts), order), (count, -1))
