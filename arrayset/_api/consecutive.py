"""unique_consecutive."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from .. import _ops
from .dispatch import dispatch

if TYPE_CHECKING:
    from .types import A, D, Foreign, Indices, No, NumPy, Other, Plain, Shape, Values


class _Options(TypedDict, total=False):
    axis: int | None
    equal_nan: bool
    size: int | None
    fill_value: Any


# fmt: off
@overload
def unique_consecutive(
    x: Foreign[A], *, return_inverse: No = ..., return_counts: No = ..., **options: Unpack[_Options]
) -> A: ...
@overload
def unique_consecutive(
    x: NumPy[Shape, D] | Plain, *, return_inverse: No = ..., return_counts: No = ...,
    **options: Unpack[_Options]
) -> Values[D]: ...
@overload
def unique_consecutive(
    x: Foreign[A], *, return_inverse: Literal[True], return_counts: Literal[True],
    **options: Unpack[_Options]
) -> tuple[A, A, A]: ...
@overload
def unique_consecutive(
    x: NumPy[Shape, D] | Plain, *, return_inverse: Literal[True], return_counts: Literal[True],
    **options: Unpack[_Options]
) -> tuple[Values[D], Indices, Indices]: ...
@overload
def unique_consecutive(
    x: Foreign[A], *, return_inverse: Literal[True], return_counts: No = ...,
    **options: Unpack[_Options]
) -> tuple[A, A]: ...
@overload
def unique_consecutive(
    x: Foreign[A], *, return_inverse: No = ..., return_counts: Literal[True],
    **options: Unpack[_Options]
) -> tuple[A, A]: ...
@overload
def unique_consecutive(
    x: NumPy[Shape, D] | Plain, *, return_inverse: Literal[True], return_counts: No = ...,
    **options: Unpack[_Options]
) -> tuple[Values[D], Indices]: ...
@overload
def unique_consecutive(
    x: NumPy[Shape, D] | Plain, *, return_inverse: No = ..., return_counts: Literal[True],
    **options: Unpack[_Options]
) -> tuple[Values[D], Indices]: ...
@overload
def unique_consecutive(
    x: Other, *, return_inverse: bool = ..., return_counts: bool = ..., **options: Unpack[_Options]
) -> Any: ...
# fmt: on
def unique_consecutive(
    x: Any,
    *,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    equal_nan: bool = True,
    size: int | None = None,
    fill_value: Any = None,
) -> Any:
    """Collapse each run of equal neighbours, in flattened order, to its first element.

    With `equal_nan=False` this is `torch.unique_consecutive`. Masked neighbours are one run.

    Args:
        x: An array of any shape, or plain data other than a set.
        return_inverse: Also return each element's run, in the shape of the elements.
        return_counts: Also return the length of each run.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        equal_nan: Let neighbouring NaNs or nulls be one run.
        size: Cut or pad the values and counts to this length; needed under a tracer.
        fill_value: What to pad with; by default the smallest value. Counts pad with 0.

    Returns:
        The values, or a tuple of them and the arrays asked for, in the order of the arguments.

    Examples:
        >>> aset.unique_consecutive([7, 7, 1, 7], return_counts=True)
        (array([7, 1, 7]), array([2, 1, 1]))

    Memory:
        For numbers and times on the host, a bool per element; otherwise linear.

    See also:
        `unique`, which also merges equal elements that are apart.
    """
    request = _ops.ConsecutiveRequest(
        return_inverse=return_inverse,
        return_counts=return_counts,
        axis=axis,
        equal_nan=equal_nan,
        size=size,
        fill_value=fill_value,
    )
    results = dispatch(_ops.unique_consecutive, request, x)
    return results[0] if len(results) == 1 else results
