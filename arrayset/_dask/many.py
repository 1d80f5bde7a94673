"""Any number of sets, folded from the left in pairs. A pair in memory is computed at once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import dask.array as da

from .. import _ops
from .._ops import SetRequest, UnionRequest
from .operands import as_dask
from .setops import Q, intersect1d, plain_request, union1d


def intersect_many(request: SetRequest, *arrays: Any) -> da.Array:
    return _fold(_intersect_pair, request, arrays)


def union_many(request: UnionRequest, *arrays: Any) -> da.Array:
    return _fold(_unite_pair, request, arrays)


def _fold(combine: Callable[[Q, Any, Any], Any], request: Q, arrays: tuple[Any, ...]) -> da.Array:
    """Combine at least two arrays. Only the last step cuts or pads its result."""
    result, *middle, last = arrays
    for array in middle:
        result = combine(plain_request(request, request.axis), result, array)
    return combine(request, result, last)


def _intersect_pair(request: SetRequest, ar1: Any, ar2: Any) -> Any:
    intersect = intersect1d if _is_lazy(ar1, ar2) else _ops.intersect1d
    (values,) = intersect(request, ar1, ar2)
    return values


def _unite_pair(request: UnionRequest, ar1: Any, ar2: Any) -> Any:
    unite = union1d if _is_lazy(ar1, ar2) else _ops.union1d
    return unite(request, ar1, ar2)


def _is_lazy(ar1: Any, ar2: Any) -> bool:
    return as_dask(ar1) is not None or as_dask(ar2) is not None
