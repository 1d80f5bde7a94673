"""isin, index_of and explain."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from .. import _ops
from .._dtypes import Array
from .._ops import IndexOfRequest, IsinRequest
from .._plan import Kind, Plan
from .dispatch import dispatch

if TYPE_CHECKING:
    from .types import A, Bools, Foreign, Host, Host2, Indices, Other, Other2

_DEFAULT = IsinRequest()
_INVERTED = IsinRequest(invert=True)


class _Options(TypedDict, total=False):
    equal_nan: bool | None
    axis: int | None
    batch_dims: int
    assume_sorted: bool


class _IsinOptions(_Options, total=False):
    kind: Kind | None
    out: Array | None


class _IndexOptions(_Options, total=False):
    missing: int | Literal["raise"]


# fmt: off
@overload
def isin(
    element: Foreign[A], test_elements: Other, assume_unique: bool = ..., invert: bool = ...,
    **options: Unpack[_IsinOptions]
) -> A: ...
@overload
def isin(
    element: Other, test_elements: Foreign[A], assume_unique: bool = ..., invert: bool = ...,
    **options: Unpack[_IsinOptions]
) -> A: ...
@overload
def isin(
    element: Host, test_elements: Host2, assume_unique: bool = ..., invert: bool = ...,
    **options: Unpack[_IsinOptions]
) -> Bools: ...
@overload
def isin(
    element: Other, test_elements: Other2, assume_unique: bool = ..., invert: bool = ...,
    **options: Unpack[_IsinOptions]
) -> Any: ...
# fmt: on
def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Kind | None = None,
    equal_nan: bool | None = None,
    axis: int | None = None,
    batch_dims: int = 0,
    assume_sorted: bool = False,
    out: Array | None = None,
) -> Array:
    """Test whether each element is among the test values, comparing exact values.

    NaN matches nothing unless `equal_nan` is set. Neither does a null in a column of pandas, Polars
    or Arrow, but `None` among the test values finds those nulls. A masked element gives a masked
    result, and a masked test value is left out.

    A matrix or a data frame is tested cell by cell. With `axis=0` whole rows are compared instead,
    and there is one result for each row. The columns of two frames then pair by position, and a
    name that stands in different places raises `ValueError`.

    Args:
        element: An array of any shape, or plain data such as a list, a column or a frame. A set is
            refused, since it has no order.
        test_elements: The values to look for, as an array, plain data or a `Lookup`. Without `axis`
            and `batch_dims`, their shape does not matter.
        assume_unique: A hint that never changes the answer.
        invert: Test for absence instead.
        kind: Force `"compare"`, `"table"`, `"hash"`, `"search"` or `"sort"`.
        equal_nan: Let NaN, NaT and nulls match their like. By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        batch_dims: Pair up this many leading axes; each position has its own set.
        assume_sorted: Promise that the set ascends, with NaN last, so that it can be searched where
            it lies. If it does not, the answer is unspecified.
        out: A bool array of the result's shape, library and device, to fill.

    Returns:
        A bool for each element, in the operands' library and on their device.

    Examples:
        >>> aset.isin([[1, 2], [3, 4]], {2, 3})
        array([[False,  True],
               [ True, False]])
        >>> aset.isin(np.array([2**53 + 1]), np.array([2.0**53]))
        array([False])

        Nulls, rows, and a set for each row:

        >>> import pandas as pd
        >>> aset.isin(pd.Series([7, None, 8], dtype="Int64"), [7, None])
        array([ True,  True, False])
        >>> edges = pd.DataFrame({"src": [0, 1], "dst": [1, 0]})
        >>> aset.isin(edges, [(1, 0), (1, 1)], axis=0)
        array([False,  True])
        >>> aset.isin([[1, 2], [1, 2]], [[1], [2]], batch_dims=1)
        array([[ True, False],
               [False,  True]])

    Memory:
        On the host, beyond the result: a few times the smaller operand, and 1 to 10 MiB a thread.
        A forced `kind` other than `"hash"` holds the whole set, and `"sort"` both operands.

    See also:
        `index_of` for positions, `Lookup` to reuse a set, `explain` for the algorithm.
    """
    has_single_values = axis is None and batch_dims == 0
    has_default_method = kind is None and not assume_sorted
    if has_single_values and has_default_method and equal_nan is None and out is None:
        return dispatch(_ops.isin, _INVERTED if invert else _DEFAULT, element, test_elements)
    request = IsinRequest(
        invert=invert,
        kind=kind,
        equal_nan=bool(equal_nan),
        equal_nan_is_given=equal_nan is not None,
        axis=axis,
        batch_dims=batch_dims,
        assume_sorted=assume_sorted,
        out=out,
    )
    return dispatch(_ops.isin, request, element, test_elements)


@overload
def index_of(element: Foreign[A], keys: Other, **options: Unpack[_IndexOptions]) -> A: ...
@overload
def index_of(element: Other, keys: Foreign[A], **options: Unpack[_IndexOptions]) -> A: ...
@overload
def index_of(element: Host, keys: Host2, **options: Unpack[_IndexOptions]) -> Indices: ...
@overload
def index_of(element: Other, keys: Other2, **options: Unpack[_IndexOptions]) -> Any: ...
def index_of(
    element: Any,
    keys: Any,
    *,
    missing: int | Literal["raise"] = -1,
    equal_nan: bool | None = None,
    axis: int | None = None,
    batch_dims: int = 0,
    assume_sorted: bool = False,
) -> Array:
    """Find each element's first position in keys, which need not be sorted.

    NaN, nulls, masks, frames and rows are treated as in `isin`. So NaN and a null count as absent
    unless `equal_nan` is set, and a frame needs `axis=0` for its rows.

    Args:
        element: An array of any shape, or plain data other than a set.
        keys: The values to search, counted in flattened order.
        missing: The result for an absent element, or `"raise"`.
        equal_nan: Let NaN, NaT and nulls match their like. By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        batch_dims: Pair up this many leading axes; positions count within each batch.
        assume_sorted: Promise that the set ascends, with NaN last, so that it can be searched where
            it lies. If it does not, the answer is unspecified.

    Returns:
        An index for each element, in the library's default index dtype.

    Raises:
        KeyError: With `missing="raise"`, if any element is absent.

    Examples:
        >>> aset.index_of(["b", "z", "a"], ["a", "b", "a"])
        array([ 1, -1,  0])

    Memory:
        On the host, beyond the result: a few times the smaller operand, and 1 to 10 MiB a thread.

    See also:
        `isin` for flags, `Lookup` to reuse the keys, `factorize` to number an array's values.
    """
    request = IndexOfRequest(
        missing=missing,
        equal_nan=bool(equal_nan),
        equal_nan_is_given=equal_nan is not None,
        axis=axis,
        batch_dims=batch_dims,
        assume_sorted=assume_sorted,
    )
    return dispatch(_ops.index_of, request, element, keys)


def explain(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Kind | None = None,
    equal_nan: bool | None = None,
    axis: int | None = None,
    batch_dims: int = 0,
    assume_sorted: bool = False,
    out: Array | None = None,
) -> Plan:
    """Say which algorithm `isin` would run for these arguments, without running it.

    Args:
        element: An array of any shape, or plain data other than a set.
        test_elements: The values to look for.
        assume_unique: Accepted as in `isin`; it never changes the plan.
        invert: Likewise.
        kind: An algorithm to force; one that cannot run raises, as in `isin`.
        equal_nan: Let NaN, NaT and nulls match their like. By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        batch_dims: Pair up this many leading axes.
        assume_sorted: Promise that the set ascends, with NaN last, so that it can be searched where
            it lies. If it does not, the answer is unspecified.
        out: Checked as in `isin`, and never written.

    Returns:
        A `Plan`, with the attributes `kind`, `reason` and `engine`.

    Examples:
        >>> aset.explain(np.arange(100_000), np.arange(500)).kind
        'table'

    Memory:
        No more than `isin`: it converts the operands and may read them, but makes no result.

    See also:
        `isin`, whose `kind` overrides the plan.
    """
    request = IsinRequest(
        kind=kind,
        equal_nan=bool(equal_nan),
        equal_nan_is_given=equal_nan is not None,
        axis=axis,
        batch_dims=batch_dims,
        assume_sorted=assume_sorted,
        out=out,
    )
    return dispatch(_ops.explain, request, element, test_elements)
