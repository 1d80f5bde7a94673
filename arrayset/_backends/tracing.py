"""Bridges to the tracers that read Python code, which cannot follow NumPy or threads."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any, TypeVar

import numpy as np

F = TypeVar("F")
R = TypeVar("R")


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


@not_to_static
def call_unwatched(function: Callable[..., R], *arguments: Any) -> R:
    """Call a function with Paddle's bytecode tracer paused.

    Where that tracer cannot put a call into its graph, it lets the call run, and then tries to
    trace every function that is called from there. It fails on the properties of a dataclass.
    """
    core = sys.modules.get("paddle.base.libpaddle")
    if core is None:
        return function(*arguments)
    tracer = core.set_eval_frame(None)
    try:
        return function(*arguments)
    finally:
        core.set_eval_frame(tracer)


def is_compiling() -> bool:
    """Return whether torch.compile is reading this code, rather than Python running it."""
    torch = sys.modules.get("torch")
    try:
        return torch is not None and torch.compiler.is_dynamo_compiling()
    except AttributeError:  # a torch too old to be used must not stop calls on other libraries
        return False


def call_in_graph(function: Callable[..., R], request: Any, operands: Sequence[Any]) -> R:
    """Run `function(request, *operands)` as plain Python, and record what it does to the tensors.

    The request is a dataclass. It crosses into the graph as its fields, and is made again there.
    """
    from .compiling import CAN_RECORD, call

    if not CAN_RECORD:
        return sys.modules["torch"].compiler.disable(function)(request, *operands)
    options = {field.name: _encode(getattr(request, field.name)) for field in fields(request)}
    return call(
        _address(function), _address(type(request)), options, [_encode(data) for data in operands]
    )


def _address(definition: Any) -> str:
    return f"{definition.__module__}:{definition.__name__}"


def _encode(value: Any) -> Any:
    """Return an argument in a form that can cross: tensors, scalars and simple containers."""
    if value is None or isinstance(value, (int, str)):  # most are, and tracing each test is slow
        return value
    if isinstance(value, np.ndarray):
        return sys.modules["torch"].from_numpy(value)
    if isinstance(value, (set, frozenset, range, deque)):
        return list(value)
    if _is_named_tuple(value):
        return type(value)(*[_encode(item) for item in value])
    return value


def _is_named_tuple(value: Any) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_fields")


def call_by_name(
    function: str, request_class: str, options: dict[str, Any], operands: list[Any]
) -> Any:
    """Call a function with encoded arguments. Functions and classes cross only as addresses."""
    request = resolve_name(request_class)(**_decode(options))
    return resolve_name(function)(request, *_decode(operands))


def _decode(value: Any) -> Any:
    """Turn a graph's containers into Python's, and symbolic numbers into their exact values."""
    torch = sys.modules["torch"]
    if isinstance(value, torch.SymInt):
        return int(value)
    if isinstance(value, torch.SymFloat):
        return float(value)
    if isinstance(value, dict):
        return {key: _decode(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_decode(item) for item in value]
    if isinstance(value, tuple):
        items = [_decode(item) for item in value]
        return type(value)(*items) if _is_named_tuple(value) else tuple(items)
    return value
