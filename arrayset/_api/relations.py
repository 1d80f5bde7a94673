"""remap, join and nearest: what follows from finding elements among keys."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

import numpy as np

from .. import _ops
from .._dtypes import Array
from .dispatch import dispatch

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .types import A, Foreign, Host, Host2, Host3, Indices, Other, Other2, Other3


class _NoDefault(Enum):
    RAISE = "raise"

    def __repr__(self) -> str:
        return "<raise>"


RAISE = _NoDefault.RAISE


class _KeyOptions(TypedDict, total=False):
    equal_nan: bool
    axis: int | None


class _RemapOptions(_KeyOptions, total=False):
    default: Any
    out: Array | None


class _JoinOptions(_KeyOptions, total=False):
    how: Literal["inner", "left", "outer"]
    size: int | None


class _NearestOptions(TypedDict, total=False):
    atol: Any
    rtol: float | None
    missing: int | Literal["raise"]
    assume_sorted: bool


# fmt: off
@overload
def remap(x: Foreign[A], keys: Other, values: Any = ..., **options: Unpack[_RemapOptions]) -> A: ...
@overload
def remap(x: Other, keys: Foreign[A], values: Any = ..., **options: Unpack[_RemapOptions]) -> A: ...
@overload
def remap(x: Other, keys: Other2, values: Foreign[A], **options: Unpack[_RemapOptions]) -> A: ...
@overload
def remap(
    x: Host, keys: Host2, values: Host3, **options: Unpack[_RemapOptions]
) -> NDArray[Any]: ...
@overload
def remap(
    x: Host, keys: Mapping[Any, Any], values: None = ..., **options: Unpack[_RemapOptions]
) -> NDArray[Any]: ...
@overload
def remap(
    x: Other, keys: Other2, values: Other3 = ..., **options: Unpack[_RemapOptions]
) -> Any: ...
# fmt: on
def remap(
    x: Any,
    keys: Any,
    values: Any = None,
    *,
    default: Any = RAISE,
    equal_nan: bool = False,
    axis: int | None = None,
    out: Array | None = None,
) -> Array:
    """Replace each element by the value of its first matching key.

    Args:
        x: An array of any shape, or plain data other than a set.
        keys: The values to look for, a `Lookup` of them, or a dict, whose `__missing__` is not
            called.
        values: One for each key, unless `keys` is a dict. Trailing axes are kept.
        default: The result for an absent element: a scalar, or an array of the result's shape, so
            `default=x` keeps it. Needed under a tracer and on Dask.
        equal_nan: Let NaN match NaN, and NaT match NaT.
        axis: Treat each slice along this axis as one element.
        out: An array of the result's shape to fill, which may be `x`. Its dtype must hold the
            values and the default. After an error it is unchanged.

    Returns:
        An array with the dtype of `values` if that holds `default`, else the next that holds both.

    Raises:
        KeyError: If an element is absent and there is no `default`.
        ValueError: If no dtype, or not that of `out`, holds the values and the default exactly.

    Examples:
        >>> labels = np.array([[7, 7, 9], [0, 9, 4]])
        >>> aset.remap(labels, {7: 1, 9: 2}, default=labels)
        array([[1, 1, 2],
               [0, 2, 4]])
        >>> aset.remap(["b", "z"], ["a", "b"], np.array([10, 20], "uint8"), default=-1)
        array([20, -1], dtype=int16)

    Memory:
        Beyond the result, a few times the keys and values; also with `out=x` on the host.

    See also:
        `index_of` for the positions themselves, `join` for all matches.
    """
    if isinstance(keys, Mapping) == (values is not None):
        raise TypeError("remap needs either keys and values, or a dict as keys and no values")
    if values is None:
        # A view keeps each tuple as one key; other lists pass through every tracer.
        has_tuples = any(isinstance(key, tuple) for key in keys)
        if has_tuples and axis is None and isinstance(x, list) and all(type(v) is tuple for v in x):
            x = np.fromiter(x, dtype=object)
        keys, values = keys.keys() if has_tuples else list(keys), list(keys.values())
    given = () if default is RAISE else (default,)
    return dispatch(_ops.remap, x, keys, values, *given, equal_nan=equal_nan, axis=axis, out=out)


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
    equal_nan: bool = False,
    axis: int | None = None,
    size: int | None = None,
) -> tuple[Array, Array]:
    """Find the flat positions of every pair of equal elements, ordered by left, then right.

    Args:
        left: An array of any shape, or plain data other than a set.
        right: Likewise, or a `Lookup`.
        how: `"left"` adds each unmatched left position, in its place, beside -1. `"outer"` then
            appends the unmatched right ones.
        equal_nan: Let NaN match NaN, and NaT match NaT.
        axis: Treat each slice along this axis as one element.
        size: Cut the result to this length, or pad it with -1 on both sides; needed under a tracer.

    Returns:
        The left positions and the right positions.

    Raises:
        MemoryError: With the number of pairs, before any is made, if they cannot be allocated.

    Examples:
        >>> aset.join([5, 6, 5], [5, 7, 5])
        (array([0, 0, 2, 2]), array([0, 2, 0, 2]))
        >>> aset.join([5, 6], [7, 5], how="outer")
        (array([ 0,  1, -1]), array([ 1, -1,  0]))

    Memory:
        Beyond the result, several index arrays as long as each operand.

    See also:
        `columns` to join on several columns, `index_of` for the first match only.
    """
    return dispatch(_ops.join, left, right, how=how, equal_nan=equal_nan, axis=axis, size=size)


@overload
def nearest(x: Foreign[A], keys: Other, **options: Unpack[_NearestOptions]) -> A: ...
@overload
def nearest(x: Other, keys: Foreign[A], **options: Unpack[_NearestOptions]) -> A: ...
@overload
def nearest(x: Host, keys: Host2, **options: Unpack[_NearestOptions]) -> Indices: ...
@overload
def nearest(x: Other, keys: Other2, **options: Unpack[_NearestOptions]) -> Any: ...
def nearest(
    x: Any,
    keys: Any,
    *,
    atol: Any = None,
    rtol: float | None = None,
    missing: int | Literal["raise"] = -1,
    assume_sorted: bool = False,
) -> Array:
    """Find the position of each element's closest key; on a tie, the lowest position.

    With a tolerance, that key must have `|x - key| <= atol + rtol * |key|`. Equal values,
    infinities too, are at distance 0. Distances between integers or times never round or overflow.

    Args:
        x: Real numbers or times, of any shape.
        keys: Likewise, counted in flattened order, or a `Lookup` of them.
        atol: The largest distance; for times, a duration.
        rtol: The largest distance as a share of the key's size; not for times.
        missing: The result for NaN and for an element with no key near enough, or `"raise"`.
        assume_sorted: Promise that the keys ascend, with NaN last, which saves sorting them.

    Returns:
        An index for each element, in the library's default index dtype.

    Raises:
        KeyError: With `missing="raise"`, if any element finds no key.

    Examples:
        >>> aset.nearest([1.2, 3.0, 9.9], [4, 2, 1])
        array([2, 0, 0])
        >>> seen = np.array(["2031-05-06T10:00:03", "2031-05-06T11:00:00"], "M8[s]")
        >>> aset.nearest(seen, np.datetime64("2031-05-06T10:00"), atol=np.timedelta64(5, "s"))
        array([ 0, -1])

    Memory:
        Beyond the result, several times the keys. Floats, and operands that no one dtype holds,
        add arrays as long as `x`.

    See also:
        `index_of` for exact matches.
    """
    return dispatch(
        _ops.nearest, x, keys, atol=atol, rtol=rtol, missing=missing, assume_sorted=assume_sorted
    )
