"""Sends a call to its implementation: in memory, inside torch.compile, or as a Dask graph."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ._backends import tracing

R = TypeVar("R")


def dispatch(eager: Callable[..., R], *operands: Any, **options: Any) -> R:
    if tracing.is_compiling():
        return tracing.call_in_graph(eager, *operands, **options)
    if any(map(is_chunked, operands)):
        from . import _chunked  # imports Dask

        lazy: Callable[..., R] = getattr(_chunked, eager.__name__)
        return lazy(*operands, **options)
    return eager(*operands, **options)


def is_chunked(data: Any) -> bool:
    """Whether `data` is a Dask collection, or a container such as xarray's with one inside."""
    if type(data) is np.ndarray or not hasattr(type(data), "__dask_graph__"):
        return False
    return hasattr(type(data), "__array__") and data.__dask_graph__() is not None
