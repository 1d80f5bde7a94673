"""The store of a GrowingLookup. Its first batch fixes how all later ones are read."""

from __future__ import annotations

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import Backend
from .._dtypes import Array, Number
from .._inputs import Call, Columns, Operand, require_order
from .._keys import either, missing_elements
from .._threads import ForkSafeLock
from .growing_dtypes import as_stored, fitted
from .growing_storage import IndexedRuns, OneTable
from .lookup import KeyStore, describe_keys
from .matching import PreparedIndex
from .requests import PairRequest
from .results import as_result
from .rows_and_columns import as_parts


class GrowingStore(KeyStore):
    """Distinct members that grow by batches.

    A call reads its argument beside `example`, which means what the first batch meant. The members
    themselves lie in a storage, which is also their index.
    """

    def __init__(self, *, equal_nan: bool, axis: int | None) -> None:
        self.equal_nan = equal_nan
        self.axis = axis
        self.example: Any = []
        self._storage: OneTable | IndexedRuns | None = None  # None until a batch has elements
        self._library: str | None = None
        self._lock = ForkSafeLock()

    def __len__(self) -> int:
        with self._lock:
            return 0 if self._storage is None else len(self._storage)

    @property
    def members(self) -> Any:
        """A copy, in a form that loses no value and that `add` takes back."""
        with self._lock:
            if self._storage is None:
                return []
            call = Call({"keys": self.example}, self.axis)
            return self._as_argument(call, self._storage.members(call, call.operands[0]))

    def as_array(self) -> Any:
        with self._lock:
            if self._storage is None:
                call = Call({"keys": self.example})
                members = call.operands[0]
            else:
                call = Call({"keys": self.example}, self.axis)
                members = self._storage.members(call, call.operands[0])
            return _unmasked(as_result(call, members, self.axis))

    def describe(self) -> str:
        count = len(self)
        call = Call({"keys": self.example}, self.axis if count else None)
        # The example does not show how wide the text has become.
        return describe_keys(call, count, hide_text_width=count > 0)

    def read_pair(
        self,
        arguments: dict[str, Any],
        request: PairRequest,
        *,
        needs_members: bool,
        others: dict[str, Any] | None,
    ) -> tuple[Call, PreparedIndex | None]:
        _, members_name = arguments
        storage = None if request.batch_dims else self._storage
        members = self.members if storage is None else self.example
        arguments = {**arguments, members_name: members}
        call = Call(arguments, self.axis, request.batch_dims, others=others)
        _refuse_tracer(call)
        if storage is None:
            return call, None
        if storage.like.parts:
            call.operands = [as_parts(operand) for operand in call.operands]
        if not (needs_members or request.kind):
            return call, storage
        with self._lock:
            call.operands[1] = storage.members(call, call.operands[1])
        return call, None

    def add(self, x: Any, example: Any = None) -> Array:
        """Insert a batch, and flag its new elements.

        An `example` says what a first batch means, if the batch comes from a pickle and so lacks
        its original container.
        """
        require_order(x=x)
        with self._lock:
            if self._storage is not None:
                example = self.example
            if example is None:
                call = Call({"x": x}, self.axis if _has_rows(x) else None)
            else:
                call = Call({"x": x, "keys": example}, self.axis)
            b = call.b
            batch = call.operands[0]
            _refuse_tracer(call)
            call.refuse_mask(batch)
            if not batch.size:
                return call.deliver(b.full(batch.shape, False, Number.bool), batch, out=None)
            if self._storage is None:
                return self._add_first_batch(call, x, example)
            if call.result_backend.name != self._library:
                raise TypeError(
                    f"x is a {call.result_backend.name} array, but this GrowingLookup holds "
                    f"{self._library} keys; convert x"
                )
            is_new = self._insert(call, self._storage)
            return call.deliver(b.reshape(is_new, batch.shape), batch, out=None)

    def _add_first_batch(self, call: Call, x: Any, example: Any) -> Array:
        """Take the dtype and the example from a batch, and then add it as any other."""
        first_element = call.operands[0].taken(call.b.arange(1))
        like = replace(as_stored(first_element, equal_nan=self.equal_nan), mask=None)
        if example is None:
            if call.has_unit or call.gives_matrix or self._needs_container(like):
                example = copy.deepcopy(_head(x, self.axis))
            else:
                example = self._as_argument(call, like)
        try:
            # A query takes no lock, so the example must be there before it sees a storage.
            self.example = example
            self._library = call.result_backend.name
            if OneTable.suits(like):
                self._storage = OneTable(like, self._lock, equal_nan=self.equal_nan)
            else:
                self._storage = IndexedRuns(like)
            return self.add(x)
        except BaseException:
            self._storage = None
            self.example = []
            raise

    def _insert(self, call: Call, storage: OneTable | IndexedRuns) -> Array:
        """Store the first operand's elements, and return flat flags for those that were new."""
        b = call.b
        given, model = call.operands
        batch = given.flattened()
        holder = batch.backend
        is_skipped = batch.mask
        if not self.equal_nan:
            is_skipped = either(is_skipped, missing_elements(holder, batch))
        positions = None  # in the given batch, if some elements are skipped
        if is_skipped is not None and holder.any(is_skipped):
            positions = holder.nonzero(~is_skipped)
            batch = batch.taken(positions)
            if holder is not b:
                positions = b.from_host(positions.astype(b.index.name))

        like = storage.like
        batch = fitted(call, replace(batch, mask=None), like)
        # Rows and columns are two forms of one key, and the model must have the stored form.
        if like.parts and not model.parts:
            model = as_parts(model)
        elif model.parts and not like.parts:
            model = replace(like, backend=b)
        is_new = storage.add(call, batch, model, equal_nan=self.equal_nan)
        if positions is None:
            return is_new
        return _flags_at(b, b.compress(positions, is_new), given.size)

    def _as_argument(self, call: Call, members: Operand) -> Any:
        """Return data that is read as these members."""
        if members.parts:
            return Columns(tuple(self._as_argument(call, part) for part in members.parts))
        data = _unmasked(as_result(call, members, self.axis))
        # As NumPy's fixed-width text, other strings would make NULs at the end count for nothing.
        kind = members.dtype.kind
        became_fixed_width = kind in "SU" and kind not in members.traits
        return data.tolist() if became_fixed_width and data.size else data

    def _needs_container(self, like: Operand) -> bool:
        """Whether a plain array of the values would be read otherwise than their container."""
        has_zones = "times" in like.traits and like.dtype.kind == "O"
        is_nested = bool(like.traits & {"lists", "records"})
        stores_nulls = self.equal_nan and "nulls" in like.traits
        return has_zones or is_nested or stores_nulls or any(map(self._needs_container, like.parts))


