"""`isin` under other libraries' exact signatures, for calls that use their keywords."""

from __future__ import annotations

import typing as _typing

from ._api.membership import isin as _isin

if _typing.TYPE_CHECKING:
    from ._api.types import A, Bools, Foreign, Host, Host2, Other, Other2

__all__ = ["paddle_isin", "torch_isin"]


# fmt: off
@_typing.overload
def torch_isin(
    elements: Foreign[A], test_elements: Other, *, assume_unique: bool = ..., invert: bool = ...,
    out: _typing.Any = ...
) -> A: ...
@_typing.overload
def torch_isin(
    elements: Other, test_elements: Foreign[A], *, assume_unique: bool = ..., invert: bool = ...,
    out: _typing.Any = ...
) -> A: ...
@_typing.overload
def torch_isin(
    elements: Host, test_elements: Host2, *, assume_unique: bool = ..., invert: bool = ...,
    out: _typing.Any = ...
) -> Bools: ...
@_typing.overload
def torch_isin(
    elements: Other, test_elements: Other2, *, assume_unique: bool = ..., invert: bool = ...,
    out: _typing.Any = ...
) -> _typing.Any: ...
# fmt: on
def torch_isin(
    elements: _typing.Any,
    test_elements: _typing.Any,
    *,
    assume_unique: bool = False,
    invert: bool = False,
    out: _typing.Any = None,
) -> _typing.Any:
    """`isin` with the keywords of `torch.isin`.

    Args:
        elements: An array of any shape, or plain data other than a set.
        test_elements: The values to look for.
        assume_unique: A hint that never changes the answer.
        invert: Test for absence instead.
        out: A bool array of the result's shape, library and device, to fill.

    Examples:
        >>> aset.compat.torch_isin(elements=[1, 2], test_elements=2)
        array([False,  True])

    See also:
        `isin`, for more options and for memory use.
    """
    return _isin(elements, test_elements, assume_unique=assume_unique, invert=invert, out=out)


# fmt: off
@_typing.overload
def paddle_isin(
    x: Foreign[A], test_x: Other, assume_unique: bool = ..., invert: bool = ...,
    name: str | None = ...
) -> A: ...
@_typing.overload
def paddle_isin(
    x: Other, test_x: Foreign[A], assume_unique: bool = ..., invert: bool = ...,
    name: str | None = ...
) -> A: ...
@_typing.overload
def paddle_isin(
    x: Host, test_x: Host2, assume_unique: bool = ..., invert: bool = ..., name: str | None = ...
) -> Bools: ...
@_typing.overload
def paddle_isin(
    x: Other, test_x: Other2, assume_unique: bool = ..., invert: bool = ...,
    name: str | None = ...
) -> _typing.Any: ...
# fmt: on
def paddle_isin(
    x: _typing.Any,
    test_x: _typing.Any,
    assume_unique: bool = False,
    invert: bool = False,
    name: str | None = None,
) -> _typing.Any:
    """`isin` with the keywords of `paddle.isin`.

    Args:
        x: An array of any shape, or plain data other than a set.
        test_x: The values to look for.
        assume_unique: A hint that never changes the answer.
        invert: Test for absence instead.
        name: Paddle's label for static graphs; ignored.

    Examples:
        >>> aset.compat.paddle_isin(x=[1, 2], test_x=[2])
        array([False,  True])

    See also:
        `isin`, for more options and for memory use.
    """
    return _isin(x, test_x, assume_unique=assume_unique, invert=invert)
