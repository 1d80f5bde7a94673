"""Groups of equal keys, found with the standard's operations alone."""

from __future__ import annotations

from typing import NamedTuple

from ..._algorithms.sort import run_starts, true_positions
from ..._backends import Backend
from ..._dtypes import Array


class Groups(NamedTuple):
    """Fields that were not asked for may be None."""

    keys: Array
    first: Array = None
    inverse: Array = None  # flat
    counts: Array = None
    # Where shapes are fixed, there is an entry per element and only this many mean anything.
    live: Array = None


def group_by_argsort(b: Backend, keys: Array, inverse: bool) -> Groups:
    total, order = keys.shape[0], b.argsort(keys)
    ordered = b.take(keys, order)
    starts = run_starts(b, ordered)
    live = None if b.concrete else b.count(starts)
    heads = b.nonzero(starts) if b.concrete else true_positions(b, starts)
    ends = heads if live is None else b.where(b.arange(total) < live, heads, total)
    codes = b.unpermute(b.running_count(starts) - 1, order) if inverse else None
    counts = run_lengths(b, ends, total)
    return Groups(b.take(ordered, heads), b.take(order, heads), codes, counts, live)


def group_sorted(b: Backend, ordered: Array, counts: bool) -> Groups:
    heads = b.nonzero(run_starts(b, ordered))
    lengths = run_lengths(b, heads, ordered.shape[0]) if counts else None
    return Groups(b.take(ordered, heads), counts=lengths)


def run_lengths(b: Backend, heads: Array, total: int) -> Array:
    lengths = b.xp.concat([heads[1:], b.full((1,), total, b.index)])
    lengths -= heads
    return lengths
