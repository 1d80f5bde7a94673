"""Stable argsort, mask the adjacent duplicates, undo the permutation."""

from __future__ import annotations

from ..._backends import Backend
from ..._dtypes import Array
from .common import Probe, or_missing


class JointSort(Probe):
    def __init__(self, b: Backend, members: Array, positions: bool) -> None:
        self.b, self.members, self.positions = b, members, positions

    def find(self, words: Array) -> Array:
        b, count = self.b, self.members.shape[0]
        joined = b.xp.concat([self.members, words])
        order = b.argsort(joined)  # stable, so a member leads its run
        starts = b.run_starts(b.take(joined, order))
        leaders = b.take(order, true_positions(b, starts))
        first = b.unpermute(b.take(leaders, b.running_count(starts) - 1), order)[count:]
        return or_missing(b, first < count, first) if self.positions else first < count


def true_positions(b: Backend, mask: Array) -> Array:
    """`nonzero` where that is free; elsewhere as long as the mask, padded with its last place."""
    if b.host:
        return b.nonzero(mask)
    count = mask.shape[0]
    positions = b.searchsorted(b.running_count(mask), b.arange(count) + 1)
    return b.where(positions < count, positions, count - 1)
