"""The distinct elements of an operand."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .._backends import Backend
from .._dtypes import Array
from .._inputs import Operand
from .._keys import least_complex_nan
from .groups import Fields
from .numbering import by_appearance

if TYPE_CHECKING:
    from .engine import Engine


@dataclass(frozen=True, kw_only=True)
class DistinctRequest:
    equal_nan: bool
    wanted: Fields = field(default_factory=Fields)
    by_appearance: bool = False  # else they ascend
    drop_masked: bool = False  # what a fixed shape has kept under a mask is no value


@dataclass(slots=True)
class Selection:
    """Elements for a result, with what was asked about them."""

    chosen: Operand
    first: Array = None
    inverse: Array = None
    counts: Array = None
    real_count: Array = None  # where shapes are fixed: how many of the chosen mean anything
    smallest: Array = None  # its place among the chosen, in an array of length one, if known
    ascends: bool = True  # and so the first of the chosen is the smallest


def distinct(engine: Engine, operand: Operand, request: DistinctRequest) -> Selection:
    b, wanted = engine.b, request.wanted
    if request.by_appearance and b.concrete:
        stream = engine.ordering(operand, equal_nan=request.equal_nan, sorts=False).stream
        first, inverse, counts = engine.number(stream, wanted)
        return Selection(operand.taken(first), first, inverse, counts, ascends=False)

    stream, decode = engine.ordering(operand, equal_nan=request.equal_nan)
    if decode is not None and not (wanted.first or request.by_appearance):
        # The values follow from the sorted words, so no position need be kept.
        groups = engine.group(stream, wanted)
        values = decode(groups.words)
        return Selection(
            operand.with_elements(values, values.shape), None, groups.inverse, groups.counts
        )

    groups = engine.group(stream, wanted._replace(first=True))
    if request.drop_masked and groups.real_count is not None and operand.mask is not None:
        has_masked_group = b.cast(b.any(operand.mask), b.index)  # it is the last one
        groups = groups._replace(real_count=groups.real_count - has_masked_group)
    if request.by_appearance:
        numbered, new_numbers = by_appearance(engine, groups, wanted, operand.size)
        first, inverse, counts = numbered
        smallest = new_numbers[:1] if operand.size else None
        return Selection(operand.taken(first), first, inverse, counts, groups.real_count, smallest)
    first = with_least_nan(b, operand, groups.first) if request.equal_nan else groups.first
    return Selection(operand.taken(first), first, groups.inverse, groups.counts, groups.real_count)


def with_least_nan(b: Backend, operand: Operand, first: Array) -> Array:
    """Let the least complex NaN stand for them all, as NumPy does, in place of the first."""
    is_plain = operand.row_shape is None and operand.mask is None
    if not (operand.dtype.kind == "c" and is_plain and operand.size):
        return first
    is_nan = b.xp.isnan(b.take(operand.flat(), first))
    if b.surely_none(is_nan):
        return first
    return b.xp.where(is_nan, least_complex_nan(b, operand.flat()), first)
