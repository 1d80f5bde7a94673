"""Sends a call to its implementation: in memory, inside torch.compile, or as a Dask graph."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .._backends import check_version, device_scope, thread_count_of, tracing, unsplit
from .._backends.views import PLAIN_TYPES, THREAD_COUNTS
from .._inputs import Columns, arrays_in
from .._ops.lookup import KeyStore
from .._threads import ThreadLimit

P = ParamSpec("P")
R = TypeVar("R")


class LookupOperand:
    """A lookup, which can stand for an operand and brings its own `equal_nan` and `axis`."""

    _options: dict[str, Any]
    _kept: KeyStore | None  # None if the keys are lazy or traced

    def _members_for(self, *, tracer: bool) -> Any:
        raise NotImplementedError


@tracing.not_to_static
def dispatch(eager: Callable[P, R], /, *operands: P.args, **options: P.kwargs) -> R:
    """Operands go by position and options by keyword. Here a call enters its scope."""
    compiling = tracing.is_compiling()
    for data in operands:
        if compiling or type(data) not in PLAIN_TYPES:
            break
    else:
        return eager(*operands, **options)
    if not compiling and (limit := limit_if_otherwise_plain(operands)):
        with limit:
            return eager(*operands, **options)
    for data in operands if len(operands) > 1 else ():
        if isinstance(data, LookupOperand):
            return _with_lookups(eager, operands, options, compiling)
    if compiling:
        return tracing.call_in_graph(eager, *operands, **options)
    function = _lazy_form(eager, operands) if any(map(is_chunked, operands)) else eager
    with call_scope(operands):
        if options.get("kind") in ("table", "hash"):  # they assign, which no shard can
            return function(*map(unsplit, operands), **options)
        return function(*operands, **options)


def call_scope(operands: Sequence[Any]) -> AbstractContextManager[Any]:
    """Return the context that the operands' library needs: its thread count, or its device."""
    arrays = arrays_in(operands)
    library_count = thread_count_of(arrays)
    return device_scope(arrays) if library_count is None else ThreadLimit(library_count)


def limit_if_otherwise_plain(operands: Sequence[Any]) -> ThreadLimit | None:
    """Return the operands' thread limit if it is all that they need, as for small torch calls."""
    library_count = None
    for data in operands:
        if type(data) in THREAD_COUNTS:
            library_count = THREAD_COUNTS[type(data)]
        elif type(data) not in PLAIN_TYPES:
            return None
    return None if library_count is None else ThreadLimit(library_count)


def _with_lookups(
    eager: Callable[..., R], operands: tuple[Any, ...], options: dict[str, Any], compiling: bool
) -> R:
    for data in operands:
        if isinstance(data, LookupOperand):
            options = _agreed(eager.__name__, options, data)
    # Only as the second operand, and in memory, can it use its tables.
    kept = operands[1]._kept if isinstance(operands[1], LookupOperand) and not compiling else None
    kept = None if kept is not None and any(map(is_chunked, operands)) else kept
    given = [
        data._members_for(tracer=compiling) if isinstance(data, LookupOperand) else data
        for data in ((operands[0], None, *operands[2:]) if kept is not None else operands)
    ]
    if kept is None or any(map(is_chunked, given)):
        given[1] = given[1] if kept is None else kept.members
        return dispatch(eager, *given, **options)
    with call_scope((*given, kept.example)):
        return eager(given[0], kept, *given[2:], **options)


def _agreed(function: str, options: dict[str, Any], lookup: LookupOperand) -> dict[str, Any]:
    """The options with the lookup's own. A default cannot be told from a choice, so it yields."""
    layout, own = options.get("layout"), lookup._options
    axis = options.get("axis") if layout is None else layout.axis
    takes_axis = layout is not None or "axis" in options
    if axis not in (None, own["axis"]) or not (takes_axis or own["axis"] is None):
        given = f"axis={axis} was given" if takes_axis else f"{function} takes no rows"
        raise ValueError(f"the lookup was made with axis={own['axis']}, but {given}")
    if options.get("equal_nan") and not own["equal_nan"]:
        raise ValueError(
            "the lookup was made with equal_nan=False, but equal_nan=True was given; "
            "leave it out, or pass the lookup's .keys"
        )
    agreed = {name: own.get(name, value) for name, value in options.items()}
    return agreed if layout is None else agreed | {"layout": layout._replace(axis=own["axis"])}


def _lazy_form(eager: Callable[P, R], operands: tuple[Any, ...]) -> Callable[P, R]:
    check_version("dask")
    from .. import _dask  # imports Dask

    if eager.__name__ not in _dask.__all__:
        raise TypeError(
            f"{eager.__name__} cannot be lazy, so it takes no Dask arrays; compute() them first"
        )
    lazy = getattr(_dask, eager.__name__)
    return partial(_dask.by_records, lazy) if Columns in map(type, operands) else lazy


def is_chunked(data: Any) -> bool:
    """Whether `data` is a Dask collection, or a container such as xarray's with one inside."""
    if type(data) is np.ndarray:
        return False
    if not hasattr(type(data), "__dask_graph__"):
        return type(data) is Columns and any(map(is_chunked, data.arrays))
    return hasattr(type(data), "__array__") and data.__dask_graph__() is not None
