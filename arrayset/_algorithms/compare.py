"""Compare with each member. Members may have trailing batch axes, which words then share."""

from __future__ import annotations

import math
from collections.abc import Iterator

from .._backends import Backend, FusingBackend, Query
from .._dtypes import Array
from .._plan import members_at_once
from .common import Probe, position_dtype


class Comparison(Probe):
    def __init__(self, b: Backend, members: Array, positions: bool, valid: Array = None) -> None:
        """Members that are not `valid` are passed over, for positions only."""
        self.b, self.members, self.positions, self.valid = b, members, positions, valid

    def find(self, words: Array) -> Array:
        if self.positions:
            return self._locate(words)
        found: Array = None
        for part in self._parts(words):
            equal = words == self.members[part]
            equal = self.b.any(equal, 0) if equal.ndim > words.ndim else equal
            if found is None:
                found = equal
            else:
                found |= equal
        return found

    def launch(self, b: FusingBackend, query: Query) -> Array:
        return b.probe_members(query, self.members)

    def _locate(self, words: Array) -> Array:
        b, members, count = self.b, self.members, self.members.shape[0]
        dtype, best = position_dtype(count, least_bits=8), None
        # Earlier members weigh more, so that a maximum finds the first; no match weighs 0.
        weights = b.reshape(b.cast(count - b.arange(count), dtype), (-1, *[1] * (members.ndim - 1)))
        if self.valid is not None:
            weights = weights * b.cast(self.valid, dtype)
        for part in self._parts(words):
            weight = b.cast(words == members[part], dtype) * weights[part]
            weight = b.xp.max(weight, axis=0) if weight.ndim > words.ndim else weight
            best = weight if best is None else b.xp.maximum(best, weight)
        return (count - best) | -b.cast(best == 0, dtype)

    def _parts(self, words: Array) -> Iterator[tuple[object, ...]]:
        count = self.members.shape[0]
        step = members_at_once(math.prod(words.shape), self.b.block, self.b.host)
        for start in range(0, count, step):
            yield (start, ...) if step == 1 else (slice(start, min(start + step, count)), None, ...)
