"""Arrow's three layouts of strings and bytes, each as `Text`."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from .arrow_chunks import VALUES, Chunk, joined, joined_values
from .scattered_text import (
    BUFFER,
    INLINE_START,
    LENGTH,
    OFFSET,
    VIEW,
    Buffers,
    Once,
    ScatteredText,
    fields_of,
)
from .text import Text

_DATA = 2  # the number of the buffer of bytes; the first of several, for views
_INLINE_BYTES = 12  # the most that a view holds itself
_LONGEST_BUFFER = 2**31 - 1  # that a view can point into


def of_fixed_width(chunks: list[Chunk], width: int) -> Text:
    parts = [
        chunk.buffer(VALUES, np.uint8, chunk.stop * width)[chunk.start * width :]
        for chunk in chunks
    ]
    count = sum(chunk.size for chunk in chunks)
    starts = np.arange(count, dtype=np.int64) * width
    return Text(joined(parts, np.uint8), starts, np.full(count, width, np.int32))


def from_offsets(chunks: list[Chunk], offset_dtype: Any) -> Text:
    offsets = [chunk.offsets(offset_dtype) for chunk in chunks]
    buffers = [
        chunk.buffer(_DATA, np.uint8, int(own[-1]))[int(own[0]) :]
        for chunk, own in zip(chunks, offsets, strict=True)
    ]
    lengths = joined([np.diff(own) for own in offsets], np.int64)
    in_one_buffer = partial(_joined_offsets, buffers, offsets, lengths)
    sizes = np.array([len(buffer) for buffer in buffers], np.int64)
    if len(chunks) <= 1 or sizes.max() > _LONGEST_BUFFER:
        return in_one_buffer()
    addresses = np.array([buffer.ctypes.data for buffer in buffers], np.uint64)
    views = Once(partial(_views_of_offsets, offsets))
    return ScatteredText(Buffers(chunks, addresses, sizes, -1, views, Once(in_one_buffer)), lengths)


def _joined_offsets(
    buffers: list[np.ndarray], offsets: list[np.ndarray], lengths: np.ndarray
) -> Text:
    starts = []
    bytes_before = 0
    for buffer, own in zip(buffers, offsets, strict=True):
        shift = bytes_before - int(own[0])
        starts.append(np.add(own[:-1], shift, dtype=np.int64) if shift else own[:-1])
        bytes_before += len(buffer)
    return Text(joined(buffers, np.uint8), joined(starts, np.int64), lengths)


def _views_of_offsets(offsets: list[np.ndarray]) -> np.ndarray:
    """Return views that say only which chunk's buffer holds each string, and where."""
    views = np.empty(sum(len(own) - 1 for own in offsets), VIEW)
    rest = fields_of(views)
    for number, own in enumerate(offsets):
        fields, rest = rest[: len(own) - 1], rest[len(own) - 1 :]
        fields[:, BUFFER] = number
        np.subtract(own[:-1], own[0], out=fields[:, OFFSET], casting="unsafe")
    return views


def from_views(chunks: list[Chunk], nulls: np.ndarray | None) -> Text:
    raw = joined_values(chunks, VIEW)
    fields = fields_of(raw)
    lengths = fields[:, LENGTH].copy() if nulls is None else np.where(nulls, 0, fields[:, LENGTH])
    addresses, sizes = _buffers_of_views(chunks, fields, lengths)
    in_one_buffer = Once(partial(_joined_views, chunks, raw, lengths, addresses, sizes))
    buffers = Buffers(chunks, addresses, sizes, _INLINE_BYTES, Once(lambda: raw), in_one_buffer)
    return ScatteredText(buffers, lengths)


def _buffers_of_views(
    chunks: list[Chunk], fields: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the addresses and sizes of the buffers, each once however many chunks share it.

    The views of several chunks are a copy, and there the buffers are renumbered to match.
    """
    number_of: dict[tuple[int, int], int] = {}
    rows_before = 0
    for chunk in chunks:
        *addresses, address_of_sizes = chunk.array.buffers[_DATA:]
        sizes = chunk.memory(address_of_sizes, np.int64, len(addresses)).tolist()
        own_buffers = list(zip(addresses, sizes, strict=True))
        if len(chunks) == 1:
            return np.array(addresses, np.uint64), np.array(sizes, np.int64)
        numbers = [number_of.setdefault(buffer, len(number_of)) for buffer in own_buffers]
        rows = slice(rows_before, rows_before + chunk.size)
        rows_before = rows.stop
        if numbers != list(range(len(numbers))):
            renumbered = np.array(numbers, np.int32).take(fields[rows, BUFFER], mode="clip")
            np.copyto(fields[rows, BUFFER], renumbered, where=lengths[rows] > _INLINE_BYTES)
    addresses_and_sizes = np.array(list(number_of), np.uint64).reshape(-1, 2)
    return addresses_and_sizes[:, 0].copy(), addresses_and_sizes[:, 1].astype(np.int64)


def _joined_views(
    chunks: list[Chunk],
    raw: np.ndarray,
    lengths: np.ndarray,
    addresses: np.ndarray,
    sizes: np.ndarray,
) -> Text:
    """Put the views, which hold the short text, and the buffers end to end."""
    inline_starts = np.arange(INLINE_START, raw.nbytes, raw.itemsize, dtype=np.int64)
    is_long = lengths > _INLINE_BYTES
    if not is_long.any():
        return Text(raw.view(np.uint8), inline_starts, lengths)

    fields = fields_of(raw)
    places = zip(addresses.tolist(), sizes.tolist(), strict=True)
    buffers = [chunks[0].memory(address, np.uint8, size) for address, size in places]
    starts = (sizes.cumsum() - sizes).take(fields[:, BUFFER], mode="clip") + fields[:, OFFSET]
    starts = np.where(is_long, starts, starts[is_long.argmax()])  # short views hold text there
    # A slice shares the buffers of the whole column, and needs only a stretch of them.
    low = int(starts.min())
    stretch = _stretch(buffers, low, high=int(starts.max()) + int(lengths.max()))
    starts += raw.nbytes - low  # the views themselves come first
    data = joined([raw.view(np.uint8), *stretch], np.uint8)
    return Text(data, np.where(is_long, starts, inline_starts), lengths)


def _stretch(buffers: list[np.ndarray], low: int, high: int) -> list[np.ndarray]:
    """Return the parts of buffers, put end to end, that lie from `low` up to `high`."""
    parts = []
    start = 0
    for buffer in buffers:
        parts.append(buffer[max(low - start, 0) : max(high - start, 0)])
        start += len(buffer)
    return parts
