"""Columns and frames that were read once and are kept, without their library's container."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, slots=True, eq=False)
class HeldColumn:
    """The values of a column, and what else a call would have asked of its container."""

    values: Any  # a `Column`, codes, or an array
    by_polars: bool = False  # its strings come back with a fixed width, and a struct is as a frame
    unit: Any = None
    level_names: list[Any] | None = None  # of a MultiIndex
    # For it, or for each level: whether its owner chose the dtype `object`, which promises no kind.
    is_object: tuple[bool, ...] = (False,)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype)


@dataclass(frozen=True, slots=True, eq=False)
class HeldFrame:
    """The columns of a frame. The other fields hold what `frames` found out about it."""

    columns: list[HeldColumn]
    column_names: list[Any]
    shape: tuple[int, int]
    is_uniform: bool
    by_pandas: bool
    as_objects: bool

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.columns, dtype).T.reshape(self.shape)
