"""The one place where two operands become a match."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from .._backends import Backend
from .._blocks import Block, Keys, Stream
from .._dtypes import Array, DType
from .._engine import BatchedMatch, Index, IndexedMatch, Match, Question, match, profile_of
from .._keys import Matcher, has_costly_keys, matcher, meeting_dtype
from .._operands import Coded, Operand
from .._plan import HANDFUL, KINDS, Kind, compares_values, expected_elements, hashes_rows


class IndexCache:
    """The matchers and indexes of one set of members, which must never change."""

    def __init__(self) -> None:
        self._built: dict[tuple[Any, ...], tuple[Matcher, Index] | None] = {}
        self._locks: dict[int, threading.Lock] = {}  # by process: a fork may copy a held one

    def get(
        self, b: Backend, members: Operand, dtype: DType, equal_nan: bool, positions: bool
    ) -> tuple[Matcher, Index] | None:
        """None if no index can be kept."""
        if not (b.concrete and members.size):  # what a tracer builds must not outlive the trace
            return None
        contexts = (o.context for o in members.parts or (members,) if o.dtype.kind == "O")
        name = (b.name, str(b.device), dtype, positions, *contexts)
        if name not in self._built and not b.capturing:  # a graph's work is not done yet
            with self._locks.setdefault(os.getpid(), threading.Lock()):
                if name not in self._built:
                    self._built[name] = _build(b, members, dtype, equal_nan, positions)
        return self._built.get(name)


def _build(
    b: Backend, members: Operand, dtype: DType, equal_nan: bool, positions: bool
) -> tuple[Matcher, Index] | None:
    encoder, profile = matcher(b, dtype, members, equal_nan=equal_nan), profile_of(b)
    keys, elements = encoder.known.read(), expected_elements(profile)
    if keys.words.ndim == 2 and not hashes_rows(profile, elements, None, capturing=False):
        return None  # rows are ranked together with each query
    index = Index(b, keys, elements, positions=positions).build()
    b.synchronize()  # later queries may come on other streams
    return encoder, index


class Options(NamedTuple):
    equal_nan: bool = False
    kind: Kind | None = None
    batch_dims: int = 0
    cache: IndexCache | None = None


class GatheredMatch(Match):
    """Each category is answered once, and the elements take their answers by code."""

    def __init__(self, categories: Match, codes: Array) -> None:
        elements = Stream.of(categories.b, Keys(codes))
        super().__init__(elements, categories.question, categories.plan)
        self.categories = categories

    def start(self) -> Sequence[Block]:
        self.answers = self.categories.run()
        return self.elements.blocks()

    def answer(self, block: Block) -> Array:
        return self.b.take(self.answers, self.elements.read(block).words)


def set_up(
    b: Backend, elements: Operand, members: Operand, question: Question, options: Options
) -> Match:
    equal_nan, kind, batch_dims, cache = options
    if question.positions:
        b.check_index(members.size - 1)
    x = elements.array
    if isinstance(x, Coded) and len(x) > len(x.categories) and b.host and not batch_dims:
        categories = replace(elements, array=x.categories, shape=x.categories.shape, mask=None)
        return GatheredMatch(set_up(b, categories, members, question, options), x.codes)
    if cache is not None and kind is None and elements.size:
        # Converting a query would cost passes on a device that cannot fuse them.
        pair = (elements, members) if profile_of(b) == "device" else (members, elements)
        dtype = meeting_dtype(b, *pair)
        if built := cache.get(b, members, dtype, equal_nan, question.positions):
            return IndexedMatch(built[0].stream(elements), built[1], question)
    # The smaller operand is converted to the other's dtype, so that the larger is never cast.
    # A device converts the members, which it must go through several times anyway.
    swap = elements.size < members.size and (b.host or not b.scatters)
    small, large = (elements, members) if swap else (members, elements)
    dtype = meeting_dtype(b, large, small)
    if kind is not None:
        check_kind(kind)
        if kind == "table" and dtype.kind == "O":  # Python ints beyond 64 bits are narrowed
            dtype = small.dtype
        _check_kind_can_run(b, kind, dtype, (elements, members))
    plain_call = not (kind or equal_nan or batch_dims or swap) and small.row_shape is None
    by_value = (
        plain_call
        and b.host
        and "nulls" not in small.context
        and not small.parts
        and compares_values(large.size, small.size, dtype.kind)
        and has_costly_keys(dtype, small.array)
    )
    encoder = matcher(
        b, dtype, small, equal_nan=equal_nan, by_value=by_value, ordered=kind == "table"
    )
    other = encoder.stream(large)
    own, sets = (encoder.known, other) if swap else (other, encoder.known)
    if batch_dims and own.size and sets.size:
        return BatchedMatch(own, sets, question, kind, batch_dims)
    planned = match(own, sets, question, "compare" if by_value else kind)
    planned.plan = HANDFUL if by_value else planned.plan
    return planned


def check_kind(kind: Any) -> None:
    if kind is not None and (not isinstance(kind, str) or kind not in KINDS):
        raise ValueError(f"kind must be None or one of {', '.join(map(repr, KINDS))}, got {kind!r}")


def _check_kind_can_run(
    b: Backend, kind: Kind, dtype: DType, operands: tuple[Operand, ...]
) -> None:
    if kind in ("table", "hash") and not b.scatters:
        raise ValueError(
            f"kind={kind!r} needs integer-array assignment and readable values, which these "
            f"{b.name} arrays do not offer; use 'compare', 'search', 'sort' or None"
        )
    allowed = "biuO" if dtype.kind in "biu" else "biu"
    for operand in (part for whole in operands for part in whole.parts or (whole,)):
        if kind == "table" and not operand.untyped and operand.dtype.kind not in allowed:
            raise ValueError(
                f"kind='table' needs integers or bools, but {operand.name} has dtype "
                f"{operand.dtype}; use kind='hash' or None"
            )
