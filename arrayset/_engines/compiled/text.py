"""Strings become rows of words, read where their library holds them.

The loops read through addresses, so each is told how many bytes lie there. No start, length or
buffer number, however wrong, makes one read beyond those.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import int32, int64, njit, uint8, uint64

from ..._dtypes import Array
from ..._inputs import Text
from ..._inputs.scattered_text import BUFFER, INLINE_START, OFFSET, ScatteredText, fields_of_views
from ..._keys.column_text import TOO_LONG
from .instructions import VECTOR_BYTES, byte_at, copy_vector
from .loading import kernel, reads, writes
from .probe import contiguous
from .rows import WORD

_VIEW_BYTES = 16
_VIEW_FIELDS = 4

# Without `_nrt=False`, each call would count references to its arrays.
_helper = njit(forceinline=True, _nrt=False)


def padded_rows(text: Text, row_bytes: int) -> Array:
    # A vector may be written beyond the end of a row, so the last needs room after it.
    out = np.empty(len(text) * row_bytes + VECTOR_BYTES, np.uint8)
    lengths = contiguous(text.lengths.astype(WORD, copy=False))
    if isinstance(text, ScatteredText):
        buffers = text.buffers
        pad_views.load(WORD)(
            contiguous(fields_of_views(text.views)).reshape(-1),
            lengths,
            buffers.inline_bytes,
            buffers.addresses,
            buffers.sizes,
            row_bytes,
            out,
        )
    else:
        starts = contiguous(text.starts.astype(WORD, copy=False))
        pad_stretches.load(WORD)(contiguous(text.data), starts, lengths, row_bytes, out)
    return out[:-VECTOR_BYTES].view("<i8").reshape(len(text), row_bytes // WORD.itemsize)


@_helper
def _write_row(
    address: Any, size: int, start: int, length: int, row: int, row_bytes: int, out: Array
) -> None:
    """Write the row of the string at `start` in a buffer of `size` bytes."""
    fits = uint64(length) < uint64(row_bytes)
    kept = length * fits
    begin = uint64(row * row_bytes)
    vectors_bytes = (row_bytes + VECTOR_BYTES - 1) & -VECTOR_BYTES
    if 0 <= start <= size - vectors_bytes:
        source, target = address + uint64(start), uint64(out.ctypes.data) + begin
        done = 0
        while done < row_bytes:
            still_kept = min(max(kept - done, 0), VECTOR_BYTES)
            copy_vector(source + uint64(done), still_kept, target + uint64(done))
            done += VECTOR_BYTES
    else:  # near the end of the buffer
        readable = min(kept, size - start) if 0 <= start <= size else 0
        for byte in range(row_bytes):
            value = byte_at(address + uint64(start + byte)) if byte < readable else uint8(0)
            out[begin + uint64(byte)] = value
    out[begin + uint64(row_bytes - 1)] = length if fits else TOO_LONG


@kernel(lambda word, position: (reads(uint8), reads(word), reads(word), int64, writes(uint8)))
def pad_stretches(data: Array, starts: Array, lengths: Array, row_bytes: int, out: Array) -> None:
    address = uint64(data.ctypes.data)
    for row in range(lengths.size):
        _write_row(address, data.size, starts[row], lengths[row], row, row_bytes, out)


@kernel(
    lambda word, position: (
        reads(int32),
        reads(word),
        int64,
        reads(int64),
        reads(int64),
        int64,
        writes(uint8),
    )
)
def pad_views(
    views: Array,
    lengths: Array,
    inline_bytes: int,
    addresses: Array,
    sizes: Array,
    row_bytes: int,
    out: Array,
) -> None:
    """Short and long strings come in any order, so a mask chooses between them, and no branch."""
    address_of_views, size_of_views = uint64(views.ctypes.data), views.size * views.itemsize
    last_buffer = uint64(sizes.size - 1)
    for row in range(lengths.size):
        length, fields = lengths[row], uint64(row * _VIEW_FIELDS)
        buffer = min(uint64(views[fields + uint64(BUFFER)]), last_buffer)
        if_inline = -int64(length <= inline_bytes)  # all bits set, or none
        address = _choose(if_inline, int64(address_of_views), addresses[buffer])
        size = _choose(if_inline, size_of_views, sizes[buffer])
        inline_start = row * _VIEW_BYTES + INLINE_START
        start = _choose(if_inline, inline_start, int64(views[fields + uint64(OFFSET)]))
        _write_row(uint64(address), size, start, length, row, row_bytes, out)


@_helper
def _choose(mask: int, if_set: int, otherwise: int) -> int:
    return otherwise ^ ((otherwise ^ if_set) & mask)