def _head(x: Any, axis: int | None) -> Any:
    """Return as little of a batch as is still read in the same way."""
    if isinstance(x, Columns):
        return Columns(tuple(_head(array, axis) for array in x.arrays))
    is_scalar = getattr(x, "shape", None) == ()
    if axis not in (None, 0) or is_scalar or not hasattr(x, "__getitem__"):
        return x
    by_position = getattr(x, "iloc", x)  # pandas would slice by label
    return by_position[:1]


def _unmasked(data: Any) -> Any:
    """Drop the mask that a masked first batch gives to results, since nothing masked is stored."""
    return data.data if np.ma.isMA(data) else data


def _has_rows(x: Any) -> bool:
    """Whether `x` can have an axis for rows to lie along, which an empty list has not."""
    return not isinstance(x, (list, tuple)) or bool(x)


def _flags_at(b: Backend, positions: Array, count: int) -> Array:
    """Return `count` flags, of which those at the ascending positions are True."""
    if b.scatters:
        flags = b.full(count, False, Number.bool)
        b.scatter(flags, positions, True)
        return flags
    everywhere = b.arange(count)
    return b.searchsorted(positions, everywhere + 1) > b.searchsorted(positions, everywhere)


def _refuse_tracer(call: Call) -> None:
    if not call.b.concrete or call.b.capturing:
        raise TypeError(
            "a GrowingLookup changes, so it cannot be traced or recorded, nor hold lazy arrays or "
            "those of fixed shapes; pass Lookup(growing.keys)"
        )
