"""The distinct elements of an operand."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .._backends import Backend
from .._dtypes import Array
from .._inputs import Operand
from .._keys import least_complex_nan
from .groups import Fields, Groups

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
    smallest: Array = None  # its place among the chosen, in an array of length one; default 0


def distinct(engine: Engine, operand: Operand, request: DistinctRequest) -> Selection:
    b, wanted = engine.b, request.wanted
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
        return _by_appearance(b, operand, groups, wanted)
    first = with_least_nan(b, operand, groups.first) if request.equal_nan else groups.first
    return Selection(operand.taken(first), first, groups.inverse, groups.counts, groups.real_count)


def first_occurrences(engine: Engine, operand: Operand, *, equal_nan: bool) -> Selection:
    """The distinct elements in order of appearance, where shapes are free. It needs no sort."""
    stream = engine.ordering(operand, equal_nan=equal_nan, sorts=False).stream
    first = engine.b.nonzero(engine.first_flags(stream))
    return Selection(operand.taken(first), first)


def with_least_nan(b: Backend, operand: Operand, first: Array) -> Array:
    """Let the least complex NaN stand for them all, as NumPy does, in place of the first."""
    is_plain = operand.row_shape is None and operand.mask is None
    if not (operand.dtype.kind == "c" and is_plain and operand.size):
        return first
    is_nan = b.xp.isnan(b.take(operand.flat(), first))
    if b.surely_none(is_nan):
        return first
    return b.xp.where(is_nan, least_complex_nan(b, operand.flat()), first)


def _by_appearance(b: Backend, operand: Operand, groups: Groups, wanted: Fields) -> Selection:
    """Reorder ascending groups by their first positions."""
    places = b.arange(groups.first.shape[0])
    sort_keys = groups.first
    if groups.real_count is not None:  # the padding stays last
        sort_keys = b.where(places < groups.real_count, groups.first, operand.size)
    order = b.argsort(sort_keys)
    new_places = b.unpermute(places, order)
    first = b.take(groups.first, order)
    return Selection(
        chosen=operand.taken(first),
        first=first,
        inverse=b.take(new_places, groups.inverse) if wanted.inverse else None,
        counts=b.take(groups.counts, order) if wanted.counts else None,
        real_count=groups.real_count,
        smallest=new_places[:1] if operand.size else None,
    )
