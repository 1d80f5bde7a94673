"""Arrays on disk, such as HDF5's and Zarr's, read a block at a time."""

from __future__ import annotations

import math
import threading
from functools import lru_cache, partial
from typing import Any

import numpy as np

from .packed import Packed

_SMALL = 1 << 17  # elements that are simply read
_LEAST_SLAB_BYTES = 1 << 22  # the least that is read at once
_MOST_SLAB_BYTES = 1 << 25  # the most that is kept of one read


def is_stored(data: Any) -> bool:
    """Whether the data is a large array that gives plain NumPy arrays when it is sliced."""
    dtype = getattr(data, "dtype", None)
    if not isinstance(dtype, np.dtype) or dtype.kind not in "biufcMmS":
        return False
    sliceable = hasattr(type(data), "__getitem__") and hasattr(data, "shape")
    if not sliceable or math.prod(data.shape) <= _SMALL:
        return False
    sample = data[(slice(1),) * len(data.shape)]  # a reader may mask or scale what it returns
    return type(sample) is np.ndarray and sample.dtype == dtype


class Stored(Packed):
    """An array on disk. An index that ends in `...` reads one block, and any other reads it all.

    A compressed chunk is decoded whole, so blocks are cut from slabs: runs of rows that are made
    of whole chunks. The last two slabs are kept.
    """

    def __init__(self, source: Any) -> None:
        self.dtype = source.dtype
        self._source = source
        self._shape = tuple(source.shape)
        self.strides = (0,) * len(self._shape)
        self._lock = threading.Lock()  # few readers are safe in threads
        self._whole: np.ndarray | None = None
        self._slab_rows = _rows_per_slab(source)
        # The cache must not refer to `self`, or the slabs would outlive the call in a cycle.
        self._slab = lru_cache(maxsize=2)(partial(_read_slab, source, self._slab_rows))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def __len__(self) -> int:
        return self._shape[0]

    def __getitem__(self, where: Any) -> np.ndarray:
        is_block = isinstance(where, tuple) and len(where) > 1 and where[-1] is ...
        if self._whole is not None or not is_block:
            return self.unpack()[where]
        rows, *within_row = where[:-1]
        if not self._slab_rows:
            with self._lock:
                return _unmasked(self._source[(rows, *within_row) if within_row else rows])
        if isinstance(rows, slice):
            return self._rows_from_slabs(rows)
        slab_number, row = divmod(rows, self._slab_rows)
        with self._lock:
            return self._slab(slab_number)[(row, *within_row)]

    def _rows_from_slabs(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(len(self))
        height = self._slab_rows
        parts = []
        with self._lock:
            for slab_start in range(start - start % height, stop, height):
                slab = self._slab(slab_start // height)
                parts.append(slab[max(start - slab_start, 0) : stop - slab_start])
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def unpack(self) -> np.ndarray:
        with self._lock:
            if self._whole is None:
                self._whole = _unmasked(self._source[:])
            return self._whole


def _rows_per_slab(source: Any) -> int:
    """Return the height of a slab, or 0 if the source has no chunks or they are too large."""
    chunks = getattr(source, "chunks", None)
    if not isinstance(chunks, tuple) or not isinstance(chunks[0], int):
        return 0
    chunk_rows = chunks[0]
    layer_bytes = chunk_rows * math.prod(source.shape[1:]) * source.dtype.itemsize
    if not 0 < layer_bytes <= _MOST_SLAB_BYTES:
        return 0
    return chunk_rows * math.ceil(_LEAST_SLAB_BYTES / layer_bytes)


def _read_slab(source: Any, height: int, number: int) -> np.ndarray:
    return _unmasked(source[number * height : (number + 1) * height])


def _unmasked(values: Any) -> np.ndarray:
    """Return what was read as a plain array. Raise if that would lose a mask."""
    if np.ma.is_masked(values):
        raise TypeError(
            "an array on disk masks only some of its slices; read it first, as x[:] does"
        )
    return np.asarray(values)
