"""`isin` under other libraries' exact signatures, for calls that use their keywords."""

from __future__ import annotations

import typing as _typing

from ._membership import isin as _isin

__all__ = ["paddle_isin", "torch_isin"]


def torch_isin(
    elements: _typing.Any,
    test_elements: _typing.Any,
    *,
    assume_unique: bool = False,
    invert: bool = False,
    out: _typing.Any = None,
) -> _typing.Any:
    """`isin` with the keywords of `torch.isin`.

    Examples:
        >>> aset.compat.torch_isin(elements=[1, 2], test_elements=2)
        array([False,  True])
    """
    return _isin(elements, test_elements, assume_unique, invert, out=out)


def paddle_isin(
    x: _typing.Any,
    test_x: _typing.Any,
    assume_unique: bool = False,
    invert: bool = False,
    name: str | None = None,
) -> _typing.Any:
    """`isin` with the keywords of `paddle.isin`. `name` labels static graphs, and is ignored.

    Examples:
        >>> aset.compat.paddle_isin(x=[1, 2], test_x=[2])
        array([False,  True])
    """
    return _isin(x, test_x, assume_unique, invert)
