"""Data in the form that it is kept in, which stands for a NumPy array that is seldom made."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import numpy as np


class Packed:
    """A stand-in for a NumPy array. It can be sliced and gathered; anything else unpacks it."""

    dtype: np.dtype[Any]
    flags = SimpleNamespace(c_contiguous=False)  # so that it is gathered by indexing

    def __len__(self) -> int:
        raise NotImplementedError

    def __getitem__(self, where: Any) -> Any:
        raise NotImplementedError

    def unpack(self) -> np.ndarray:
        """Make the NumPy array that this stands for."""
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self),)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.unpack(), dtype)

    def astype(self, dtype: Any, copy: bool = True) -> np.ndarray:
        return self.unpack().astype(dtype, copy=copy)

    def reshape(self, shape: Any) -> Any:
        is_same = self.ndim == 1 and shape in (-1, (-1,), self.shape)
        return self if is_same else self.unpack().reshape(shape)
