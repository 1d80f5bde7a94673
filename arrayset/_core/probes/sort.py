"""Stable argsort, mask the adjacent duplicates, undo the permutation."""

from __future__ import annotations

from ..._backends import Backend
from ..._dtypes import Array
from .common import Probe, or_missing


class JointSort(Probe):
    def __init__(self, b: Backend, members: Array, *, positions: bool) -> None:
        self.b = b
        self.members = members
        self.positions = positions

    def find(self, words: Array) -> Array:
        b, count = self.b, self.members.shape[0]
        joined = b.xp.concat([self.members, words])
        order = b.argsort(joined)  # stable, so a member leads its run
        starts = b.run_starts(b.take(joined, order))
        leaders = b.take(order, true_positions(b, starts))
        leader_of_each = b.take(leaders, b.running_count(starts) - 1)
        first = b.unpermute(leader_of_each, order)[count:]
        is_member = first < count
        return or_missing(b, is_member, first) if self.positions else is_member


def true_positions(b: Backend, mask: Array) -> Array:
    """`nonzero`; where that is not free, as long as the mask and padded with its last place."""
    if b.reads_are_free:
        return b.nonzero(mask)
    count = mask.shape[0]
    positions = b.searchsorted(b.running_count(mask), b.arange(count) + 1)
    return b.where(positions < count, positions, count - 1)
