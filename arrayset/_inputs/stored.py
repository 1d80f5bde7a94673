"""Arrays on disk, such as HDF5's and Zarr's, read and written a tile at a time."""

from __future__ import annotations

import math
import threading
from typing import Any

import numpy as np

from .._blocks import IndexInTile, OnDisk
from .packed import Packed

_SMALL = 1 << 17  # elements that are simply read


def is_stored(data: Any) -> bool:
    """Whether the data is a large array that gives plain NumPy arrays when it is sliced."""
    dtype = getattr(data, "dtype", None)
    if not isinstance(dtype, np.dtype) or dtype.kind not in "biufcMmS":
        return False
    sliceable = hasattr(type(data), "__getitem__") and hasattr(data, "shape")
    if not sliceable or math.prod(data.shape) <= _SMALL:
        return False
    # A reader may mask or scale what it returns. An empty slice shows that, and decodes no chunk.
    sample = data[(slice(0, 0),) * len(data.shape)]
    return type(sample) is np.ndarray and sample.dtype == dtype


def is_stored_out(out: Any) -> bool:
    """Whether `out` is a chunked array that takes assignments and computes nothing by itself."""
    kind = type(out)
    if hasattr(kind, "__array_ufunc__") or not hasattr(kind, "__setitem__"):
        return False
    return hasattr(out, "chunks") and isinstance(getattr(out, "dtype", None), np.dtype)


class Stored(Packed, OnDisk):
    """An array on disk. The index of a block in a tile reads that tile; any other reads it all."""

    def __init__(self, source: Any) -> None:
        self.dtype = source.dtype
        self._source = source
        self._shape = tuple(source.shape)
        self.chunk_shape = _chunk_shape(getattr(source, "chunks", None), self._shape)
        self.strides = (0,) * len(self._shape)
        self._lock = threading.Lock()  # few readers are safe in threads
        self._whole: np.ndarray | None = None
        self._tiles: dict[tuple[tuple[int, int], ...], np.ndarray] = {}  # only the last one read

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def __len__(self) -> int:
        return self._shape[0]

    def __getitem__(self, where: Any) -> np.ndarray:
        if self._whole is not None or not isinstance(where, IndexInTile):
            return self.unpack()[where]
        bounds = tuple((span.start, span.stop) for span in where.tile)
        with self._lock:
            if bounds not in self._tiles:
                self._tiles.clear()
                self._tiles[bounds] = _unmasked(self._source[where.tile])
            return self._tiles[bounds][where.within_tile]

    def unpack(self) -> np.ndarray:
        with self._lock:
            if self._whole is None:
                self._tiles.clear()
                self._whole = _unmasked(self._source[:])
            return self._whole


class StoredOut(OnDisk):
    """An array on disk that a result is written to, with its axes in any order."""

    def __init__(self, target: Any, axes: tuple[int, ...] | None = None) -> None:
        shape = tuple(target.shape)
        self._target = target
        self._axes = tuple(range(len(shape))) if axes is None else axes  # the target's, in order
        self.dtype = target.dtype
        self.ndim = len(shape)
        # Zarr may keep many chunks in one shard, which is written as a whole.
        unit = _chunk_shape(getattr(target, "shards", None) or target.chunks, shape)
        self.chunk_shape = tuple(unit[axis] for axis in self._axes)

    def transpose(self, axes: tuple[int, ...]) -> StoredOut:
        return StoredOut(self._target, tuple(self._axes[axis] for axis in axes))

    @property
    def T(self) -> StoredOut:
        return StoredOut(self._target, self._axes[::-1])

    def write(self, tile: tuple[slice, ...], values: np.ndarray) -> None:
        spans = dict(zip(self._axes, tile, strict=False))
        where = tuple(spans.get(axis, slice(None)) for axis in range(self.ndim))
        if values.size:
            self._target[where] = values.transpose(np.argsort(self._axes))


def _chunk_shape(chunks: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
    """Return the shape of a chunk. Where there are no regular chunks, any box is as good."""
    is_regular = isinstance(chunks, tuple) and all(isinstance(length, int) for length in chunks)
    return chunks if is_regular and len(chunks) == len(shape) else (1,) * len(shape)


def _unmasked(values: Any) -> np.ndarray:
    """Return what was read as a plain array. Raise if that would lose a mask."""
    if np.ma.is_masked(values):
        raise TypeError(
            "an array on disk masks only some of its slices; read it first, as x[:] does"
        )
    return np.asarray(values)
