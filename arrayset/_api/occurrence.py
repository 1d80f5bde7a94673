"""occurrence: count the equal elements before each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from .. import _ops
from .._dtypes import Array
from .dispatch import dispatch

if TYPE_CHECKING:
    from .types import A, Foreign, Host, Indices, Other


class _OccurrenceOptions(TypedDict, total=False):
    equal_nan: bool
    axis: int | None
    batch_dims: int


@overload
def occurrence(x: Foreign[A], **options: Unpack[_OccurrenceOptions]) -> A: ...
@overload
def occurrence(x: Host, **options: Unpack[_OccurrenceOptions]) -> Indices: ...
@overload
def occurrence(x: Other, **options: Unpack[_OccurrenceOptions]) -> Any: ...
def occurrence(
    x: Any, *, equal_nan: bool = True, axis: int | None = None, batch_dims: int = 0
) -> Array:
    """Count, for each element, the equal ones that stand before it in flattened order.

    No two keys of `columns(x, occurrence(x))` are equal, so a set operation on such keys is a
    multiset operation on `x`.

    Args:
        x: An array of any shape, or plain data other than a set. It cannot be lazy.
        equal_nan: Let NaN repeat NaN, and a null a null. Without it, each of them gets 0.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        batch_dims: Count separately at each position of this many leading axes.

    Returns:
        An index array with an entry for each element: 0 for a first occurrence, 1 for a second.

    Examples:
        >>> aset.occurrence(["a", "b", "a", "a"])
        array([0, 0, 1, 2])
        >>> sent, received = [7, 7, 8, 7], [8, 7]
        >>> aset.isin(
        ...     aset.columns(sent, aset.occurrence(sent)),
        ...     aset.columns(received, aset.occurrence(received)),
        ... )
        array([ True, False,  True, False])

    Memory:
        Linear, as for `unique` with indices.

    See also:
        `duplicated`, which is `occurrence(x) > 0`; `factorize` for the number of each value.
    """
    request = _ops.CountRequest(equal_nan=equal_nan, axis=axis, batch_dims=batch_dims)
    return dispatch(_ops.occurrence, request, x)
