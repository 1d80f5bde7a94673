"""Index a table by the key itself. Its last entry answers for keys outside the range."""

from __future__ import annotations

from .._backends import ScatterBackend
from .._blocks import each, split
from .._dtypes import Array, Number
from .common import Probe, position_dtype


def contains(b: ScatterBackend, members: Array, low: int, high: int) -> Probe:
    table = b.full(high - low + 2, False, Number.bool)
    each(
        b,
        lambda block: b.scatter(table, offsets(b, members[block.where], low), True),
        split(members.shape, b.block),
    )
    return _probe(b, table, low)


def locate(b: ScatterBackend, members: Array, low: int, high: int) -> Probe:
    count = members.shape[0]
    dtype = position_dtype(count)
    table = b.full(high - low + 2, count, dtype)
    b.scatter_min(table, offsets(b, members, low), b.cast(b.arange(count), dtype))
    table |= -b.cast(table == count, dtype)
    return _probe(b, table, low)


def offsets(b: ScatterBackend, keys: Array, low: int) -> Array:
    """A new int64 array. The subtraction may wrap, but never into the table's range."""
    wide = b.cast(keys, Number.int64)
    if wide.dtype == keys.dtype:
        return keys - low
    wide -= low
    return wide


def _probe(b: ScatterBackend, table: Array, low: int) -> Probe:
    return lambda keys: b.take(table, b.clamp(offsets(b, keys, low), table.shape[0] - 1))
