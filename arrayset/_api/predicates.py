"""Predicates on values, and `is_array`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, get_args, overload

from .. import _ops
from .._backends import library_of
from .._dtypes import Array
from .._ops import NO_OPTIONS, PredicateRequest
from .._ops.predicates import Name
from .dispatch import dispatch

if TYPE_CHECKING:
    import numpy as np
    from typing_extensions import TypeIs

    from .types import A, Bools, Foreign, Host, Other

_DEFAULTS = {name: PredicateRequest(name=name) for name in get_args(Name)}


def _request(name: Name, out: Array | None) -> PredicateRequest:
    return _DEFAULTS[name] if out is None else PredicateRequest(name=name, out=out)


@overload
def isnan(x: Foreign[A], /, out: Array | None = ...) -> A: ...
@overload
def isnan(x: Host, /, out: Array | None = ...) -> Bools: ...
@overload
def isnan(x: Other, /, out: Array | None = ...) -> Any: ...
def isnan(x: Any, /, out: Array | None = None) -> Array:
    """Test each element for NaN, NaT or a column's null. Integers and bools give False.

    Args:
        x: Numbers, times or objects, as an array or plain data.
        out: A bool array of the shape, library and device of `x`, to fill.

    Examples:
        >>> aset.isnan([1.0, np.nan, 2**70])
        array([False,  True, False])

    Memory:
        On the host, one block a thread beyond the result.

    See also:
        `any_nan` for one answer, `isfinite` to rule out infinities too.
    """
    return dispatch(_ops.predicate, _request("isnan", out), x)


@overload
def isinf(x: Foreign[A], /, out: Array | None = ...) -> A: ...
@overload
def isinf(x: Host, /, out: Array | None = ...) -> Bools: ...
@overload
def isinf(x: Other, /, out: Array | None = ...) -> Any: ...
def isinf(x: Any, /, out: Array | None = None) -> Array:
    """Test each element for infinity of either sign; a complex one, in either part.

    Args:
        x: Numbers, times or objects, as an array or plain data.
        out: A bool array of the shape, library and device of `x`, to fill.

    Examples:
        >>> aset.isinf([-np.inf, 0.0, np.nan])
        array([ True, False, False])

    Memory:
        On the host, one block a thread beyond the result.

    See also:
        `isposinf` and `isneginf` for one sign, `isfinite` to rule out NaN too.
    """
    return dispatch(_ops.predicate, _request("isinf", out), x)


@overload
def isposinf(x: Foreign[A], /, out: Array | None = ...) -> A: ...
@overload
def isposinf(x: Host, /, out: Array | None = ...) -> Bools: ...
@overload
def isposinf(x: Other, /, out: Array | None = ...) -> Any: ...
def isposinf(x: Any, /, out: Array | None = None) -> Array:
    """Test each element for positive infinity. Complex input raises `TypeError`.

    Args:
        x: Real numbers, times or objects, as an array or plain data.
        out: A bool array of the shape, library and device of `x`, to fill.

    Examples:
        >>> aset.isposinf([-np.inf, np.inf])
        array([False,  True])

    Memory:
        On the host, one block a thread beyond the result.

    See also:
        `isneginf`, and `isinf` for either sign.
    """
    return dispatch(_ops.predicate, _request("isposinf", out), x)


@overload
def isneginf(x: Foreign[A], /, out: Array | None = ...) -> A: ...
@overload
def isneginf(x: Host, /, out: Array | None = ...) -> Bools: ...
@overload
def isneginf(x: Other, /, out: Array | None = ...) -> Any: ...
def isneginf(x: Any, /, out: Array | None = None) -> Array:
    """Test each element for negative infinity. Complex input raises `TypeError`.

    Args:
        x: Real numbers, times or objects, as an array or plain data.
        out: A bool array of the shape, library and device of `x`, to fill.

    Examples:
        >>> aset.isneginf([-np.inf, np.inf])
        array([ True, False])

    Memory:
        On the host, one block a thread beyond the result.

    See also:
        `isposinf`, and `isinf` for either sign.
    """
    return dispatch(_ops.predicate, _request("isneginf", out), x)


@overload
def isfinite(x: Foreign[A], /, out: Array | None = ...) -> A: ...
@overload
def isfinite(x: Host, /, out: Array | None = ...) -> Bools: ...
@overload
def isfinite(x: Other, /, out: Array | None = ...) -> Any: ...
def isfinite(x: Any, /, out: Array | None = None) -> Array:
    """Test each element for being neither infinite nor NaN. A column's null counts as NaN.

    Args:
        x: Numbers, times or objects, as an array or plain data.
        out: A bool array of the shape, library and device of `x`, to fill.

    Examples:
        >>> aset.isfinite([1.0, np.inf, np.nan])
        array([ True, False, False])

    Memory:
        On the host, one block a thread beyond the result.

    See also:
        `all_finite` for one answer, `isnan` and `isinf` for the cause.
    """
    return dispatch(_ops.predicate, _request("isfinite", out), x)


@overload
def any_nan(x: Foreign[A], /) -> A: ...
@overload
def any_nan(x: Host, /) -> Bools: ...
@overload
def any_nan(x: Other, /) -> Any: ...
def any_nan(x: Any, /) -> Array:
    """Return a 0-d bool: whether any element is NaN, NaT or a column's null.

    Args:
        x: Numbers, times or objects, as an array or plain data.

    Examples:
        >>> aset.any_nan([1.0, np.nan])
        array(True)

    Memory:
        One block a thread. On the host it stops at the first block that settles the answer.

    See also:
        `isnan` for a flag per element, `all_finite` to rule out infinities too.
    """
    return dispatch(_ops.any_nan, NO_OPTIONS, x)


@overload
def all_finite(x: Foreign[A], /) -> A: ...
@overload
def all_finite(x: Host, /) -> Bools: ...
@overload
def all_finite(x: Other, /) -> Any: ...
def all_finite(x: Any, /) -> Array:
    """Return a 0-d bool: whether every element is finite.

    Args:
        x: Numbers, times or objects, as an array or plain data.

    Examples:
        >>> aset.all_finite([1.0, np.inf])
        array(False)

    Memory:
        One block a thread. On the host it stops at the first block that settles the answer.

    See also:
        `isfinite` for a flag per element, `any_nan`.
    """
    return dispatch(_ops.all_finite, NO_OPTIONS, x)


class _Shaped(Protocol):
    @property
    def shape(self) -> tuple[int | float | None, ...]: ...
    @property
    def dtype(self) -> object: ...
    @property
    def ndim(self) -> int: ...


# No one method marks the arrays of every library, and pandas columns must not match.
class _StandardArray(_Shaped, Protocol):
    def __array_namespace__(self) -> object: ...


class _DLPackArray(_Shaped, Protocol):
    def __dlpack_device__(self) -> object: ...


class _ChunkedArray(_Shaped, Protocol):
    @property
    def numblocks(self) -> object: ...


def is_array(
    obj: object, /
) -> TypeIs[np.ndarray[Any, Any] | _StandardArray | _DLPackArray | _ChunkedArray]:
    """Test whether `obj` is an array of a supported library, narrowing its type for checkers.

    NumPy scalars count. Lists and dataframe columns, which are plain data, do not.

    Args:
        obj: Anything. Its values are neither read nor copied.

    Examples:
        >>> aset.is_array(np.arange(3)), aset.is_array([0, 1, 2])
        (True, False)
    """
    return library_of(obj) is not None
