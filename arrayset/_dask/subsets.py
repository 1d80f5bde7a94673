"""issubset and isdisjoint: a lazy `isin`, reduced to one flag."""

from __future__ import annotations

from typing import Any

import dask.array as da

from .. import _ops
from .._dtypes import Array
from .._ops import IsinRequest, PairRequest
from .membership import isin
from .operands import as_dask
from .pieces import has_parts, unmasked
from .predicates import all_of, one_flag


def issubset(request: PairRequest, a: Any, b: Any) -> da.Array:
    is_absent = IsinRequest(invert=True, equal_nan=request.equal_nan, axis=request.axis)
    return _holds_for_none(is_absent, a, b)


def isdisjoint(request: PairRequest, a: Any, b: Any) -> da.Array:
    if as_dask(a) is None:  # the lazy operand is the one to go through by chunks
        a, b = b, a
    is_present = IsinRequest(equal_nan=request.equal_nan, axis=request.axis)
    return _holds_for_none(is_present, a, b)


def _holds_for_none(request: IsinRequest, elements: Any, members: Any) -> da.Array:
    if isinstance(elements, (set, frozenset)):  # `isin` wants an order, and any serves
        elements = dict.fromkeys(elements).keys()
    flags = isin(request, elements, members)
    array = as_dask(elements)
    if array is None:
        array = as_dask(members)
    task = _none_true_of_all if has_parts(array, request.axis) else _none_true
    return one_flag(flags, task, combine=all_of)


def _none_true_of_all(flags: Array) -> Array:
    return _none_true(unmasked(flags))


def _none_true(flags: Array) -> Array:
    return _ops.isdisjoint(PairRequest(), flags, [True])
