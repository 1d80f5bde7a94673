"""issubset and isdisjoint: a lazy `isin`, reduced to one flag."""

from __future__ import annotations

from typing import Any

import dask.array as da

from .. import _ops
from .._dtypes import Array
from .._ops import IsinRequest, PairRequest
from .membership import isin
from .operands import as_dask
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
    return one_flag(isin(request, elements, members), _none_true, combine=all_of)


def _none_true(flags: Array) -> Array:
    return _ops.isdisjoint(PairRequest(), flags, [True])
