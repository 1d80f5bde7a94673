"""The store behind a lookup: its keys, and the indexes that have been built of them.

An operation takes a `KeyStore` in place of either operand, and reads both with `read_pair`.
A `Lookup` has a `FixedStore`, and a `GrowingLookup` has a `GrowingStore`.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from .._backends import library_of
from .._core import LOCATE, DistinctRequest, Fields, Question
from .._dtypes import OBJECT
from .._engines import engine_for
from .._inputs import CachedArgument, Call, Columns, arrays_in, is_frame, require_order
from .._inputs.containers import is_astropy_table
from .._inputs.frames import stand_in
from .._inputs.marked import Marked
from .._inputs.names import check_column_order
from .._inputs.pickles import described, rebuilt
from .._plan.membership import lookup_prepares_positions
from .matching import IndexCache, PreparedIndex, plan_match
from .requests import PairRequest
from .results import as_result
from .sorted_index import SortedIndex


def read_pair(
    arguments: dict[str, Any],
    request: PairRequest,
    *,
    needs_members: bool = False,
    others: dict[str, Any] | None = None,
) -> tuple[Call, PreparedIndex | None]:
    """Read two arguments. If the second is a `KeyStore`, also return its index, for `plan_match`.

    Args:
        arguments: The elements and the members, by the names that messages use.
        request: The options of the call.
        needs_members: Whether the caller will look at the second operand itself. If not, that may
            be a mere example of the members, which only `plan_match` can use.
        others: Data that has a say in the library and device, as for `Call`.
    """
    (elements_name, elements), (members_name, members) = arguments.items()
    if not (isinstance(elements, KeyStore) or isinstance(members, KeyStore)):
        call = Call(arguments, request.axis, request.batch_dims, others=others)
        call.flag_masked_parts()
        return call, None
    first = elements.snapshot(request) if isinstance(elements, KeyStore) else None
    second = members.snapshot(request) if isinstance(members, KeyStore) else None
    arguments = {
        elements_name: elements if first is None else first.argument,
        members_name: members if second is None else second.argument,
    }
    call = Call(arguments, request.axis, request.batch_dims, others=others)
    call.flag_masked_parts()
    if first is not None:
        first.complete(call, arguments, 0, request, needs_members=True)
    if second is None:
        return call, None
    return call, second.complete(call, arguments, 1, request, needs_members=needs_members)


def kept_indexes(data: Any, call: Call, request: PairRequest) -> IndexCache | SortedIndex | None:
    """Return what is kept of an argument that a call has read, if that is a `Lookup`'s store."""
    return data.cache_for(call, request) if isinstance(data, FixedStore) else None


def example_of(data: Any) -> Any:
    """Return an argument, or for a store some data of the type that it was made from."""
    return data.example if isinstance(data, KeyStore) else data


def check_names_of_examples(arguments: dict[str, Any], axis: int | None) -> None:
    """Check the order of columns where stores will stand for their members, which lack names."""
    examples = {name: stand_in(example_of(data)) for name, data in arguments.items()}
    check_column_order(examples, frames_are_rows=axis in (0, -2))


def refuse_tracers(operands: Sequence[Any]) -> None:
    """Raise if a call on these operands would be traced, as none with a `GrowingLookup` may be."""
    named = {f"operand {number}": data for number, data in enumerate(operands, start=1)}
    refuse_tracer(Call({}, others=named))


def refuse_tracer(call: Call) -> None:
    if not call.b.concrete or call.b.capturing:
        raise TypeError(
            "a GrowingLookup changes, so it cannot be traced or recorded, nor hold lazy arrays or "
            "those of fixed shapes; pass Lookup(growing.keys)"
        )


class Snapshot(Protocol):
    """A store as one call sees it."""

    @property
    def argument(self) -> Any:
        """What the call reads in the store's place."""

    def complete(
        self,
        call: Call,
        arguments: dict[str, Any],
        place: int,
        request: PairRequest,
        *,
        needs_members: bool,
    ) -> PreparedIndex | None:
        """Make the operand at `place` the members, if they are needed, and return their index."""


class KeyStore:
    """Members that stand for an operand of many calls."""

    axis: int | None
    members: Any  # data that is read as the members
    example: Any  # data that means what the members mean, and costs nothing to get

    def snapshot(self, request: PairRequest) -> Snapshot:
        raise NotImplementedError

    def as_array(self) -> Any:
        """Return a copy of the members, as a function would return them."""
        raise NotImplementedError

    def describe(self) -> str:
        """Say how many keys there are, of what dtype and where."""
        raise NotImplementedError

    def as_one_element(self, value: Any) -> Any:
        """Turn a single value or row, as Python's `in` takes it, into an argument."""
        has_columns = isinstance(self.example, Columns)
        if has_columns or (self.axis == 0 and is_frame(self.example)):
            return value if isinstance(value, Columns) else [value]
        if self.axis is None:
            is_plain = isinstance(value, (int, float, complex, list)) or hasattr(value, "shape")
            is_plain = is_plain or is_astropy_table(value)  # one of its rows
            return value if is_plain else np.fromiter([value], dtype=object)
        call = Call({"value": value, "keys": self.snapshot(PairRequest()).argument})
        row = call.operands[0]
        rows = row.backend.xp.expand_dims(row.array, axis=self.axis)
        if row.mask is not None:
            return np.ma.MaskedArray(rows, np.expand_dims(row.mask, self.axis))
        return call.result(rows) if row.backend is call.b else rows


