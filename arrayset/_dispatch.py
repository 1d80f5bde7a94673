"""Sends a call to its implementation: in memory, inside torch.compile, or as a Dask graph."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ._backends import device_scope, tracing
from ._operands import Columns, arrays_in

P = ParamSpec("P")
R = TypeVar("R")


def dispatch(eager: Callable[P, R], /, *operands: P.args, **options: P.kwargs) -> R:
    """Operands go by position and options by keyword. Here a call enters its device's scope."""
    if tracing.is_compiling():
        return tracing.call_in_graph(eager, *operands, **options)
    function = _lazy_form(eager, operands) if any(map(is_chunked, operands)) else eager
    with device_scope(arrays_in(operands)):
        return function(*operands, **options)


def _lazy_form(eager: Callable[P, R], operands: tuple[Any, ...]) -> Callable[P, R]:
    from . import _chunked  # imports Dask

    if eager.__name__ not in _chunked.__all__:
        raise TypeError(
            f"{eager.__name__} cannot be lazy, so it takes no Dask arrays; compute() them first"
        )
    lazy = getattr(_chunked, eager.__name__)
    return partial(_chunked.by_records, lazy) if Columns in map(type, operands) else lazy


def is_chunked(data: Any) -> bool:
    """Whether `data` is a Dask collection, or a container such as xarray's with one inside."""
    if type(data) is np.ndarray:
        return False
    if not hasattr(type(data), "__dask_graph__"):
        return type(data) is Columns and any(map(is_chunked, data.arrays))
    return hasattr(type(data), "__array__") and data.__dask_graph__() is not None
