"""A set that grows by batches. Its first batch fixes how all later ones are read."""

from __future__ import annotations

import copy
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend
from .._core import (
    Match,
    MatchRequest,
    Question,
)
from .._dtypes import OBJECT, Array, Number
from .._inputs import Call, Columns, Nullable, Operand, require_order
from .._keys import convert, either, missing_elements
from .._keys.meaning import as_read
from .._threads import ForkSafeLock
from .growing_storage import IndexedRuns, OneTable
from .lookup import KeyStore
from .matching import Cache
from .promotion import as_dtype, settled
from .results import as_result
from .rows_and_columns import as_parts, from_parts


class GrowingStore(KeyStore):
    """A call reads its operand beside `example`, which means what the first batch meant."""

    def __init__(self, equal_nan: bool, axis: int | None) -> None:
        self.equal_nan, self.axis = equal_nan, axis
        self.example: Any = []
        self._store: OneTable | IndexedRuns | None = None
        self._lock = ForkSafeLock()

    def __len__(self) -> int:
        with self._lock:
            return len(self._store or ())

    def describe(self, count: int | None = None) -> str:
        return super().describe(len(self))

    @property
    def members(self) -> Any:
        """A copy, in a form that loses no value and that `add` takes back."""
        with self._lock:
            if self._store is None:
                return []
            call = Call({"keys": self.example}, self.axis)
            return self._as_data(call, self._store.members(call, call.operands[0]))

    def as_array(self) -> Any:
        with self._lock:
            call = Call({"keys": self.example}, None if self._store is None else self.axis)
            model = call.operands[0]
            members = model if self._store is None else self._store.members(call, model)
            return _unmasked(as_result(call, members, self.axis))

    def read(
        self,
        arguments: dict[str, Any],
        request: MatchRequest,
        whole: bool,
        others: dict[str, Any] | None,
    ) -> tuple[Call, Cache | None]:
        (first, second), store = arguments, self._store
        is_stored = store is not None and not request.batch_dims
        arguments = {first: arguments[first], second: self.example if is_stored else self.members}
        call = Call(arguments, self.axis, request.batch_dims, None, others)
        _refuse_tracer(call)
        if store is None or not is_stored:
            return call, None
        if store.like.parts:
            call.operands = list(map(as_parts, call.operands))
        if not (whole or request.kind):
            return call, self
        with self._lock:
            call.operands[1] = store.members(call, call.operands[1])
        return call, None

    def match(
        self, b: Backend, elements: Operand, members: Operand, question: Question, equal_nan: bool
    ) -> Match:
        assert self._store is not None
        return self._store.match(b, elements, members, question, equal_nan)

    def add(self, x: Any, example: Any = None) -> Array:
        """An `example` says what a first batch means, if that is no longer its own container."""
        require_order(x=x)
        with self._lock:
            example = example if self._store is None else self.example
            known = {} if example is None else {"keys": example}
            call = Call({"x": x, **known}, self.axis if known or _has_rows(x) else None)
            b, given = call.b, call.operands[0]
            _refuse_tracer(call)
            call.refuse_mask(given)
            if not given.size:
                return call.deliver(b.full(given.shape, False, Number.bool), given, None)
            if self._store is None:
                return self._begin(call, x, example)
            if call.result_backend.name != self._library:
                raise TypeError(
                    f"x is a {call.result_backend.name} array, but this GrowingLookup holds "
                    f"{self._library} keys; convert x"
                )
            return call.deliver(b.reshape(self._insert(call), given.shape), given, None)

    def _begin(self, call: Call, x: Any, example: Any) -> Array:
        """Take the dtype and the example from the first batch, and then add that as any other."""
        first = call.operands[0].taken(call.b.arange(1))
        like = replace(_settled(first, self.equal_nan), mask=None)
        if example is None:
            says_more = call.has_unit or call.gives_matrix or _has_meaning(like, self.equal_nan)
            example = copy.deepcopy(_head(x, self.axis)) if says_more else self._as_data(call, like)
        table = not like.parts and OneTable.suits(like)
        self.example, self._library = example, call.result_backend.name
        self._store = OneTable(like, self.equal_nan, self._lock) if table else IndexedRuns(like)
        try:
            return self.add(x)
        except BaseException:
            self.example, self._store = [], None
            raise

    def _insert(self, call: Call) -> Array:
        assert self._store is not None
        b, (given, model), like = call.b, call.operands, self._store.like
        batch, origin = given.flattened(), None
        held_by = batch.backend
        skipped = either(batch.mask, None if self.equal_nan else missing_elements(held_by, batch))
        if skipped is not None and held_by.any(skipped):
            origin = held_by.nonzero(~skipped)
            batch = batch.taken(origin)
            origin = origin if held_by is b else b.from_host(origin.astype(b.index.name))
        batch = _fitted(call, replace(batch, mask=None), like)
        if bool(model.parts) != bool(like.parts):  # rows and columns are two forms of one key
            model = as_parts(model) if like.parts else replace(like, backend=b)
        is_new = self._store.add(call, batch, model, self.equal_nan)
        return is_new if origin is None else _flags_at(b, b.compress(origin, is_new), given.size)

    def _as_data(self, call: Call, members: Operand) -> Any:
        if members.parts:
            return Columns(tuple(self._as_data(call, part) for part in members.parts))
        data = _unmasked(as_result(call, members, self.axis))
        # As NumPy's fixed-width text, these would make NULs at the end count for nothing.
        is_loose = members.dtype.kind in "SU" and members.dtype.kind not in members.traits
        return data.tolist() if is_loose and data.size else data


