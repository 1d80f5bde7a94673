"""Integers of any width, as decimals and Polars' 128-bit integers have them.

One that fits a word is an int64. A wider one is a row of int64 in two's complement, with the least
significant word first.
"""

from __future__ import annotations

from decimal import Decimal
from functools import partial
from uuid import UUID

import numpy as np

from .._dtypes import object_array
from .logical_type import LogicalType

_FIRST_FEW = 256  # rows that are looked at before a pass over all
_SIGN_SHIFT = 63


def decimal_type(scale: int) -> LogicalType:
    return LogicalType("decimal", partial(as_decimals, scale=scale), scale=scale)


def word_count(integers: np.ndarray) -> int:
    return 1 if integers.ndim == 1 else integers.shape[1]


def narrowed(rows: np.ndarray) -> np.ndarray:
    """Drop the leading words that only repeat the sign in every row."""
    while (
        rows.shape[1] > 1 and _repeats_sign(rows[:_FIRST_FEW]).all() and _repeats_sign(rows).all()
    ):
        rows = rows[:, :-1]
    return rows[:, 0] if rows.shape[1] == 1 else rows


def _repeats_sign(rows: np.ndarray) -> np.ndarray:
    return rows[:, -1] == rows[:, -2] >> _SIGN_SHIFT


def resized(integers: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the integers with so many words each, and where they fit (None: everywhere)."""
    rows = integers.reshape(len(integers), word_count(integers))
    kept, dropped = rows[:, :words], rows[:, words:]
    if kept.shape[1] < words:
        signs = (kept[:, -1:] >> _SIGN_SHIFT).repeat(words - kept.shape[1], axis=1)
        kept = np.hstack([kept, signs])
    fits = (dropped == kept[:, -1:] >> _SIGN_SHIFT).all(axis=1) if dropped.shape[1] else None
    return kept[:, 0] if words == 1 else kept, fits


def as_ints(integers: np.ndarray) -> np.ndarray:
    """Return Python's integers."""
    if integers.ndim == 1:
        return integers.astype(object)
    return object_array(
        int.from_bytes(row, "little", signed=True) for row in _bytes_of_rows(integers)
    )


def as_decimals(integers: np.ndarray, scale: int) -> np.ndarray:
    return object_array(Decimal(f"{integer}e{-scale}") for integer in as_ints(integers).tolist())


def _as_uuids(rows: np.ndarray) -> np.ndarray:
    return object_array(UUID(bytes=row) for row in _bytes_of_rows(rows))


def _bytes_of_rows(rows: np.ndarray) -> list[bytes]:
    return np.ascontiguousarray(rows).view(f"V{8 * rows.shape[1]}").ravel().tolist()


WIDE_INTEGER = LogicalType("decimal", as_ints, is_integer=True)
UUIDS = LogicalType("uuid", _as_uuids)
