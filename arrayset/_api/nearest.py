"""nearest: the closest key to each element."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

from .. import _ops
from .._dtypes import Array
from .dispatch import dispatch

if TYPE_CHECKING:
    from .types import A, Foreign, Host, Host2, Indices, Other, Other2


class _NearestOptions(TypedDict, total=False):
    direction: Literal["nearest", "backward", "forward"]
    allow_equal: bool
    by: tuple[object, object] | None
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
    direction: Literal["nearest", "backward", "forward"] = "nearest",
    allow_equal: bool = True,
    by: tuple[object, object] | None = None,
    atol: Any = None,
    rtol: float | None = None,
    missing: int | Literal["raise"] = -1,
    assume_sorted: bool = False,
) -> Array:
    """Find the position of each element's closest key, on either side or on one.

    With `direction` and `by` this is an as-of join, for which no operand need be sorted.

    With a tolerance, the key must have `|x - key| <= atol + rtol * |key|`. Equal values,
    infinities too, are at distance 0. Distances between integers, decimals or times never round or
    overflow.

    Args:
        x: Real numbers, decimals, times, periods or times of day, of any shape.
        keys: Likewise, counted in flattened order, or a `Lookup` of them.
        direction: `"nearest"` takes the closest key, and on a tie the lowest position.
            `"backward"` takes the greatest key that is not above the element, and the last of
            equal keys. `"forward"` takes the least key that is not below it, and the first.
        allow_equal: If False, keys that equal the element are passed over.
        by: The groups of the elements and those of the keys, each anything that `join` takes. Only
            keys of an element's own group compete. A null or NaN group matches nothing.
        atol: The largest distance, as one value or as an array of the shape of `x`, in which NaN
            or a null matches nothing. For times it is a duration, and for periods a duration or a
            count. A quantity must have the operands' unit.
        rtol: The largest distance as a share of the key's size; not for times.
        missing: The result for NaN and for an element with no suitable key, or `"raise"`.
        assume_sorted: Promise that the keys of each group ascend, NaN apart, which saves a sort.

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

        The latest report from each flight's own airport:

        >>> flights, reports = [9, 9, 6], [10, 7, 8]
        >>> airports = ["OSL", "LIS", "OSL"], ["OSL", "OSL", "LIS"]
        >>> aset.nearest(flights, reports, direction="backward", by=airports)
        array([ 1,  2, -1])

    Memory:
        Beyond the result, several times the keys. `by`, an array as `atol`, and times of another
        unit than the keys' add arrays as long as `x`.

    See also:
        `index_of` for exact matches, `take` to gather by the result.
    """
    request = _ops.NearestRequest(
        direction=direction,
        allow_equal=bool(allow_equal),
        rtol=rtol,
        missing=missing,
        assume_sorted=assume_sorted,
    )
    if by is None and atol is None:
        return dispatch(_ops.nearest, request, x, keys)
    if by is None:
        return dispatch(_ops.nearest, request, x, keys, atol)
    if type(by) not in (tuple, list) or len(by) != 2 or by[0] is None or by[1] is None:
        raise TypeError(
            "by must be a pair: the groups of x, and the groups of keys; "
            "for several columns pass by=(columns(...), columns(...))"
        )
    return dispatch(_ops.nearest, request, x, keys, atol, *by)
