"""Sort the members, then binary-search each key."""

from __future__ import annotations

from .._backends import Backend
from .._dtypes import Array
from .common import Probe, or_missing


def contains(b: Backend, members: Array) -> Probe:
    ordered = b.sort(members)
    return lambda keys: b.take(ordered, _places(b, ordered, keys)) == keys


def locate(b: Backend, members: Array) -> Probe:
    order = b.argsort(members)  # stable, so the leftmost of equal members is the first
    ordered = b.take(members, order)

    def probe(keys: Array) -> Array:
        places = _places(b, ordered, keys)
        return or_missing(b, b.take(ordered, places) == keys, b.take(order, places))

    return probe


def _places(b: Backend, ordered: Array, keys: Array) -> Array:
    if ordered.shape[0] == 1:  # not every library searches an empty array
        return b.full(keys.shape, 0, b.index)
    # Leaving the last member out of the search keeps every place in range.
    return b.searchsorted(ordered[:-1], keys)
