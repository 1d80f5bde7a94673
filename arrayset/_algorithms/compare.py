"""Compare with each member. Members may have trailing batch axes, which keys then share."""

from __future__ import annotations

import math
from collections.abc import Iterator

from .._backends import Backend
from .._dtypes import Array
from .common import Probe, position_dtype

# With more keys than this allows, a call per member costs less than a matrix of all pairs.
_LEAST_TOGETHER_ON_HOST = 32


def contains(b: Backend, members: Array) -> Probe:
    def probe(keys: Array) -> Array:
        found = None
        for part in _parts(b, members, keys):
            equal = keys == members[part]
            equal = b.any(equal, 0) if equal.ndim > keys.ndim else equal
            if found is None:
                found = equal
            else:
                found |= equal
        return found

    return probe


def locate(b: Backend, members: Array, valid: Array = None) -> Probe:
    count = members.shape[0]
    dtype = position_dtype(count, least_bits=8)
    # Earlier members weigh more, so that a maximum finds the first; no match weighs 0.
    weights = b.reshape(b.cast(count - b.arange(count), dtype), (-1, *[1] * (members.ndim - 1)))
    if valid is not None:
        weights = weights * b.cast(valid, dtype)

    def probe(keys: Array) -> Array:
        best = None
        for part in _parts(b, members, keys):
            weight = b.cast(keys == members[part], dtype) * weights[part]
            weight = b.xp.max(weight, axis=0) if weight.ndim > keys.ndim else weight
            best = weight if best is None else b.xp.maximum(best, weight)
        return (count - best) | -b.cast(best == 0, dtype)

    return probe


def _parts(b: Backend, members: Array, keys: Array) -> Iterator[tuple[object, ...]]:
    """Indices of as many members at a time as keep the pairs within a block."""
    count = members.shape[0]
    step = min(b.block, 1 << 24) // (math.prod(keys.shape) or 1)
    if step < (_LEAST_TOGETHER_ON_HOST if b.host else 3):
        yield from ((start, ...) for start in range(count))
        return
    for start in range(0, count, step):
        yield slice(start, min(start + step, count)), None, ...
