"""A set that keeps what it has built, for many queries."""

from __future__ import annotations

import sys
from collections.abc import Set
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._dtypes import Array, Number
from .._engine import Question
from .._operands import Call, Reusable, has_dtype, require_order
from .._plan import Kind
from . import membership
from .matching import IndexCache, Options, set_up


def own_copy(members: Any, axis: int | None) -> Any:
    """A private copy of members: an array, or nested lists if they may hold Python floats."""
    call = Call({"keys": members})
    (operand,) = call.operands
    if call.masked:
        return members.copy()
    # In a list, the tuples of a dict's view would be taken apart.
    view = axis is None and isinstance(members, Set)
    tuples = view and any(isinstance(member, tuple) for member in members)
    if call.home is not NUMPY or has_dtype(members) or tuples or operand.dtype.kind not in "fcO":
        return call.result(call.b.copy(operand.array))
    # They are rounded to the precision of each query, so they must stay Python's.
    return _nested_lists(members, len(operand.shape))


def _nested_lists(data: Any, depth: int) -> Any:
    if has_dtype(data) and not isinstance(data, np.generic):
        return np.array(data)
    if depth <= 1:
        return list(data) if depth else data
    return [_nested_lists(item, depth - 1) for item in data]


class PreparedSet:
    """Nothing may change `members` afterwards. Tables are built on first use, and never pickled."""

    def __init__(self, members: Any, equal_nan: bool, axis: int | None) -> None:
        self.members, self.equal_nan, self.axis = members, equal_nan, axis
        typed = has_dtype(members) or hasattr(members, "shape")
        self._readable = members if typed else Reusable(members)
        self._caches: dict[Number | None, IndexCache] = {}  # by how Python floats were rounded

    def __reduce__(self) -> tuple[Any, ...]:
        return PreparedSet, (self.members, self.equal_nan, self.axis)

    def __sizeof__(self) -> int:
        """For schedulers that weigh data; a hash table takes a few times its members."""
        return 4 * int(getattr(self.members, "nbytes", sys.getsizeof(self.members)))

    def warm(self) -> None:
        """Build what `contains` needs for elements like the members.

        Where a query is one launch, `index_of` gets its table too, so that the first is no slower.
        """
        call, options = self._call(self._readable)
        b, (elements, members) = call.b, call.operands
        if b.concrete and not b.capturing:
            for positions in {False, b.fuses}:
                set_up(b, elements, members, Question(positions), options)

    def storable_members(self) -> Any:
        return Call({"keys": self._readable}).home.storable(self.members)

    def describe(self) -> str:
        call = Call({"keys": self._readable}, self.axis)
        (members,) = call.operands
        what = "keys" if members.row_shape is None else f"rows of shape {members.row_shape}"
        place = (
            "" if call.b is NUMPY or call.home.device is None else f", device={call.home.device}"
        )
        return f"{members.size} {what}, dtype={members.dtype}, library={call.home.name}{place}"

    def contains_one(self, value: Any) -> Array:
        """As `contains`, for a single value or row as Python's `in` would take it."""
        if self.axis is None:
            plain = isinstance(value, (int, float, complex, list)) or hasattr(value, "shape")
            return self.contains(value if plain else np.fromiter([value], dtype=object))
        call = Call({"value": value, "keys": self._readable})
        row = call.operands[0]
        rows = row.backend.xp.expand_dims(row.array, axis=self.axis)
        return self.contains(call.result(rows) if row.backend is call.b else rows)

    def contains(self, element: Any, *, invert: bool = False, kind: Kind | None = None) -> Array:
        return membership.flags(*self._call(element, kind), invert)

    def index_of(self, element: Any, *, missing: int | str = -1) -> Array:
        return membership.positions(*self._call(element), missing)

    def _call(self, element: Any, kind: Kind | None = None) -> tuple[Call, Options]:
        require_order(element=element)
        call = Call({"element": element, "keys": self._readable}, self.axis)
        rounding = call.precision if isinstance(self._readable, Reusable) else None
        cache = self._caches.get(rounding) or self._caches.setdefault(rounding, IndexCache())
        return call, Options(self.equal_nan, kind, cache=cache)
