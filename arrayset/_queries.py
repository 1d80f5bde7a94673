"""What Lookup and GrowingLookup have in common."""

from __future__ import annotations

import math
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar, overload

from . import _eager
from ._backends import device_scope
from ._dispatch import Keeper, dispatch
from ._eager import prepared
from ._operands import arrays_in

if TYPE_CHECKING:
    from ._typing import A, Bools, Foreign, Held, Host, Indices, Other
else:
    Held = TypeVar("Held")

__all__ = ["Held", "Queries"]
Missing = int | Literal["raise"]


class Queries(Keeper, Generic[Held]):
    _FORMAT_VERSION: ClassVar[int]

    @overload
    def contains(self, element: Foreign[A], *, invert: bool = ...) -> A: ...
    @overload
    def contains(self: Queries[None], element: Host, *, invert: bool = ...) -> Bools: ...
    @overload
    def contains(self: Queries[None], element: Other, *, invert: bool = ...) -> Any: ...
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
        return dispatch(_eager.isin, element, self, invert=invert, **self._options)

    @overload
    def index_of(self, element: Foreign[A], *, missing: Missing = ...) -> A: ...
    @overload
    def index_of(self: Queries[None], element: Host, *, missing: Missing = ...) -> Indices: ...
    @overload
    def index_of(self: Queries[None], element: Other, *, missing: Missing = ...) -> Any: ...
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
            On the host, a `Lookup`'s first call builds a table of positions, which is kept.
        """
        return dispatch(_eager.index_of, element, self, missing=missing, **self._options)

    @property
    def keys(self) -> Any:
        """A copy of the keys, in the order in which `index_of` counts them."""
        members = self._members_for(tracer=False)
        if self._kept is None:
            return members
        with self._scope():
            return prepared.as_array(members, self._kept.axis)

    def __contains__(self, value: Any) -> bool:
        kept = self._in_memory("in")
        with self._scope(value):
            found = self.contains(prepared.as_one_element(value, kept))
        if math.prod(found.shape) != 1:
            raise ValueError(
                f"`in` tests one value, got shape {tuple(found.shape)}; use contains() for many"
            )
        return bool(found[(0,) * found.ndim])

    def _in_memory(self, operation: str) -> prepared.KeptSet:
        if self._kept is None:
            raise TypeError(
                f"`{operation}` would have to compute the keys; use contains() or nunique(), "
                "which stay lazy"
            )
        return self._kept

    def _scope(self, *others: Any) -> AbstractContextManager[Any]:
        return device_scope(arrays_in((*others, self._kept and self._kept.example)))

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
        return {"version": self._FORMAT_VERSION, "keys": keys, **self._options}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The public class's own, since a subclass may take other arguments.
        public = next(cls for cls in type(self).__mro__ if "_FORMAT_VERSION" in vars(cls))
        if (version := state.get("version")) != self._FORMAT_VERSION:
            raise ValueError(
                f"this {public.__name__} was pickled in format version {version!r}, but this "
                f"arrayset reads version {self._FORMAT_VERSION}; upgrade arrayset to open it"
            )
        initialise = vars(public)["__init__"]
        initialise(self, state["keys"], equal_nan=state["equal_nan"], axis=state["axis"])
