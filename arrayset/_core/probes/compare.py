"""Compare with each member. Members may have trailing batch axes, which words then share."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from ..._backends import Backend, upper_bound
from ..._dtypes import Array
from ..._plan import Profile
from ..._plan.membership import members_at_once
from .common import Probe, position_dtype

# An index into the members: of one by its position, or of several by a slice. A new axis after
# that makes them broadcast against the elements.
Part = tuple[Any, ...]
_ALL_AT_ONCE = [(slice(None), None, ...)]


class Comparison(Probe):
    def __init__(
        self,
        b: Backend,
        members: Array,
        profile: Profile,
        *,
        positions: bool,
        valid: Array = None,
        rows: bool = False,
    ) -> None:
        """Members that are not `valid` are passed over. With `rows`, the last axis is a key's."""
        self.b = b
        self.members = members
        self.profile = profile
        self.positions = positions
        self.valid = valid
        self.rows = rows

    def find(self, words: Array) -> Array:
        if self.positions:
            return self._locate(words)
        found: Array = None
        for part in self._parts(words):
            equal = self._equal(words, part)
            if _has_several(part):
                equal = self.b.any(equal, 0)
            if found is None:
                found = equal
            else:
                found |= equal
        return found

    def _locate(self, words: Array) -> Array:
        """Earlier members weigh more, so that a maximum finds the first. No match weighs 0."""
        b, count = self.b, self.members.shape[0]
        dtype = position_dtype(upper_bound(count), least_bits=8)
        batch_axes = self.members.ndim - (2 if self.rows else 1)
        weights = b.reshape(b.cast(count - b.arange(count), dtype), (-1, *[1] * batch_axes))
        heaviest = None
        for part in self._parts(words):
            weight = b.cast(self._equal(words, part), dtype) * weights[part]
            if _has_several(part):
                weight = b.xp.max(weight, axis=0)
            heaviest = weight if heaviest is None else b.xp.maximum(heaviest, weight)
        all_ones_if_absent = -b.cast(heaviest == 0, dtype)
        return (count - heaviest) | all_ones_if_absent

    def _parts(self, words: Array) -> Iterable[Part]:
        """Parts that cover the members."""
        b, count = self.b, self.members.shape[0]
        if b.traced and upper_bound(count) is not count:  # a symbol cannot be divided
            return _ALL_AT_ONCE
        step = members_at_once(self.profile, upper_bound(math.prod(words.shape)), b.block)
        if step >= count > 1:
            return _ALL_AT_ONCE
        if step > 1:
            return ((slice(at, min(at + step, count)), None, ...) for at in range(0, count, step))
        if self.members.ndim > 1:
            return ((at, None, ...) for at in range(count))
        return ((at, ...) for at in range(count))  # a lone word needs no axis for the elements

    def _equal(self, words: Array, part: Part) -> Array:
        if _has_several(part):  # JAX may be set to refuse operands of different ranks
            words = words[None, ...]
        equal = words == self.members[part]
        if self.rows:
            equal = self.b.xp.all(equal, axis=-1)
        return equal if self.valid is None else equal & self.valid[part]


def _has_several(part: Part) -> bool:
    return type(part[0]) is slice
