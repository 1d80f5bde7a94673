"""Comparing with a handful of members: in larger blocks, and without keys where they cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..._backends import NUMPY
from ..._core import Match, MatchRequest, Question
from ..._core.membership import IndexedMatch
from ..._inputs import Operand
from ..._keys import ValueEncoder, common_key_type
from ..._plan import HANDFUL, Kind, Plan
from ..._plan.host import compares_values, comparison_block
from .equality import has_costly_keys
from .index import HostIndex

if TYPE_CHECKING:
    from .engine import NumpyEngine


class HostMatch(IndexedMatch):
    def _block_size(self) -> int:
        block_size, members = self.elements.block_size, self.index.words
        if self.plan.kind != "compare" or self.elements.size <= block_size:
            return block_size
        return comparison_block(self.elements.size, len(members), members.itemsize, block_size)


def match_by_value(
    engine: NumpyEngine,
    elements: Operand,
    members: Operand,
    question: Question,
    request: MatchRequest,
) -> Match | None:
    """Compare by the dtype's own `==`. None unless that is exact, and cheaper than making keys."""
    if request.kind or request.equal_nan or request.batch_dims:
        return None
    is_plain = members.row_shape is None and not members.parts and not members.context.nullable
    if not is_plain or elements.size < members.size:
        return None
    dtype = common_key_type(NUMPY, elements, members)
    is_handful = compares_values(elements.size, members.size, dtype.kind)
    if not (is_handful and has_costly_keys(dtype, members.array)):
        return None
    encoder = ValueEncoder(engine, dtype, members, equal_nan=False, by_value=True)
    index = _IndexOfValues(engine, encoder.known.read(), 0, None, positions=question.positions)
    return HostMatch(index, encoder.stream(elements), question)


class _IndexOfValues(HostIndex):
    def _choose(self, kind: Kind | None) -> Plan:
        return HANDFUL
