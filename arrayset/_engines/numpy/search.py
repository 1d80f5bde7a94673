"""Putting words in order so that they can be searched, without a sort where they are already."""

from __future__ import annotations

import numpy as np

from ..._backends import NUMPY
from ..._dtypes import Array
from ..._plan.grouping import is_small
from .sorting import stable_order


def order_of_words(words: Array) -> tuple[Array, Array] | None:
    """The stable argsort and the sorted words. None where a plain argsort is as good."""
    if words.dtype.kind != "i" or is_small(len(words)):
        return None
    if not np.any(words[1:] < words[:-1]):
        return NUMPY.arange(len(words)), words
    return stable_order(words, *NUMPY.bounds(words))