def fast_to_read(data: Any) -> Any:
    """Return an argument of many calls in the form that a `Call` reads fastest."""
    is_array = type(data) is np.ndarray or library_of(data) not in (None, "numpy")
    return data if is_array else CachedArgument(data)


def describe_keys(call: Call, count: int, *, hide_text_width: bool) -> str:
    """Describe `count` keys that are like the one operand of a call."""
    (members,) = call.operands
    what = "keys" if members.row_shape is None else f"rows of shape {members.row_shape}"
    dtypes = []
    for column in members.parts or (members,):
        is_text = column.dtype.kind in "SU"
        dtypes.append("text" if is_text and hide_text_width else str(column.dtype))
    backend = call.result_backend
    description = f"{count} {what}, dtype={' and '.join(dtypes)}, library={backend.name}"
    if call.b.has(OBJECT) or backend.device is None:
        return description
    return f"{description}, device={backend.device}"


class FixedStore(KeyStore):
    """Members that nothing may change. Indexes are built on first use, and never pickled."""

    def __init__(self, members: Any, axis: int | None) -> None:
        self.members = self.example = members
        self.axis = axis
        self.argument = fast_to_read(members)
        # Those that may lie on a GPU, where a call on any stream must borrow them.
        self._foreign_arrays = [
            x for x in arrays_in([members]) if library_of(x) not in (None, "numpy")
        ]
        self._is_ready = True  # False if a graph only recorded the copy of the members
        self._caches: dict[tuple[Any, ...], IndexCache] = {}  # by how the members were read
        self.shortcuts: dict[bool, Any] = {}  # for small queries, by whether they want positions

    def __reduce__(self) -> tuple[Any, ...]:
        return FixedStore, (self.members, self.axis)

    def __sizeof__(self) -> int:
        """Tell schedulers that weigh data that a hash table takes a few times its members."""
        return 4 * int(getattr(self.members, "nbytes", sys.getsizeof(self.members)))

    def snapshot(self, request: PairRequest) -> Snapshot:
        return self

    def complete(
        self,
        call: Call,
        arguments: dict[str, Any],
        place: int,
        request: PairRequest,
        *,
        needs_members: bool,
    ) -> PreparedIndex | None:
        call.b.borrow(self._foreign_arrays)
        return self.cache_for(call, request)

    def borrow_members(self) -> None:
        """Announce that the call in progress reads the members, though not through this store."""
        if self._foreign_arrays:
            Call({}, others={"keys": self.members}).b.borrow(self._foreign_arrays)

    def cache_for(self, call: Call, request: PairRequest) -> IndexCache | SortedIndex | None:
        """Return what has been built of the members as this call reads them."""
        if not self._is_ready:
            return None
        key = (request.equal_nan, request.axis, *call.readings)
        # Of two threads that come at once, both get the cache of the first.
        return self._caches.get(key) or self._caches.setdefault(key, IndexCache())

    def as_array(self) -> Any:
        call = Call({"keys": self.members}, self.axis)
        call.b.borrow(self._foreign_arrays)
        return as_result(call, call.operands[0], self.axis)

    def describe(self) -> str:
        call = Call({"keys": self.members}, self.axis)
        return describe_keys(call, call.operands[0].size, hide_text_width=False)

    def build_indexes(self, *, equal_nan: bool) -> None:
        """Build what `contains` needs for elements like the members.

        Where a query is one launch, `index_of` gets its table too, so that the first is no slower.
        """
        request = PairRequest(equal_nan=equal_nan, axis=self.axis)
        call, prepared = read_pair({"element": self.argument, "keys": self}, request)
        b = call.b
        elements, members = call.operands
        self._is_ready = not b.capturing
        if b.concrete and self._is_ready:
            plan_match(b, elements, members, Question(), request, prepared)
            if lookup_prepares_positions(engine_for(b).profile):
                plan_match(b, elements, members, LOCATE, request, prepared)


def sorted_if_set(keys: Any, axis: int | None) -> Any:
    """Sort a set as `unique` does, into a dict view, which is read alike. Other data is kept."""
    if not isinstance(keys, (set, frozenset)) or axis not in (None, 0):
        require_order(keys=keys)
        return keys
    items = list(keys)
    call = Call({"keys": dict.fromkeys(items).keys()}, axis if items else None)
    request = DistinctRequest(equal_nan=False, wanted=Fields(first=True))
    order = engine_for(call.b).distinct(call.operands[0], request).first
    return dict.fromkeys(items[position] for position in order.tolist()).keys()


def storable(keys: Any) -> Any:
    """Return what to pickle so that the keys come back, in their library and on their device."""
    if isinstance(keys, Columns):
        return Columns(tuple(map(storable, keys.arrays)))
    if library_of(keys) is None or isinstance(keys, Marked):
        return described(keys)
    return Call({"keys": keys}).result_backend.storable(keys)


def restored(stored: Any) -> Any:
    """Undo `storable`."""
    if isinstance(stored, Columns):
        return Columns(tuple(map(restored, stored.arrays)))
    return rebuilt(stored)
