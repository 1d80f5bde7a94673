"""remap: replace elements by the values of their keys."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, Unpack, overload

import numpy as np

from .. import _ops
from .._backends import tracing
from .._dtypes import Array
from .._inputs.containers import is_pandas
from .dispatch import dispatch

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .types import A, Foreign, Host, Host2, Host3, Other, Other2, Other3

    class _Series(Protocol):
        """A pandas Series, which a type checker may see without pandas."""

        @property
        def iloc(self) -> object: ...
        def to_list(self) -> object: ...


class _RemapOptions(TypedDict, total=False):
    equal_nan: bool | None
    axis: int | None
    default: Any
    dtype: Any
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
    x: Host, keys: _Series, values: None = ..., **options: Unpack[_RemapOptions]
) -> NDArray[Any]: ...
@overload
def remap(
    x: Other, keys: Other2, values: Other3 = ..., **options: Unpack[_RemapOptions]
) -> Any: ...
# fmt: on
@tracing.not_to_static  # Paddle's rewritten copy could not find the marker in the signature
def remap(
    x: Any,
    keys: Any,
    values: Any = None,
    *,
    default: Any = _ops.NO_DEFAULT,
    dtype: Any = None,
    equal_nan: bool | None = None,
    axis: int | None = None,
    out: Array | None = None,
) -> Array:
    """Replace each element by the value of its first matching key.

    Elements match as in `isin`: NaN and nulls match no key unless `equal_nan` is set, and a frame
    is replaced cell by cell unless `axis=0` makes each row one element.

    Args:
        x: An array of any shape, or plain data other than a set.
        keys: The values to look for, or a `Lookup` of them. Without `values`, a dict, whose
            `__missing__` is not called, or a pandas Series, which maps its index to its values.
        values: One for each key, or a scalar for all. Trailing axes are kept.
        default: The result for an absent element: a scalar, or an array of the result's shape, so
            `default=x` keeps it. Beside values that are objects, a tuple is one value. Needed
            under a tracer and on Dask. Without it, a column's null that no key matches stays null.
        dtype: The result's dtype, as NumPy or the result's library names it. It must hold the
            values and the default, once Python's floats are rounded to its precision.
        equal_nan: Let NaN, NaT and nulls match their like. By default False, or a lookup's own.
        axis: Treat each slice along this axis as one element, so 0 compares rows.
        out: An array of the result's shape to fill, which may be `x`, or lie on disk. Its dtype
            must hold the values and the default. After an error it is unchanged. If `x` has masked
            entries it must be a masked array, and what lies under the mask is left alone.

    Returns:
        An array with the dtype of `values` if that holds `default`, else the next that holds both:
        objects for two kinds, such as text and NaN. Gradients reach `values` and `default`.

    Raises:
        KeyError: If an element is absent and there is no `default`.
        ValueError: If no dtype, or not the given one, holds the values and the default exactly.

    Examples:
        >>> labels = np.array([[7, 7, 9], [0, 9, 4]])
        >>> aset.remap(labels, {7: 1, 9: 2}, default=labels)
        array([[1, 1, 2],
               [0, 2, 4]])
        >>> aset.remap(["b", "z"], ["a", "b"], np.array([10, 20], "uint8"), default=-1)
        array([20, -1], dtype=int16)
        >>> aset.remap(labels, [7, 9], 1, default=0, dtype="uint8")
        array([[1, 1, 1],
               [0, 1, 0]], dtype=uint8)

    Memory:
        Beyond the result, a few times the keys and values; also with `out=x` on the host.

    See also:
        `index_of` for the positions themselves, `join` for all matches.
    """
    if values is None and isinstance(keys, Mapping):
        x, keys, values = _from_mapping(x, keys, axis)
    elif values is None and is_pandas(keys, "Series"):
        keys, values = keys.index, keys
    elif values is None or isinstance(keys, Mapping):
        raise TypeError(
            "remap needs either keys and values, or a dict or a pandas Series as keys and no values"
        )
    request = _ops.RemapRequest(
        equal_nan=bool(equal_nan),
        equal_nan_is_given=equal_nan is not None,
        axis=axis,
        dtype=dtype,
        out=out,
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
