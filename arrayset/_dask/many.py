"""Any number of sets, folded from the left in pairs."""

from __future__ import annotations

from functools import partial
from typing import Any

import dask.array as da

from .. import _ops
from .._ops import SetRequest
from .operands import as_dask
from .setops import intersect1d, union1d


def intersect_many(*arrays: Any, layout: SetRequest, equal_nan: bool) -> da.Array:
    def pair(function: Any, ar1: Any, ar2: Any, own: SetRequest) -> Any:
        return function(ar1, ar2, layout=own, equal_nan=equal_nan)[0]

    return _fold(partial(pair, _ops.intersect1d), partial(pair, intersect1d), arrays, layout)


def union_many(*arrays: Any, layout: SetRequest) -> da.Array:
    def pair(function: Any, ar1: Any, ar2: Any, own: SetRequest) -> Any:
        return function(ar1, ar2, layout=own)

    return _fold(partial(pair, _ops.union1d), partial(pair, union1d), arrays, layout)


def _fold(
    eager: partial[Any], lazy: partial[Any], arrays: tuple[Any, ...], layout: SetRequest
) -> Any:
    result, rest = arrays[0], arrays[1:] or arrays
    for number, other in enumerate(rest, 1):
        function = eager if as_dask(result) is None and as_dask(other) is None else lazy
        result = function(result, other, layout if number == len(rest) else SetRequest(layout.axis))
    return result
