"""Lookup: a set that is built once and queried many times."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, overload

from .. import _ops
from .._backends import tracing
from .._inputs import own_copy
from .._ops import CountRequest, FixedStore
from .._ops.lookup import restored, sorted_if_set
from .base_lookup import BaseLookup, KeyArray
from .dispatch import dispatch
from .routes import call_scope, is_chunked

if TYPE_CHECKING:
    from .types import A, Foreign, Host, Other


class Lookup(BaseLookup[KeyArray]):
    """A set of keys that keeps its tables, so that a query costs only its own size.

    It copies the keys (not the objects inside an object array) and is safe to share between
    threads. `len` counts the distinct keys, and `in` tests one value or row. A pickle holds the
    keys and options, never the tables. It can stand for the test values or keys of any function.

    Args:
        keys: An array or plain data. A set is sorted as `unique` sorts it.
        equal_nan: Let NaN match NaN, and NaT match NaT.
        axis: Treat each slice along this axis as one element, in keys and queries.

    Examples:
        >>> lookup = aset.Lookup([30, 10, 30, 20])
        >>> len(lookup), 10 in lookup
        (3, True)
        >>> lookup
        Lookup(4 keys, dtype=int64, library=numpy)

    Memory:
        A copy of the keys, and what any function builds of them, for as long as it lives.

    See also:
        `isin` and `index_of`, for keys that are used once.
    """

    __module__ = "arrayset"  # pickles name the class, and must not depend on a private module

    # fmt: off
    @overload
    def __init__(
        self: Lookup[A], keys: Foreign[A], *, equal_nan: bool = ..., axis: int | None = ...
    ) -> None: ...
    @overload
    def __init__(
        self: Lookup[None], keys: Host, *, equal_nan: bool = ..., axis: int | None = ...
    ) -> None: ...
    @overload
    def __init__(
        self: Lookup[Any], keys: Other, *, equal_nan: bool = ..., axis: int | None = ...
    ) -> None: ...
    # fmt: on
    def __init__(self, keys: Any, *, equal_nan: bool = False, axis: int | None = None) -> None:
        BaseLookup.__init__(self, equal_nan=equal_nan, axis=axis)
        self._length: int | None = None
        self._store = None
        if tracing.is_compiling():
            self._members = sorted(keys) if isinstance(keys, (set, frozenset)) else keys
        elif is_chunked(keys):
            self._members = copy.copy(keys)
        else:
            with call_scope([keys]):
                self._members = own_copy(sorted_if_set(keys, axis), axis)
                self._store = FixedStore(self._members, axis)
                self._store.build_indexes(equal_nan=self._equal_nan)

    def __len__(self) -> int:
        if self._length is None:
            members = self._store_for("len").members
            request = CountRequest(equal_nan=self._equal_nan, axis=self._axis)
            self._length = int(dispatch(_ops.nunique, request, members))
        return self._length

    def _as_argument(self) -> Any:
        return self._members

    def __copy__(self) -> Lookup[KeyArray]:
        return self  # it never changes

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._check_format(state)
        keys = restored(state["keys"])
        Lookup.__init__(self, keys, equal_nan=state["equal_nan"], axis=state["axis"])
