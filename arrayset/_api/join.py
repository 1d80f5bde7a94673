"""join: every pair of equal elements."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from .. import _ops
from .._dtypes import Array
from .dispatch import dispatch

if TYPE_CHECKING:
    from .types import A, Foreign, Host, Host2, Indices, Other, Other2


class _JoinOptions(TypedDict, total=False):
    equal_nan: bool | None
    axis: int | None
    how: Literal["inner", "left", "outer"]
    size: int | None


@overload
def join(left: Foreign[A], right: Other, **options: Unpack[_JoinOptions]) -> tuple[A, A]: ...
@overload
def join(left: Other, right: Foreign[A], **options: Unpack[_JoinOptions]) -> tuple[A, A]: ...
@overload
def join(left: Host, right: Host2, **options: Unpack[_JoinOptions]) -> tuple[Indices, Indices]: ...
@overload
def join(left: Other, right: Other2, **options: Unpack[_JoinOptions]) -> tuple[Any, Any]: ...
def join(
    left: Any,
    right: Any,
    *,
    how: Literal["inner", "left", "outer"] = "inner",
    equal_nan: bool | None = None,
    axis: int | None = None,
    size: int | None = None,
) -> tuple[Array, Array]:
    """Find the flat positions of every pair of equal elements, ordered by left, then right.

    NaN and nulls find no partner unless `equal_nan` is set; `None` in a list finds a column's
    nulls. To join on several columns, pass `columns(...)`, or frames with `axis=0`, whose columns
    pair by position.

    Args:
        left: An array of any shape, or plain data other than a set.
        right: Likewise, or a `Lookup`.
        how: `"left"` adds each unmatched left position, in its place, beside -1. `"outer"` then
            appends the unmatched right ones.
        equal_nan: Let NaN, NaT and nulls match their like. By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element. A frame of several columns needs it.
        size: Cut the result to this length, or pad it with -1 on both sides; needed under a tracer.

    Returns:
        The left positions and the right positions.

    Raises:
        TypeError: If the keys can never be equal: the operands, or a pair of their columns, hold
            two of numbers, text, bytes, naive times, zoned times and durations. An operand that is
            empty, all null or of dtype `object` is of no kind.
        MemoryError: With the number of pairs, before any is made, if they cannot be allocated.

    Examples:
        >>> aset.join([5, 6, 5], [5, 7, 5])
        (array([0, 0, 2, 2]), array([0, 2, 0, 2]))
        >>> aset.join([5, 6], [7, 5], how="outer")
        (array([ 0,  1, -1]), array([ 1, -1,  0]))

    Memory:
        Beyond the result, several index arrays as long as each operand.

    See also:
        `take` to gather by the result, `columns` for keys of several columns, `index_of` for the
        first match only.
    """
    request = _ops.JoinRequest(
        how=how,
        equal_nan=bool(equal_nan),
        equal_nan_is_given=equal_nan is not None,
        axis=axis,
        size=size,
    )
    return dispatch(_ops.join, request, left, right)
