"""What type checkers are told about operands and results.

A function has one overload for each place its result can go, in this order:

1. `Foreign[A]` gives `A`, once for each operand, with `Other` for the other one.
2. `Host` operands give NumPy arrays. `NumPy[Shape, D]` does too, and keeps the dtype.
3. `Other` gives `Any`: the operand's static type does not show its library.

`Host` and `Other` are type variables, not unions: mypy gives `Any` if an `NDArray[Any]` matches two
overloads whose parameter types differ, and a variable takes the argument's type in both.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict


class UnionOptions(TypedDict, total=False):
    axis: int | None
    size: int | None
    fill_value: Any
    assume_sorted: bool
    sorted: bool


class SetOptions(UnionOptions, total=False):
    equal_nan: bool | None


if TYPE_CHECKING:
    import datetime
    import numbers
    from collections.abc import Sequence, Set, ValuesView
    from decimal import Decimal
    from enum import Enum
    from typing import Literal, Protocol, TypeAlias

    import numpy as np
    from numpy.typing import NDArray
    from typing_extensions import TypeVar

    A = TypeVar("A")
    _A_co = TypeVar("_A_co", covariant=True)

    # The result's class is read from `mT`, not from the operand: a torch Parameter gives a Tensor.
    # A container that may hold any library's array, as xarray's do, has no `mT` and gives Any.
    class _Standard(Protocol[_A_co]):
        def __dlpack_device__(self) -> tuple[Enum, int]: ...  # NumPy's gives no enum
        @property
        def mT(self) -> _A_co: ...

    class _Immutable(Protocol[_A_co]):
        @property
        def at(self) -> object: ...
        @property
        def mT(self) -> _A_co: ...

    class _Chunked(Protocol[_A_co]):
        @property
        def numblocks(self) -> object: ...
        @property
        def name(self) -> str: ...  # a column's may be any label
        @property  # type: ignore[misc]
        def __class__(self) -> type[_A_co]: ...  # type: ignore[override]

    class _Column(Protocol):
        def to_numpy(self) -> object: ...
        def to_list(self) -> object: ...

    Foreign: TypeAlias = _Standard[A] | _Immutable[A] | _Chunked[A]

    _Time: TypeAlias = datetime.date | datetime.time | datetime.timedelta
    _Value: TypeAlias = complex | numbers.Number | Decimal | np.generic | _Time
    _Plain: TypeAlias = _Value | Sequence[object] | Set[object] | ValuesView[object] | _Column
    Plain = TypeVar("Plain", bound=_Plain)
    Host = TypeVar("Host", bound=np.ndarray[Any, Any] | _Plain)
    Host2 = TypeVar("Host2", bound=np.ndarray[Any, Any] | _Plain)
    Host3 = TypeVar("Host3", bound=np.ndarray[Any, Any] | _Plain)
    Other3 = TypeVar("Other3")
    Other = TypeVar("Other")
    Other2 = TypeVar("Other2")
    KeyArray = TypeVar("KeyArray", default=Any)  # a prepared set's array type; None on the host

    Shape = TypeVar("Shape", bound=tuple[Any, ...])
    Shape2 = TypeVar("Shape2", bound=tuple[Any, ...])
    D = TypeVar("D", bound=np.dtype[Any], default=np.dtype[Any])
    NumPy: TypeAlias = np.ndarray[Shape, D]

    # Two operands keep their dtype only if it is the very same one; a mixed pair is promoted.
    Same = TypeVar(
        "Same",
        np.bool_,
        np.int8,
        np.int16,
        np.int32,
        np.int64,
        np.uint8,
        np.uint16,
        np.uint32,
        np.uint64,
        np.float16,
        np.float32,
        np.float64,
        np.complex64,
        np.complex128,
        np.datetime64,
        np.timedelta64,
        np.bytes_,
        np.str_,
        np.object_,
    )
    Typed: TypeAlias = np.ndarray[Shape, np.dtype[Same]]

    Bools: TypeAlias = NDArray[np.bool_]
    Indices: TypeAlias = NDArray[np.intp]
    Values: TypeAlias = np.ndarray[tuple[Any, ...], D]

    # Values of the flags that decide a tuple's length. In overloads both have a default, so that
    # one form serves position and keyword; a form with fewer `Yes` must therefore come first.
    No: TypeAlias = Literal[False]
    Yes: TypeAlias = Literal[True]
