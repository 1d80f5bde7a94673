"""Keep the bright regions of a segmentation, and number them from 1."""

import numpy as np
from skimage import data, measure, segmentation

import arrayset as aset


def load() -> tuple[np.ndarray, ...]:
    """Superpixels of scikit-image's photograph of coins, and the labels of the bright ones."""
    image = data.coins()
    labels = segmentation.felzenszwalb(image, scale=20, min_size=10) + 1
    bright = [r.label for r in measure.regionprops(labels, image) if r.intensity_mean > 100]
    return labels, np.array(bright)


def with_arrayset(labels: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return aset.remap(labels, wanted, range(1, len(wanted) + 1), default=0)


def by_hand(labels: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    masked = np.where(np.isin(labels, wanted), labels, 0)
    return np.unique(masked, return_inverse=True)[1]
