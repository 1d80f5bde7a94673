"""A set that keeps what it has built, for many queries."""

from __future__ import annotations

import sys
from collections.abc import Set
from typing import Any

import numpy as np

from .._backends import library_of
from .._core import (
    LOCATE,
    DistinctRequest,
    Fields,
    MatchRequest,
    Question,
)
from .._dtypes import OBJECT
from .._engines import engine_for
from .._inputs import CachedArgument, Call, Columns, is_frame, require_order
from .._plan.membership import lookup_prepares_positions
from .matching import Cache, IndexCache, plan_match
from .results import as_result


class KeyStore:
    """Members that stand for the second operand of a call, with what has been built of them."""

    axis: int | None
    members: Any  # as a user might pass them
    example: Any  # data that reads as the members do, and is at hand

    def read(
        self,
        arguments: dict[str, Any],
        request: MatchRequest,
        whole: bool,
        others: dict[str, Any] | None,
    ) -> tuple[Call, Cache | None]:
        raise NotImplementedError

    def as_array(self) -> Any:
        """A copy of the members, as a function would return them."""
        call = Call({"keys": self.members}, self.axis)
        return as_result(call, call.operands[0], self.axis)

    def describe(self, count: int | None = None) -> str:
        call = Call({"keys": self.example}, self.axis if count != 0 else None)
        (members,) = call.operands
        what = "keys" if members.row_shape is None else f"rows of shape {members.row_shape}"
        place = (
            ""
            if call.b.has(OBJECT) or call.result_backend.device is None
            else f", device={call.result_backend.device}"
        )
        dtypes = (part.dtype for part in members.parts or (members,))
        # The example of a growing set does not show how wide its text has become.
        dtype = " and ".join("text" if count and d.kind in "SU" else str(d) for d in dtypes)
        count = members.size if count is None else count
        return f"{count} {what}, dtype={dtype}, library={call.result_backend.name}{place}"


def read(
    arguments: dict[str, Any],
    request: MatchRequest,
    axis: int | None,
    whole: bool = False,
    others: dict[str, Any] | None = None,
) -> tuple[Call, Cache | None]:
    """Read two operands. Unless the `whole` second is wanted, only `plan_match` may look at it."""
    _, members = arguments.values()
    if isinstance(members, KeyStore):
        return members.read(arguments, request, whole, others)
    return Call(arguments, axis, request.batch_dims, None, others), None


class FixedStore(KeyStore):
    """Nothing may change `members` afterwards. Tables are built on first use, and never pickled."""

    def __init__(self, members: Any, axis: int | None) -> None:
        self.members = self.example = members
        self.axis = axis
        is_array = type(members) is np.ndarray or library_of(members) not in (None, "numpy")
        self._readable = members if is_array else CachedArgument(members)
        self._is_ready = True  # False if a graph only recorded the copy of the members
        self._caches: dict[tuple[Any, ...], IndexCache] = {}  # by how the members were read

    def __reduce__(self) -> tuple[Any, ...]:
        return FixedStore, (self.members, self.axis)

    def __sizeof__(self) -> int:
        """For schedulers that weigh data; a hash table takes a few times its members."""
        return 4 * int(getattr(self.members, "nbytes", sys.getsizeof(self.members)))

    def read(
        self,
        arguments: dict[str, Any],
        request: MatchRequest,
        whole: bool,
        others: dict[str, Any] | None,
    ) -> tuple[Call, Cache | None]:
        first, second = arguments
        arguments = {
            first: arguments[first],
            second.replace("test_elements", "keys"): self._readable,
        }
        call = Call(arguments, self.axis, request.batch_dims, None, others)
        key = request.equal_nan, *call.readings
        cache = self._caches.get(key) or self._caches.setdefault(key, IndexCache())
        return call, cache if self._is_ready else None

    def warm(self, equal_nan: bool) -> None:
        """Build what `contains` needs for elements like the members.

        Where a query is one launch, `index_of` gets its table too, so that the first is no slower.
        """
        request = MatchRequest(equal_nan=equal_nan)
        call, cache = read({"element": self._readable, "keys": self}, request, None)
        b, (elements, members) = call.b, call.operands
        self._is_ready = not b.capturing
        if b.concrete and self._is_ready:
            plan_match(b, elements, members, Question(), request, cache)
            if lookup_prepares_positions(engine_for(b).profile):
                plan_match(b, elements, members, LOCATE, request, cache)


def in_order(members: Any, axis: int | None) -> Any:
    """A set, sorted as `unique` sorts it, as a view that reads alike; other data as it is."""
    if not isinstance(members, (set, frozenset)) or axis not in (None, 0):
        require_order(keys=members)
        return members
    items: list[Any] = list(members)
    view: Set[Any] = dict.fromkeys(items).keys()
    call = Call({"keys": view}, axis if items else None)
    first = (
        engine_for(call.b)
        .distinct(call.operands[0], DistinctRequest(equal_nan=False, wanted=Fields(first=True)))
        .first
    )
    return dict.fromkeys(items[position] for position in first.tolist()).keys()


def storable(members: Any) -> Any:
    if isinstance(members, Columns):
        return Columns(tuple(map(storable, members.arrays)))
    return (
        members
        if library_of(members) is None
        else Call({"keys": members}).result_backend.storable(members)
    )


def as_one_element(value: Any, kept: KeyStore) -> Any:
    """A single value or row, as Python's `in` would take it, as an operand."""
    if isinstance(kept.example, Columns) or (kept.axis == 0 and is_frame(kept.example)):
        return value if isinstance(value, Columns) else [value]
    if kept.axis is None:
        plain = isinstance(value, (int, float, complex, list)) or hasattr(value, "shape")
        return value if plain else np.fromiter([value], dtype=object)
    members = kept._readable if isinstance(kept, FixedStore) else kept.example
    call = Call({"value": value, "keys": members})
    row = call.operands[0]
    rows = row.backend.xp.expand_dims(row.array, axis=kept.axis)
    return call.result(rows) if row.backend is call.b else rows
