"""The one place where two operands become a match."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._backends import Backend, upper_bound
from .._blocks import Block, Keys, Stream
from .._core import (
    BatchedMatch,
    Index,
    IndexedMatch,
    Match,
    MergedMatch,
    Question,
    match,
    profile_of,
    search_in_place,
)
from .._dtypes import Array, DType, Number
from .._inputs import Coded, Operand
from .._keys import (
    KeyEncoder,
    ValueEncoder,
    common_key_type,
    has_costly_keys,
    has_exact_equality,
    key_encoder,
)
from .._plan import HANDFUL, KINDS, Kind, compares_values, expected_elements, hashes_rows
from .._plan.ordered import merges, searches_in_place


class Cache(Protocol):
    """What a set that is asked many times has built."""

    def match(
        self, b: Backend, elements: Operand, members: Operand, question: Question, equal_nan: bool
    ) -> Match | None: ...


class IndexCache:
    """The matchers and indexes of one set of members, which must never change."""

    def __init__(self) -> None:
        self._built: dict[tuple[Any, ...], tuple[KeyEncoder, Index] | None] = {}
        self._locks: dict[int, threading.Lock] = {}  # by process: a fork may copy a held one

    def match(
        self, b: Backend, elements: Operand, members: Operand, question: Question, equal_nan: bool
    ) -> Match | None:
        """None if no index can be kept."""
        # What a tracer builds must not outlive the trace, and each shard is matched under one.
        if not (b.concrete and members.size) or b.sharded:
            return None
        # Converting a query would cost passes on a device that cannot fuse them.
        pair = (elements, members) if profile_of(b) == "device" else (members, elements)
        dtype, positions = common_key_type(b, *pair), question.positions
        contexts = (o.context for o in members.parts or (members,) if o.dtype.kind == "O")
        name = (b.name, str(b.device), dtype, positions, *contexts)
        if name not in self._built and not b.capturing:  # a graph's work is not done yet
            with self._locks.setdefault(os.getpid(), threading.Lock()):
                if name not in self._built:
                    self._built[name] = _build(b, members, dtype, equal_nan, positions)
        built = self._built.get(name)
        return built and IndexedMatch(built[0].stream(elements), built[1], question)


def _build(
    b: Backend, members: Operand, dtype: DType, equal_nan: bool, positions: bool
) -> tuple[KeyEncoder, Index] | None:
    encoder, profile = key_encoder(b, dtype, members, equal_nan=equal_nan), profile_of(b)
    keys, elements = encoder.known.read(), expected_elements(profile)
    if keys.words.ndim == 2 and not hashes_rows(profile, elements, None, capturing=False):
        return None  # rows are ranked together with each query
    index = Index(b, keys, elements, positions=positions).build()
    b.synchronize()  # later queries may come on other streams
    return encoder, index


class MatchRequest(NamedTuple):
    equal_nan: bool = False
    kind: Kind | None = None
    batch_dims: int = 0
    cache: Cache | None = None
    assume_sorted: bool = False  # the members ascend
    both_sorted: bool = False  # and so do the elements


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


def plan_match(
    b: Backend, elements: Operand, members: Operand, question: Question, options: MatchRequest
) -> Match:
    equal_nan, kind, batch_dims, cache = options[:4]
    if question.positions:
        b.check_index(members.size - 1)
    x = elements.array
    if isinstance(x, Coded) and len(x) > len(x.categories) and b.host and not batch_dims:
        categories = replace(elements, array=x.categories, shape=x.categories.shape, mask=None)
        return GatheredMatch(plan_match(b, categories, members, question, options), x.codes)
    if kind is None and not batch_dims and elements.size:
        if cache is not None and (kept := cache.match(b, elements, members, question, equal_nan)):
            return kept
        if options.assume_sorted and (found := _in_order(b, elements, members, question, options)):
            return found
    own, sets, by_value = encoded(b, elements, members, options, by_value=True)
    if batch_dims and own.size and sets.size:
        return BatchedMatch(own, sets, question, kind, batch_dims)
    if batch_dims and kind == "table":  # nothing to match, and batches set no limit on the span
        kind = "search"
    planned = match(own, sets, question, "compare" if by_value else kind)
    planned.plan = HANDFUL if by_value else planned.plan
    return planned


def encoded(
    b: Backend, elements: Operand, members: Operand, options: MatchRequest, *, by_value: bool
) -> tuple[Stream, Stream, bool]:
    """The keys of both, and whether they are the values themselves, if `by_value` allows that."""
    equal_nan, kind, batch_dims = options[:3]
    # The smaller operand is converted to the other's dtype, so that the larger is never cast.
    # A device converts the members, which it must go through several times anyway.
    swap = upper_bound(elements.size) < upper_bound(members.size) and (b.host or not b.scatters)
    small, large = (elements, members) if swap else (members, elements)
    dtype = common_key_type(b, large, small)
    if kind is not None:
        check_kind(kind)
        if kind == "table" and dtype.kind == "O":  # Python ints beyond 64 bits are narrowed
            dtype = small.dtype
        _check_kind_can_run(b, kind, dtype, (elements, members))
    plain_call = not (kind or equal_nan or batch_dims or swap) and small.row_shape is None
    by_value = (
        by_value
        and plain_call
        and b.host
        and "nulls" not in small.context
        and not small.parts
        and compares_values(large.size, small.size, dtype.kind)
        and has_costly_keys(dtype, small.array)
    )
    encoder = key_encoder(
        b, dtype, small, equal_nan=equal_nan, by_value=by_value, ordered=kind == "table"
    )
    other = encoder.stream(large)
    return (encoder.known, other, by_value) if swap else (other, encoder.known, by_value)


def _in_order(
    b: Backend, elements: Operand, members: Operand, question: Question, options: MatchRequest
) -> Match | None:
    """A match that relies on ascending members; None where it cannot, or an index is faster."""
    dtype, x = members.dtype, members.array
    if members.backend is not b or members.mask is not None or members.row_shape is not None:
        return None
    if dtype.kind not in "biufMmSU" or "nulls" in members.context or not members.size:
        return None
    if common_key_type(b, members, elements) != dtype:  # times without a unit
        return None
    searches = searches_in_place(elements.size, members.size, b.host)
    # NumPy orders its own values, NaN and NaT last, so no pass need make words of them.
    by_value = searches and type(x) is np.ndarray and has_exact_equality(x.dtype)
    by_value = by_value and not (options.equal_nan and dtype.kind in "fMm")
    merged = options.both_sorted and elements.dtype == dtype and not question.positions
    one_word = dtype.kind not in "SU" and dtype is not Number.longdouble
    if not (by_value or (one_word and (searches or (merged and merges(members.size, b.block))))):
        return None
    encoder = ValueEncoder(b, dtype, members, equal_nan=True, by_value=by_value, ordered=True)
    own = encoder.stream(elements, strike_nans=not (options.equal_nan or by_value))
    words = encoder.known.read().words
    return search_in_place(own, words, question) if searches else MergedMatch(own, words, question)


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
