"""remap: replace elements by the values of their keys."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

import numpy as np

from .. import _ops
from .._dtypes import Array
from .dispatch import dispatch

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .types import A, Foreign, Host, Host2, Host3, Other, Other2, Other3


class _RemapOptions(TypedDict, total=False):
    equal_nan: bool | None
    axis: int | None
    default: Any
    out: Array | None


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
    default: Any = _ops.NO_DEFAULT,
    equal_nan: bool | None = None,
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
        equal_nan: Let NaN match NaN, and NaT match NaT. By default False, or a lookup's own.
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
        x, keys, values = _from_mapping(x, keys, axis)
    request = _ops.RemapRequest(
        equal_nan=bool(equal_nan), equal_nan_is_given=equal_nan is not None, axis=axis, out=out
    )
    if default is _ops.NO_DEFAULT:  # this marker cannot cross into a traced graph
        return dispatch(_ops.remap, request, x, keys, values)
    return dispatch(_ops.remap, request, x, keys, values, default)


def _from_mapping(x: Any, mapping: Mapping[Any, Any], axis: int | None) -> tuple[Any, Any, Any]:
    """Return the elements, the keys and the values of a call that was given a dict."""
    values = list(mapping.values())
    if not any(isinstance(key, tuple) for key in mapping):
        return x, list(mapping), values  # lists pass through every tracer
    # A view keeps each tuple as one key, and an array of objects does so for the elements.
    if axis is None and isinstance(x, list) and all(type(item) is tuple for item in x):
        x = np.fromiter(x, dtype=object)
    return x, mapping.keys(), values
