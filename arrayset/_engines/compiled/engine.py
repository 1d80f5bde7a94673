"""Which steps the "compiled" engine takes over from the "numpy" one."""

from __future__ import annotations

from dataclasses import replace

from ..._core import Engine, Index, Match, MatchRequest, Question
from ..._dtypes import Array
from ..._inputs import Operand
from ..._keys import Keys, Stream
from ..._plan import Kind, Plan
from ..._plan.compiled import is_small_call
from ..numpy import NumpyEngine
from ..numpy.equality import LIKE_WORDS
from ..numpy.index import HostIndex
from .index import CompiledIndex, CompiledMatch
from .loading import CompilingError


class CompiledEngine(NumpyEngine):
    """Every index of single words is compiled, so whatever asks one gains: `isin`, `index_of`,
    lookups, joins, `remap`, and the grouping of frequent values.
    """

    name = "compiled"

    def __init__(self, *, falls_back: bool) -> None:
        """With `falls_back`, a loop that cannot be compiled gives way to NumPy's method."""
        super().__init__()
        self.falls_back = falls_back
        self.is_broken = False

    def signed(self, plan: Plan) -> Plan:
        return plan if plan.engine == self.name else replace(plan, engine=NumpyEngine.name)

    def match(
        self, elements: Operand, members: Operand, question: Question, request: MatchRequest
    ) -> Match:
        if elements.dtype.kind == "f":  # making keys and one pass beat a pass for each member
            return Engine.match(self, elements, members, question, request)
        return super().match(elements, members, question, request)

    def index(
        self,
        members: Keys,
        elements: int,
        kind: Kind | None = None,
        *,
        positions: bool,
        swapped: bool = False,
    ) -> HostIndex:
        try:
            return CompiledIndex(
                self, members, elements, kind, positions=positions, swapped=swapped
            )
        except CompilingError:
            if not self.falls_back:
                raise
        self.is_broken = True
        return super().index(members, elements, kind, positions=positions, swapped=swapped)

    def ask(self, index: Index, elements: Stream, question: Question) -> Match:
        if isinstance(index, CompiledIndex) and index.plan.engine == self.name:
            return CompiledMatch(index, elements, question)
        return super().ask(index, elements, question)

    def small_comparison(self, members: Array, elements: int) -> Plan | None:
        if members.dtype in LIKE_WORDS and not is_small_call(elements):
            return None
        return super().small_comparison(members, elements)
