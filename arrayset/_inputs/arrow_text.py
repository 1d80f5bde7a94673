"""Arrow's three layouts of strings and bytes, each as `Text`."""

from __future__ import annotations

from typing import Any

import numpy as np

from .arrow_chunks import VALUES, Chunk, joined, joined_values
from .scattered_text import BUFFER, LENGTH, OFFSET, VIEW, Buffers, ScatteredText, fields_of_views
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
    if len(chunks) <= 1 or max(map(len, buffers)) > _LONGEST_BUFFER:
        return _joined_offsets(buffers, offsets, lengths)
    places = [(buffer.ctypes.data, len(buffer)) for buffer in buffers]
    return ScatteredText(Buffers.of(chunks, places, 0), _views_of_offsets(offsets), lengths)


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
    rest = fields_of_views(views)
    for number, own in enumerate(offsets):
        fields, rest = rest[: len(own) - 1], rest[len(own) - 1 :]
        fields[:, BUFFER] = number
        np.subtract(own[:-1], own[0], out=fields[:, OFFSET], casting="unsafe")
    return views


def from_views(chunks: list[Chunk], nulls: np.ndarray | None) -> Text:
    views = joined_values(chunks, VIEW)
    fields = fields_of_views(views)
    lengths = fields[:, LENGTH].copy() if nulls is None else np.where(nulls, 0, fields[:, LENGTH])
    is_one = len(chunks) == 1
    places = _buffer_places(chunks[0]) if is_one else _merged_places(chunks, fields, lengths)
    return ScatteredText(Buffers.of(chunks, places, _INLINE_BYTES), views, lengths)


def _buffer_places(chunk: Chunk) -> list[tuple[int, int]]:
    """Return the address and the size of each buffer that a chunk's views may point into."""
    *addresses, address_of_sizes = chunk.array.buffers[_DATA:]
    sizes = chunk.memory(address_of_sizes, np.int64, len(addresses)).tolist()
    return list(zip(addresses, sizes, strict=True))


def _merged_places(
    chunks: list[Chunk], fields: np.ndarray, lengths: np.ndarray
) -> list[tuple[int, int]]:
    """List each buffer once, however many chunks share it, and renumber the views to match."""
    number_of: dict[tuple[int, int], int] = {}
    rows_before = 0
    for chunk in chunks:
        numbers = [number_of.setdefault(place, len(number_of)) for place in _buffer_places(chunk)]
        rows = slice(rows_before, rows_before + chunk.size)
        rows_before = rows.stop
        if numbers != list(range(len(numbers))):
            renumbered = np.array(numbers, np.int32).take(fields[rows, BUFFER], mode="clip")
            np.copyto(fields[rows, BUFFER], renumbered, where=lengths[rows] > _INLINE_BYTES)
    return list(number_of)
