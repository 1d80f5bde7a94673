"""A short way for plain arrays, mostly of one block, whose values can serve as their own keys.

Operands, keys and blocks cost as much to set up as ten passes over 10,000 elements. Each function
returns None if its arguments need them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._backends import NUMPY
from ..._backends.views import VIEWERS
from ..._core import Index
from ..._core.probes.compare import Comparison
from ..._core.small_calls import Overlap
from ..._dtypes import Array
from ..._keys import Keys
from ..._plan import HANDFUL, Plan, host
from ..._plan.grouping import sorts_outright
from .equality import LIKE_WORDS, has_exact_equality, text_compares_exactly

if TYPE_CHECKING:
    from .engine import NumpyEngine

_WORDS = frozenset(map(np.dtype, np.typecodes["Integer"]))
_INTEGERS = frozenset(map(np.dtype, np.typecodes["AllInteger"]))
_NEGATIVE_ZERO_BITS: dict[np.dtype[Any], np.integer[Any]] = {
    np.dtype(np.float32): np.int32(-(2**31)),
    np.dtype(np.float64): np.int64(-(2**63)),
}
_SORTABLE = _INTEGERS | _NEGATIVE_ZERO_BITS.keys()
_FLOATS = frozenset(map(np.dtype, "fdFD"))
_ONLY_INT = frozenset({int})
_UFUNCS = {"isnan": np.isnan, "isinf": np.isinf, "isfinite": np.isfinite}


class _SmallMatch:
    """The elements are compared with the members, or else looked up in an `index` of them."""

    __slots__ = ("elements", "engine", "index", "members", "plan", "wrap")

    def __init__(
        self,
        engine: NumpyEngine,
        plan: Plan,
        elements: np.ndarray,
        members: np.ndarray,
        index: Index | None,
        wrap: Callable[[np.ndarray], Array] | None,
    ) -> None:
        self.engine = engine
        self.plan = plan
        self.elements = elements
        self.members = members
        self.index = index
        self.wrap = wrap

    def run(self, *, invert: bool) -> Array:
        elements = self.elements
        if self.index is None:
            self.engine.words_matched += elements.size
            probe = Comparison(NUMPY, self.members.ravel(), "host", positions=False)
            found = probe.find(elements.ravel())
        else:
            found = self.index.build().find(Keys(elements.ravel()))
        if invert:
            np.invert(found, out=found)
        if elements.ndim != 1:
            found = found.reshape(elements.shape)
        return found if self.wrap is None else self.wrap(found)


def match(
    engine: NumpyEngine, elements: Any, members: Any, *, may_index: bool
) -> _SmallMatch | None:
    """Plan an `isin`. The keys of a lookup may not be indexed, since it keeps an index of them."""
    wrap = None
    if type(elements) is not np.ndarray:
        viewer = VIEWERS.get(type(elements))
        views = None if viewer is None else viewer(elements, members)
        if views is None:
            return None
        elements, members, wrap = views
    elif type(members) is list and may_index:
        members = _as_integers(members, elements.dtype)
    if type(members) is not np.ndarray or members.dtype != elements.dtype:
        return None
    count = elements.size
    if not (count and members.size):
        return None
    plan = engine.small_comparison(members, count)
    if plan is not None:
        return _SmallMatch(engine, plan, elements, members, None, wrap)
    is_one_block_of_words = elements.dtype in _WORDS and count <= NUMPY.block
    if not (may_index and is_one_block_of_words) or host.swaps_sides(count, members.size, None):
        return None
    index = engine.index(Keys(members.ravel()), count, positions=False)
    return _SmallMatch(engine, index.plan, elements, members, index, wrap)


def words(elements: Any, dtype: np.dtype[Any]) -> np.ndarray | None:
    if type(elements) is int:
        try:
            elements = np.array(elements, dtype)
        except OverflowError:
            return None
    elif type(elements) is list:
        elements = _as_integers(elements, dtype)
    elif isinstance(elements, np.generic):
        elements = np.asarray(elements)
    if type(elements) is not np.ndarray or elements.dtype != dtype:
        return None
    if not 0 < elements.size <= NUMPY.block:
        return None
    return elements if dtype.kind == "i" else elements.view(f"i{dtype.itemsize}")


def _as_integers(items: list[Any], dtype: np.dtype[Any]) -> np.ndarray | None:
    if dtype not in _INTEGERS or not _ONLY_INT.issuperset(map(type, items)):
        return None
    try:
        return np.array(items, dtype)
    except OverflowError:
        return None


def comparison(members: np.ndarray, elements: int) -> Plan | None:
    """The plan, if the dtype's own `==` is exact and fastest, and one block holds the elements."""
    dtype, count = members.dtype, members.size
    if dtype in LIKE_WORDS and not (dtype.kind == "f" and NUMPY.flushes_subnormals):
        return host.comparison_in_one_block(elements, count, dtype.itemsize, NUMPY.block)
    is_one_block = count <= elements <= host.values_in_a_block(dtype.itemsize, NUMPY.block)
    if not (is_one_block and host.compares_values(elements, count, dtype.kind)):
        return None
    is_exact = (
        text_compares_exactly(dtype, members) if dtype.kind == "T" else has_exact_equality(dtype)
    )
    return HANDFUL if is_exact else None


def unique(arrays: tuple[Any, ...]) -> Array | None:
    """The sorted distinct values of the arrays together."""
    if not _sort_as_they_are(arrays, matches=0):
        return None
    return _distinct(arrays[0].ravel() if len(arrays) == 1 else np.concatenate(arrays, axis=None))


def set_operation(first: Any, second: Any, wanted: Overlap) -> Array | None:
    """Once the two sides' distinct values are merged, those that they share stand twice."""
    if not _sort_as_they_are((first, second), matches=2 if wanted == "either" else 1):
        return None
    first = _distinct(first.ravel())
    second = None if first is None else _distinct(second.ravel())
    if second is None:
        return None
    joined = np.concatenate((first, second))
    order = joined.argsort(stable=True)
    ordered = joined.take(order)
    starts = NUMPY.run_starts(ordered)
    if wanted == "both":
        return NUMPY.compress(ordered, ~starts)
    stands_once = starts
    stands_once[:-1] &= starts[1:]
    if wanted == "first":
        stands_once &= order < len(first)
    return NUMPY.compress(ordered, stands_once)


def _distinct(x: np.ndarray) -> Array | None:
    ordered = NUMPY.sort(x)
    if ordered[-1] != ordered[-1]:  # NaN sorts last
        return None
    return NUMPY.compress(ordered, NUMPY.run_starts(ordered))


def _sort_as_they_are(arrays: tuple[Any, ...], *, matches: int) -> bool:
    """Whether NumPy's sort of the values is exact, and beats so many matches and a grouping."""
    for x in arrays:
        if type(x) is not np.ndarray or not sorts_outright(x.size, x.dtype.kind, matches):
            return False
        if x.dtype not in _SORTABLE or x.dtype != arrays[0].dtype:
            return False
        # A fast sort may turn one zero into the other. The bits of -0.0 are the least integer.
        zero = _NEGATIVE_ZERO_BITS.get(x.dtype)
        if zero is not None and (NUMPY.flushes_subnormals or x.view(zero.dtype).min() == zero):
            return False
    return True


def predicate(name: str, x: Any) -> Array | None:
    if type(x) is not np.ndarray or not x.ndim or not host.is_one_ufunc_call(x.size):
        return None
    if name in _UFUNCS and (x.dtype in _FLOATS or x.dtype.kind in "Mm"):
        return _UFUNCS[name](x)
    return None
