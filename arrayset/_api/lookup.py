"""Lookup: a set that is built once and queried many times."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, overload

from .. import _ops
from .._backends import library_of, models, tracing
from .._inputs import Columns, arrays_in, own_copy
from .._ops import CountRequest
from .._ops.lookup import restored, sorted_if_set
from .._ops.sorted_store import SortedStore
from . import lookup_trees
from .base_lookup import BaseLookup, KeyArray
from .dispatch import dispatch
from .lookup_trees import Layout, Leaves
from .routes import call_scope, is_chunked

if TYPE_CHECKING:
    from .lookup_module import LookupModule
    from .types import A, Foreign, Host, Other


class Lookup(BaseLookup[KeyArray]):
    """A set of keys that keeps its tables, so that a query costs only its own size.

    It copies the keys (not the objects inside an object array) and is safe to share between
    threads. `len` counts the distinct keys, and `in` tests one value or row. A pickle holds the
    keys and options, never the tables. It can stand for the test values or keys of any function.

    A graph of torch or JAX never sorts the keys, unless the lookup was made inside it. With a JAX
    array as keys it is a pytree of integer arrays, so it can be an argument of `jax.jit`.

    Args:
        keys: An array or plain data. A set is sorted as `unique` sorts it.
        equal_nan: Let NaN, NaT and nulls match their like.
        axis: Treat each slice along this axis as one element, in keys and queries. A data frame
            needs `axis=0` for its rows to be the keys.

    Examples:
        >>> lookup = aset.Lookup([30, 10, 30, 20])
        >>> len(lookup), 10 in lookup
        (3, True)
        >>> lookup
        Lookup(4 keys, dtype=int64, library=numpy)

    Memory:
        A copy of the keys, and what any function builds of them, for as long as it lives. For
        graphs it keeps the keys sorted, with their positions; tensors are sorted at once.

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
        self._members: Any
        self._store = None
        self._tree: tuple[Leaves, Layout] | None = None
        if tracing.is_compiling():
            self._members = sorted(keys) if isinstance(keys, (set, frozenset)) else keys
            return
        lookup_trees.register_once(Lookup, Lookup._flatten, Lookup._unflatten)
        if is_chunked(keys):
            self._members = copy.copy(keys)
        else:
            with call_scope([keys]):
                self._members = own_copy(sorted_if_set(keys, axis), axis)
                store = self._store = SortedStore(self._members, axis)
                store.build_indexes(equal_nan=self._equal_nan)
                store.prepare_for_torch_graphs()

    def to(self, device: Any) -> Lookup[KeyArray]:
        """Return a lookup with the same keys and options on another device of their library.

        Args:
            device: What the library takes for one, such as `"cuda"` in torch, or a device or a
                sharding in JAX. NumPy and plain data have only `"cpu"`.

        Examples:
            >>> aset.Lookup([30, 10]).to("cpu").contains([10, 11])
            array([ True, False])
        """
        if is_chunked(self._as_argument()):
            raise TypeError(
                "the keys are a Dask array, which has no one device; compute them first"
            )
        with self._scope():
            columns = arrays_in([self._members])
            if all(library_of(column) in (None, "numpy") for column in columns):
                if device != "cpu":
                    raise ValueError(
                        f"the keys are on the host, whose only device is 'cpu', got {device!r}; "
                        "they serve queries from any device as they are, or make the Lookup of "
                        "an array of that library"
                    )
                return self
            moved = [models.to_device(column, device) for column in columns]
        keys: Any = Columns(tuple(moved)) if isinstance(self._members, Columns) else moved[0]
        there: Lookup[Any] = Lookup(keys, equal_nan=self._equal_nan, axis=self._axis)
        return there

    def as_module(self) -> LookupModule:
        """Return a `torch.nn.Module` with a copy of the keys, to be a part of a model.

        Calling it is `index_of`, and it also has `contains`. Its keys are in `state_dict()` as
        plain tensors, and load from a checkpoint with any number of keys. They follow `.to(device)`
        and are never cast, so `.half()` rounds none of them.

        Raises:
            TypeError: Unless the keys are tensors, NumPy's numbers or Python's integers.

        Examples:
            >>> vocabulary = aset.Lookup(torch.tensor([30, 10])).as_module()  # doctest: +SKIP
            >>> vocabulary(torch.tensor([10, 11]))  # doctest: +SKIP
            tensor([ 1, -1])
        """
        from .lookup_module import LookupModule, tensor_ready  # imports torch

        keys = tensor_ready(self._as_argument())
        return LookupModule(keys, equal_nan=self._equal_nan, axis=self._axis)

    def __len__(self) -> int:
        if self._length is None:
            members = self._store_for("len").members
            request = CountRequest(equal_nan=self._equal_nan, axis=self._axis)
            self._length = int(dispatch(_ops.nunique, request, members))
        return self._length

    def _as_argument(self) -> Any:
        if self._store is None and self._tree is not None:
            raise TypeError(
                "this Lookup has no keys, since its leaves were replaced by something other than "
                "its arrays of integers; leave a lookup out of such a map over a tree"
            )
        return self._members

    def _flatten(self) -> tuple[dict[str, Any], Any]:
        """Return the leaves by name, and what `_unflatten` needs beside them."""
        tree = self._tree
        if tree is None:
            if not (isinstance(self._store, SortedStore) and models.is_tree_leaf(self._members)):
                return lookup_trees.flatten_whole(self)
            layout = Layout(self._members.dtype, self._equal_nan, self._axis)
            tree = lookup_trees.leaves_of(self._store), layout
            if models.can_leave_trace([self._members]):  # else they belong to the present trace
                self._tree = tree
        leaves, layout = tree
        return leaves._asdict(), layout

    @staticmethod
    def _unflatten(layout: Layout | Lookup[Any], arrays: Any) -> Lookup[Any]:
        if isinstance(layout, Lookup):
            return layout
        leaves = Leaves(*arrays)
        lookup: Lookup[Any] = object.__new__(Lookup)
        BaseLookup.__init__(lookup, equal_nan=layout.equal_nan, axis=layout.axis)
        lookup._length = None
        lookup._tree = leaves, layout
        store = lookup._store = lookup_trees.store_of(leaves, layout)
        lookup._members = None if store is None else store.members
        return lookup

    def __copy__(self) -> Lookup[KeyArray]:
        return self  # it never changes

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._check_format(state)
        keys = restored(state["keys"])
        Lookup.__init__(self, keys, equal_nan=state["equal_nan"], axis=state["axis"])
