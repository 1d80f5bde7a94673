"""Arrays on disk, such as HDF5's and Zarr's, read a block at a time."""

from __future__ import annotations

import math
import threading
from functools import lru_cache
from typing import Any

import numpy as np

from .packed import Packed

_SMALL = 1 << 17  # elements that are simply read
_SLAB_BYTES = 1 << 22, 1 << 25  # the least that is read at once, and the most that is kept


def is_stored(data: Any) -> bool:
    dtype = getattr(data, "dtype", None)
    if not isinstance(dtype, np.dtype) or dtype.kind not in "biufcMmS":
        return False
    sliceable = hasattr(type(data), "__getitem__") and hasattr(data, "shape")
    if not sliceable or math.prod(data.shape) <= _SMALL:
        return False
    sample = data[(slice(1),) * len(data.shape)]  # a reader may mask or scale what it returns
    return type(sample) is np.ndarray and sample.dtype == dtype


class Stored(Packed):
    def __init__(self, source: Any) -> None:
        self._source, self.dtype, self._shape = source, source.dtype, tuple(source.shape)
        self.strides = (0,) * len(self._shape)
        self._lock = threading.Lock()  # few readers are safe in threads
        self._whole: np.ndarray | None = None
        # A compressed chunk is decoded whole, so blocks are cut from slabs of whole chunks.
        chunks = getattr(source, "chunks", None)
        height = chunks[0] if isinstance(chunks, tuple) and isinstance(chunks[0], int) else 0
        size = height * math.prod(self._shape[1:]) * self.dtype.itemsize
        least, most = _SLAB_BYTES
        rows = self._rows = height * -(-least // size) if 0 < size <= most else 0
        self._slab = lru_cache(2)(lambda number: source[number * rows : (number + 1) * rows])

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def __len__(self) -> int:
        return self._shape[0]

    def __getitem__(self, where: Any) -> np.ndarray:
        is_block = isinstance(where, tuple) and len(where) > 1 and where[-1] is ...
        if self._whole is not None or not is_block:
            return self.unpack()[where]
        first, *rest = where[:-1]
        with self._lock:
            if not self._rows:
                return _unmasked(self._source[where[:-1] if rest else first])
            if not isinstance(first, slice):
                return _unmasked(self._slab(first // self._rows))[(first % self._rows, *rest)]
            start, stop, _ = first.indices(len(self))
            parts = [
                _unmasked(self._slab(low // self._rows))[max(start - low, 0) : stop - low]
                for low in range(start - start % self._rows, stop, self._rows)
            ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def unpack(self) -> np.ndarray:
        with self._lock:
            if self._whole is None:
                self._whole = _unmasked(self._source[:])
            return self._whole


def _unmasked(values: Any) -> np.ndarray:
    if np.ma.is_masked(values):
        raise TypeError(
            "an array on disk masks only some of its slices; read it first, as x[:] does"
        )
    return np.asarray(values)
