"""Recall@k: the share of each user's relevant items that were recommended."""

import numpy as np

import arrayset as aset


def load() -> tuple[np.ndarray, ...]:
    """Generated items for 50,000 users: 10 relevant each, and the top 20 recommended."""
    rng = np.random.default_rng(0)
    return rng.zipf(1.3, (50_000, 10)) % 10**6, rng.zipf(1.3, (50_000, 20)) % 10**6


def with_arrayset(relevant: np.ndarray, recommended: np.ndarray) -> np.ndarray:
    return aset.isin(relevant, recommended, batch_dims=1).sum(1) / relevant.shape[1]


def by_hand(relevant: np.ndarray, recommended: np.ndarray) -> np.ndarray:
    hits = (relevant[:, :, None] == recommended[:, None, :]).any(2)
    return hits.sum(1) / relevant.shape[1]
