"""The store of a `Lookup`, which also serves graphs, and the forms in which it enters one."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Hashable
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from .._backends import NUMPY, library_of, models
from .._backends.deferred import Deferred
from .._core.sorted_keys import SortedKeys
from .._inputs import Call, Columns, arrays_in
from .lookup import FixedStore
from .matching import IndexCache
from .requests import PairRequest
from .sorted_index import SortedIndex, sort_members


class StoreTensors(NamedTuple):
    """A store as inputs of a torch graph, which so serves every store of the same shapes."""

    members: Any
    sorted_keys: SortedKeys


class StoreName(NamedTuple):
    """A store on the host, by a name that can enter a torch graph where the store cannot."""

    name: str


_BY_NAME: WeakValueDictionary[str, SortedStore] = WeakValueDictionary()


class SortedStore(FixedStore):
    """Members that are sorted once, when a graph first needs that, and never inside the graph."""

    def __init__(
        self,
        members: Any,
        axis: int | None,
        sorted_keys: SortedKeys | None = None,
        *,
        builds_tables: bool = True,
    ) -> None:
        """Without `builds_tables` every call searches, which suits a store that serves only one."""
        super().__init__(members, axis)
        self._sorted_keys = sorted_keys
        self._builds_tables = builds_tables
        self._arrays = arrays_in([members])
        self._is_on_host = all(library_of(array) in (None, "numpy") for array in self._arrays)
        self.for_torch_graph: StoreTensors | StoreName | None = None
        # A name is a constant, so a graph serves only one. On the CPU, tensors can take its place.
        self.for_cpu_graph: Deferred | None = None

    def prepare_for_torch_graphs(self) -> None:
        """Do now what cannot be done later: torch.compile reads code, and does not run it."""
        if self._is_on_host:
            self.for_torch_graph = StoreName(uuid.uuid4().hex)
            _BY_NAME[self.for_torch_graph.name] = self
            if all(map(models.can_be_tensor, self._arrays)):
                self.for_cpu_graph = Deferred(partial(_as_tensors, self.members, self.axis))
        elif models.are_tensors(self._arrays):
            b = Call({"keys": self.members}).b
            if b.concrete and not b.capturing:
                self._sorted_keys = sort_members(self.members, self.axis)
                self.for_torch_graph = StoreTensors(self.members, self._sorted_keys)
                b.synchronize()  # a graph may run on another stream

    def sorted_keys(self) -> SortedKeys | None:
        """Return the sorted members, as arrays of their library, unless a graph must sort them."""
        if self._sorted_keys is None and models.can_leave_trace(self._arrays):
            with models.outside_trace(self._arrays):
                self._sorted_keys = sort_members(self.members, self.axis)
        return self._sorted_keys

    def cache_for(self, call: Call, request: PairRequest) -> IndexCache | SortedIndex | None:
        cache = super().cache_for(call, request)
        if not isinstance(cache, IndexCache) or (self._builds_tables and not call.b.traced):
            return cache

        def keep_on_host(key: Hashable, build: Callable[[], Any]) -> Any:
            return cache.keep(NUMPY, key, build)

        if self._is_on_host:
            return SortedIndex(call.b, None, keep_on_host)
        keys = self.sorted_keys()
        if keys is None:
            return cache
        return SortedIndex(call.b, SortedKeys(*map(call.result_backend.unwrap, keys)), keep_on_host)


def _as_tensors(members: Any, axis: int | None) -> StoreTensors:
    """Sort a NumPy array or columns of such, and return tensors that share the memory."""
    sorted_keys = SortedKeys(*map(models.shared_tensor, sort_members(members, axis)))
    if isinstance(members, Columns):
        return StoreTensors(Columns(tuple(map(models.shared_tensor, members.arrays))), sorted_keys)
    return StoreTensors(models.shared_tensor(members), sorted_keys)


def call_with_stores(request: PairRequest, address: str, *operands: Any) -> Any:
    """Call the operation at an address, with the stores that some operands stand for."""
    return resolve_name(address)(request, *(_as_store(data, request.axis) for data in operands))


def _as_store(data: Any, axis: int | None) -> Any:
    if isinstance(data, StoreName):
        return _BY_NAME[data.name]
    if isinstance(data, StoreTensors):
        return SortedStore(data.members, axis, data.sorted_keys, builds_tables=False)
    return data
