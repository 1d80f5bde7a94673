"""The one place where two operands become a match, and the indexes that a lookup keeps for it."""

from __future__ import annotations

import os
import threading
from dataclasses import dataclass, replace
from typing import Any, Protocol

from .._backends import Backend
from .._core import Engine, Index, Match, MatchRequest, Question
from .._core.membership import CategoricalMatch
from .._dtypes import DType
from .._engines import engine_for
from .._inputs import Coded, Operand
from .._keys import KeyEncoder, common_key_type, key_encoder
from .._plan.membership import expected_elements, hashes_rows, lookup_converts_queries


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
    if request.kind is None and not request.batch_dims and elements.size:
        if prepared is not None:
            match = prepared.match(b, elements, members, question, equal_nan=request.equal_nan)
        if match is None and request.assume_sorted:
            match = engine.match_sorted(elements, members, question, request)
    return match or engine.match(elements, members, question, request)


@dataclass(frozen=True)
class _Built:
    engine_name: str
    encoder: KeyEncoder
    index: Index | None  # None if rows must be ranked together with each query


class IndexCache:
    """The `PreparedIndex` of members that never change.

    It builds an index when the first query needs it: one for each device, key type and question.
    """

    def __init__(self) -> None:
        self._built: dict[tuple[Any, ...], _Built] = {}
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
        key = (b.name, str(b.device), dtype, question.positions, *contexts)
        built = self._built_by(engine, key)
        if built is None and not b.capturing:  # a graph's work is not done yet
            with self._locks.setdefault(os.getpid(), threading.Lock()):
                built = self._built_by(engine, key) or _build(
                    engine, members, dtype, equal_nan=equal_nan, positions=question.positions
                )
                self._built[key] = built
        if built is None or built.index is None:
            return None
        return engine.ask(built.index, built.encoder.stream(elements), question)

    def _built_by(self, engine: Engine, key: tuple[Any, ...]) -> _Built | None:
        """Return what this engine has built. Another's work is replaced, not kept beside it."""
        built = self._built.get(key)
        return built if built is not None and built.engine_name == engine.name else None


def _build(
    engine: Engine, members: Operand, dtype: DType, *, equal_nan: bool, positions: bool
) -> _Built:
    encoder = key_encoder(engine, dtype, members, equal_nan=equal_nan)
    keys = encoder.known.read()
    elements = expected_elements(engine.profile)
    if keys.words.ndim == 2 and not hashes_rows(engine.profile, elements, None, capturing=False):
        return _Built(engine.name, encoder, index=None)
    index = engine.index(keys, elements, positions=positions).build()
    engine.b.synchronize()  # later queries may come on other streams
    return _Built(engine.name, encoder, index)
