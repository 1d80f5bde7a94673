"""Sets that fit a worker: one task prepares the set, and every chunk meets all of it."""

from __future__ import annotations

from collections.abc import Callable, Container, MappingView
from typing import Any, NamedTuple

import dask
from array_api_compat import array_namespace
from dask.utils import parse_bytes

from .._dtypes import Array
from .._inputs import own_copy
from .._inputs.python_data import check_nesting
from .._ops import FixedStore, Request
from .._plan.dask import shares_set
from . import pieces
from .graph import All, Stage, each
from .operands import Side, as_dask, check_library, sides


class SharedSet(NamedTuple):
    stage: Stage  # of one task, whose value is a `FixedStore`
    example: Any  # what stands for the set while the graph is built
    axis: int | None  # of its rows


def can_share(data: Any) -> bool:
    """Whether a set is in memory already, or is small enough for one task to hold."""
    members = as_dask(data)
    if members is None or members.npartitions == 1:
        return True
    return shares_set(members.nbytes, parse_bytes(dask.config.get("array.chunk-size")))


def share(
    arguments: dict[str, Any], axis: int | None, *, in_flat_order: Container[str]
) -> tuple[Side, SharedSet]:
    """Arrange the first argument for tasks, and share the second. See `sides` for the options."""
    elements_name, members_name = arguments
    lazy_elements = as_dask(arguments[elements_name])
    given = arguments[members_name]
    if lazy_elements is None or as_dask(given) is not None:
        elements, members = sides(arguments, axis, in_flat_order=in_flat_order)
        stage = each(_prepare, All(members.array), elements.axis)
        return elements, SharedSet(stage, members.empty, elements.axis)
    check_library(members_name, given, lazy_elements)
    check_nesting(members_name, given)  # before it is copied
    # A view of a dict cannot travel, and what stands for it depends on the axis.
    sent = own_copy(given, axis) if isinstance(given, MappingView) else given
    stage = each(FixedStore, sent, axis)
    is_ordered = elements_name in in_flat_order
    elements = Side.of(elements_name, lazy_elements, axis, in_flat_order=is_ordered)
    return elements, SharedSet(stage, given, axis)


def ask(operation: Callable[..., Any], request: Request, chunk: Array, *others: Any) -> Any:
    """Call an operation on a chunk, with its rows moved from axis 0 to the shared set's axis."""
    if request.axis:
        chunk = array_namespace(chunk).moveaxis(chunk, 0, request.axis)
    return operation(request, chunk, *others)


def _prepare(chunks: list[Array], axis: int | None) -> FixedStore:
    return FixedStore(pieces.concat([pieces.flatten(chunk, axis) for chunk in chunks]), axis)
