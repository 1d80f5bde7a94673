"""A short way for one block of plain data whose values can serve as their own keys.

Operands, keys and blocks cost as much to set up as ten passes over 10,000 elements.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np

from .._algorithms.compare import Comparison
from .._backends import NUMPY
from .._backends.views import plain_views
from .._blocks import Keys
from .._dtypes import Array
from .._engine import Fields, Index
from .._engine.grouping.portable import group_by_sorting
from .._keys.encoding import LIKE_WORDS, has_exact_equality
from .._keys.text import compares_exactly
from .._plan import compares_in_one_block, compares_values, indexes_elements
from .._plan.grouping import GROUP_SAMPLING_SIZE

_WORDS = frozenset(map(np.dtype, np.typecodes["Integer"]))
_INTEGERS = frozenset(map(np.dtype, np.typecodes["AllInteger"]))  # NumPy sorts them as they are
_INT, _ONLY_WORDS = frozenset({int}), Fields()


def contains_without_keys(
    elements: Any, members: Any, invert: Any, may_index: bool
) -> Array | None:
    """`isin`, or None if the operands need the full engine. A Lookup has its own index."""
    wrap = None
    if type(elements) is not np.ndarray:
        if (views := plain_views(elements, members)) is None:
            return None
        elements, members, wrap = views
    elif type(members) is list and may_index:
        members = _as_integers(members, elements.dtype)
    if type(members) is not np.ndarray:
        return None
    dtype, sizes = elements.dtype, (elements.size, members.size)
    if dtype != members.dtype or 0 in sizes:
        return None
    if _compares(members, elements.size):
        found = Comparison(NUMPY, members.ravel(), positions=False).find(elements.ravel())
    elif may_index and dtype in _WORDS and sizes[0] <= NUMPY.block:
        if indexes_elements("host", *sizes, None):
            return None
        index = Index(NUMPY, Keys(members.ravel()), elements.size, positions=False)
        found = index.build().find(Keys(elements.ravel()))
    else:
        return None
    found = (np.invert(found, out=found) if invert else found).reshape(elements.shape)
    return found if wrap is None else wrap(found)


def distinct_without_keys(x: Any) -> Array | None:
    """`unique`, or None if the operand needs the full engine."""
    if type(x) is np.ndarray and x.dtype in _INTEGERS and 0 < x.size < GROUP_SAMPLING_SIZE:
        return group_by_sorting(NUMPY, x.ravel(), _ONLY_WORDS).words
    return None


def shared_without_keys(first: Any, second: Any) -> Array | None:
    """`intersect1d`, likewise."""
    is_small = type(first) is type(second) is np.ndarray and first.size < GROUP_SAMPLING_SIZE
    if not is_small or first.dtype not in _INTEGERS:
        return None
    if (found := contains_without_keys(first, second, False, True)) is None:
        return None
    shared = first[found].ravel()
    return distinct_without_keys(shared) if len(shared) > 1 else shared


def _as_integers(items: list[Any], dtype: np.dtype[Any]) -> np.ndarray | None:
    if dtype in _INTEGERS and _INT.issuperset(map(type, items)):
        with suppress(OverflowError):
            return np.array(items, dtype)
    return None


def _compares(members: np.ndarray, elements: int) -> bool:
    dtype, count = members.dtype, members.size
    if dtype in LIKE_WORDS:
        return compares_in_one_block(elements, count, dtype.itemsize, NUMPY.block)
    return (
        count <= elements <= NUMPY.block // (dtype.itemsize // 32 or 1)
        and compares_values(elements, count, dtype.kind)
        and (compares_exactly(dtype, members) if dtype.kind == "T" else has_exact_equality(dtype))
    )
