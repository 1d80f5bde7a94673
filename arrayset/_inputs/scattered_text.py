"""Text that lies in several buffers, as Arrow's views and chunks do, and is left there."""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from .arrow_chunks import Chunk
from .text import Text

T = TypeVar("T")
# A view is four integers of 32 bits: the length, a prefix, the number of a buffer, and an offset
# in that buffer. Short text may instead fill the last three.
VIEW = np.dtype("V16")
LENGTH, BUFFER, OFFSET = 0, 2, 3
INLINE_START = 4  # the byte of a view at which short text begins


def fields_of(views: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(views).view(np.int32).reshape(-1, 4)


class Once(Generic[T]):
    """A value that the first thread to ask for it makes."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._made: list[T] = []
        self._lock = threading.Lock()

    def __call__(self) -> T:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
        return self._made[0]


class Buffers(NamedTuple):
    """Where the text of a whole column lies."""

    chunks: list[Chunk]  # which keep the memory alive
    addresses: np.ndarray
    sizes: np.ndarray
    inline_bytes: int  # the longest text that a view holds itself; -1 if none does
    views: Once[np.ndarray]
    joined: Once[Text]  # a copy in one buffer

    def bytes_at(self, numbers: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Gather from several buffers at once, through an array that spans all and their gaps."""
        if ((offsets < 0) | (offsets >= self.sizes.take(numbers))).any():
            raise ValueError("a string of an Arrow column lies outside its buffer")
        addresses = self.addresses.take(numbers).astype(np.int64) + offsets
        low, high = int(addresses.min()), int(addresses.max())
        return self.chunks[0].memory(low, np.uint8, high - low + 1)[addresses - low]


class ScatteredText(Text):
    """A compiled loop follows its `views`. NumPy calls need one buffer, so `data` is a copy."""

    def __init__(self, buffers: Buffers, lengths: np.ndarray, steps: tuple[Any, ...] = ()) -> None:
        """`steps` are the slices and gathers that lead from the whole column to these strings."""
        self.buffers = buffers
        self.lengths = lengths
        self._steps = steps

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, (self.data, self.starts, self.lengths)

    def __getitem__(self, where: Any) -> Text:
        return ScatteredText(self.buffers, self.lengths[where], (*self._steps, where))

    @cached_property
    def data(self) -> np.ndarray:  # type: ignore[override]
        return self.buffers.joined().data

    @cached_property
    def starts(self) -> np.ndarray:  # type: ignore[override]
        return reduce(operator.getitem, self._steps, self.buffers.joined().starts)

    @property
    def views(self) -> np.ndarray:
        """The fields of each string's view, in a contiguous row."""
        return fields_of(reduce(operator.getitem, self._steps, self.buffers.views()))

    def ends_in_nul(self) -> np.ndarray:
        views, buffers, lengths = self.views, self.buffers, self.lengths
        flags = np.zeros(len(self), bool)
        inline = np.flatnonzero((lengths > 0) & (lengths <= buffers.inline_bytes))
        flags[inline] = views.view(np.uint8)[inline, lengths[inline] + (INLINE_START - 1)] == 0

        others = np.flatnonzero(lengths > max(buffers.inline_bytes, 0))
        if len(others):
            last_offsets = views[others, OFFSET] + (lengths[others] - 1)
            flags[others] = buffers.bytes_at(views[others, BUFFER], last_offsets) == 0
        return flags

    def pieces(self) -> list[bytes]:
        views, buffers = self.views, self.buffers
        is_inline = self.lengths <= buffers.inline_bytes
        numbers = np.where(is_inline, -1, views[:, BUFFER]).tolist()
        inline_starts = np.arange(INLINE_START, views.nbytes, VIEW.itemsize)
        starts = np.where(is_inline, inline_starts, views[:, OFFSET])
        memories = {-1: views.view(np.uint8).reshape(-1).data}
        for number in set(numbers) - {-1}:
            address, size = int(buffers.addresses[number]), int(buffers.sizes[number])
            memories[number] = buffers.chunks[0].memory(address, np.uint8, size).data
        places = zip(numbers, starts.tolist(), (starts + self.lengths).tolist(), strict=True)
        return [memories[number][start:stop].tobytes() for number, start, stop in places]
