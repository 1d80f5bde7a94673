"""factorize: number the values of an array."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from .. import _ops
from .dispatch import dispatch
from .unique_results import FactorizeResult

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .types import A, D, Foreign, Host, Host2, Indices, NumPy, Other, Other2, Shape, Values


class _FactorizeOptions(TypedDict, total=False):
    sorted: bool
    equal_nan: bool
    axis: int | None
    size: int | None


# fmt: off
@overload
def factorize(
    x: Foreign[A], *, first: Any = ..., dtype: Any = ..., **options: Unpack[_FactorizeOptions]
) -> FactorizeResult[A, A]: ...
@overload
def factorize(
    x: Other, *, first: Foreign[A], dtype: Any = ..., **options: Unpack[_FactorizeOptions]
) -> FactorizeResult[A, A]: ...
@overload
def factorize(
    x: NumPy[Shape, D], *, first: None = ..., dtype: None = ...,
    **options: Unpack[_FactorizeOptions],
) -> FactorizeResult[Indices, Values[D]]: ...
@overload
def factorize(
    x: Host, *, first: Host2 | None = ..., dtype: None = ...,
    **options: Unpack[_FactorizeOptions],
) -> FactorizeResult[Indices, NDArray[Any]]: ...
@overload
def factorize(
    x: Host, *, first: Host2 | None = ..., dtype: object, **options: Unpack[_FactorizeOptions]
) -> FactorizeResult[NDArray[Any], NDArray[Any]]: ...
@overload
def factorize(
    x: Other, *, first: Other2 = ..., dtype: Any = ..., **options: Unpack[_FactorizeOptions]
) -> FactorizeResult[Any, Any]: ...
# fmt: on
def factorize(
    x: Any,
    *,
    first: Any = None,
    sorted: bool = False,
    equal_nan: bool = False,
    dtype: Any = None,
    axis: int | None = None,
    size: int | None = None,
) -> FactorizeResult[Any, Any]:
    """Number the distinct values from 0, and give each element the number of its value.

    Args:
        x: An array of any shape, or plain data other than a set.
        first: Values that come before all others, in their own order, whether they occur or not.
            One that is given twice counts once.
        sorted: Let the other values ascend, rather than come in order of first appearance. Needed
            on Dask, where one worker then holds the distinct values.
        equal_nan: Number NaN and nulls, as one value. Without it they get -1, and so does a row
            that holds one.
        dtype: The integer dtype of the codes, as NumPy or the result's library names it.
        axis: Treat each slice along this axis as one element. The values lie along it too.
        size: The length of `values`, which are cut, or padded with the smallest. The codes are
            never cut, so they may point past the end. Needed under a tracer.

    Returns:
        `codes`, with an entry for each element, and `values`, so that `take(values, codes)` is `x`.
        The values have the dtype of `x` if that holds `first`, and else that of their union.
        A masked entry is no value, and its code is masked.

    Raises:
        OverflowError: If `dtype` cannot hold the codes, or under a tracer `size`. There, a code
            beyond `size` that it cannot hold becomes the greatest that it can.

    Examples:
        >>> aset.factorize(["to", "be", "or", "to"])
        FactorizeResult(codes=array([0, 1, 2, 0]), values=array(['to', 'be', 'or'], dtype='<U2'))
        >>> aset.factorize([2.5, np.nan, 0.5], sorted=True)
        FactorizeResult(codes=array([ 1, -1,  0]), values=array([0.5, 2.5]))

        The background of a label image stays 0:

        >>> aset.factorize([[907, 907], [0, 41]], first=[0], dtype="uint8").codes
        array([[1, 1],
               [0, 2]], dtype=uint8)

    Memory:
        Linear, as for `unique` with `return_inverse=True`.

    See also:
        `index_of` to number by a vocabulary that is fixed, `GrowingLookup` by one that grows.
    """
    request = _ops.FactorizeRequest(
        sorted=sorted, equal_nan=equal_nan, dtype=dtype, axis=axis, size=size
    )
    if first is None:
        return FactorizeResult(*dispatch(_ops.factorize, request, x))
    return FactorizeResult(*dispatch(_ops.factorize, request, x, first))
