"""A short way for one block of plain data whose values can serve as their own keys.

Operands, keys and blocks cost as much to set up as ten passes over 10,000 elements.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from .._algorithms.compare import Comparison
from .._backends import NUMPY
from .._blocks import Keys
from .._dtypes import Array
from .._engine import Index
from .._keys.encoding import LIKE_WORDS, has_exact_equality
from .._keys.text import compares_exactly
from .._plan import compares_in_one_block, compares_values, indexes_elements

_WORDS = frozenset(map(np.dtype, np.typecodes["Integer"]))


def contains_without_keys(elements: Any, members: Any) -> Array | None:
    """Whether each element is a member, or None if the operands need the full engine."""
    if type(elements) is not np.ndarray or type(members) is not np.ndarray:
        return None
    dtype, sizes = elements.dtype, (elements.size, members.size)
    if dtype != members.dtype or 0 in sizes:
        return None
    if _compares(members, elements.size):
        found = Comparison(NUMPY, members.ravel(), positions=False).find(elements.ravel())
    elif dtype in _WORDS and sizes[0] <= NUMPY.block and not indexes_elements("host", *sizes, None):
        index = Index(NUMPY, Keys(members.ravel()), elements.size, positions=False)
        found = index.build().find(Keys(elements.ravel()))
    else:
        return None
    return found.reshape(elements.shape)


def _compares(members: np.ndarray, elements: int) -> bool:
    dtype, count = members.dtype, members.size
    if dtype in LIKE_WORDS:
        return compares_in_one_block(elements, count, dtype.itemsize, NUMPY.block)
    return (
        count <= elements <= NUMPY.block // (dtype.itemsize // 32 or 1)
        and compares_values(elements, count, dtype.kind)
        and (compares_exactly(dtype, members) if dtype.kind == "T" else has_exact_equality(dtype))
    )
