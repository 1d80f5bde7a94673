"""A gather in which -1 means that there is nothing to take."""

from __future__ import annotations

from .._backends import Backend
from .._dtypes import Array, DType


def entries_at(b: Backend, table: Array, dtype: DType, positions: Array) -> Array:
    """The entries at flat positions. What -1 gives is arbitrary, and the table may be empty."""
    if not table.shape[0]:
        return b.full((positions.shape[0], *table.shape[1:]), 0, dtype)
    return b.take(b.gathered(table), positions)


def filled(b: Backend, entries: Array, is_absent: Array, fill: Array) -> Array:
    """The entries, with `fill` for those that are absent. It is a scalar or one entry."""
    is_absent = b.reshape(is_absent, (is_absent.shape[0], *[1] * (entries.ndim - 1)))
    return b.xp.where(is_absent, fill, entries)
