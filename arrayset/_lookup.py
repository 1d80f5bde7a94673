"""Lookup: a set that is built once and queried many times."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload

from . import _eager
from ._backends import device_scope, tracing
from ._dispatch import dispatch, is_chunked
from ._eager.prepared import PreparedSet
from ._operands import arrays_in, own_copy, require_order

_FORMAT_VERSION = 1


if TYPE_CHECKING:
    from ._typing import A, Bools, Foreign, Held, Host, Indices, Other
else:
    Held = TypeVar("Held")

Missing = int | Literal["raise"]


class Lookup(Generic[Held]):
    """A set of keys that keeps its tables, so that a query costs only its own size.

    It copies the keys (not the objects inside an object array) and is safe to share between
    threads. `len` counts the distinct keys, and `in` tests one value or row. A pickle holds the
    keys and options, never the tables.

    Args:
        keys: An array, or plain data other than a set.
        equal_nan: Let NaN match NaN, and NaT match NaT.
        axis: Treat each slice along this axis as one element, in keys and queries.

    Examples:
        >>> lookup = aset.Lookup([30, 10, 30, 20])
        >>> len(lookup), 10 in lookup
        (3, True)
        >>> lookup
        Lookup(4 keys, dtype=int64, library=numpy)

    Memory:
        A copy of the keys, and their tables, for as long as it lives.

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
        require_order(keys=keys)
        self._options: dict[str, Any] = {"equal_nan": bool(equal_nan), "axis": axis}
        self._length: int | None = None
        self._prepared: PreparedSet | None = None
        if tracing.is_compiling():
            self._members = keys
        elif is_chunked(keys):
            self._members = copy.copy(keys)
        else:
            with device_scope(arrays_in([keys])):
                self._members = own_copy(keys, axis)
                self._prepared = PreparedSet(self._members, bool(equal_nan), axis)
                self._prepared.warm()

    @overload
    def contains(self, element: Foreign[A], *, invert: bool = ...) -> A: ...
    @overload
    def contains(self: Lookup[None], element: Host, *, invert: bool = ...) -> Bools: ...
    @overload
    def contains(self: Lookup[None], element: Other, *, invert: bool = ...) -> Any: ...
    @overload
    def contains(self, element: Other, *, invert: bool = ...) -> Held: ...
    def contains(self, element: Any, *, invert: bool = False) -> Any:
        """Test whether each element is a key, as `isin` does.

        Args:
            element: An array of any shape, or plain data other than a set.
            invert: Test for absence instead.

        Examples:
            >>> aset.Lookup([30, 10]).contains([10, 11])
            array([ True, False])
        """
        return self._ask(_eager.isin, PreparedSet.contains, element, invert=invert)

    @overload
    def index_of(self, element: Foreign[A], *, missing: Missing = ...) -> A: ...
    @overload
    def index_of(self: Lookup[None], element: Host, *, missing: Missing = ...) -> Indices: ...
    @overload
    def index_of(self: Lookup[None], element: Other, *, missing: Missing = ...) -> Any: ...
    @overload
    def index_of(self, element: Other, *, missing: Missing = ...) -> Held: ...
    def index_of(self, element: Any, *, missing: Missing = -1) -> Any:
        """Find each element's first position among the keys, as `index_of` does.

        Args:
            element: An array of any shape, or plain data other than a set.
            missing: The result for an absent element, or `"raise"` for a `KeyError`.

        Examples:
            >>> aset.Lookup([30, 10, 30, 20]).index_of([20, 30, 40])
            array([ 3,  0, -1])

        Memory:
            On the host, the first call builds a table of positions, which is kept.
        """
        return self._ask(_eager.index_of, PreparedSet.index_of, element, missing=missing)

    def _ask(
        self, afresh: Callable[..., Any], prepared: Callable[..., Any], element: Any, **options: Any
    ) -> Any:
        if tracing.is_compiling() or is_chunked(element) or self._prepared is None:
            return dispatch(afresh, element, self._members, **options, **self._options)
        with device_scope(arrays_in((element, self._members))):
            return prepared(self._prepared, element, **options)

    def __contains__(self, value: Any) -> bool:
        with device_scope(arrays_in((value, self._members))):
            found = self._in_memory("in").contains_one(value)
        if math.prod(found.shape) != 1:
            raise ValueError(
                f"`in` tests one value, got shape {tuple(found.shape)}; use contains() for many"
            )
        return bool(found[(0,) * found.ndim])

    def __len__(self) -> int:
        if self._length is None:
            members = self._in_memory("len").members
            self._length = int(dispatch(_eager.nunique, members, **self._options))
        return self._length

    def _in_memory(self, operation: str) -> PreparedSet:
        if self._prepared is None:
            raise TypeError(
                f"`{operation}` would have to compute the keys; use contains() or nunique(), "
                "which stay lazy"
            )
        return self._prepared

    def __repr__(self) -> str:
        with device_scope(arrays_in([self._members])):
            keys = "lazy keys" if self._prepared is None else self._prepared.describe()
        options = (
            f", {k}={v}" for k, v in self._options.items() if v is not None and v is not False
        )
        return f"Lookup({keys}{''.join(options)})"

    def __getstate__(self) -> dict[str, Any]:
        keys = self._members if self._prepared is None else self._prepared.storable_members()
        return {"version": _FORMAT_VERSION, "keys": keys, **self._options}

    def __copy__(self) -> Lookup[Held]:
        return self  # it never changes

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.get("version")
        if version != _FORMAT_VERSION:
            raise ValueError(
                f"this Lookup was pickled in format version {version!r}, but this arrayset reads "
                f"version {_FORMAT_VERSION}; upgrade arrayset to open it"
            )
        Lookup.__init__(self, state["keys"], equal_nan=state["equal_nan"], axis=state["axis"])
