"""Keep one point of a cloud for each occupied voxel."""

import numpy as np
from skimage import data

import arrayset as aset


def load() -> tuple[np.ndarray, ...]:
    """The pixels of scikit-image's astronaut photograph, as points in colour space."""
    return (data.astronaut().reshape(-1, 3).astype("int32"),)


def with_arrayset(points: np.ndarray) -> np.ndarray:
    return points[~aset.duplicated(points // 4, axis=0)]


def by_hand(points: np.ndarray) -> np.ndarray:
    _, first = np.unique(points // 4, axis=0, return_index=True)
    return points[np.sort(first)]
