"""What Lookup and GrowingLookup have in common, and how either stands for an operand."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload

from .. import _ops
from .._backends import models, tracing
from .._backends.views import PLAIN_TYPES
from .._inputs import arrays_in, containers
from .._ops import FixedStore, GrowingStore, IndexOfRequest, IsinRequest, KeyStore, PairRequest
from .._ops.lookup import check_names_of_examples, example_of, refuse_tracers, storable
from .._ops.sorted_store import SortedStore, StoreTensors, call_with_stores
from .._threads import call_limited
from .routes import call_scope, count_if_otherwise_plain, is_chunked, run

if TYPE_CHECKING:
    from .types import A, Bools, Foreign, Host, Indices, KeyArray, Other
else:
    KeyArray = TypeVar("KeyArray")

__all__ = ["BaseLookup", "KeyArray", "run_with_lookups", "run_with_stores"]

R = TypeVar("R")
# Of the pickles of both classes. Version 1 holds columns and frames in their own containers, and
# version 2 describes them as `_inputs/pickles.py` does.
_FORMAT_VERSION = 2
Missing = int | Literal["raise"]


class _Computed(functools.cached_property[R]):
    """A property that keeps nothing, and that a subclass may still assign to."""

    if not TYPE_CHECKING:  # which reads the type of the property from the base class

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            return self if instance is None else self.func(instance)


class BaseLookup(Generic[KeyArray]):
    """Keys with their options. A `KeyStore` holds the keys and their indexes."""

    _store: KeyStore | None  # None if the keys are lazy or traced

    def __init__(self, *, equal_nan: bool, axis: int | None) -> None:
        self._equal_nan = bool(equal_nan)
        self._axis = axis
        self._contains_request = IsinRequest(equal_nan=self._equal_nan, axis=axis)
        self._index_of_request = IndexOfRequest(equal_nan=self._equal_nan, axis=axis)

    def _as_argument(self) -> Any:
        """Return the keys as a user might pass them, for a call that cannot use the store."""
        raise NotImplementedError

    def _keys_to_pickle(self) -> Any:
        return self._as_argument()

    @overload
    def contains(self, element: Foreign[A], *, invert: bool = ...) -> A: ...
    @overload
    def contains(self: BaseLookup[None], element: Host, *, invert: bool = ...) -> Bools: ...
    @overload
    def contains(self: BaseLookup[None], element: Other, *, invert: bool = ...) -> Any: ...
    @overload
    def contains(self, element: Other, *, invert: bool = ...) -> KeyArray: ...
    def contains(self, element: Any, *, invert: bool = False) -> Any:
        """Test whether each element is a key, as `isin` does.

        Args:
            element: An array of any shape, or plain data other than a set.
            invert: Test for absence instead.

        Examples:
            >>> aset.Lookup([30, 10]).contains([10, 11])
            array([ True, False])
        """
        request = self._contains_request
        if invert:
            request = IsinRequest(invert=invert, equal_nan=self._equal_nan, axis=self._axis)
        return _query(_ops.isin, request, element, self)

    @overload
    def index_of(self, element: Foreign[A], *, missing: Missing = ...) -> A: ...
    @overload
    def index_of(self: BaseLookup[None], element: Host, *, missing: Missing = ...) -> Indices: ...
    @overload
    def index_of(self: BaseLookup[None], element: Other, *, missing: Missing = ...) -> Any: ...
    @overload
    def index_of(self, element: Other, *, missing: Missing = ...) -> KeyArray: ...
    def index_of(self, element: Any, *, missing: Missing = -1) -> Any:
        """Find each element's first position among the keys, as `index_of` does.

        Args:
            element: An array of any shape, or plain data other than a set.
            missing: The result for an absent element, or `"raise"` for a `KeyError`.

        Examples:
            >>> aset.Lookup([30, 10, 30, 20]).index_of([20, 30, 40])
            array([ 3,  0, -1])

        Memory:
            On the host, a `Lookup`'s first call builds a table of positions, which is kept.
        """
        request = self._index_of_request
        if missing is not request.missing:
            request = IndexOfRequest(missing=missing, equal_nan=self._equal_nan, axis=self._axis)
        return _query(_ops.index_of, request, element, self)

    @_Computed
    def axis(self) -> int | None:
        """The axis along which each slice is one key, or None if each value is one."""
        return self._axis

    @_Computed
    def equal_nan(self) -> bool:
        """Whether NaN matches NaN, and a null a null."""
        return self._equal_nan

    @_Computed
    def keys(self) -> Any:
        """A copy of the keys, in the order in which `index_of` counts them.

        It is a plain array, as other results are: it has no unit, and text has a fixed width.
        """
        with self._scope():
            return self._as_argument() if self._store is None else self._store.as_array()

    def __contains__(self, value: Any) -> bool:
        store = self._store_for("in")
        if type(value) is int and self._axis is None and type(store.example) in PLAIN_TYPES:
            return bool(_query(_ops.isin, self._contains_request, value, self))
        with self._scope(value):
            found = BaseLookup.contains(self, store.as_one_element(value))
        if math.prod(found.shape) != 1:
            raise ValueError(
                f"`in` tests one value, got shape {tuple(found.shape)}; use contains() for many"
            )
        if containers.is_masked_array(found):  # a row with a masked part may be a key
            found = found.data
        return bool(found[(0,) * found.ndim])

    def _store_for(self, operation: str) -> KeyStore:
        """Return the store, for an operation that cannot be lazy."""
        if self._store is None:
            raise TypeError(
                f"`{operation}` would have to compute the keys; use contains() or nunique(), "
                "which stay lazy"
            )
        return self._store

    def _scope(self, *others: Any) -> AbstractContextManager[Any]:
        """Return the scope of a call on the keys and these other arguments."""
        return call_scope(others if self._store is None else (*others, self._store.example))

    def __repr__(self) -> str:
        with self._scope():
            details = ["lazy keys" if self._store is None else self._store.describe()]
        if self._equal_nan:
            details.append("equal_nan=True")
        if self._axis is not None:
            details.append(f"axis={self._axis}")
        return f"{type(self).__name__}({', '.join(details)})"

    def __getstate__(self) -> dict[str, Any]:
        keys = self._keys_to_pickle()
        return {
            "version": _FORMAT_VERSION,
            "keys": keys if self._store is None else storable(keys),
            "equal_nan": self._equal_nan,
            "axis": self._axis,
        }

    def _check_format(self, state: dict[str, Any]) -> None:
        version = state.get("version")
        if version not in range(1, _FORMAT_VERSION + 1):
            raise ValueError(
                f"this {type(self).__name__} was pickled in format version {version!r}, but this "
                f"arrayset reads versions 1 to {_FORMAT_VERSION}; upgrade arrayset to open it"
            )


@tracing.not_to_static
def _query(
    operation: Callable[..., R], request: PairRequest, element: Any, lookup: BaseLookup[Any]
) -> R:
    """Do what `dispatch` would, without its search for lookups where none is needed.

    It is no method, because Paddle's bytecode tracer would step into one in spite of the mark.
    """
    store = lookup._store
    if store is None or tracing.is_compiling():
        return run_with_lookups(operation, request, (element, lookup))
    if type(element) in PLAIN_TYPES and type(store.example) in PLAIN_TYPES:
        return operation(request, element, store)
    library_count = count_if_otherwise_plain((element, store.example))
    if library_count is not None:
        return call_limited(library_count, operation, request, element, store)
    return tracing.call_unwatched(run_with_lookups, operation, request, (element, lookup))


def run_with_lookups(
    operation: Callable[..., R], request: PairRequest, operands: Sequence[Any]
) -> R:
    """Call an operation of `_ops` on operands of which some are lookups.

    Each lookup brings its options. Its store serves where it is one of the sets of a call in
    memory; anywhere else it stands for its keys.
    """
    lookups = [data for data in operands if isinstance(data, BaseLookup)]
    request = _with_options_of(lookups, request)
    if tracing.is_compiling():
        return _run_in_torch_graph(operation, request, operands)
    stands_for_keys = any(map(_is_lazy, operands))
    is_growing = any(isinstance(lookup._store, GrowingStore) for lookup in lookups)
    if is_growing and (stands_for_keys or len(operands) > 2):
        _check_column_names(request, operands)
    if stands_for_keys:
        return run(operation, request, [_keys_if_lookup(data) for data in operands])

    first, second, *rest = operands
    examples = [example_of(_store_if_lookup(data)) for data in operands]
    with call_scope(examples):
        if is_growing:
            refuse_tracers(examples)
        if request.kind is not None and not isinstance(second, BaseLookup):
            # A forced algorithm may need its operands unsplit, which `run` sees to.
            return run(operation, request, [_borrowed_keys_if_lookup(data) for data in operands])
        if isinstance(request, _ops.SetRequest):  # any number of sets
            return operation(request, *map(_store_if_lookup, operands))
        stores = (_store_if_lookup(first), _store_if_lookup(second))
        return operation(request, *stores, *map(_borrowed_keys_if_lookup, rest))


def _with_options_of(lookups: list[BaseLookup[Any]], request: PairRequest) -> PairRequest:
    """Return the request with the lookups' `equal_nan` and `axis`. Raise if any conflict."""
    for lookup in lookups:
        if request.heeds_equal_nan and lookup._equal_nan != lookups[0]._equal_nan:
            raise ValueError(
                "one lookup was made with equal_nan=False and another with equal_nan=True; "
                "pass the .keys of one"
            )
        request = request.beside_lookup(equal_nan=lookup._equal_nan, axis=lookup._axis)
    return request


