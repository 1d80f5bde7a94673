"""Index a table by the key itself. Its last entry answers for keys outside the range."""

from __future__ import annotations

from .._backends import ScatterBackend
from .._blocks import Block, Stream, each
from .._dtypes import Array, Number
from .common import Probe, position_dtype


def contains(b: ScatterBackend, members: Stream, low: int, high: int, *, inside: bool) -> Probe:
    """Members outside the range are ignored; `inside` promises that there are none."""
    table = b.full(high - low + 2, False, Number.bool)

    def mark(block: Block) -> None:
        keys, valid = members.read(block)
        keys = keys if valid is None else b.take(keys, b.nonzero(valid))
        b.scatter(table, offsets(b, keys, low) if inside else _slots(b, keys, low, high), True)

    each(b, mark, members.blocks())
    table[-1:] = False
    return lambda keys: b.take(table, _slots(b, keys, low, high))


def locate(b: ScatterBackend, members: Array, low: int, high: int) -> Probe:
    count = members.shape[0]
    dtype = position_dtype(count)
    table = b.full(high - low + 2, count, dtype)
    b.scatter_min(table, offsets(b, members, low), b.cast(b.arange(count), dtype))
    table |= -b.cast(table == count, dtype)
    return lambda keys: b.take(table, _slots(b, keys, low, high))


def offsets(b: ScatterBackend, keys: Array, low: int) -> Array:
    """A new int64 array. The subtraction may wrap, but never into the table's range."""
    wide = b.cast(keys, Number.int64)
    if wide.dtype == keys.dtype:
        return keys - low
    wide -= low
    return wide


def _slots(b: ScatterBackend, keys: Array, low: int, high: int) -> Array:
    span, slots = high - low + 1, offsets(b, keys, low)
    return slots if span == 1 << b.dtype_of(keys).bits else b.clamp(slots, span)
