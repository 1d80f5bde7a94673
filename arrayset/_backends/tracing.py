"""The bridge to torch.compile, whose bytecode tracer cannot follow NumPy or threads."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

R = TypeVar("R")


def is_compiling() -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and torch.compiler.is_dynamo_compiling()


def call_in_graph(function: Callable[..., R], *operands: Any, **options: Any) -> R:
    """Run `function` as plain Python on placeholder tensors, and record what it does to them."""
    torch = sys.modules["torch"]
    result: R = torch._dynamo.nonstrict_trace(function)(
        *[_graph_input(torch, operand) for operand in operands], **options
    )
    return result


def _graph_input(torch: Any, operand: Any) -> Any:
    """Only tensors, scalars, lists and tuples can cross into the graph."""
    if isinstance(operand, np.ndarray):
        return torch.from_numpy(operand)
    if isinstance(operand, (set, frozenset, range)):
        return list(operand)
    return operand
