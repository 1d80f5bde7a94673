"""A set that keeps what it has built, for many queries."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from .._backends import NUMPY, library_of
from .._dtypes import Array
from .._engine import Question
from .._operands import Call, Columns, Reusable, is_frame, require_order
from .._plan import Kind
from . import membership
from .matching import IndexCache, Options, set_up


class PreparedSet:
    """Nothing may change `members` afterwards. Tables are built on first use, and never pickled."""

    def __init__(self, members: Any, equal_nan: bool, axis: int | None) -> None:
        self.members, self.equal_nan, self.axis = members, equal_nan, axis
        is_array = type(members) is np.ndarray or library_of(members) not in (None, "numpy")
        self._readable = members if is_array else Reusable(members)
        self._is_ready = True  # False if a graph only recorded the copy of the members
        self._caches: dict[tuple[Any, ...], IndexCache] = {}  # by how the members were read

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
        self._is_ready = not b.capturing
        if b.concrete and self._is_ready:
            for positions in {False, b.fuses}:
                set_up(b, elements, members, Question(positions), options)

    def storable_members(self) -> Any:
        def storable(data: Any) -> Any:
            is_array = library_of(data) is not None
            return Call({"keys": data}).home.storable(data) if is_array else data

        if isinstance(self.members, Columns):
            return Columns(tuple(map(storable, self.members.arrays)))
        return storable(self.members)

    def describe(self) -> str:
        call = Call({"keys": self._readable}, self.axis)
        (members,) = call.operands
        what = "keys" if members.row_shape is None else f"rows of shape {members.row_shape}"
        place = (
            "" if call.b is NUMPY or call.home.device is None else f", device={call.home.device}"
        )
        dtype = " and ".join(str(part.dtype) for part in members.parts or (members,))
        return f"{members.size} {what}, dtype={dtype}, library={call.home.name}{place}"

    def contains_one(self, value: Any) -> Array:
        """As `contains`, for a single value or row as Python's `in` would take it."""
        if isinstance(self.members, Columns) or (self.axis == 0 and is_frame(self.members)):
            return self.contains(value if isinstance(value, Columns) else [value])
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
        key = call.readings
        cache = self._caches.get(key) or self._caches.setdefault(key, IndexCache())
        return call, Options(self.equal_nan, kind, cache=cache if self._is_ready else None)
