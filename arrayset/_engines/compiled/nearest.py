"""The choice between an element's two neighbours, in one pass."""

from __future__ import annotations

import numpy as np
from numba import boolean, int64, uint64

from ..._core.neighbours import Choice, Contest
from ..._dtypes import Array
from .loading import kernel, reads, writes
from .probe import contiguous


def can_choose(values: Array) -> bool:
    return values.dtype in (np.int64, np.float64)


def closer(values: Array, positions: Array, contest: Contest) -> Choice:
    arrays = map(contiguous, (values, positions, *contest))
    slots = np.empty(len(contest.values), np.int64)
    if values.dtype.kind == "i":
        closer_integers.load(values.dtype)(*arrays, slots)
        return Choice(slots, None)
    is_sure = np.empty(len(slots), bool)
    closer_floats.load(values.dtype)(*arrays, slots, is_sure)
    return Choice(slots, is_sure)


def _arguments(value: object) -> tuple[object, ...]:
    return reads(value), reads(int64), reads(value), reads(int64), reads(int64), writes(int64)


@kernel(lambda value, _: _arguments(value))
def closer_integers(
    values: Array, positions: Array, x: Array, below: Array, above: Array, out: Array
) -> None:
    """The slot -1 wraps round to a huge one, so one `min` sends it to the last entry."""
    last = uint64(values.size - 1)
    for i in range(x.size):
        lower, upper = min(uint64(below[i]), last), min(uint64(above[i]), last)
        gap_down = uint64(x[i]) - uint64(values[lower])
        gap_up = uint64(values[upper]) - uint64(x[i])
        down, up = positions[lower], positions[upper]
        is_closer = (gap_up < gap_down) | ((gap_up == gap_down) & (up < down))
        goes_up = (up >= 0) & (is_closer | (down < 0))
        out[i] = below[i] + (above[i] - below[i]) * goes_up


@kernel(lambda value, _: (*_arguments(value), writes(boolean)))
def closer_floats(
    values: Array,
    positions: Array,
    x: Array,
    below: Array,
    above: Array,
    out: Array,
    is_sure: Array,
) -> None:
    last = uint64(values.size - 1)
    for i in range(x.size):
        lower, upper = min(uint64(below[i]), last), min(uint64(above[i]), last)
        gap_down, gap_up = x[i] - values[lower], values[upper] - x[i]
        down, up = positions[lower], positions[upper]
        is_closer = gap_up < gap_down
        goes_up = (up >= 0) & (is_closer | (down < 0))
        out[i] = below[i] + (above[i] - below[i]) * goes_up
        is_sure[i] = is_closer | (gap_down < gap_up) | ((down | up) < 0)
