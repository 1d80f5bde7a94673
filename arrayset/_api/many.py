"""The intersection and the union of any number of sets."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack, overload

from .. import _ops
from .._dtypes import Array
from .dispatch import dispatch
from .setops import set_request, union_request
from .types import SetOptions, UnionOptions

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .types import A, Foreign, Host, Other


class _Options(SetOptions, total=False):
    assume_unique: bool


@overload
def intersect_many(arrays: Iterable[Foreign[A]], **options: Unpack[_Options]) -> A: ...
@overload
def intersect_many(arrays: Iterable[Host], **options: Unpack[_Options]) -> NDArray[Any]: ...
@overload
def intersect_many(arrays: Iterable[Other], **options: Unpack[_Options]) -> Any: ...
def intersect_many(
    arrays: Iterable[Any],
    *,
    assume_unique: bool = False,
    equal_nan: bool | None = None,
    axis: int | None = None,
    size: int | None = None,
    fill_value: Any = None,
    assume_sorted: bool = False,
    sorted: bool = True,
) -> Array:
    """Find the distinct values that are in every operand.

    The result and its dtype are those of folding `intersect1d` from the left, but the smallest
    operands meet first.

    Args:
        arrays: At least one operand, each an array of any shape or plain data.
        assume_unique: A hint that never changes the answer.
        equal_nan: Keep NaN if all have one. By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        size: Cut or pad the result to this length; needed under a tracer.
        fill_value: What to pad with; by default the smallest value of the result.
        assume_sorted: Promise that every operand ascends, with NaN last.
        sorted: If False, give the values in the order of the first operand.

    Examples:
        >>> aset.intersect_many([[4, 1, 3], range(2, 9), {3, 4, 7}])
        array([3, 4])

    Memory:
        What `intersect1d` needs for the first operand and the smallest other.

    See also:
        `intersect1d` for two operands, and for positions.
    """
    request = set_request(
        equal_nan=equal_nan,
        axis=axis,
        size=size,
        fill_value=fill_value,
        assume_sorted=assume_sorted,
        sorted=sorted,
    )
    return dispatch(_ops.intersect_many, request, *_operands(arrays))


@overload
def union_many(arrays: Iterable[Foreign[A]], **options: Unpack[UnionOptions]) -> A: ...
@overload
def union_many(arrays: Iterable[Host], **options: Unpack[UnionOptions]) -> NDArray[Any]: ...
@overload
def union_many(arrays: Iterable[Other], **options: Unpack[UnionOptions]) -> Any: ...
def union_many(
    arrays: Iterable[Any],
    *,
    axis: int | None = None,
    size: int | None = None,
    fill_value: Any = None,
    assume_sorted: bool = False,
    sorted: bool = True,
) -> Array:
    """Find the distinct values that are in any operand.

    The result and its dtype are those of folding `union1d` from the left, but all operands are
    grouped at once.

    Args:
        arrays: At least one operand, each an array of any shape or plain data.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        size: Cut or pad the result to this length; needed under a tracer.
        fill_value: What to pad with; by default the smallest value of the result.
        assume_sorted: Promise that every operand ascends, with NaN last.
        sorted: If False, give the values in order of first appearance.

    Raises:
        ValueError: If the promoted dtype cannot hold a value exactly.

    Examples:
        >>> aset.union_many([[4, 1], [1, 2], [9]], sorted=False)
        array([4, 1, 2, 9])

    Memory:
        Linear: all operands joined in the promoted dtype, and what `unique` needs for them.

    See also:
        `union1d` for two operands.
    """
    request = union_request(
        axis=axis, size=size, fill_value=fill_value, assume_sorted=assume_sorted, sorted=sorted
    )
    return dispatch(_ops.union_many, request, *_operands(arrays))


def _operands(arrays: Iterable[Any]) -> list[Any]:
    if isinstance(arrays, (str, bytes)):
        raise TypeError(f"arrays must hold the operands, got the text {arrays!r}; pass a list")
    operands = list(arrays)
    if not operands:
        raise ValueError("arrays is empty; pass at least one operand")
    if len(operands) == 1:
        operands.append(operands[0])  # one set meets itself
    return operands
