"""unique and its relatives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from .. import _ops
from .._dtypes import Array
from .._ops import UniqueRequest
from .dispatch import dispatch
from .unique_results import UniqueAllResult, UniqueCountsResult, UniqueInverseResult

if TYPE_CHECKING:
    from .types import A, D, Foreign, Indices, No, NumPy, Other, Plain, Shape, Values, Yes

_DEFAULT = UniqueRequest()
_DEFAULT_STANDARD = UniqueRequest(equal_nan=False)


class _SizeOptions(TypedDict, total=False):
    size: int | None
    fill_value: Any


class _UniqueOptions(_SizeOptions, total=False):
    equal_nan: bool
    sorted: bool


# fmt: off
@overload
def unique(
    ar: Foreign[A], return_index: No = ..., return_inverse: No = ..., return_counts: No = ...,
    axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> A: ...
@overload
def unique(
    ar: Foreign[A], return_index: Yes = ..., return_inverse: No = ..., return_counts: No = ...,
    axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[A, A]: ...
@overload
def unique(
    ar: Foreign[A], return_index: No = ..., return_inverse: Yes = ..., return_counts: No = ...,
    axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[A, A]: ...
@overload
def unique(
    ar: Foreign[A], return_index: No = ..., return_inverse: No = ..., return_counts: Yes = ...,
    axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[A, A]: ...
@overload
def unique(
    ar: Foreign[A], return_index: Yes = ..., return_inverse: Yes = ..., return_counts: No = ...,
    axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[A, A, A]: ...
@overload
def unique(
    ar: Foreign[A], return_index: Yes = ..., return_inverse: No = ..., return_counts: Yes = ...,
    axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[A, A, A]: ...
@overload
def unique(
    ar: Foreign[A], return_index: No = ..., return_inverse: Yes = ..., return_counts: Yes = ...,
    axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[A, A, A]: ...
@overload
def unique(
    ar: Foreign[A], return_index: Yes = ..., return_inverse: Yes = ..., return_counts: Yes = ...,
    axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[A, A, A, A]: ...
@overload
def unique(
    ar: NumPy[Shape, D] | Plain, return_index: No = ..., return_inverse: No = ...,
    return_counts: No = ..., axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> Values[D]: ...
@overload
def unique(
    ar: NumPy[Shape, D] | Plain, return_index: Yes = ..., return_inverse: No = ...,
    return_counts: No = ..., axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[Values[D], Indices]: ...
@overload
def unique(
    ar: NumPy[Shape, D] | Plain, return_index: No = ..., return_inverse: Yes = ...,
    return_counts: No = ..., axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[Values[D], Indices]: ...
@overload
def unique(
    ar: NumPy[Shape, D] | Plain, return_index: No = ..., return_inverse: No = ...,
    return_counts: Yes = ..., axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[Values[D], Indices]: ...
@overload
def unique(
    ar: NumPy[Shape, D] | Plain, return_index: Yes = ..., return_inverse: Yes = ...,
    return_counts: No = ..., axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[Values[D], Indices, Indices]: ...
@overload
def unique(
    ar: NumPy[Shape, D] | Plain, return_index: Yes = ..., return_inverse: No = ...,
    return_counts: Yes = ..., axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[Values[D], Indices, Indices]: ...
@overload
def unique(
    ar: NumPy[Shape, D] | Plain, return_index: No = ..., return_inverse: Yes = ...,
    return_counts: Yes = ..., axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[Values[D], Indices, Indices]: ...
@overload
def unique(
    ar: NumPy[Shape, D] | Plain, return_index: Yes = ..., return_inverse: Yes = ...,
    return_counts: Yes = ..., axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> tuple[Values[D], Indices, Indices, Indices]: ...
@overload
def unique(
    ar: Other, return_index: bool = ..., return_inverse: bool = ..., return_counts: bool = ...,
    axis: int | None = ..., **options: Unpack[_UniqueOptions]
) -> Any: ...
# fmt: on
def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
    size: int | None = None,
    fill_value: Any = None,
) -> Any:
    """Find the distinct elements, in ascending order with NaN last.

    A null in a column counts as NaN, and the values of a column come back as a NumPy array. Masked
    entries give one masked value, at the end. A matrix or a data frame gives its distinct cells, or
    with `axis=0` its distinct rows.

    Args:
        ar: An array of any shape, or plain data.
        return_index: Also return each value's first position in the flattened input.
        return_inverse: Also return each element's position among the values.
        return_counts: Also return how often each value occurs.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        equal_nan: Keep one NaN, rather than each.
        sorted: If False, give the values in order of first appearance.
        size: Cut or pad the result to this length; needed under a tracer.
        fill_value: What to pad with; by default the smallest value. Counts pad with 0.

    Returns:
        The values, or a tuple of them and the arrays asked for, in the order of the arguments.

    Examples:
        >>> aset.unique([3, 1, 3, 2], return_inverse=True, return_counts=True)
        (array([1, 2, 3]), array([2, 0, 2, 1]), array([1, 1, 2]))
        >>> aset.unique([3, 1, 3, 2], sorted=False)
        array([3, 1, 2])
        >>> aset.unique([3, 1, 3], size=4, fill_value=-1)
        array([ 1,  3, -1, -1])

    Memory:
        Linear: at worst a sorted copy of the input, and a table over the distinct values.

    See also:
        `unique_all` for named results, `nunique` for the count, `duplicated` for a flag each.
    """
    wants_only_values = not (return_index or return_inverse or return_counts)
    has_default_shape = axis is None and size is None and fill_value is None
    if wants_only_values and has_default_shape and equal_nan and sorted:
        return dispatch(_ops.unique, _DEFAULT, ar)[0]
    request = UniqueRequest(
        return_index=return_index,
        return_inverse=return_inverse,
        return_counts=return_counts,
        axis=axis,
        equal_nan=equal_nan or _ops.numpy_merges_missing(ar, sorted=sorted),
        sorted=sorted,
        size=size,
        fill_value=fill_value,
    )
    results = dispatch(_ops.unique, request, ar)
    return results[0] if len(results) == 1 else results


@overload
def unique_values(x: Foreign[A], /, **options: Unpack[_SizeOptions]) -> A: ...
@overload
def unique_values(x: NumPy[Shape, D] | Plain, /, **options: Unpack[_SizeOptions]) -> Values[D]: ...
@overload
def unique_values(x: Other, /, **options: Unpack[_SizeOptions]) -> Any: ...
def unique_values(x: Any, /, *, size: int | None = None, fill_value: Any = None) -> Array:
    """Find the sorted distinct values and keep each NaN, as the array API standard does.

    Args:
        x: An array of any shape, or plain data.
        size: Cut or pad the result to this length; needed under a tracer.
        fill_value: What to pad the values with; by default the smallest.

    Examples:
        >>> aset.unique_values([np.nan, 1.0, np.nan, 1.0])
        array([ 1., nan, nan])

    Memory:
        Linear, as for `unique`.

    See also:
        `unique` to merge NaNs, compare rows or keep the order of appearance.
    """
    request = _DEFAULT_STANDARD
    if size is not None or fill_value is not None:
        request = UniqueRequest(equal_nan=False, size=size, fill_value=fill_value)
    return dispatch(_ops.unique, request, x)[0]


@overload
def unique_counts(
    x: Foreign[A], /, **options: Unpack[_SizeOptions]
) -> UniqueCountsResult[A, A]: ...
@overload
def unique_counts(
    x: NumPy[Shape, D] | Plain, /, **options: Unpack[_SizeOptions]
) -> UniqueCountsResult[Values[D], Indices]: ...
@overload
def unique_counts(x: Other, /, **options: Unpack[_SizeOptions]) -> UniqueCountsResult[Any, Any]: ...
def unique_counts(
    x: Any, /, *, size: int | None = None, fill_value: Any = None
) -> UniqueCountsResult[Any, Any]:
    """As `unique_values`, with how often each value occurs.

    Args:
        x: An array of any shape, or plain data.
        size: Cut or pad the values and counts to this length; needed under a tracer.
        fill_value: What to pad the values with; by default the smallest. Counts pad with 0.

    Examples:
        >>> aset.unique_counts([5, 3, 5])
        UniqueCountsResult(values=array([3, 5]), counts=array([1, 2]))

    Memory:
        Linear, as for `unique`.

    See also:
        `unique` with `return_counts=True`, which has more options; `nunique`.
    """
    request = UniqueRequest(return_counts=True, equal_nan=False, size=size, fill_value=fill_value)
    return UniqueCountsResult(*dispatch(_ops.unique, request, x))


@overload
def unique_inverse(
    x: Foreign[A], /, **options: Unpack[_SizeOptions]
) -> UniqueInverseResult[A, A]: ...
@overload
def unique_inverse(
    x: NumPy[Shape, D] | Plain, /, **options: Unpack[_SizeOptions]
) -> UniqueInverseResult[Values[D], Indices]: ...
@overload
def unique_inverse(
    x: Other, /, **options: Unpack[_SizeOptions]
) -> UniqueInverseResult[Any, Any]: ...
def unique_inverse(
    x: Any, /, *, size: int | None = None, fill_value: Any = None
) -> UniqueInverseResult[Any, Any]:
    """As `unique_values`, with each element's position among the values, in the shape of `x`.

    Args:
        x: An array of any shape, or plain data other than a set.
        size: Cut or pad the values, never the inverse, to this length; needed under a tracer.
        fill_value: What to pad the values with; by default the smallest.

    Examples:
        >>> aset.unique_inverse([5, 3, 5]).inverse_indices
        array([1, 0, 1])

    Memory:
        Linear, as for `unique`.

    See also:
        `unique` with `return_inverse=True`; `index_of` for positions among keys of your own.
    """
    request = UniqueRequest(return_inverse=True, equal_nan=False, size=size, fill_value=fill_value)
    return UniqueInverseResult(*dispatch(_ops.unique, request, x))


@overload
def unique_all(x: Foreign[A], /, **options: Unpack[_SizeOptions]) -> UniqueAllResult[A, A]: ...
@overload
def unique_all(
    x: NumPy[Shape, D] | Plain, /, **options: Unpack[_SizeOptions]
) -> UniqueAllResult[Values[D], Indices]: ...
@overload
def unique_all(x: Other, /, **options: Unpack[_SizeOptions]) -> UniqueAllResult[Any, Any]: ...
def unique_all(
    x: Any, /, *, size: int | None = None, fill_value: Any = None
) -> UniqueAllResult[Any, Any]:
    """As `unique_values`, with `indices`, `inverse_indices` and `counts`.

    Args:
        x: An array of any shape, or plain data other than a set.
        size: Cut or pad all but the inverse to this length; needed under a tracer.
        fill_value: What to pad the values with; by default the smallest. Counts pad with 0.

    Examples:
        >>> aset.unique_all([5, 3, 5]).indices
        array([1, 0])

    Memory:
        Linear, as for `unique`.

    See also:
        `unique`, which computes only the arrays asked for.
    """
    request = UniqueRequest(
        return_index=True,
        return_inverse=True,
        return_counts=True,
        equal_nan=False,
        size=size,
        fill_value=fill_value,
    )
    return UniqueAllResult(*dispatch(_ops.unique, request, x))
