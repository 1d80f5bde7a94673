"""What Lookup and GrowingLookup have in common."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload

from .. import _ops
from .._backends import tracing
from .._backends.views import PLAIN_TYPES
from .._ops import lookup as prepared
from .dispatch import LookupOperand, call_scope, dispatch, is_chunked, limit_if_otherwise_plain

if TYPE_CHECKING:
    from .types import A, Bools, Foreign, Host, Indices, KeyArray, Other
else:
    KeyArray = TypeVar("KeyArray")

__all__ = ["BaseLookup", "KeyArray"]
_FORMAT_VERSION = 1  # of the pickles of both classes
Missing = int | Literal["raise"]


class _Computed(functools.cached_property[Any]):
    """A property that keeps nothing, and that a subclass may still assign to."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else self.func(instance)


class BaseLookup(LookupOperand, Generic[KeyArray]):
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
        return self._ask(_ops.isin, element, invert=invert)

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
        return self._ask(_ops.index_of, element, missing=missing)

    @tracing.not_to_static
    def _ask(self, eager: Callable[..., Any], element: Any, **options: Any) -> Any:
        """`dispatch`, without its search for lookups where none is needed."""
        kept, own = self._kept, self._options
        if kept is None or tracing.is_compiling():
            return dispatch(eager, element, self, **options, **own)
        if type(element) in PLAIN_TYPES and type(kept.example) in PLAIN_TYPES:
            return eager(element, kept, **options, **own)
        if limit := limit_if_otherwise_plain((element, kept.example)):
            with limit:
                return eager(element, kept, **options, **own)
        if is_chunked(element) or isinstance(element, LookupOperand):
            return dispatch(eager, element, self, **options, **own)
        with self._scope(element):
            return eager(element, kept, **options, **own)

    @_Computed
    def keys(self) -> Any:
        """A copy of the keys, in the order in which `index_of` counts them.

        It is a plain array, as other results are: it has no unit, and text has a fixed width.
        """
        with self._scope():
            return self._members_for(tracer=False) if self._kept is None else self._kept.as_array()

    def __contains__(self, value: Any) -> bool:
        kept = self._in_memory("in")
        with self._scope(value):
            found = BaseLookup.contains(self, prepared.as_one_element(value, kept))
        if math.prod(found.shape) != 1:
            raise ValueError(
                f"`in` tests one value, got shape {tuple(found.shape)}; use contains() for many"
            )
        return bool(found[(0,) * found.ndim])

    def _in_memory(self, operation: str) -> prepared.KeyStore:
        if self._kept is None:
            raise TypeError(
                f"`{operation}` would have to compute the keys; use contains() or nunique(), "
                "which stay lazy"
            )
        return self._kept

    def _scope(self, *others: Any) -> AbstractContextManager[Any]:
        return call_scope((*others, None if self._kept is None else self._kept.example))

    def __repr__(self) -> str:
        with self._scope():
            keys = "lazy keys" if self._kept is None else self._kept.describe()
        options = (
            f", {k}={v}" for k, v in self._options.items() if v is not None and v is not False
        )
        return f"{type(self).__name__}({keys}{''.join(options)})"

    def __getstate__(self) -> dict[str, Any]:
        members = self._members_for(tracer=False)
        keys = members if self._kept is None else prepared.storable(members)
        return {"version": _FORMAT_VERSION, "keys": keys, **self._options}

    def _stored_options(self, state: dict[str, Any]) -> dict[str, Any]:
        if (version := state.get("version")) != _FORMAT_VERSION:
            raise ValueError(
                f"this {type(self).__name__} was pickled in format version {version!r}, but this "
                f"arrayset reads version {_FORMAT_VERSION}; upgrade arrayset to open it"
            )
        return {name: state[name] for name in ("equal_nan", "axis")}
