"""Arrow's buffers as NumPy arrays, read in place by the layouts of its C data interface.

nanoarrow imports and releases the arrays. Its views are not used: they refuse list views, small
decimals, and Polars' nulls and 128-bit integers.
"""

from __future__ import annotations

from itertools import accumulate
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from .._threads import parallel_map

_THREADED_JOIN = 1 << 20  # values, from which chunks are joined on threads

# The numbers of an array's buffers.
_VALIDITY = 0
VALUES = 1  # or offsets, or string views


class Chunk(NamedTuple):
    """A range of rows of one Arrow array."""

    owner: Any  # the exported array, whose release frees the arrays inside it
    array: Any
    start: int  # counted in the buffers, so it includes the array's offset
    stop: int

    @classmethod
    def whole(cls, owner: Any, array: Any) -> Chunk:
        return cls(owner, array, array.offset, array.offset + len(array))

    @property
    def size(self) -> int:
        return self.stop - self.start

    @property
    def may_have_nulls(self) -> bool:
        return bool(self.array.null_count and self.array.buffers[_VALIDITY])

    def child(self, number: int, start: int, stop: int) -> Chunk:
        """Return a range of an inner array: the items of lists, or a field of structs."""
        array = self.array.child(number)
        return Chunk(self.owner, array, array.offset + start, array.offset + stop)

    def memory(self, address: int, dtype: Any, count: int) -> np.ndarray:
        """Return so many items at an address, as an array that keeps the exported memory alive."""
        return memory_at(address, count * np.dtype(dtype).itemsize, owner=self).view(dtype)

    def buffer(self, number: int, dtype: Any, count: int) -> np.ndarray:
        """Return the first items of a buffer."""
        return self.memory(self.array.buffers[number], dtype, count)

    def values(self, dtype: Any, number: int = VALUES) -> np.ndarray:
        return self.buffer(number, dtype, self.stop)[self.start :]

    def offsets(self, dtype: Any) -> np.ndarray:
        """Return where each row's text or items start, and then where the last row's end."""
        return self.buffer(VALUES, dtype, self.stop + 1)[self.start :]

    def bits(self, number: int) -> np.ndarray:
        """Return a bool per row, from a buffer that has a bit for each."""
        packed = self.buffer(number, np.uint8, (self.stop + 7) // 8)[self.start // 8 :]
        flags = np.unpackbits(packed, bitorder="little").view(bool)
        first = self.start % 8
        return flags[first : first + self.size]

    def nulls(self) -> np.ndarray:
        return ~self.bits(_VALIDITY) if self.may_have_nulls else np.zeros(self.size, bool)


def memory_at(address: int, size: int, owner: Any) -> np.ndarray:
    """Return so many bytes as a read-only array, which keeps their owner alive."""
    if not size:  # the address may be null
        return np.empty(0, np.uint8)
    interface = {"data": (address, True), "shape": (size,), "typestr": "|u1", "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def identity_of(array: Any) -> tuple[Any, ...]:
    """Return what is equal for two exports of the same memory, while both are alive."""
    inner = [*array.children] if array.dictionary is None else [array.dictionary]
    return array.offset, len(array), array.buffers, *map(identity_of, inner)


def joined(parts: list[np.ndarray], dtype: Any) -> np.ndarray:
    """Put arrays end to end. A single one is returned as it is, whatever its dtype."""
    if len(parts) == 1:
        return parts[0]
    edges = list(accumulate(map(len, parts), initial=0))
    if edges[-1] < _THREADED_JOIN:
        return np.concatenate([np.empty(0, dtype), *parts])
    result = np.empty(edges[-1], dtype)

    def copy_part(number: int) -> None:
        np.copyto(result[edges[number] : edges[number + 1]], parts[number])

    # Fresh pages cost more than the copy, and threads can share that cost.
    parallel_map(copy_part, range(len(parts)))
    return result


def joined_values(chunks: list[Chunk], dtype: Any) -> np.ndarray:
    return joined([chunk.values(dtype) for chunk in chunks], dtype)


def joined_nulls(chunks: list[Chunk]) -> np.ndarray | None:
    """Return which rows are null, or None if none is."""
    if not any(chunk.may_have_nulls for chunk in chunks):
        return None
    nulls = joined([chunk.nulls() for chunk in chunks], bool)
    return nulls if nulls.any() else None
