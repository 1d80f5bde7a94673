"""GrowingLookup: a set that takes batches, and says which of their elements are new."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, Literal, overload

from .._backends import tracing
from .._ops import GrowingStore
from .._ops.lookup import restored, sorted_if_set, storable
from .base_lookup import BaseLookup, KeyArray
from .lookup_trees import flatten_whole, register_once, unflatten_whole
from .routes import is_chunked

if TYPE_CHECKING:
    from .types import A, Bools, Foreign, Host, Indices, Other


class GrowingLookup(BaseLookup[KeyArray]):
    """A set of distinct keys that grows by batches. A call costs its own size, amortised.

    Keys are numbered in order of arrival, so a position never changes. The first batch that has a
    value fixes the library and the dtype, but integers, text and time units widen as later values
    need. It answers as the data itself would, with the same unit, nulls, zone and rounding. Threads
    may share one, and a pickle holds the keys and options. It cannot be traced, and `add` takes no
    Dask arrays.

    Args:
        keys: A first batch. A set is sorted as `unique` sorts it.
        equal_nan: Store one NaN, NaT or null; otherwise they are never stored.
        axis: Treat each slice along this axis as one element, in batches and queries.

    Examples:
        >>> seen = aset.GrowingLookup()
        >>> seen.add([30, 10, 30])
        array([ True,  True, False])
        >>> seen.add([10, 20])
        array([False,  True])
        >>> seen.keys, seen.index_of([20, 40])
        (array([30, 10, 20]), array([ 2, -1]))

    Memory:
        For numbers and times, under 64 bytes a key. For strings, under 64 bytes and twice the
        length of a long one. Room for the next batch adds about a megabyte. Otherwise
        as for a `Lookup` of the keys.

    See also:
        `Lookup` for keys that never change, `duplicated` for one array.
    """

    __module__ = "arrayset"  # pickles name the class, and must not depend on a private module
    _store: GrowingStore

    def __init__(self, keys: Any = (), *, equal_nan: bool = False, axis: int | None = None) -> None:
        BaseLookup.__init__(self, equal_nan=equal_nan, axis=axis)
        if not tracing.is_compiling():  # where `add` refuses
            register_once(GrowingLookup, flatten_whole, unflatten_whole)
        row_axis = None if axis is None else operator.index(axis)
        self._store = GrowingStore(equal_nan=self._equal_nan, axis=row_axis)
        self.add(sorted_if_set(keys, axis))

    # fmt: off
    @overload
    def add(self, x: Foreign[A], *, return_index: Literal[False] = ...) -> A: ...
    @overload
    def add(self, x: Foreign[A], *, return_index: Literal[True]) -> tuple[A, A]: ...
    @overload
    def add(self: GrowingLookup[None], x: Host, *, return_index: Literal[False] = ...) -> Bools: ...
    @overload
    def add(
        self: GrowingLookup[None], x: Host, *, return_index: Literal[True]
    ) -> tuple[Bools, Indices]: ...
    @overload
    def add(self, x: Other, *, return_index: bool = ...) -> Any: ...
    # fmt: on
    def add(self, x: Any, *, return_index: bool = False) -> Any:
        """Insert a batch. If that fails, nothing is added.

        Args:
            x: An array of any shape, or plain data other than a set.
            return_index: Also return each element's position among the keys, as `index_of` would
                give it afterwards. A NaN or a null that is not stored gets -1.

        Returns:
            A bool for each element: whether this is the first time that its value was seen. With
            `return_index`, the pair `(is_new, positions)`.

        Raises:
            ValueError: If neither the keys' dtype nor a wider one of its kind holds all values.

        Examples:
            >>> vocabulary = aset.GrowingLookup(["<pad>"])
            >>> vocabulary.add(["to", "be", "or", "to"], return_index=True)
            (array([ True,  True,  True, False]), array([1, 2, 3, 1]))
        """
        if tracing.is_compiling() or is_chunked(x):
            raise TypeError(
                "a GrowingLookup changes at once, so it cannot be traced or take a Dask array; "
                "add the values themselves, or use duplicated"
            )
        if isinstance(x, BaseLookup):
            raise TypeError("x is a lookup; pass its .keys")
        with self._scope(x):
            return self._store.add(x, return_index=return_index)

    def __len__(self) -> int:
        return len(self._store)

    def _as_argument(self) -> Any:
        if tracing.is_compiling():
            raise TypeError("a GrowingLookup changes, so it cannot be traced; pass a Lookup")
        with self._scope():
            return self._store.members

    def _keys_to_pickle(self) -> Any:
        with self._scope():
            return self._store.plain_members()

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"example": storable(self._store.example)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._check_format(state)
        GrowingLookup.__init__(self, equal_nan=state["equal_nan"], axis=state["axis"])
        keys = state["keys"]
        was_empty = isinstance(keys, list) and not keys
        if not was_empty:
            with self._scope(keys):
                self._store.add(keys, restored(state["example"]))
