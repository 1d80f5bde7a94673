"""Sort the members, then binary-search each key."""

from __future__ import annotations

from .._backends import Backend
from .._dtypes import Array
from .common import Probe, or_missing


def contains(b: Backend, members: Array) -> Probe:
    ordered = b.sort(members)
    return lambda keys: b.take_or_last(ordered, b.searchsorted(ordered, keys)) == keys


def locate(b: Backend, members: Array) -> Probe:
    order = b.argsort(members)  # stable, so the leftmost of equal members is the first
    ordered = b.take(members, order)

    def probe(keys: Array) -> Array:
        places = b.searchsorted(ordered, keys)
        return or_missing(b, b.take_or_last(ordered, places) == keys, b.take_or_last(order, places))

    return probe
