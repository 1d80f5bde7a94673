"""nearest: the closest key to each element."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from .. import _ops
from .._dtypes import Array
from .dispatch import dispatch

if TYPE_CHECKING:
    from .types import A, Foreign, Host, Host2, Indices, Other, Other2


class _NearestOptions(TypedDict, total=False):
    atol: Any
    rtol: float | None
    missing: int | Literal["raise"]
    assume_sorted: bool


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
    request = _ops.NearestRequest(
        atol=atol, rtol=rtol, missing=missing, assume_sorted=assume_sorted
    )
    return dispatch(_ops.nearest, request, x, keys)
