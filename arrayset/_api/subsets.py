"""issubset and isdisjoint."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from .. import _ops
from .._dtypes import Array
from .dispatch import dispatch

if TYPE_CHECKING:
    from .types import A, Bools, Foreign, Host, Host2, Other, Other2


class _Options(TypedDict, total=False):
    equal_nan: bool | None
    axis: int | None
    assume_sorted: bool


@overload
def issubset(a: Foreign[A], b: Other, **options: Unpack[_Options]) -> A: ...
@overload
def issubset(a: Other, b: Foreign[A], **options: Unpack[_Options]) -> A: ...
@overload
def issubset(a: Host, b: Host2, **options: Unpack[_Options]) -> Bools: ...
@overload
def issubset(a: Other, b: Other2, **options: Unpack[_Options]) -> Any: ...
def issubset(
    a: Any,
    b: Any,
    *,
    equal_nan: bool | None = None,
    axis: int | None = None,
    assume_sorted: bool = False,
) -> Array:
    """Return a 0-d bool: whether every element of `a` is in `b`.

    On the host it stops at the first block that holds an absent element. Elements match as in
    `isin`, so NaN or a null in `a` makes the answer False unless `equal_nan` is set.

    Args:
        a: An array of any shape, or plain data. Masked values do not count, but a row or
            record with a masked part does.
        b: Likewise, or a `Lookup`.
        equal_nan: Let NaN, NaT and nulls match their like. By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        assume_sorted: Promise that `b` ascends, with NaN last, so that it is searched as it lies.

    Examples:
        >>> aset.issubset([2, 2, 1], {1, 2, 3})
        array(True)

    Memory:
        As for `isin`, and on the host without its result.

    See also:
        `isin` for a flag per element, `setdiff1d` for what is absent.
    """
    request = _ops.PairRequest(
        equal_nan=bool(equal_nan),
        equal_nan_is_given=equal_nan is not None,
        axis=axis,
        assume_sorted=assume_sorted,
    )
    return dispatch(_ops.issubset, request, a, b)


@overload
def isdisjoint(a: Foreign[A], b: Other, **options: Unpack[_Options]) -> A: ...
@overload
def isdisjoint(a: Other, b: Foreign[A], **options: Unpack[_Options]) -> A: ...
@overload
def isdisjoint(a: Host, b: Host2, **options: Unpack[_Options]) -> Bools: ...
@overload
def isdisjoint(a: Other, b: Other2, **options: Unpack[_Options]) -> Any: ...
def isdisjoint(
    a: Any,
    b: Any,
    *,
    equal_nan: bool | None = None,
    axis: int | None = None,
    assume_sorted: bool = False,
) -> Array:
    """Return a 0-d bool: whether no element of `a` is in `b`.

    On the host it stops at the first block that holds a shared element. Elements match as in
    `isin`, so NaN and nulls are not shared unless `equal_nan` is set.

    Args:
        a: An array of any shape, or plain data. Masked values do not count, but a row or
            record with a masked part does.
        b: Likewise, or a `Lookup`.
        equal_nan: Let NaN, NaT and nulls match their like. By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        assume_sorted: Promise that `b` ascends, with NaN last, so that it is searched as it lies.

    Examples:
        >>> aset.isdisjoint([1, 2], [2.5, 3])
        array(True)

    Memory:
        As for `isin`, and on the host without its result.

    See also:
        `intersect1d` for what is shared.
    """
    request = _ops.PairRequest(
        equal_nan=bool(equal_nan),
        equal_nan_is_given=equal_nan is not None,
        axis=axis,
        assume_sorted=assume_sorted,
    )
    return dispatch(_ops.isdisjoint, request, a, b)