def _check_column_names(request: PairRequest, operands: Sequence[Any]) -> None:
    """Check the order of columns now, since the copy of a GrowingLookup's keys has no names."""
    compared = operands[:2] if isinstance(request, _ops.RemapRequest) else operands
    named = {f"operand_{number}": _store_if_lookup(data) for number, data in enumerate(compared, 1)}
    check_names_of_examples(named, request.axis)


def run_with_stores(operation: Callable[..., R], request: PairRequest, operands: list[Any]) -> R:
    """Call an operation on operands of which some are stores in a form that torch can trace."""
    address = f"{operation.__module__}:{operation.__name__}"
    return run(call_with_stores, request, [address, *operands])


def _run_in_torch_graph(
    operation: Callable[..., R], request: PairRequest, operands: Sequence[Any]
) -> R:
    """Let the lookups among the sets of a call bring their sorted keys into the graph."""
    set_count = len(operands) if isinstance(request, _ops.SetRequest) else 2
    sets = [_for_torch_graph(data, operands) for data in operands[:set_count]]
    entering = sets + [_keys_if_lookup(data) for data in operands[set_count:]]
    if any(map(_enters_as_tensors, arrays_in(entering))):
        return run_with_stores(operation, request, entering)
    # A graph's results are tensors, so some operand must become one.
    return run(operation, request, [_keys_if_lookup(data) for data in operands])


