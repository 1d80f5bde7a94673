"""Where a growing set keeps its members: in one open table, or in runs that merge by size.

Both are a `PreparedIndex`, as is the storage of strings in `growing_text`. Each has an operand
`like`, one element in the members' form and dtype. Their methods take a `model`: the store's
example, as the present call has read it. `checkpoint` returns a function that forgets whatever
has been added since.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from .._backends import Backend
from .._blocks import Block
from .._core import LOCATE, Engine, Fields, Match, MatchRequest, Question
from .._core.duplicated import keys_within_batches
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


class Added(NamedTuple):
    """What became of a flat batch."""

    new: Array  # the ascending places in it of the elements that were new
    positions: Array  # each element's position among the members


def table_plan(engine_name: str) -> Plan:
    return Plan("hash", "a growing set keeps one table", engine_name)


def on_engine(engine: Engine, table: OpenTable) -> OpenTable:
    """Return an engine's own table with the members of another's."""
    own = engine.open_table(table.values, table.encode)
    if table.count:
        own.add(table.values[: table.count, ...])
    return own


class OneTable:
    """The storage for values of one word, on a backend that scatters."""

    def __init__(self, like: Operand, lock: ForkSafeLock, *, equal_nan: bool) -> None:
        engine = engine_for(like.backend)
        encode = encoder(
            engine, like.dtype, lambda: like.array, ordered=False, merge_nans=equal_nan
        )
        self.like = like
        self.table = engine.open_table(like.array, encode)
        self.engine_name = engine.name
        self.lock = lock  # the store's, which is held during `add`

    @staticmethod
    def suits(like: Operand) -> bool:
        if like.parts or like.row_shape is not None:
            return False
        is_one_word = like.dtype.kind in "biufMm" and like.dtype is not Number.longdouble
        return is_one_word and like.backend.scatters

    def __len__(self) -> int:
        return self.table.count

    def checkpoint(self) -> Callable[[], None]:
        count = len(self)
        return lambda: self.table.keep_first(count)

    def members(self, call: Call, model: Operand) -> Operand:
        return self._values(model)

    def _values(self, model: Operand) -> Operand:
        with self.lock:
            values = self.table.values[: len(self)]
        self.like.backend.borrow(values)
        return meaning_as(self.like.with_elements(values, tuple(values.shape)), model)

    def add(self, call: Call, batch: Operand, model: Operand, *, equal_nan: bool) -> Added:
        call.b.borrow(self.table)  # growing replaces its arrays
        self._follow(engine_for(call.b))
        added = Added(*self.table.add(batch.array))
        call.b.synchronize()  # the next call may come on another stream
        return added

    def _follow(self, engine: Engine) -> None:
        """Move the members to this engine's table, if they lie in another's."""
        if engine.name != self.engine_name:
            with self.lock:
                self.table, self.engine_name = on_engine(engine, self.table), engine.name

    def match(
        self, b: Backend, elements: Operand, model: Operand, question: Question, *, equal_nan: bool
    ) -> Match:
        is_elsewhere = b.name != self.like.backend.name or bool(elements.parts)
        if is_elsewhere or (equal_nan and _shares_only_nulls(elements, self.like)):
            request = MatchRequest(equal_nan=equal_nan)
            return plan_match(b, elements, self._values(model), question, request)
        like = meaning_as(self.like, model)
        engine = engine_for(b)
        self._follow(engine)
        stream = key_encoder(engine, like.dtype, like, equal_nan=equal_nan).stream(elements)
        return _TableMatch(stream, self, question)


def _shares_only_nulls(elements: Operand, like: Operand) -> bool:
    """Whether a column's nulls may match, though no conversion turns them into the members'."""
    kinds = {elements.dtype.kind, like.dtype.kind}
    are_convertible = len(kinds) == 1 or kinds <= set("biufc") or "O" in kinds
    return elements.context.nullable and not are_convertible


class _TableMatch(Match):
    def __init__(self, elements: Stream, storage: OneTable, question: Question) -> None:
        super().__init__(elements, question, table_plan(storage.engine_name))
        self.storage = storage
        with storage.lock:
            self.member_count = len(storage)

    def start(self) -> Sequence[Block]:
        return self.elements.blocks()

    def find(self, block: Block) -> Array:
        words, valid = self.elements.read(block)
        with self.storage.lock:
            self.b.borrow(self.storage.table)
            positions = self.storage.table.find(words)
        # Members that came since the match was planned would be seen by some blocks only.
        valid = both(valid, positions < self.member_count)
        if self.question.positions:
            return or_missing(self.b, valid, positions)
        return valid & (positions >= 0)


class _Run(NamedTuple):
    members: Operand  # in order of arrival
    cache: IndexCache


class IndexedRuns:
    """The storage for all other members.

    The tuple of runs is replaced and never changed, so a query needs no lock.
    """

    def __init__(self, like: Operand) -> None:
        self.like = like
        no_members = like.taken(like.backend.arange(0))
        self.runs: tuple[_Run, ...] = (_Run(no_members, IndexCache()),)

    def __len__(self) -> int:
        return sum(run.members.size for run in self.runs)

    def checkpoint(self) -> Callable[[], None]:
        runs = self.runs

        def go_back() -> None:
            self.runs = runs

        return go_back

    def members(self, call: Call, model: Operand) -> Operand:
        return joined(call, [meaning_as(run.members, model) for run in self._borrowed(call.b)])

    def _borrowed(self, b: Backend) -> tuple[_Run, ...]:
        """Return the runs for a call that reads them, which a later one may merge and delete."""
        runs = self.runs
        b.borrow([run.members for run in runs])
        return runs

    def add(self, call: Call, batch: Operand, model: Operand, *, equal_nan: bool) -> Added:
        b, engine = call.b, engine_for(call.b)
        keys = keys_within_batches(engine, batch, equal_nan=True)
        first, codes, _ = engine.number(keys, Fields(inverse=True))
        located = self.match(b, batch.taken(first), model, LOCATE, equal_nan=equal_nan).run()
        is_absent = located < 0
        positions = b.xp.where(is_absent, b.running_count(is_absent) + (len(self) - 1), located)
        new = b.compress(first, is_absent)
        self.append(call, batch.taken(new), model)
        return Added(new, b.take(positions, codes))

    def append(self, call: Call, members: Operand, model: Operand) -> None:
        """Store more members, whether or not they are distinct."""
        if not members.size:
            return
        newest = meaning_as(members, model)
        older = list(self._borrowed(call.b))
        while older and merges_runs(older[-1].members.size, newest.size):
            newest = joined(call, [meaning_as(older.pop().members, model), newest])
        call.b.synchronize()  # the next call may come on another stream
        self.runs = (*older, _Run(newest, IndexCache()))

    def match(
        self, b: Backend, elements: Operand, model: Operand, question: Question, *, equal_nan: bool
    ) -> Match:
        runs = self._borrowed(b)
        request = MatchRequest(equal_nan=equal_nan)
        matches = [
            plan_match(b, elements, meaning_as(run.members, model), LOCATE, request, run.cache)
            for run in runs
        ]
        sizes = [run.members.size for run in runs]
        return _RunsMatch(Stream(b, None, elements.shape), question, matches, sizes)


class _RunsMatch(Match):
    """Locates the elements in each run, and counts the positions on through all runs."""

    def __init__(
        self, elements: Stream, question: Question, matches: list[Match], sizes: list[int]
    ) -> None:
        reason = "a growing set keeps a few runs, each with its own index"
        super().__init__(elements, question, Plan("search", reason, matches[0].plan.engine))
        self.matches = matches
        self.sizes = sizes

    def find(self, block: Block) -> Array:
        b = self.b
        positions = b.full((self.elements.size,), -1, b.index)
        start = 0
        for match, size in zip(self.matches, self.sizes, strict=True):
            in_run = b.reshape(match.run(), positions.shape)
            positions = b.xp.where((positions < 0) & (in_run >= 0), in_run + start, positions)
            start += size
        return positions if self.question.positions else positions >= 0


def meaning_as(members: Operand, model: Operand) -> Operand:
    """Give stored members the backend and the meaning that their model has in this call."""
    if members.parts or model.parts:
        members = as_parts(members)
        model = as_parts(model)
    parts = tuple(map(meaning_as, members.parts, model.parts))
    return replace(
        members,
        backend=model.backend,
        parts=parts,
        type=model.type,
        context=model.context,
        flagged=model.flagged,
    )
