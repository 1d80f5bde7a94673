"""Planning the match of two operands, and the indexes that a lookup keeps for it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from .._backends import Backend
from .._core import LOCATE, Engine, Index, Match, MatchRequest, Question
from .._core.join import RightGroups, grouped
from .._core.membership import CategoricalMatch
from .._dtypes import Array, DType
from .._engines import engine_for
from .._inputs import Coded, Operand
from .._keys import KeyEncoder, common_key_type, key_encoder
from .._plan.membership import expected_elements, hashes_rows, lookup_converts_queries
from .sorted_index import SortedIndex

T = TypeVar("T")


class PreparedIndex(Protocol):
    """What a lookup has built of its members, so that a query need not index them again."""

    def match(
        self,
        b: Backend,
        elements: Operand,
        members: Operand,
        question: Question,
        *,
        equal_nan: bool,
    ) -> Match | None:
        """Plan a match, or return None if the members must be indexed as in any other call."""


def plan_match(
    b: Backend,
    elements: Operand,
    members: Operand,
    question: Question,
    request: MatchRequest,
    prepared: PreparedIndex | None = None,
) -> Match:
    """Plan how to answer a question about each element, by the cheapest way that is open."""
    if question.positions:
        b.check_index(members.size - 1)
    x = elements.array
    has_few_categories = isinstance(x, Coded) and len(x) > len(x.categories)
    if has_few_categories and elements.backend is b and not request.batch_dims:
        categories = replace(elements, array=x.categories, shape=x.categories.shape, mask=None)
        of_categories = plan_match(b, categories, members, question, request, prepared)
        return CategoricalMatch(of_categories, x.codes)

    engine = engine_for(b)
    match = None
    if isinstance(prepared, SortedIndex) and request.kind in (None, "search") and elements.size:
        match = prepared.match(
            b,
            elements,
            members,
            question,
            equal_nan=request.equal_nan,
            batch_dims=request.batch_dims,
        )
    elif request.kind is None and not request.batch_dims and elements.size:
        if prepared is not None:
            match = prepared.match(b, elements, members, question, equal_nan=request.equal_nan)
        if match is None and request.assume_sorted:
            match = engine.match_sorted(elements, members, question, request)
    return match or engine.match(elements, members, question, request)


@dataclass(frozen=True)
class _Built:
    engine_name: str
    key: tuple[Any, ...]
    encoder: KeyEncoder
    index: Index | None  # None if rows must be ranked together with each query


class IndexCache:
    """The `PreparedIndex` of members that never change.

    It builds an index when the first query needs it: one for each device, key type and question.
    It also keeps whatever else a function builds of the members.
    """

    def __init__(self) -> None:
        self._built: dict[tuple[Any, ...], _Built] = {}
        self._kept: dict[Hashable, Any] = {}
        # By process, since a fork may copy a held lock. An index is stored only once it is
        # complete, so a fork need not wait for its builder, who may be waiting for the fork.
        self._locks: dict[int, threading.Lock] = {}

    def match(
        self,
        b: Backend,
        elements: Operand,
        members: Operand,
        question: Question,
        *,
        equal_nan: bool,
    ) -> Match | None:
        built = self._index(b, elements, members, positions=question.positions, equal_nan=equal_nan)
        if built is None or built.index is None:
            return None
        return engine_for(b).ask(built.index, built.encoder.stream(elements), question)

    def located_in_groups(
        self, b: Backend, elements: Operand, members: Operand, *, equal_nan: bool
    ) -> tuple[Array, RightGroups] | None:
        """Return each flat element's first position among the members, and the members' groups.

        The result is None if the members must be indexed as in any other call.
        """
        built = self._index(b, elements, members, positions=True, equal_nan=equal_nan)
        if built is None or built.index is None:
            return None
        engine = engine_for(b)
        index = built.index

        def group_members() -> RightGroups:
            first_equals = engine.ask(index, built.encoder.known, LOCATE).run()
            return grouped(engine, b.reshape(first_equals, (members.size,)))

        groups = self.keep(b, ("groups", built.key), group_members)
        return engine.ask(index, built.encoder.stream(elements), LOCATE).run(), groups

    def keep(self, b: Backend, key: Hashable, build: Callable[[], T]) -> T:
        """Return `build()`, which is called only once for each key and device.

        The key must hold all that the result depends on, besides the members.
        """
        if not b.concrete or b.sharded:
            return build()
        key = (b.name, str(b.device), key)
        if key not in self._kept:
            built = build()
            if b.capturing:  # a graph's work is not done yet
                return built
            b.synchronize()  # later queries may come on other streams
            self._kept.setdefault(key, built)
        b.borrow(self._kept[key])
        return self._kept[key]

    def _index(
        self, b: Backend, elements: Operand, members: Operand, *, positions: bool, equal_nan: bool
    ) -> _Built | None:
        # What a tracer builds must not outlive the trace, and each shard is matched under one.
        if not (b.concrete and members.size) or b.sharded:
            return None
        engine = engine_for(b)
        if lookup_converts_queries(engine.profile):
            dtype = common_key_type(b, members, elements)
        else:
            dtype = common_key_type(b, elements, members)
        columns = members.parts or (members,)
        contexts = (column.context for column in columns if column.dtype.kind == "O")
        key = (b.name, str(b.device), dtype, positions, *contexts)
        built = self._built_by(engine, key)
        if built is None and not b.capturing:  # a graph's work is not done yet
            with self._locks.setdefault(os.getpid(), threading.Lock()):
                built = self._built_by(engine, key) or _build(
                    engine, key, members, dtype, equal_nan=equal_nan, positions=positions
                )
                self._built[key] = built
        b.borrow(built)
        return built

    def _built_by(self, engine: Engine, key: tuple[Any, ...]) -> _Built | None:
        """Return what this engine has built. Another's work is replaced, not kept beside it."""
        built = self._built.get(key)
        return built if built is not None and built.engine_name == engine.name else None


def _build(
    engine: Engine,
    key: tuple[Any, ...],
    members: Operand,
    dtype: DType,
    *,
    equal_nan: bool,
    positions: bool,
) -> _Built:
    encoder = key_encoder(engine, dtype, members, equal_nan=equal_nan)
    keys = encoder.known.read()
    elements = expected_elements(engine.profile)
    index = None
    if keys.words.ndim == 1 or hashes_rows(engine.profile, elements, None, capturing=False):
        index = engine.index(keys, elements, positions=positions).build()
    engine.b.synchronize()  # later queries may come on other streams
    return _Built(engine.name, key, encoder, index)
