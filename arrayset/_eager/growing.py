"""A set that grows by batches. Its first batch fixes how all later ones are read."""

from __future__ import annotations

import threading
from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend
from .._dtypes import OBJECT, Array, Number
from .._engine import Match, Question
from .._keys import convert, either, gaps_of
from .._operands import Call, Columns, Nullable, Operand, require_order
from .matching import Options
from .prepared import KeptSet
from .promotion import as_dtype, settled
from .results import as_result
from .stores import RunStore, TableStore


class GrowingSet(KeptSet):
    """A call reads its operand beside `example`, one member that stands for all of them."""

    def __init__(self, equal_nan: bool, axis: int | None) -> None:
        self.equal_nan, self.axis = equal_nan, axis
        self.example: Any = []
        self._store: TableStore | RunStore | None = None
        self._lock = threading.RLock()

    def __len__(self) -> int:
        with self._lock:
            return len(self._store or ())

    def describe(self, count: int | None = None) -> str:
        return super().describe(len(self))

    @property
    def members(self) -> Any:
        """A copy, in a form that reads as the members do."""
        with self._lock:
            if self._store is None:
                return []
            call = Call({"keys": self.example}, self.axis)
            return self._as_data(call, self._store.members(call), call.operands[0])

    def read(
        self,
        arguments: dict[str, Any],
        options: Options,
        whole: bool,
        others: dict[str, Any] | None,
    ) -> tuple[Call, Options]:
        with self._lock:
            is_enough = self._store is not None and not (
                whole or options.batch_dims or options.kind
            )
            members = self.example if is_enough else self.members
        first, second = arguments
        arguments = {first: arguments[first], second: members}
        call = Call(arguments, self.axis, options.batch_dims, None, others)
        _refuse_tracer(call)
        return call, Options(*options[:3], self if is_enough else None)

    def match(
        self, b: Backend, elements: Operand, members: Operand, question: Question, equal_nan: bool
    ) -> Match:
        assert self._store is not None
        return self._store.match(b, elements, members, question, equal_nan)

    def add(self, x: Any) -> Array:
        require_order(x=x)
        with self._lock:
            known = {} if self._store is None else {"keys": self.example}
            call = Call({"x": x, **known}, self.axis if known or _has_rows(x) else None)
            b, given = call.b, call.operands[0]
            _refuse_tracer(call)
            call.refuse_mask(given)
            if not given.size:
                return call.deliver(b.full(given.shape, False, Number.bool), given, None)
            if not known:
                return self._begin(call, x)
            if call.home.name != self._library:
                raise TypeError(
                    f"x is a {call.home.name} array, but this GrowingLookup holds "
                    f"{self._library} keys; convert x"
                )
            return call.deliver(b.reshape(self._insert(call), given.shape), given, None)

    def _begin(self, call: Call, x: Any) -> Array:
        """Take the example from the first batch, and then add that as any other."""
        first = call.operands[0].taken(call.b.arange(1))
        like = replace(_settled(first, self.equal_nan), mask=None)
        axis = self.axis
        if like.parts and like.parts[0].row_shape is None:
            self.axis = None  # the rows of a frame have become columns
        table = TableStore.suits(like) if not like.parts else False
        self.example, self._library = self._as_data(call, like, first), call.home.name
        self._store = TableStore(like, self.equal_nan, self._lock) if table else RunStore(like)
        try:
            return self.add(x)
        except BaseException:
            self.example, self._store, self.axis = [], None, axis
            raise

    def _insert(self, call: Call) -> Array:
        assert self._store is not None
        b, (given, model) = call.b, call.operands
        batch, origin = given.flattened(), None
        held_by = batch.backend
        skipped = either(batch.mask, None if self.equal_nan else gaps_of(held_by, batch))
        if skipped is not None and held_by.any(skipped):
            origin = held_by.nonzero(~skipped)
            batch = batch.taken(origin)
            origin = origin if held_by is b else b.from_host(origin.astype(b.index.name))
        batch = _fitted(call, replace(batch, mask=None), model)
        is_new = self._store.add(call, batch, model, self.equal_nan)
        if origin is None:
            return is_new
        new = b.compress(origin, is_new)
        return _flags_at(b, new, given.size)

    def _as_data(self, call: Call, members: Operand, read: Operand) -> Any:
        if members.parts:
            parts = zip(members.parts, read.parts, strict=True)
            return Columns(tuple(self._as_data(call, *pair) for pair in parts))
        data = as_result(call, members, self.axis)
        data = data.data if np.ma.isMA(data) else data  # nothing masked is stored
        # As NumPy's fixed-width text, these would make NULs at the end count for nothing.
        is_loose = members.dtype.kind in "SU" and members.dtype.kind not in read.traits
        return data.tolist() if is_loose and data.size else data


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
    if isinstance(x, Nullable) and not (x.zoned or equal_nan):  # its nulls will not be stored
        return replace(operand, array=x.values, dtype=NUMPY.dtype_of(x.values), shown=None)
    return settled(operand)


def _fitted(call: Call, batch: Operand, model: Operand) -> Operand:
    """In the members' dtype; text in any width, or as objects."""
    if batch.parts:
        pairs = zip(batch.parts, model.parts, strict=True)
        return replace(batch, backend=call.b, parts=tuple(_fitted(call, *pair) for pair in pairs))
    try:
        if model.dtype.kind not in "SU":
            return settled(as_dtype(call, batch, model.dtype))
        if (batch := settled(batch)).dtype.kind == model.dtype.kind:
            return batch
        objects = convert(NUMPY, batch.array, batch.dtype, OBJECT)[0]
        text = str if model.dtype.kind == "U" else bytes
        if all(isinstance(v, text) or v is None or v != v for v in np.ravel(objects).tolist()):
            return replace(batch, array=objects, dtype=OBJECT)
    except ValueError:
        pass
    raise ValueError(
        f"{batch.name} ({batch.dtype}) has a value that the keys' dtype {model.dtype} cannot hold "
        "exactly, so nothing was added; start from keys of a wider dtype"
    )


def _refuse_tracer(call: Call) -> None:
    if not call.b.concrete or call.b.capturing:
        raise TypeError(
            "a GrowingLookup changes, so it cannot be traced or recorded, nor hold lazy arrays or "
            "those of fixed shapes; pass Lookup(growing.keys)"
        )
