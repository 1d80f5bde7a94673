"""Groups of equal words on any library: a stable argsort and a duplicate mask."""

from __future__ import annotations

from typing import NamedTuple

from ..._backends import Backend
from ..._dtypes import Array
from ..probes.sort import true_positions


class Fields(NamedTuple):
    """What is wanted of `Groups`, beyond their words."""

    first: bool = False
    inverse: bool = False
    counts: bool = False
    never_equal: int | None = None  # a word that equals no other, not even itself; not on the host

    @property
    def need_order(self) -> bool:
        return self.first or self.inverse


class Groups(NamedTuple):
    """An entry for each group, in ascending order. Fields that are not wanted may be None."""

    words: Array
    first: Array = None  # the position of its first element
    inverse: Array = None  # flat, by element: its group
    counts: Array = None
    # Where shapes are fixed, there is an entry per element and only this many mean anything.
    real_count: Array = None


def sort_and_mask(
    b: Backend, words: Array, wanted: Fields, overwrite: bool
) -> tuple[Array, Array, Array]:
    """The stable argsort if it is wanted, the sorted words, and which of them start a group."""
    if wanted.need_order:
        order = b.argsort(words)
        ordered = b.take(words, order)
    else:
        order, ordered = None, b.sort_in_place(words) if overwrite else b.sort(words)
    return order, ordered, b.run_starts(ordered, wanted.never_equal)


def group_by_sorting(b: Backend, words: Array, wanted: Fields, overwrite: bool = False) -> Groups:
    total = words.shape[0]
    order, ordered, starts = sort_and_mask(b, words, wanted, overwrite)
    inverse = b.unpermute(b.running_count(starts) - 1, order) if wanted.inverse else None
    if b.concrete and not (wanted.first or wanted.counts):
        return Groups(b.compress(ordered, starts), inverse=inverse)
    # Where each group begins among the sorted words. Fixed shapes pad this with empty groups.
    heads = b.nonzero(starts) if b.concrete else true_positions(b, starts)
    real_count = None if b.concrete else b.count(starts)
    begins = heads if real_count is None else b.where(b.arange(total) < real_count, heads, total)
    return Groups(
        b.take(ordered, heads),
        b.take(order, heads) if wanted.first else None,  # the first, since the sort is stable
        inverse,
        run_lengths(b, begins, total) if wanted.counts else None,
        real_count,
    )


def run_lengths(b: Backend, heads: Array, total: int) -> Array:
    lengths = b.xp.concat([heads[1:], b.full((1,), total, b.index)])
    lengths -= heads
    return lengths
