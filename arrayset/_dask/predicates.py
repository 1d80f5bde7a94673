"""Predicates, chunk by chunk."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from .._ops.predicates import Name
from .graph import All, as_array, each
from .operands import dask_arrays, refuse_out
from .pieces import flatten
from .records import as_columns


def predicate(x: Any, *, name: Name, out: Any = None) -> da.Array:
    refuse_out(out)
    (array,) = dask_arrays(None, x=x)
    eager = partial(_on_chunk, _ops.predicate, name=name)
    return as_array(each(eager, array), array.chunks, eager(flatten(array._meta, None)[:0]))


def any_nan(x: Any) -> da.Array:
    return reduce(partial(_on_chunk, _ops.any_nan), "any", x)


def all_finite(x: Any) -> da.Array:
    return reduce(partial(_on_chunk, _ops.all_finite), "all", x)


def _on_chunk(eager: Callable[..., Array], chunk: Array, **options: Any) -> Array:
    return eager(as_columns(chunk), **options)


def reduce(eager: Callable[[Array], Array], reduction: str, x: Any) -> da.Array:
    (array,) = dask_arrays(None, x=x)
    meta = eager(flatten(array._meta, None)[:0])
    return as_array(each(_combine, All(each(eager, array)), reduction), (), meta)


def _combine(flags: list[Array], reduction: str) -> Array:
    xp = array_namespace(*flags)
    return getattr(xp, reduction)(xp.stack(flags))
