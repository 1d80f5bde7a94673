"""A short way to "compare" for plain data that needs no keys and no blocks.

Operands, keys and blocks cost as much to set up as ten passes over 10,000 elements.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from .._algorithms import compare
from .._backends import NUMPY
from .._dtypes import Array
from .._plan import compares_in_one_block

# The dtypes whose own `==` is exact and fast.
_SELF_KEYED = frozenset(map(np.dtype, "?" + np.typecodes["AllInteger"] + "fd"))


def contains_without_keys(elements: Any, members: Any) -> Array | None:
    """Whether each element is a member, or None if the operands need the full engine."""
    if type(elements) is not np.ndarray or type(members) is not np.ndarray:
        return None
    if elements.dtype != members.dtype or elements.dtype not in _SELF_KEYED:
        return None
    sizes = elements.size, members.size
    if 0 in sizes or not compares_in_one_block(*sizes, elements.itemsize, NUMPY.block):
        return None
    return compare.contains(NUMPY, members.ravel())(elements.ravel()).reshape(elements.shape)
