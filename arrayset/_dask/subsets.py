"""issubset and isdisjoint: a lazy `isin`, reduced to one flag."""

from __future__ import annotations

from typing import Any

import dask.array as da

from .. import _ops
from .._dtypes import Array
from .membership import isin
from .operands import as_dask
from .predicates import reduce


def issubset(a: Any, b: Any, **options: Any) -> da.Array:
    return _holds_for_none(a, b, True, **options)


def isdisjoint(a: Any, b: Any, **options: Any) -> da.Array:
    return _holds_for_none(*((b, a) if as_dask(a) is None else (a, b)), False, **options)


def _holds_for_none(a: Any, b: Any, absent: bool, **options: Any) -> da.Array:
    a = dict.fromkeys(a).keys() if isinstance(a, (set, frozenset)) else a  # any order serves
    return reduce(_none_true, "all", isin(a, b, invert=absent, **options))


def _none_true(flags: Array) -> Array:
    return _ops.isdisjoint(flags, [True])
