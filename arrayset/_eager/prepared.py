"""A set that keeps what it has built, for many queries."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Set
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._blocks import Keys
from .._dtypes import Array, Number
from .._engine import Index, profile_of
from .._keys import Matcher
from .._operands import Call, Reusable, has_dtype, require_order
from .._plan import Kind, hashes_rows
from . import membership

# Tables are sized as for this many elements, since the queries are not known yet.
_EXPECTED_ELEMENTS = 1 << 22

_Built = tuple[Matcher, Callable[[Keys], Array]]


def own_copy(keys: Any, axis: int | None) -> Any:
    """A private copy of keys: an array, or nested lists if they may hold Python floats."""
    call = Call({"keys": keys})
    (operand,) = call.operands
    if call.masked:
        return keys.copy()
    # In a list, the tuples of a dict's view would be taken apart.
    tuples = axis is None and isinstance(keys, Set) and any(isinstance(k, tuple) for k in keys)
    if call.home is not NUMPY or has_dtype(keys) or tuples or operand.dtype.kind not in "fcO":
        return call.result(call.b.copy(operand.array))
    # They are rounded to the precision of each query, so they must stay Python's.
    return _nested_lists(keys, len(operand.shape))


def _nested_lists(data: Any, depth: int) -> Any:
    if has_dtype(data) and not isinstance(data, np.generic):
        return np.array(data)
    if depth <= 1:
        return list(data) if depth else data
    return [_nested_lists(item, depth - 1) for item in data]


class PreparedSet:
    """Nothing may change `keys` afterwards. Tables are built on first use, and never pickled."""

    def __init__(self, keys: Any, equal_nan: bool, axis: int | None) -> None:
        self.keys, self.equal_nan, self.axis = keys, equal_nan, axis
        self._keys = keys if has_dtype(keys) or hasattr(keys, "shape") else Reusable(keys)
        self._built: dict[tuple[Any, ...], _Built | None] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return PreparedSet, (self.keys, self.equal_nan, self.axis)

    def __sizeof__(self) -> int:
        """For schedulers that weigh data; a hash table takes a few times its keys."""
        return 4 * int(getattr(self.keys, "nbytes", sys.getsizeof(self.keys)))

    def warm(self) -> None:
        """Build the table that `contains` needs for elements like the keys."""
        call = Call({"element": self._keys, "keys": self._keys}, self.axis)
        if call.b.concrete:
            with call.b.scope():
                self._build(call, positions=False)

    def storable_keys(self) -> Any:
        return Call({"keys": self._keys}).home.storable(self.keys)

    def describe(self) -> str:
        call = Call({"keys": self._keys}, self.axis)
        (keys,) = call.operands
        what = "keys" if keys.row_shape is None else f"rows of shape {keys.row_shape}"
        place = (
            "" if call.b is NUMPY or call.home.device is None else f", device={call.home.device}"
        )
        return f"{keys.size} {what}, dtype={keys.dtype}, library={call.home.name}{place}"

    def contains_one(self, value: Any) -> Array:
        """As `contains`, for a single value or row as Python's `in` would take it."""
        if self.axis is None:
            plain = isinstance(value, (int, float, complex, list)) or hasattr(value, "shape")
            return self.contains(value if plain else np.fromiter([value], dtype=object))
        call = Call({"value": value, "keys": self._keys})
        row = call.operands[0]
        rows = row.backend.xp.expand_dims(row.array, axis=self.axis)
        return self.contains(call.result(rows) if row.backend is call.b else rows)

    def contains(self, element: Any, *, invert: bool = False, kind: Kind | None = None) -> Array:
        call = self._call(element)
        flags = self._query(call, membership.flag_finisher(invert), kind, positions=False)
        return call.deliver(flags, call.operands[0], None)

    def index_of(self, element: Any, *, missing: int | str = -1) -> Array:
        call = self._call(element)
        found = self._query(call, membership.position_finisher(call, missing), None, positions=True)
        return membership.deliver_positions(call, found, missing)

    def _call(self, element: Any) -> Call:
        require_order(element=element)
        return Call({"element": element, "keys": self._keys}, self.axis)

    def _query(
        self, call: Call, finish: Callable[[Array], Array], kind: Kind | None, *, positions: bool
    ) -> Array:
        b, (elements, members) = call.b, call.operands
        with b.scope():
            # What is built under a tracer must not outlive the trace.
            reusable = b.concrete and kind is None and elements.size and members.size
            built = self._build(call, positions) if reusable else None
            if built is None:
                job = membership.plan_match(
                    b, elements, members, self.equal_nan, kind, positions=positions
                )
                return job.run(finish, None)
            matcher, answer = built
            dtype = b.index if positions else Number.bool
            return matcher.stream(elements).map(lambda keys: finish(answer(keys)), dtype)

    def _build(self, call: Call, positions: bool) -> _Built | None:
        b, (elements, members) = call.b, call.operands
        dtype = membership.meeting_dtype(b, members, elements)
        rounding = call.precision if isinstance(self._keys, Reusable) else None
        name = (b.name, str(b.device), dtype, rounding, positions)
        with self._lock:
            if name not in self._built:
                matcher = Matcher(b, dtype, members, equal_nan=self.equal_nan)
                keys = matcher.known.read()
                if keys.words.ndim == 2 and not hashes_rows(profile_of(b), members.size, None):
                    self._built[name] = None  # rows are ranked together with each query
                else:
                    index = Index(b, keys, _EXPECTED_ELEMENTS, None, positions=positions)
                    self._built[name] = matcher, index.build()
            return self._built[name]
