"""A short way for plain data, mostly of one block, whose values can serve as their own keys.

Operands, keys and blocks cost as much to set up as ten passes over 10,000 elements.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Literal

import numpy as np

from .._backends import NUMPY
from .._backends.views import VIEWERS
from .._blocks import Keys
from .._core import Fields, Index
from .._core.grouping.portable import sort_and_mask
from .._core.probes.compare import Comparison
from .._dtypes import Array
from .._keys.encoding import LIKE_WORDS, has_exact_equality
from .._keys.numpy_text import compares_exactly
from .._plan import compares_in_one_block, compares_values, indexes_elements, values_in_a_block
from .._plan.grouping import sorts_outright

_WORDS = frozenset(map(np.dtype, np.typecodes["Integer"]))
_INTEGERS = frozenset(map(np.dtype, np.typecodes["AllInteger"]))
_NEGATIVE_ZERO = {np.dtype(f"f{n}"): np.array(-0.0, f"f{n}").view(f"i{n}")[()] for n in (4, 8)}
_SORTABLE = _INTEGERS | _NEGATIVE_ZERO.keys()
_INT, _ONLY_WORDS, _ORDER = frozenset({int}), Fields(), Fields(first=True)

# The values in both operands, only in the first, or in either one but not the other.
Overlap = Literal["both", "first", "either"]


def contains_without_keys(
    elements: Any, members: Any, invert: Any, may_index: bool
) -> Array | None:
    """`isin`, or None if the operands need the full engine. A Lookup has its own index."""
    wrap = None
    if type(elements) is not np.ndarray:
        viewer = VIEWERS.get(type(elements))
        if viewer is None or (views := viewer(elements, members)) is None:
            return None
        elements, members, wrap = views
    elif type(members) is list and may_index:
        members = _as_integers(members, elements.dtype)
    if type(members) is not np.ndarray:
        return None
    dtype, count = elements.dtype, elements.size
    if dtype != members.dtype or not (count and members.size):
        return None
    if _compares(members, count):
        found = Comparison(NUMPY, members.ravel(), False).find(elements.ravel())
    elif may_index and dtype in _WORDS and count <= NUMPY.block:
        if indexes_elements("host", count, members.size, None):
            return None
        index = Index(NUMPY, Keys(members.ravel()), count, positions=False)
        found = index.build().find(Keys(elements.ravel()))
    else:
        return None
    found = np.invert(found, out=found) if invert else found
    found = found if elements.ndim == 1 else found.reshape(elements.shape)
    return found if wrap is None else wrap(found)


def distinct_without_keys(*arrays: Any) -> Array | None:
    """`unique` of the arrays together, or None if they need the full engine."""
    if not _sort_as_they_are(arrays):
        return None
    return _distinct(arrays[0].ravel() if len(arrays) == 1 else np.concatenate(arrays, axis=None))


def _distinct(x: np.ndarray) -> Array | None:
    _, ordered, starts = sort_and_mask(NUMPY, x, _ONLY_WORDS, overwrite=False)
    return NUMPY.compress(ordered, starts) if ordered[-1] == ordered[-1] else None  # NaN is last


def combined_without_keys(first: Any, second: Any, wanted: Overlap) -> Array | None:
    """A set operation: once the two sides' distinct values are merged, the shared ones repeat."""
    if not _sort_as_they_are((first, second), matches=2 if wanted == "either" else 1):
        return None
    if (own := _distinct(first.ravel())) is None or (other := _distinct(second.ravel())) is None:
        return None
    order, ordered, starts = sort_and_mask(NUMPY, np.concatenate((own, other)), _ORDER, False)
    if wanted == "both":
        return NUMPY.compress(ordered, ~starts)
    starts[:-1] &= starts[1:]
    return NUMPY.compress(ordered, starts if wanted == "either" else starts & (order < len(own)))


def _sort_as_they_are(arrays: tuple[Any, ...], matches: int = 0) -> bool:
    for x in arrays:
        if type(x) is not np.ndarray or not sorts_outright(x.size, x.dtype.kind, matches):
            return False
        if x.dtype not in _SORTABLE or x.dtype != arrays[0].dtype:
            return False
        # A fast sort may turn one zero into the other. The bits of -0.0 are the least integer.
        zero = _NEGATIVE_ZERO.get(x.dtype)
        if zero is not None and (NUMPY.flushes_subnormals or x.view(zero.dtype).min() == zero):
            return False
    return True


def _as_integers(items: list[Any], dtype: np.dtype[Any]) -> np.ndarray | None:
    if dtype in _INTEGERS and _INT.issuperset(map(type, items)):
        with suppress(OverflowError):
            return np.array(items, dtype)
    return None


def _compares(members: np.ndarray, elements: int) -> bool:
    dtype, count = members.dtype, members.size
    if dtype in LIKE_WORDS and not (dtype.kind == "f" and NUMPY.flushes_subnormals):
        return compares_in_one_block(elements, count, dtype.itemsize, NUMPY.block)
    return (
        count <= elements <= values_in_a_block(dtype.itemsize, NUMPY.block)
        and compares_values(elements, count, dtype.kind)
        and (compares_exactly(dtype, members) if dtype.kind == "T" else has_exact_equality(dtype))
    )
