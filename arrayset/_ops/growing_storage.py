"""Where a growing set keeps its members: in one open table, or in runs that merge by size."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from .._backends import Backend
from .._blocks import Block
from .._core import (
    Match,
    MatchRequest,
    Question,
)
from .._core.duplicated import repeats
from .._core.probes.common import or_missing
from .._core.probes.open_table import OpenTable
from .._dtypes import Array, Number
from .._engines import engine_for
from .._inputs import Call, Operand
from .._keys import Stream, both, encoder, key_encoder
from .._plan import Plan
from .._plan.growing import merges_runs
from .._threads import ForkSafeLock
from .matching import IndexCache, plan_match
from .promotion import joined
from .rows_and_columns import as_parts

_OPEN = Plan("hash", "a growing set keeps one table")
_RUNS = Plan("search", "a growing set keeps a few runs, each with its own index")


class OneTable:
    """For values of one word, on a backend that scatters."""

    def __init__(self, like: Operand, equal_nan: bool, lock: ForkSafeLock) -> None:
        b, dtype = like.backend, like.dtype
        encode = encoder(
            engine_for(b), dtype, lambda: like.array, ordered=False, merge_nans=equal_nan
        )
        self.like, self.table, self.lock = like, OpenTable(b, dtype, encode), lock

    @staticmethod
    def suits(like: Operand) -> bool:
        one_word = like.dtype.kind in "biufMm" and like.dtype is not Number.longdouble
        return one_word and like.row_shape is None and like.backend.scatters

    def __len__(self) -> int:
        return self.table.count

    def members(self, call: Call | None, model: Operand) -> Operand:
        with self.lock:
            values = self.table.values[: len(self)]
        return _read_as(self.like.holding(values, tuple(values.shape)), model)

    def add(self, call: Call, batch: Operand, model: Operand, equal_nan: bool) -> Array:
        flags = self.table.add(batch.array)
        call.b.synchronize()  # the next call may come on another stream
        return flags

    def match(
        self, b: Backend, elements: Operand, model: Operand, question: Question, equal_nan: bool
    ) -> Match:
        if b.name != self.like.backend.name or elements.parts:  # the table cannot be asked there
            return plan_match(
                b, elements, self.members(None, model), question, MatchRequest(equal_nan=equal_nan)
            )
        like = _read_as(self.like, model)
        stream = key_encoder(engine_for(b), like.dtype, like, equal_nan=equal_nan).stream(elements)
        return _TableMatch(stream, self, question)


class _TableMatch(Match):
    def __init__(self, elements: Stream, store: OneTable, question: Question) -> None:
        super().__init__(elements, question, _OPEN)
        with store.lock:
            self.store, self.count = store, len(store)

    def start(self) -> Sequence[Block]:
        return self.elements.blocks()

    def find(self, block: Block) -> Array:
        words, valid = self.elements.read(block)
        with self.store.lock:
            found = self.store.table.find(words)
        valid = both(valid, found < self.count)  # what came since is not seen by some blocks only
        return or_missing(self.b, valid, found) if self.question.positions else valid & (found >= 0)


class _Run(NamedTuple):
    members: Operand  # in order of arrival
    cache: IndexCache


class IndexedRuns:
    """For all else. The tuple of runs is replaced, never changed, so a query needs no lock."""

    def __init__(self, like: Operand) -> None:
        self.like = like
        self.runs: tuple[_Run, ...] = (_Run(like.taken(like.backend.arange(0)), IndexCache()),)

    def __len__(self) -> int:
        return sum(run.members.size for run in self.runs)

    def members(self, call: Call, model: Operand) -> Operand:
        return joined(call, [_read_as(run.members, model) for run in self.runs])

    def add(self, call: Call, batch: Operand, model: Operand, equal_nan: bool) -> Array:
        b = call.b
        is_new = self.match(b, batch, model, Question(invert=True), equal_nan).run()
        is_new = is_new & ~repeats(engine_for(b), batch, "first", equal_nan=True)
        runs, members = list(self.runs), _read_as(batch.taken(b.nonzero(is_new)), model)
        if members.size:
            while runs and merges_runs(runs[-1].members.size, members.size):
                members = joined(call, [_read_as(runs.pop().members, model), members])
            b.synchronize()
            self.runs = (*runs, _Run(members, IndexCache()))
        return is_new

    def match(
        self, b: Backend, elements: Operand, model: Operand, question: Question, equal_nan: bool
    ) -> Match:
        return _RunsMatch(b, elements, question, self.runs, model, equal_nan)


class _RunsMatch(Match):
    def __init__(
        self,
        b: Backend,
        elements: Operand,
        question: Question,
        runs: Sequence[_Run],
        model: Operand,
        equal_nan: bool,
    ) -> None:
        super().__init__(Stream(b, None, elements.shape), question, _RUNS)
        self.sizes, locate = [run.members.size for run in runs], Question(positions=True)
        self.matches = [
            plan_match(
                b,
                elements,
                _read_as(members, model),
                locate,
                MatchRequest(equal_nan=equal_nan),
                cache,
            )
            for members, cache in runs
        ]

    def find(self, block: Block) -> Array:
        b, start = self.b, 0
        found = b.full((self.elements.size,), -1, b.index)
        for match, size in zip(self.matches, self.sizes, strict=True):
            places = b.reshape(match.run(), found.shape)
            found, start = b.xp.where(places >= 0, places + start, found), start + size
        return found if self.question.positions else found >= 0


def _read_as(members: Operand, model: Operand) -> Operand:
    """With the backend and the meaning that the model of the members has in this call."""
    if members.parts or model.parts:
        members, model = as_parts(members), as_parts(model)
    parts = tuple(map(_read_as, members.parts, model.parts))
    return replace(
        members, backend=model.backend, parts=parts, traits=model.traits, context=model.context
    )
