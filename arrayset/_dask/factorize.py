"""factorize: the partitions find the distinct values, and one task gives those their codes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import dask.array as da
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from .._inputs import marked_like, require_order
from .._ops import FactorizeRequest, TakeRequest, UniqueRequest
from . import pieces
from .graph import All, each, field
from .operands import Side, as_dask, check_library, sides
from .results import gathered
from .sharing import ask
from .unique import unique


class _Numbered(NamedTuple):
    codes: Array  # of the distinct elements
    values: Array  # a piece


def factorize(request: FactorizeRequest, x: Any, first: Any = None) -> tuple[da.Array, da.Array]:
    if not request.sorted:
        raise ValueError(
            "factorize cannot lazily number values in order of appearance, since its partitions "
            "are ranges of values; pass sorted=True, or call compute() on x first"
        )
    require_order(x=x, first=first)
    axis = request.axis
    is_first_lazy = as_dask(first) is not None
    example_first = first
    if is_first_lazy:
        elements, leading = sides({"x": x, "first": first}, axis, in_flat_order={"first"})
        first = each(_joined, All(leading.array), axis)
        example_first = _joined([leading.empty], axis)
    else:
        elements = Side.of("x", as_dask(x), axis)
        check_library("first", first, elements.array)
    in_task = replace(request, size=None)
    meta = _factorize_piece(in_task, elements.empty, example_first)

    sorting = UniqueRequest(axis=elements.axis, return_inverse=True)
    distinct, inverse = unique(sorting, elements.array)
    numbered = each(
        _number, in_task, All(distinct), elements.empty, first, meta.values, is_first_lazy
    )
    codes = each(_ops.take, TakeRequest(), field(numbered, "codes"), inverse)
    values = gathered(field(numbered, "values"), meta.values, request.size, None, axis)
    return elements.elementwise(codes, meta.codes), values


def _joined(chunks: list[Array], axis: int | None) -> Array:
    """Join the chunks of a `Side`, with any rows along `axis` again."""
    joined = pieces.concat([pieces.flatten(chunk, axis) for chunk in chunks])
    return array_namespace(joined).moveaxis(joined, 0, axis) if axis else joined


def _factorize_piece(request: FactorizeRequest, piece: Array, first: Any) -> _Numbered:
    codes, values = ask(_ops.factorize, request, piece, first)
    if request.axis:
        values = array_namespace(values).moveaxis(values, request.axis, 0)
    return _Numbered(codes, values)


def _number(
    request: FactorizeRequest,
    distinct: list[Array],
    empty: Array,
    first: Any,
    no_values: Array,
    is_first_lazy: bool,
) -> _Numbered:
    """Number the distinct elements, and give the values the dtype that the graph has promised."""
    piece = marked_like(pieces.concat(distinct), empty)
    codes, values = _factorize_piece(request, piece, first)
    if values.dtype == no_values.dtype:
        return _Numbered(codes, values)
    if is_first_lazy:
        raise TypeError(
            f"first has values that the dtype {no_values.dtype} of x cannot hold, which was not "
            f"known before they were computed; cast x to {values.dtype}"
        )
    return _Numbered(codes, values.astype(no_values.dtype))  # long text may have become objects
