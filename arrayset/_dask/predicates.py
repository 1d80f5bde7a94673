"""Predicates, chunk by chunk."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from .._ops import PredicateRequest, Request
from .graph import All, as_array, each
from .operands import dask_arrays, refuse_out
from .pieces import no_values
from .records import as_columns


def predicate(request: PredicateRequest, x: Any) -> da.Array:
    refuse_out(request.out)
    array = dask_arrays({"x": x})["x"]
    task = partial(_on_chunk, _ops.predicate, request)
    return as_array(each(task, array), array.chunks, task(no_values(array._meta)))


def any_nan(request: Request, x: Any) -> da.Array:
    return one_flag(x, partial(_on_chunk, _ops.any_nan, request), combine=any_of)


def all_finite(request: Request, x: Any) -> da.Array:
    return one_flag(x, partial(_on_chunk, _ops.all_finite, request), combine=all_of)


def _on_chunk(operation: Callable[..., Array], request: Request, chunk: Array) -> Array:
    return operation(request, as_columns(chunk))


def one_flag(
    x: Any, task: Callable[[Array], Array], *, combine: Callable[[list[Array]], Array]
) -> da.Array:
    """Return a 0-d bool, combined from the flag that a task gives for each chunk."""
    array = dask_arrays({"x": x})["x"]
    meta = task(no_values(array._meta))
    return as_array(each(combine, All(each(task, array))), (), meta)


def any_of(flags: list[Array]) -> Array:
    xp = array_namespace(*flags)
    return xp.any(xp.stack(flags))


def all_of(flags: list[Array]) -> Array:
    xp = array_namespace(*flags)
    return xp.all(xp.stack(flags))
