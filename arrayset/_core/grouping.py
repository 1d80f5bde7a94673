"""Groups of equal words: a stable argsort, and a mask of the duplicates that it puts together."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .._backends import Backend
from .._dtypes import Array
from .._keys import Stream
from .groups import Fields, Groups
from .probes.sort import true_positions
from .rows import fold

if TYPE_CHECKING:
    from .engine import Engine


class Runs(NamedTuple):
    """The runs that a duplicate mask marks. Where shapes are fixed, empty runs pad them."""

    heads: Array  # the position of each run's first element
    lengths: Array  # None unless they were asked for
    real_count: Array  # where shapes are fixed, how many are no padding; else None


def group(engine: Engine, stream: Stream, wanted: Fields) -> Groups:
    b = engine.b
    words = stream.read().words
    if not stream.size:
        none = b.full((0,), 0, b.index)
        return Groups(b.copy(words if words.ndim == 1 else none), none, b.copy(none), b.copy(none))
    words = fold(engine, words, may_read=b.scatters)
    return group_by_sorting(engine, words, wanted, may_overwrite=stream.makes_new_words)


def group_by_sorting(
    engine: Engine, words: Array, wanted: Fields, *, may_overwrite: bool = False
) -> Groups:
    """Group a flat array of at least one word."""
    b = engine.b
    if wanted.need_order:
        order = b.argsort(words)
        ordered = b.take(words, order)
    else:
        ordered = b.sort_in_place(words) if may_overwrite else b.sort(words)
    starts = engine.run_starts(ordered, wanted.never_equal)
    inverse = b.unpermute(b.running_count(starts) - 1, order) if wanted.inverse else None
    if b.concrete and not (wanted.first or wanted.counts):
        return Groups(b.compress(ordered, starts), inverse=inverse)
    runs = find_runs(b, starts, with_lengths=wanted.counts)
    # A run's head is its group's first element, since the sort is stable.
    first = b.take(order, runs.heads) if wanted.first else None
    return Groups(b.take(ordered, runs.heads), first, inverse, runs.lengths, runs.real_count)


def find_runs(b: Backend, starts: Array, *, with_lengths: bool) -> Runs:
    total = starts.shape[0]
    if b.concrete:
        heads = b.nonzero(starts)
        return Runs(heads, run_lengths(b, heads, total) if with_lengths else None, None)
    heads = true_positions(b, starts)
    real_count = b.count(starts)
    begins = b.where(b.arange(total) < real_count, heads, total)
    return Runs(heads, run_lengths(b, begins, total) if with_lengths else None, real_count)


def run_lengths(b: Backend, heads: Array, total: int) -> Array:
    lengths = b.xp.concat([heads[1:], b.full((1,), total, b.index)])
    lengths -= heads
    return lengths
