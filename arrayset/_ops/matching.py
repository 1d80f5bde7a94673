"""The one place where two operands become a match."""

from __future__ import annotations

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
from .._threads import ForkSafeLock


class Cache(Protocol):
    """What a set that is asked many times has built."""

    def match(
        self, b: Backend, elements: Operand, members: Operand, question: Question, equal_nan: bool
    ) -> Match | None: ...


def plan_match(
    b: Backend,
    elements: Operand,
    members: Operand,
    question: Question,
    request: MatchRequest,
    cache: Cache | None = None,
) -> Match:
    if question.positions:
        b.check_index(members.size - 1)
    x = elements.array
    has_few_categories = isinstance(x, Coded) and len(x) > len(x.categories)
    if has_few_categories and elements.backend is b and not request.batch_dims:
        categories = replace(elements, array=x.categories, shape=x.categories.shape, mask=None)
        return CategoricalMatch(
            plan_match(b, categories, members, question, request, cache), x.codes
        )
    engine, match = engine_for(b), None
    if request.kind is None and not request.batch_dims and elements.size:
        if cache is not None:
            match = cache.match(b, elements, members, question, request.equal_nan)
        if match is None and request.assume_sorted:
            match = engine.match_sorted(elements, members, question, request)
    return match or engine.match(elements, members, question, request)


@dataclass(frozen=True)
class _Built:
    engine_name: str
    encoder: KeyEncoder
    index: Index | None  # None if rows must be ranked together with each query


class IndexCache:
    """The encoders and indexes of one set of members, which must never change."""

    def __init__(self) -> None:
        self._built: dict[tuple[Any, ...], _Built] = {}
        self._lock = ForkSafeLock()

    def match(
        self, b: Backend, elements: Operand, members: Operand, question: Question, equal_nan: bool
    ) -> Match | None:
        """None if no index can be kept."""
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
            with self._lock:
                built = self._built_by(engine, key) or _build(
                    engine, members, dtype, equal_nan=equal_nan, positions=question.positions
                )
                self._built[key] = built
        if built is None or built.index is None:
            return None
        return engine.ask(built.index, built.encoder.stream(elements), question)

    def _built_by(self, engine: Engine, key: tuple[Any, ...]) -> _Built | None:
        """What another engine has built is replaced, not kept beside."""
        built = self._built.get(key)
        return built if built is not None and built.engine_name == engine.name else None


def _build(
    engine: Engine, members: Operand, dtype: DType, *, equal_nan: bool, positions: bool
) -> _Built:
    encoder = key_encoder(engine, dtype, members, equal_nan=equal_nan)
    keys = encoder.known.read()
    elements = expected_elements(engine.profile)
    if keys.words.ndim == 2 and not hashes_rows(engine.profile, elements, None, capturing=False):
        return _Built(engine.name, encoder, None)
    index = engine.index(keys, elements, positions=positions).build()
    engine.b.synchronize()  # later queries may come on other streams
    return _Built(engine.name, encoder, index)
