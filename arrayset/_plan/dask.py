"""Whether a Dask graph shares a set or partitions it."""

from __future__ import annotations


def shares_set(set_bytes: float, chunk_bytes: int) -> bool:
    """Whether every Dask worker gets the whole set. Prepared, it takes four times its bytes."""
    return bool(4 * set_bytes <= chunk_bytes)  # False if the size is unknown
