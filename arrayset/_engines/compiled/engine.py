"""Which steps the "compiled" engine takes over from the "numpy" one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, cast

from ..._core import Engine, Fields, Gather, Index, Match, MatchRequest, Numbered, Question
from ..._core.join import Stretches
from ..._core.neighbours import Choice, Contest
from ..._core.probes.open_table import OpenTable
from ..._core.search import Ranges
from ..._dtypes import Array
from ..._inputs import Operand, Text
from ..._keys import Keys, Stream
from ..._plan import Kind, Plan
from ..._plan.compiled import is_small_call
from ..numpy import NumpyEngine
from ..numpy.equality import LIKE_WORDS
from ..numpy.index import HostIndex
from . import counting, join, nearest, numbering, remap, search
from .index import CompiledIndex, CompiledMatch
from .loading import CompilingError
from .open_table import GrowingBuckets
from .text import padded_rows

Step = TypeVar("Step", bound=Callable[..., Any])


def _or_else(uncompiled_step: Callable[..., Any]) -> Callable[[Step], Step]:
    """Decorate a step that loads loops, so that an engine which falls back survives a failure."""

    def decorate(step: Step) -> Step:
        @wraps(step)
        def guarded(engine: CompiledEngine, *arguments: Any, **options: Any) -> Any:
            if not engine.is_broken:  # else each block would wait for another failure
                try:
                    return step(engine, *arguments, **options)
                except CompilingError:
                    if not engine.falls_back:
                        raise
                    engine.is_broken = True
            return uncompiled_step(engine, *arguments, **options)

        return cast(Step, guarded)

    return decorate


class CompiledEngine(NumpyEngine):
    """Its indexes have compiled probes, so `isin`, lookups, joins and `remap` all gain."""

    name = "compiled"

    def __init__(self, *, falls_back: bool) -> None:
        """With `falls_back`, a loop that cannot be compiled gives way to NumPy's method."""
        super().__init__()
        self.falls_back = falls_back
        self.is_broken = False

    def with_engine_name(self, plan: Plan) -> Plan:
        """A method that runs a loop has said so in its plan. All others are NumPy's."""
        return plan if plan.engine == self.name else replace(plan, engine=NumpyEngine.name)

    # Keys

    @_or_else(NumpyEngine.padded_rows)
    def padded_rows(self, text: Text, row_bytes: int) -> Array:
        return padded_rows(text, row_bytes)

    # Matching

    def match(
        self, elements: Operand, members: Operand, question: Question, request: MatchRequest
    ) -> Match:
        if elements.dtype.kind == "f":  # making keys and one pass beat a pass for each member
            return Engine.match(self, elements, members, question, request)
        return super().match(elements, members, question, request)

    @_or_else(NumpyEngine.index)
    def index(
        self,
        members: Keys,
        elements: int,
        kind: Kind | None = None,
        *,
        positions: bool,
        swapped: bool = False,
    ) -> HostIndex:
        return CompiledIndex(self, members, elements, kind, positions=positions, swapped=swapped)

    def ask(self, index: Index, elements: Stream, question: Question) -> Match:
        if isinstance(index, CompiledIndex) and index.plan.engine == self.name:
            return CompiledMatch(index, elements, question)
        match = super().ask(index, elements, question)
        if index.plan.kind == "search" and search.can_search(index.words, index.words):
            match.plan = replace(match.plan, engine=self.name)  # sorted members, searched in place
        return match

    @_or_else(NumpyEngine.open_table)
    def open_table(self, like: Array, encode: Callable[[Array], Array]) -> OpenTable:
        return GrowingBuckets(like, encode)

    @_or_else(NumpyEngine.gather)
    def gather(self, match: Match, request: Gather) -> Array:
        result = remap.gather(match, request)
        return super().gather(match, request) if result is None else result

    # Searching in order

    @_or_else(NumpyEngine.search)
    def search(self, ordered: Array, words: Array, within: Ranges | None = None) -> Array:
        if not search.can_search(ordered, words):
            return super().search(ordered, words, within)
        return search.search(ordered, words, within)

    @_or_else(NumpyEngine.closer)
    def closer(self, values: Array, positions: Array, contest: Contest) -> Choice:
        if not nearest.can_choose(values):
            return super().closer(values, positions, contest)
        return nearest.closer(values, positions, contest)

    # Grouping

    @_or_else(NumpyEngine.number)
    def number(self, stream: Stream, wanted: Fields) -> Numbered:
        if not stream.size:
            return Engine.number(self, stream, wanted)
        return numbering.number(self, stream.flattened(), wanted)

    @_or_else(NumpyEngine.representatives)
    def representatives(self, stream: Stream) -> Array:
        if not stream.size:
            return super().representatives(stream)
        first, codes, _ = numbering.number(self, stream.flattened(), Fields(inverse=True))
        return self.take(first, codes, overwrites_places=True)

    @_or_else(NumpyEngine.first_flags)
    def first_flags(self, stream: Stream) -> Array:
        if not stream.size:
            return super().first_flags(stream)
        return numbering.first_flags(self, stream.flattened())

    @_or_else(NumpyEngine.order_by_group)
    def order_by_group(self, groups: Array, count: int) -> tuple[Array, Array]:
        return counting.order_by_group(groups, count)

    @_or_else(NumpyEngine.occurrences)
    def occurrences(self, codes: Array, count: int) -> Array:
        return counting.occurrences(codes, count)

    @_or_else(NumpyEngine.pairs)
    def pairs(self, rows: Stretches, size: int | None) -> tuple[Array, Array]:
        if size is not None or rows.numbers is None:
            return super().pairs(rows, size)
        return join.pairs(rows) or super().pairs(rows, size)

    # Small calls

    def small_comparison(self, members: Array, elements: int) -> Plan | None:
        if members.dtype in LIKE_WORDS and not is_small_call(elements):
            return None
        return super().small_comparison(members, elements)
