"""Compare with each member. Members may have trailing batch axes, which words then share."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from ..._backends import Backend, FusingBackend, Query, upper_bound
from ..._dtypes import Array
from ..._plan import members_at_once
from .common import Probe, position_dtype

_ALL_AT_ONCE = [(slice(None), None, ...)]


class Comparison(Probe):
    def __init__(
        self, b: Backend, members: Array, positions: bool, valid: Array = None, rows: bool = False
    ) -> None:
        """Members that are not `valid` are passed over. With `rows`, the last axis is a key's."""
        self.b, self.members, self.positions = b, members, positions
        self.valid, self.rows = valid, rows

    def find(self, words: Array) -> Array:
        if self.positions:
            return self._locate(words)
        found: Array = None
        for part in self._parts(words):
            equal = self._equal(words, part)
            equal = self.b.any(equal, 0) if type(part[0]) is slice else equal
            if found is None:
                found = equal
            else:
                found |= equal
        return found

    def launch(self, b: FusingBackend, query: Query) -> Array:
        return b.probe_members(query, self.members)

    def _locate(self, words: Array) -> Array:
        b, count, best = self.b, self.members.shape[0], None
        dtype = position_dtype(upper_bound(count), least_bits=8)
        # Earlier members weigh more, so that a maximum finds the first; no match weighs 0.
        shape = (-1, *[1] * (self.members.ndim - 1 - self.rows))
        weights = b.reshape(b.cast(count - b.arange(count), dtype), shape)
        for part in self._parts(words):
            weight = b.cast(self._equal(words, part), dtype) * weights[part]
            weight = b.xp.max(weight, axis=0) if type(part[0]) is slice else weight
            best = weight if best is None else b.xp.maximum(best, weight)
        return (count - best) | -b.cast(best == 0, dtype)

    def _parts(self, words: Array) -> Iterable[tuple[Any, ...]]:
        """Indices that cover the members, each of one member or of several."""
        b, count = self.b, self.members.shape[0]
        if b.traced and upper_bound(count) is not count:
            return _ALL_AT_ONCE
        step = members_at_once(upper_bound(math.prod(words.shape)), b.block, b.host)
        if step >= count > 1:
            return _ALL_AT_ONCE
        if step > 1:
            return ((slice(at, min(at + step, count)), None, ...) for at in range(0, count, step))
        # A lone word needs no axis for the elements.
        return ((at, None, ...) if self.members.ndim > 1 else (at, ...) for at in range(count))

    def _equal(self, words: Array, part: tuple[Any, ...]) -> Array:
        b = self.b
        # JAX may be set to refuse operands of different ranks.
        own = words[None, ...] if not b.host and type(part[0]) is slice else words
        equal = own == self.members[part]
        equal = b.xp.all(equal, axis=-1) if self.rows else equal
        return equal if self.valid is None else equal & self.valid[part]