def _has_meaning(like: Operand, equal_nan: bool) -> bool:
    """Whether a plain array of the values would be read otherwise than their container."""
    zoned = "times" in like.traits and like.dtype.kind == "O"
    own = (
        zoned or bool(like.traits & {"lists", "records"}) or (equal_nan and "nulls" in like.traits)
    )
    return own or any(_has_meaning(part, equal_nan) for part in like.parts)


def _head(x: Any, axis: int | None) -> Any:
    """As little of a batch as is read as the whole is."""
    if isinstance(x, Columns):
        return Columns(tuple(_head(array, axis) for array in x.arrays))
    can_slice = axis in (None, 0) and (isinstance(x, list) or getattr(x, "shape", None) != ())
    return getattr(x, "iloc", x)[:1] if can_slice and hasattr(x, "__getitem__") else x


def _unmasked(data: Any) -> Any:
    """A masked first batch makes masked results, but nothing masked is stored."""
    return data.data if np.ma.isMA(data) else data


def _has_rows(x: Any) -> bool:
    """An empty list has no axis for rows to lie along."""
    return not isinstance(x, (list, tuple)) or bool(x)


def _flags_at(b: Backend, positions: Array, count: int) -> Array:
    """`positions` ascend."""
    if b.scatters:
        flags = b.full(count, False, Number.bool)
        b.scatter(flags, positions, True)
        return flags
    everywhere = b.arange(count)
    return b.searchsorted(positions, everywhere + 1) > b.searchsorted(positions, everywhere)


def _settled(operand: Operand, equal_nan: bool) -> Operand:
    if operand.parts:
        return replace(operand, parts=tuple(_settled(part, equal_nan) for part in operand.parts))
    x = operand.array
    if isinstance(x, Nullable) and not x.zoned and x.values.dtype.kind in "biu":
        # Without `equal_nan` its nulls are never stored; with it, floats would round later IDs.
        values = x.values.astype(object) if equal_nan else x.values
        return replace(operand, array=values, dtype=NUMPY.dtype_of(values), find_result_dtype=None)
    return settled(operand)


def _fitted(call: Call, batch: Operand, like: Operand) -> Operand:
    """In the members' form and dtype; text in any width, or as objects."""
    if batch.parts or like.parts:
        pairs = zip(as_parts(batch).parts, as_parts(like).parts, strict=True)
        parts = tuple(_fitted(call, *pair) for pair in pairs)
        fitted = replace(as_parts(batch), backend=call.b, parts=parts)
        return fitted if like.parts else from_parts(fitted, like)
    x, kind = batch.array, like.dtype.kind
    if kind == "O" and isinstance(x, Nullable) and not x.box:  # exact, whatever it would show
        return replace(
            batch, array=replace(x, dtype=OBJECT).unpack(), dtype=OBJECT, find_result_dtype=None
        )
    # As objects, NumPy's times would no longer meet the dates that they equal.
    if kind not in "SU" and not (kind == "O" and batch.dtype.kind in "Mm"):
        with suppress(ValueError):
            return settled(as_dtype(call, batch, like.dtype))
    elif (batch := settled(batch)).dtype.kind == kind in "SU":
        return batch
    elif kind != "O":
        objects = convert(NUMPY, batch.array, batch.dtype, OBJECT)[0]
        text = str if kind == "U" else bytes
        if all(isinstance(v, text) or v is None or v != v for v in np.ravel(objects).tolist()):
            return replace(batch, array=as_read(objects, like.traits & {"S", "U"}), dtype=OBJECT)
    raise ValueError(
        f"{batch.name} ({batch.dtype}) has a value that the keys' dtype {like.dtype} cannot hold "
        "exactly, so nothing was added; start from keys of a wider dtype"
    )


def _refuse_tracer(call: Call) -> None:
    if not call.b.concrete or call.b.capturing:
        raise TypeError(
            "a GrowingLookup changes, so it cannot be traced or recorded, nor hold lazy arrays or "
            "those of fixed shapes; pass Lookup(growing.keys)"
        )
