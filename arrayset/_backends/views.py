"""Small host tensors as NumPy arrays, at the least cost."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _adapter
from .numpy import HostViewBackend


def plain_views(
    first: Any, second: Any
) -> tuple[np.ndarray, np.ndarray, Callable[..., Any]] | None:
    """Views of two plain CPU tensors, and what makes a tensor of a result; else None."""
    torch = sys.modules.get("torch")
    if torch is None or not (type(first) is type(second) is torch.Tensor and first.is_cpu):
        return None
    if not isinstance(_adapter("torch").backend_for((), first.device), HostViewBackend):
        return None
    try:
        return first.numpy(), second.numpy(), torch.from_numpy
    except (TypeError, RuntimeError):  # a gradient, or a dtype, layout or device that NumPy lacks
        return None
