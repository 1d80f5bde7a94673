"""Loops that keep a counter for each group. A number that is no group's counts as the last."""

from __future__ import annotations

import numpy as np
from numba import int64, uint64

from ..._backends import NUMPY
from ..._blocks import split
from ..._dtypes import Array
from .loading import kernel, reads, writes
from .probe import contiguous
from .rows import WORD

# A loop takes this many blocks at a time, after which Ctrl-C can take effect.
_BLOCKS_PER_CALL = 32


def group_sizes(groups: Array, count: int) -> Array:
    """How often each of the numbers from 0 up to `count` occurs."""
    sizes = np.zeros(count or 1, np.int64)
    count_up = count_groups.load(WORD)
    for where in _stretches(groups):
        count_up(_as_words(groups[where]), sizes)
    return sizes[:count]


def occurrences(groups: Array, count: int) -> Array:
    """For each element, how many of its group stand before it."""
    counters = np.zeros(count + 1, np.int64)
    turns = np.empty(len(groups), np.int64)
    read_and_count = read_counters.load(WORD)
    for where in _stretches(groups):
        read_and_count(_as_words(groups[where]), counters, turns[where])
    return turns


def order_by_group(groups: Array, count: int) -> tuple[Array, Array]:
    """A counting sort."""
    edges = np.zeros(count + 1, np.int64)
    np.cumsum(group_sizes(groups, count + 1)[:-1], out=edges[1:])
    order = np.empty(len(groups), np.int64)
    next_places = edges.copy()
    place = place_by_group.load(WORD)
    for where in _stretches(groups):
        place(_as_words(groups[where]), where.start, next_places, order)
    return order, edges


def _stretches(groups: Array) -> list[slice]:
    blocks = split(groups.shape, _BLOCKS_PER_CALL * NUMPY.block)
    return [slice(block.start, block.stop) for block in blocks]


def _as_words(groups: Array) -> Array:
    return contiguous(groups.astype(WORD, copy=False))


@kernel(lambda word, position: (reads(word), writes(int64)))
def count_groups(groups: Array, sizes: Array) -> None:
    last = uint64(sizes.size - 1)
    for i in range(groups.size):
        sizes[min(uint64(groups[i]), last)] += 1


@kernel(lambda word, position: (reads(word), writes(int64), writes(int64)))
def read_counters(groups: Array, counters: Array, turns: Array) -> None:
    last = uint64(counters.size - 1)
    for i in range(groups.size):
        group = min(uint64(groups[i]), last)
        turns[i] = counters[group]
        counters[group] += 1


@kernel(lambda word, position: (reads(word), int64, writes(int64), writes(int64)))
def place_by_group(groups: Array, first_position: int, next_places: Array, order: Array) -> None:
    last_group, last_place = uint64(next_places.size - 1), uint64(order.size - 1)
    for i in range(groups.size):
        group = min(uint64(groups[i]), last_group)
        order[min(uint64(next_places[group]), last_place)] = first_position + i
        next_places[group] += 1
