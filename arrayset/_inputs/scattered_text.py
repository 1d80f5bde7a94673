"""Text that lies in several buffers, as Arrow's views and chunks do, and is left there."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .arrow_chunks import Chunk, memory_at
from .text import Text

# A view is four integers of 32 bits: the length, a prefix, the number of a buffer, and an offset
# in that buffer. Short text may instead fill the last three.
VIEW = np.dtype("V16")
LENGTH, BUFFER, OFFSET = 0, 2, 3
INLINE_START = 4  # the byte of a view at which short text begins


def fields_of_views(views: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(views).view(np.int32).reshape(-1, 4)


class Buffers(NamedTuple):
    """Where the text of a whole column lies. The last is empty, and stands for any that is not."""

    chunks: list[Chunk]  # which keep the memory alive
    addresses: np.ndarray
    sizes: np.ndarray
    inline_bytes: int  # the longest text that a view holds itself

    @classmethod
    def of(cls, chunks: list[Chunk], places: list[tuple[int, int]], inline_bytes: int) -> Buffers:
        """`places` holds the address and the size of each buffer."""
        addresses, sizes = np.array([*places, (0, 0)], np.int64).T.copy()
        return cls(chunks, addresses, sizes, inline_bytes)


class ScatteredText(Text):
    """Text that has a view for each string, and no `data` or `starts`: see `as_stretches`."""

    def __init__(self, buffers: Buffers, views: np.ndarray, lengths: np.ndarray) -> None:
        self.buffers = buffers
        self.views = views
        self.lengths = lengths

    def __repr__(self) -> str:
        return f"ScatteredText({len(self)} strings)"

    def __getitem__(self, where: Any) -> Text:
        return ScatteredText(self.buffers, self.views[where], self.lengths[where])

    def pieces(self) -> list[bytes]:
        return self.as_stretches().pieces()

    def windows(self, size: int) -> np.ndarray:
        text, readable = self._located()
        return text.windows_within(size, readable)

    def as_stretches(self) -> Text:
        text, _ = self._located()
        return text

    def ends_in_nul(self) -> np.ndarray:
        return self.as_stretches().ends_in_nul()

    def _located(self) -> tuple[Text, np.ndarray]:
        """Return the strings in an array that spans all buffers and the gaps between them.

        Also return how many bytes lie between each string's start and the end of its buffer.
        """
        buffers, lengths = self.buffers, self.lengths
        fields = fields_of_views(self.views)
        numbers, offsets = fields[:, BUFFER].astype(np.intp), fields[:, OFFSET]
        is_inline = lengths <= buffers.inline_bytes
        inline_starts = np.arange(INLINE_START, fields.nbytes, VIEW.itemsize, dtype=np.int64)
        addresses = buffers.addresses.take(numbers, mode="clip") + offsets
        readable = buffers.sizes.take(numbers, mode="clip") - offsets
        if is_inline.any():
            addresses = np.where(is_inline, inline_starts + fields.ctypes.data, addresses)
            readable = np.where(is_inline, fields.nbytes - inline_starts, readable)
        if ((lengths < 0) | (lengths > readable) | ((offsets < 0) & ~is_inline)).any():
            raise ValueError("a string of an Arrow column lies outside its buffer")
        if not len(self):
            return Text(np.empty(0, np.uint8), addresses, lengths), readable
        low = int(addresses.min())
        size = int((addresses + readable).max()) - low
        memory = memory_at(low, size, owner=(buffers, fields))
        return Text(memory, addresses - low, lengths), readable
