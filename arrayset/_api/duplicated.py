"""Marking repeats, and counting what is left without them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from .. import _ops
from .._dtypes import Array
from .dispatch import dispatch

if TYPE_CHECKING:
    from .types import A, Bools, Foreign, Host, Indices, Other


class _DuplicatedOptions(TypedDict, total=False):
    keep: Literal["first", "last", False]
    equal_nan: bool
    axis: int | None
    batch_dims: int


class _CountOptions(TypedDict, total=False):
    equal_nan: bool
    axis: int | None
    batch_dims: int


@overload
def duplicated(x: Foreign[A], /, **options: Unpack[_DuplicatedOptions]) -> A: ...
@overload
def duplicated(x: Host, /, **options: Unpack[_DuplicatedOptions]) -> Bools: ...
@overload
def duplicated(x: Other, /, **options: Unpack[_DuplicatedOptions]) -> Any: ...
def duplicated(
    x: Any,
    /,
    *,
    keep: Literal["first", "last", False] = "first",
    equal_nan: bool = True,
    axis: int | None = None,
    batch_dims: int = 0,
) -> Array:
    """Mark the elements that repeat another.

    Args:
        x: An array of any shape, or plain data other than a set.
        keep: Which occurrence stays unmarked, in flattened order; False marks them all.
        equal_nan: Let NaN repeat NaN, and a null a null.
        axis: Treat each slice along this axis as one element. A frame of several columns needs it.
        batch_dims: Look for repeats within each position of this many leading axes.

    Examples:
        >>> aset.duplicated([7, 8, 7])
        array([False, False,  True])
        >>> aset.duplicated([7, 8, 7], keep=False)
        array([ True, False,  True])

    Memory:
        Linear, as for `unique` with indices; on the host, little where few values are distinct.

    See also:
        `unique` with `sorted=False` for the first occurrences themselves.
    """
    request = _ops.DuplicatedRequest(
        keep=keep, equal_nan=equal_nan, axis=axis, batch_dims=batch_dims
    )
    return dispatch(_ops.duplicated, request, x)


@overload
def nunique(x: Foreign[A], /, **options: Unpack[_CountOptions]) -> A: ...
@overload
def nunique(x: Host, /, **options: Unpack[_CountOptions]) -> Indices: ...
@overload
def nunique(x: Other, /, **options: Unpack[_CountOptions]) -> Any: ...
def nunique(
    x: Any, /, *, equal_nan: bool = True, axis: int | None = None, batch_dims: int = 0
) -> Array:
    """Count the distinct elements.

    NaN and nulls are counted, by default as one value, and masked entries as one more. A matrix or
    a data frame gives the number of its distinct cells, or with `axis=0` that of its distinct rows.

    Args:
        x: An array of any shape, or plain data.
        equal_nan: Count all NaNs as one.
        axis: Treat each slice along this axis as one element. It is not reduced over.
        batch_dims: Count separately at each position of this many leading axes.

    Returns:
        An index array with the shape of the batch axes: 0-d by default.

    Examples:
        >>> aset.nunique([[1, 1, 2], [3, 3, 3]])
        array(3)
        >>> aset.nunique([[1, 1, 2], [3, 3, 3]], batch_dims=1)
        array([2, 1])

    Memory:
        Linear, as for `unique`.

    See also:
        `unique_counts` for how often each value occurs.
    """
    request = _ops.CountRequest(equal_nan=equal_nan, axis=axis, batch_dims=batch_dims)
    return dispatch(_ops.nunique, request, x)
