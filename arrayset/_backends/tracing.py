"""Bridges to the tracers that read Python code, which cannot follow NumPy or threads."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

F = TypeVar("F")
R = TypeVar("R")
_ENCODED_NONE = "\0None"  # None cannot cross into the graph


class _PaddleMark:
    """What `paddle.jit.not_to_static` attaches, made without importing Paddle."""

    def need_transform(self, mode: Any) -> bool:
        return False

    def need_capture_control_flow(self) -> bool:
        return False


def not_to_static(function: F) -> F:
    """Keep `paddle.jit.to_static` from rewriting a function, and so all that it calls."""
    setattr(function, "___jit_transform_options___", _PaddleMark())  # noqa: B010
    return function


def is_compiling() -> bool:
    """Return whether torch.compile is reading this code, rather than Python running it."""
    torch = sys.modules.get("torch")
    try:
        return torch is not None and torch.compiler.is_dynamo_compiling()
    except AttributeError:  # a torch too old to be used must not stop calls on other libraries
        return False


def call_in_graph(function: Callable[..., R], *operands: Any, **options: Any) -> R:
    """Run `function` as plain Python on placeholder tensors, and record what it does to them."""
    torch = sys.modules["torch"]
    if not hasattr(torch._dynamo, "nonstrict_trace"):  # before 2.7, the graph breaks here
        return torch.compiler.disable(function)(*operands, **options)
    if torch.compiler.is_exporting():
        from .exporting import call
    else:
        call = torch._dynamo.nonstrict_trace(call_by_name)
    return call(
        function.__module__,
        function.__name__,
        [_encode(operand) for operand in operands],
        {name: _encode(value) for name, value in options.items()},
    )


def _encode(value: Any) -> Any:
    """Return an argument in a form that can cross: tensors, scalars and simple containers."""
    if value is None:
        return _ENCODED_NONE
    if isinstance(value, np.ndarray):
        return sys.modules["torch"].from_numpy(value)
    if isinstance(value, (set, frozenset, range)):
        return list(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):  # a named tuple
        return type(value)(*[_encode(item) for item in value])
    return value


def call_by_name(module: str, name: str, operands: list[Any], options: dict[str, Any]) -> Any:
    """Call a function with encoded arguments. It is named, because a function cannot cross."""
    torch = sys.modules["torch"]
    operands, options = torch.utils._pytree.tree_map(_decode, (operands, options))
    function = getattr(sys.modules[module], name)
    return function(*operands, **options)


def _decode(leaf: Any) -> Any:
    """Restore None, and turn a symbolic number into its value, which exactness needs."""
    torch = sys.modules["torch"]
    if isinstance(leaf, torch.SymInt):
        return int(leaf)
    if isinstance(leaf, torch.SymFloat):
        return float(leaf)
    if isinstance(leaf, str) and leaf == _ENCODED_NONE:
        return None
    return leaf
