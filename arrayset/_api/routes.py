"""Where an operation runs: inside torch.compile, as a Dask graph, or in memory within its scope."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import numpy as np

from .._backends import check_version, device_scope, thread_count_of, tracing, unsplit
from .._backends.views import PLAIN_TYPES, THREAD_COUNTS
from .._inputs import Columns, arrays_in
from .._ops import PairRequest, Request
from .._threads import thread_limit

R = TypeVar("R")


def run(operation: Callable[..., R], request: Request, operands: Sequence[Any]) -> R:
    """Call an operation of `_ops` on operands of which none is a lookup."""
    if tracing.is_compiling():
        return tracing.call_in_graph(operation, request, operands)
    if any(map(is_chunked, operands)):
        check_version("dask")
        from .._dask import lazy_form  # imports Dask

        operation = lazy_form(operation, operands)
    with call_scope(operands):
        if isinstance(request, PairRequest) and request.kind in ("table", "hash"):
            operands = [unsplit(data) for data in operands]  # these assign, which no shard can
        return operation(request, *operands)


def call_scope(operands: Sequence[Any]) -> AbstractContextManager[Any]:
    """Return the context that the operands' library needs: its thread count, or its device."""
    arrays = arrays_in(operands)
    library_count = thread_count_of(arrays)
    return device_scope(arrays) if library_count is None else thread_limit(library_count)


def count_if_otherwise_plain(operands: Sequence[Any]) -> Callable[[], int] | None:
    """Return the library's thread count if a limit is all that they need, as torch's tensors do."""
    library_count = None
    for data in operands:
        if type(data) in THREAD_COUNTS:
            library_count = THREAD_COUNTS[type(data)]
        elif type(data) not in PLAIN_TYPES:
            return None
    return library_count


def is_chunked(data: Any) -> bool:
    """Whether `data` is a Dask collection, or a container such as xarray's with one inside."""
    if type(data) is np.ndarray:
        return False
    if not hasattr(type(data), "__dask_graph__"):
        return type(data) is Columns and any(map(is_chunked, data.arrays))
    if "dask" not in sys.modules:  # pint's quantities have the method, but it fails without Dask
        return False
    # Under Dask's query planning, an array has only the second.
    is_array = hasattr(type(data), "__array__") or hasattr(type(data), "__array_function__")
    return is_array and data.__dask_graph__() is not None
