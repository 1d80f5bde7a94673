"""Binary search among rows of words, a gather for each step, so that no value is read."""

from __future__ import annotations

from collections.abc import Callable

from ..._backends import Backend, upper_bound
from ..._dtypes import Array, Number
from .common import Probe, or_missing

_LONGEST = (1 << 40) - 1  # what a length that is a symbol is taken to be at most


class SortedRows(Probe):
    def __init__(self, b: Backend, ordered: Array, order: Array, *, positions: bool) -> None:
        """`ordered` are the members, ascending, and `order` says where each of them stood."""
        self.b = b
        self.ordered = ordered
        self.order = order
        self.positions = positions

    def find(self, words: Array) -> Array:
        b = self.b
        places = count_before(b, self.ordered, words)
        places = b.where(places < self.ordered.shape[0], places, 0)
        found = are_equal(b, b.take(self.ordered, places), words)
        return or_missing(b, found, b.take(self.order, places)) if self.positions else found


def count_before(b: Backend, ordered: Array, words: Array, *, or_equal: bool = False) -> Array:
    """For each key, how many of the ascending ones are less. Keys are single words, or rows."""
    count = ordered.shape[0]
    if ordered.ndim == 1 and not or_equal:
        return b.searchsorted(ordered, words)
    if ordered.ndim == 1:
        has_successor = words < b.dtype_of(words).max
        successors = words + b.cast(has_successor, b.dtype_of(words))
        return b.where(has_successor, b.searchsorted(ordered, successors), count)

    def is_before(places: Array) -> Array:
        rows = b.take(ordered, places)
        return ~is_less(b, words, rows) if or_equal else is_less(b, rows, words)

    return bisect(b, count, words.shape[0], is_before)


def bisect(b: Backend, count: int, searches: int, is_before: Callable[[Array], Array]) -> Array:
    """For each search, how many of `count` places come before what it looks for.

    `is_before` takes a place for each search. The result is found bit by bit, from the top.
    """
    counted = b.full((searches,), 0, b.index)
    limit = b.full((), count, b.index)
    for bit in reversed(range(min(upper_bound(count), b.index.max, _LONGEST).bit_length())):
        tried = b.xp.minimum(counted + (1 << bit), limit)
        counted = b.xp.where(is_before(tried - 1), tried, counted)
    return counted


def are_equal(b: Backend, first: Array, second: Array) -> Array:
    return first == second if first.ndim == 1 else ~b.any(first != second, 1)


def is_less(b: Backend, first: Array, second: Array) -> Array:
    """Compare keys as tuples. Earlier words weigh more, so the first that differs decides."""
    if first.ndim == 1:
        return first < second
    width = first.shape[1]
    weights = b.cast(2 * (width - b.arange(width)), Number.int32)[None, :]
    # The lowest bit carries the answer through the maximum.
    verdicts = b.where(first != second, weights + b.cast(first < second, Number.int32), 0)
    return (b.xp.max(verdicts, axis=1) & 1) == 1
