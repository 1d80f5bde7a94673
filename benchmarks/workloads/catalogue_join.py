"""Join two catalogues by 64-bit ID."""

import numpy as np

import arrayset as aset


def load() -> tuple[np.ndarray, ...]:
    """Generated IDs. One survey stores them signed and the other unsigned."""
    rng = np.random.default_rng(0)
    ids = rng.integers(2**60, 2**62, 1_500_000)
    return ids[:1_000_000], rng.permutation(ids[500_000:]).astype("uint64")


def with_arrayset(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For each row of the left catalogue, its row in the right one, or -1."""
    return aset.index_of(left, right)


def by_hand(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    right = right.astype("int64")  # otherwise searchsorted rounds both to float64
    order = np.argsort(right)
    rows = order[np.minimum(np.searchsorted(right[order], left), len(right) - 1)]
    return np.where(right[rows] == left, rows, -1)
