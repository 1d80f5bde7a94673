"""The four operations on two sets."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack, overload

from .. import _ops
from .._dtypes import Array
from .._ops import SetRequest, UnionRequest
from .dispatch import dispatch
from .types import SetOptions, UnionOptions

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .types import (
        A,
        D,
        Foreign,
        Host,
        Host2,
        Indices,
        No,
        NumPy,
        Other,
        Other2,
        Plain,
        Same,
        Shape,
        Shape2,
        Typed,
        Values,
        Yes,
    )

_DEFAULT = SetRequest()
_DEFAULT_UNION = UnionRequest()


def set_request(
    *,
    equal_nan: bool | None,
    axis: int | None,
    size: int | None,
    fill_value: Any,
    assume_sorted: bool,
    sorted: bool,
    return_indices: bool = False,
    assume_unique: bool = False,
) -> SetRequest:
    has_flag = equal_nan is not None or assume_sorted or return_indices or assume_unique
    if axis is None and size is None and fill_value is None and sorted and not has_flag:
        return _DEFAULT
    return SetRequest(
        equal_nan=bool(equal_nan),
        equal_nan_is_given=equal_nan is not None,
        axis=axis,
        size=size,
        fill_value=fill_value,
        assume_sorted=assume_sorted,
        both_sorted=assume_sorted,
        sorted=sorted,
        return_indices=return_indices,
        assume_unique=assume_unique,
    )


def union_request(
    *, axis: int | None, size: int | None, fill_value: Any, assume_sorted: bool, sorted: bool
) -> UnionRequest:
    if axis is None and size is None and fill_value is None and sorted and not assume_sorted:
        return _DEFAULT_UNION
    return UnionRequest(
        axis=axis,
        size=size,
        fill_value=fill_value,
        assume_sorted=assume_sorted,
        both_sorted=assume_sorted,
        sorted=sorted,
    )


# fmt: off
@overload
def intersect1d(  # type: ignore[overload-overlap]
    ar1: Foreign[A], ar2: Other, assume_unique: bool = ..., return_indices: No = ...,
    **options: Unpack[SetOptions]
) -> A: ...
@overload
def intersect1d(  # type: ignore[overload-overlap]
    ar1: Other, ar2: Foreign[A], assume_unique: bool = ..., return_indices: No = ...,
    **options: Unpack[SetOptions]
) -> A: ...
@overload
def intersect1d(  # type: ignore[overload-overlap]
    ar1: Typed[Shape, Same], ar2: Typed[Shape2, Same], assume_unique: bool = ...,
    return_indices: No = ..., **options: Unpack[SetOptions]
) -> NDArray[Same]: ...
@overload
def intersect1d(
    ar1: Host, ar2: Host2, assume_unique: bool = ..., return_indices: No = ...,
    **options: Unpack[SetOptions]
) -> NDArray[Any]: ...
@overload
def intersect1d(
    ar1: Foreign[A], ar2: Other, assume_unique: bool = ..., return_indices: Yes = ...,
    **options: Unpack[SetOptions]
) -> tuple[A, A, A]: ...
@overload
def intersect1d(
    ar1: Other, ar2: Foreign[A], assume_unique: bool = ..., return_indices: Yes = ...,
    **options: Unpack[SetOptions]
) -> tuple[A, A, A]: ...
@overload
def intersect1d(
    ar1: Typed[Shape, Same], ar2: Typed[Shape2, Same], assume_unique: bool = ...,
    return_indices: Yes = ..., **options: Unpack[SetOptions]
) -> tuple[NDArray[Same], Indices, Indices]: ...
@overload
def intersect1d(
    ar1: Host, ar2: Host2, assume_unique: bool = ..., return_indices: Yes = ...,
    **options: Unpack[SetOptions]
) -> tuple[NDArray[Any], Indices, Indices]: ...
@overload
def intersect1d(
    ar1: Other, ar2: Other2, assume_unique: bool = ..., return_indices: bool = ...,
    **options: Unpack[SetOptions]
) -> Any: ...
# fmt: on
def intersect1d(
    ar1: Any,
    ar2: Any,
    assume_unique: bool = False,
    return_indices: bool = False,
    *,
    equal_nan: bool | None = None,
    axis: int | None = None,
    size: int | None = None,
    fill_value: Any = None,
    assume_sorted: bool = False,
    sorted: bool = True,
) -> Any:
    """Find the sorted distinct values that are in both operands, in their promoted dtype.

    NaN and nulls are dropped unless `equal_nan` is set. A matrix or a data frame is a set of cells,
    or with `axis=0` a set of rows.

    Args:
        ar1: An array of any shape, or plain data.
        ar2: Likewise.
        assume_unique: A hint that never changes the answer.
        return_indices: Also return each value's first flat position in `ar1` and in `ar2`.
            With `size`, these are padded with the operand's length.
        equal_nan: Keep NaN if both have one. By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        size: Cut or pad the result to this length; needed under a tracer.
        fill_value: What to pad with; by default the smallest value of the result.
        assume_sorted: Promise that both operands ascend, with NaN last.
        sorted: If False, give the values in order of first appearance, `ar1` before `ar2`.

    Examples:
        >>> aset.intersect1d([4, 1, 3], [3, 3, 4], return_indices=True)
        (array([3, 4]), array([2, 0]), array([0, 2]))

    Memory:
        Linear: what `isin` needs, and what `unique` needs for the elements of `ar1` that match.
        `ar1` is copied if its dtype is promoted.

    See also:
        `isin` for a flag per element; `setdiff1d`, `setxor1d`, `union1d`.
    """
    request = set_request(
        equal_nan=equal_nan,
        axis=axis,
        size=size,
        fill_value=fill_value,
        assume_sorted=assume_sorted,
        sorted=sorted,
        return_indices=return_indices,
    )
    results = dispatch(_ops.intersect1d, request, ar1, ar2)
    return results if return_indices else results[0]


# fmt: off
@overload
def setdiff1d(
    ar1: Foreign[A], ar2: Other, assume_unique: bool = ..., **options: Unpack[SetOptions]
) -> A: ...
@overload
def setdiff1d(
    ar1: Other, ar2: Foreign[A], assume_unique: bool = ..., **options: Unpack[SetOptions]
) -> A: ...
@overload
def setdiff1d(
    ar1: NumPy[Shape, D] | Plain, ar2: Host, assume_unique: bool = ...,
    **options: Unpack[SetOptions]
) -> Values[D]: ...
@overload
def setdiff1d(
    ar1: Other, ar2: Other2, assume_unique: bool = ..., **options: Unpack[SetOptions]
) -> Any: ...
# fmt: on
def setdiff1d(
    ar1: Any,
    ar2: Any,
    assume_unique: bool = False,
    *,
    equal_nan: bool | None = None,
    axis: int | None = None,
    size: int | None = None,
    fill_value: Any = None,
    assume_sorted: bool = False,
    sorted: bool = True,
) -> Array:
    """Find the sorted distinct values of `ar1` that are not in `ar2`, in the dtype of `ar1`.

    A null counts as NaN. A matrix or a data frame is a set of cells, or with `axis=0` a set of
    rows.

    Args:
        ar1: An array of any shape, or plain data.
        ar2: The values to remove, likewise.
        assume_unique: Leave the surviving elements in their order, with their repeats.
        equal_nan: Let a NaN in `ar2` remove those of `ar1`; otherwise one survives.
            By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        size: Cut or pad the result to this length; needed under a tracer.
        fill_value: What to pad with; by default the smallest value of the result.
        assume_sorted: Promise that both operands ascend, with NaN last.
        sorted: If False, give the values in order of first appearance.

    Examples:
        >>> aset.setdiff1d([4, 1, 3, 1], [3])
        array([1, 4])

    Memory:
        Linear: what `isin` needs, and what `unique` needs for the elements that survive.

    See also:
        `isin` with `invert=True` for a flag per element, `setxor1d` for both directions.
    """
    request = set_request(
        equal_nan=equal_nan,
        axis=axis,
        size=size,
        fill_value=fill_value,
        assume_sorted=assume_sorted,
        sorted=sorted,
        assume_unique=assume_unique,
    )
    return dispatch(_ops.setdiff1d, request, ar1, ar2)


# fmt: off
@overload
def setxor1d(
    ar1: Foreign[A], ar2: Other, assume_unique: bool = ..., **options: Unpack[SetOptions]
) -> A: ...
@overload
def setxor1d(
    ar1: Other, ar2: Foreign[A], assume_unique: bool = ..., **options: Unpack[SetOptions]
) -> A: ...
@overload
def setxor1d(
    ar1: Typed[Shape, Same], ar2: Typed[Shape2, Same], assume_unique: bool = ...,
    **options: Unpack[SetOptions]
) -> NDArray[Same]: ...
@overload
def setxor1d(
    ar1: Host, ar2: Host2, assume_unique: bool = ..., **options: Unpack[SetOptions]
) -> NDArray[Any]: ...
@overload
def setxor1d(
    ar1: Other, ar2: Other2, assume_unique: bool = ..., **options: Unpack[SetOptions]
) -> Any: ...
# fmt: on
def setxor1d(
    ar1: Any,
    ar2: Any,
    assume_unique: bool = False,
    *,
    equal_nan: bool | None = None,
    axis: int | None = None,
    size: int | None = None,
    fill_value: Any = None,
    assume_sorted: bool = False,
    sorted: bool = True,
) -> Array:
    """Find the sorted distinct values that are in exactly one operand, in their promoted dtype.

    A null counts as NaN. A matrix or a data frame is a set of cells, or with `axis=0` a set of
    rows.

    Args:
        ar1: An array of any shape, or plain data.
        ar2: Likewise.
        assume_unique: A hint that never changes the answer.
        equal_nan: Let NaN match NaN; otherwise each side that has NaN gives one.
            By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        size: Cut or pad the result to this length; needed under a tracer.
        fill_value: What to pad with; by default the smallest value of the result.
        assume_sorted: Promise that both operands ascend, with NaN last.
        sorted: If False, give the values in order of first appearance, `ar1` before `ar2`.

    Raises:
        ValueError: If the promoted dtype cannot hold a value of the result exactly.

    Examples:
        >>> aset.setxor1d([4, 1, 3], [3, 2])
        array([1, 2, 4])

    Memory:
        Linear: what `isin` needs, and what `unique` needs for the elements that survive.
        An operand is copied if its dtype is promoted.

    See also:
        `setdiff1d` for one direction; `intersect1d`, `union1d`.
    """
    request = set_request(
        equal_nan=equal_nan,
        axis=axis,
        size=size,
        fill_value=fill_value,
        assume_sorted=assume_sorted,
        sorted=sorted,
    )
    return dispatch(_ops.setxor1d, request, ar1, ar2)


@overload
def union1d(ar1: Foreign[A], ar2: Other, **options: Unpack[UnionOptions]) -> A: ...
@overload
def union1d(ar1: Other, ar2: Foreign[A], **options: Unpack[UnionOptions]) -> A: ...
@overload
def union1d(
    ar1: Typed[Shape, Same], ar2: Typed[Shape2, Same], **options: Unpack[UnionOptions]
) -> NDArray[Same]: ...
@overload
def union1d(ar1: Host, ar2: Host2, **options: Unpack[UnionOptions]) -> NDArray[Any]: ...
@overload
def union1d(ar1: Other, ar2: Other2, **options: Unpack[UnionOptions]) -> Any: ...
def union1d(
    ar1: Any,
    ar2: Any,
    *,
    axis: int | None = None,
    size: int | None = None,
    fill_value: Any = None,
    assume_sorted: bool = False,
    sorted: bool = True,
) -> Array:
    """Find the sorted distinct values that are in either operand, in their promoted dtype.

    One NaN is kept, and a null counts as NaN. A matrix or a data frame is a set of cells, or with
    `axis=0` a set of rows.

    Args:
        ar1: An array of any shape, or plain data.
        ar2: Likewise.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        size: Cut or pad the result to this length; needed under a tracer.
        fill_value: What to pad with; by default the smallest value of the result.
        assume_sorted: Promise that both operands ascend, with NaN last.
        sorted: If False, give the values in order of first appearance, `ar1` before `ar2`.

    Raises:
        ValueError: If the promoted dtype cannot hold a value exactly.

    Examples:
        >>> aset.union1d([4, 1], [1, 2.5])
        array([1. , 2.5, 4. ])

    Memory:
        Linear: both operands joined in the promoted dtype, and what `unique` needs for them.

    See also:
        `unique` for one operand; `intersect1d`, `setxor1d`.
    """
    request = union_request(
        axis=axis, size=size, fill_value=fill_value, assume_sorted=assume_sorted, sorted=sorted
    )
    return dispatch(_ops.union1d, request, ar1, ar2)
