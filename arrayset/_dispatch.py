"""Sends a call to its implementation: in memory, inside torch.compile, or as a Dask graph."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ._backends import device_scope, tracing

P = ParamSpec("P")
R = TypeVar("R")


def dispatch(eager: Callable[P, R], /, *operands: P.args, **options: P.kwargs) -> R:
    """Operands go by position and options by keyword. Here a call enters its device's scope."""
    if tracing.is_compiling():
        return tracing.call_in_graph(eager, *operands, **options)
    function = _lazy_form(eager) if any(map(is_chunked, operands)) else eager
    with device_scope(operands):
        return function(*operands, **options)


def _lazy_form(eager: Callable[P, R]) -> Callable[P, R]:
    from . import _chunked  # imports Dask

    if eager.__name__ not in _chunked.__all__:
        raise TypeError(
            f"{eager.__name__} cannot be lazy, so it takes no Dask arrays; compute() them first"
        )
    return getattr(_chunked, eager.__name__)


def is_chunked(data: Any) -> bool:
    """Whether `data` is a Dask collection, or a container such as xarray's with one inside."""
    if type(data) is np.ndarray or not hasattr(type(data), "__dask_graph__"):
        return False
    return hasattr(type(data), "__array__") and data.__dask_graph__() is not None