def _enters_as_tensors(data: Any) -> bool:
    return isinstance(data, StoreTensors) or hasattr(data, "shape")


def _for_torch_graph(data: Any, operands: Sequence[Any]) -> Any:
    """Return the form in which one of the operands enters a graph."""
    if not isinstance(data, BaseLookup):
        return data
    store = data._store
    if not isinstance(store, SortedStore):
        return data._as_argument()
    if store.for_cpu_graph is not None:
        arrays = arrays_in(
            [_keys_if_lookup(operand) for operand in operands if operand is not data]
        )
        if models.are_tensors_on_cpu(arrays):
            return store.for_cpu_graph.value
    return data._as_argument() if store.for_torch_graph is None else store.for_torch_graph


def _store_if_lookup(data: Any) -> Any:
    return data._store if isinstance(data, BaseLookup) else data


def _keys_if_lookup(data: Any) -> Any:
    return data._as_argument() if isinstance(data, BaseLookup) else data


def _borrowed_keys_if_lookup(data: Any) -> Any:
    store = _store_if_lookup(data)
    if isinstance(store, FixedStore):  # a growing one gives a copy
        store.borrow_members()
    return _keys_if_lookup(data)


def _is_lazy(data: Any) -> bool:
    return data._store is None if isinstance(data, BaseLookup) else is_chunked(data)
