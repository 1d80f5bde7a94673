"""Arrow's three layouts of strings and bytes, each as `Text`."""

from __future__ import annotations

from typing import Any

import numpy as np

from .arrow_chunks import VALUES, Chunk, joined, joined_values
from .text import Text

_DATA = 2  # the number of the buffer of bytes; the first of several, for views
_INLINE_BYTES = 12  # the most that a view holds itself


def of_fixed_width(chunks: list[Chunk], width: int) -> Text:
    parts = [
        chunk.buffer(VALUES, np.uint8, chunk.stop * width)[chunk.start * width :]
        for chunk in chunks
    ]
    count = sum(chunk.size for chunk in chunks)
    starts = np.arange(count, dtype=np.int64) * width
    return Text(joined(parts, np.uint8), starts, np.full(count, width, np.int32))


def from_offsets(chunks: list[Chunk], offset_dtype: Any) -> Text:
    buffers, starts, lengths = [], [], []
    bytes_before = 0
    for chunk in chunks:
        offsets = chunk.offsets(offset_dtype)
        first, last = int(offsets[0]), int(offsets[-1])
        buffers.append(chunk.buffer(_DATA, np.uint8, last)[first:])
        shift = bytes_before - first
        starts.append(np.add(offsets[:-1], shift, dtype=np.int64) if shift else offsets[:-1])
        lengths.append(np.diff(offsets))
        bytes_before += last - first
    return Text(joined(buffers, np.uint8), joined(starts, np.int64), joined(lengths, np.int64))


def from_views(chunks: list[Chunk], nulls: np.ndarray | None) -> Text:
    """Find the text of views, which are four integers of 32 bits each.

    The first is the length. Short text fills the other three. For longer text, they are a prefix,
    the number of a buffer, and an offset in that buffer.
    """
    raw = joined_values(chunks, "V16")
    views = raw.view(np.int32).reshape(-1, 4)
    lengths = views[:, 0].copy() if nulls is None else np.where(nulls, 0, views[:, 0])
    inline_starts = np.arange(4, raw.nbytes, raw.itemsize, dtype=np.int64)
    is_long = lengths > _INLINE_BYTES
    if not is_long.any():
        return Text(raw.view(np.uint8), inline_starts, lengths)

    buffers, starts = _buffers_and_starts(chunks, views)
    starts = np.where(is_long, starts, starts[is_long.argmax()])  # short views hold text there
    # A slice shares the buffers of the whole column, and needs only a stretch of them.
    low = int(starts.min())
    stretch = _stretch(buffers, low, high=int(starts.max()) + int(lengths.max()))
    starts += raw.nbytes - low  # the views themselves come first
    data = joined([raw.view(np.uint8), *stretch], np.uint8)
    return Text(data, np.where(is_long, starts, inline_starts), lengths)


def _buffers_and_starts(
    chunks: list[Chunk], views: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return the buffers, each once however many chunks share it, and where each view points."""
    buffers: list[np.ndarray] = []
    start_of_buffer: dict[tuple[int, int], int] = {}
    bytes_before = rows_before = 0
    starts = views[:, 3].astype(np.int64)
    for chunk in chunks:
        *addresses, address_of_sizes = chunk.array.buffers[_DATA:]
        sizes = chunk.memory(address_of_sizes, np.int64, len(addresses)).tolist()
        own_buffers = list(zip(addresses, sizes, strict=True))
        for address, size in own_buffers:
            if (address, size) not in start_of_buffer:
                start_of_buffer[address, size] = bytes_before
                buffers.append(chunk.memory(address, np.uint8, size))
                bytes_before += size
        rows = slice(rows_before, rows_before + chunk.size)
        rows_before = rows.stop
        if own_buffers:
            own_starts = np.array([start_of_buffer[buffer] for buffer in own_buffers], np.int64)
            starts[rows] += own_starts.take(views[rows, 2], mode="clip")
    return buffers, starts


def _stretch(buffers: list[np.ndarray], low: int, high: int) -> list[np.ndarray]:
    """Return the parts of buffers, put end to end, that lie from `low` up to `high`."""
    parts = []
    start = 0
    for buffer in buffers:
        parts.append(buffer[max(low - start, 0) : max(high - start, 0)])
        start += len(buffer)
    return parts
