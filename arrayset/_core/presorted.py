"""Matching that takes the caller's word for it that the members are sorted."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from .._backends import Backend
from .._dtypes import Array, Number
from .._inputs import Operand
from .._keys import Keys, Stream, ValueEncoder, common_key_type, is_packed, nan_mask
from .._plan import Kind, Plan
from .._plan.presorted import SEARCHED_IN_PLACE, searches_in_place
from .index import Index
from .match import Match, MatchRequest, Question
from .probes.common import Probe
from .probes.presorted import Presorted

if TYPE_CHECKING:
    from .engine import Engine


def match_sorted(
    engine: Engine, elements: Operand, members: Operand, question: Question, request: MatchRequest
) -> Match | None:
    can_search = keeps_its_order(engine.b, elements, members) and is_one_word(members)
    if not (can_search and searches_in_place(engine.profile, elements.size, members.size)):
        return None
    element_keys, member_words = ordered_keys(engine, elements, members, request)
    return search_in_place(engine, element_keys, member_words, question)


def keeps_its_order(b: Backend, elements: Operand, members: Operand) -> bool:
    """Whether the members can be searched as they lie: none is converted, moved or left out."""
    is_plain = members.backend is b and members.mask is None and members.row_shape is None
    if not (is_plain and members.size):
        return False
    if members.dtype.kind not in "biufMmSU":
        return False
    if members.context.nullable:
        has_own_type = is_packed(elements) and elements.dtype.kind == "O"
        if has_own_type or not is_sorted_without_nulls(b, members):
            return False
        members = replace(members, context=replace(members.context, nullable=False))
    return bool(common_key_type(b, members, elements) == members.dtype)  # not times without a unit


def is_sorted_without_nulls(b: Backend, operand: Operand) -> bool:
    """Whether a sorted operand is a plain array of numbers or times, none of which is missing.

    Polars sorts nulls to the front and pandas to the back, so its two ends tell.
    """
    kind = operand.dtype.kind
    if is_packed(operand) or kind not in "biufMm":
        return False
    if kind in "biu":
        return True
    if not b.reads_are_free:
        return False
    is_missing = nan_mask(b, operand.flat()[[0, -1]], operand.dtype)
    return is_missing is None or b.surely_none(is_missing)


def is_one_word(members: Operand) -> bool:
    return members.dtype.kind not in "SU" and members.dtype is not Number.longdouble


def ordered_keys(
    engine: Engine, elements: Operand, members: Operand, request: MatchRequest
) -> tuple[Stream, Array]:
    """The elements' keys, and the members' words, which ascend as the members do."""
    # Striking NaNs out of the members would move them, so those of the elements go instead.
    encoder = ValueEncoder(engine, members.dtype, members, equal_nan=True, ordered=True)
    element_keys = encoder.stream(elements, strike_nans=not request.equal_nan)
    return element_keys, encoder.known.read().words


def search_in_place(engine: Engine, elements: Stream, members: Array, question: Question) -> Match:
    index = _PresortedIndex(engine, Keys(members), 0, None, positions=question.positions)
    return engine.ask(index, elements, question)


class _PresortedIndex(Index):
    def _comparison_of_fixed_shapes(self, kind: Kind | None) -> None:
        return None

    def _choose(self, kind: Kind | None) -> Plan:
        return SEARCHED_IN_PLACE

    def _build_probe(self, *, all_present: bool) -> Probe:
        return Presorted(self.b, self.words, positions=self.positions, search=self.engine.search)
