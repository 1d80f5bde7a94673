"""Encode labels as integers. NaN is a category of its own, and unseen values give -1."""

import numpy as np
from sklearn.datasets import load_digits

import arrayset as aset


def load() -> tuple[np.ndarray, ...]:
    """Pixel values of scikit-learn's digits. The gaps are generated, and training sees no 16."""
    values = load_digits().data.ravel().astype("float32")
    values[np.random.default_rng(0).random(values.size) < 0.05] = np.nan
    return values[:20_000][values[:20_000] != 16], values[20_000:]


def with_arrayset(train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return aset.index_of(test, aset.unique(train), equal_nan=True)


def by_hand(train: np.ndarray, test: np.ndarray) -> np.ndarray:
    categories = np.unique(train)
    codes = np.minimum(np.searchsorted(categories, test), len(categories) - 1)
    seen = (categories[codes] == test) | (np.isnan(categories[codes]) & np.isnan(test))
    return np.where(seen, codes, -1)
