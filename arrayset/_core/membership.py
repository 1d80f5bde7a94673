"""Elements against members: make keys of both, index the members, and ask the index."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from .._backends import Backend, upper_bound
from .._blocks import Block, split
from .._dtypes import Array, DType
from .._inputs import Operand
from .._keys import Keys, Stream, common_key_type, key_encoder
from .._plan import KINDS, Kind
from .._plan import membership as plan
from .batches import BatchedMatch
from .index import Index
from .match import Match, MatchRequest, Question, blocks_in_any_order
from .rows import fold, ranks
from .sharded import ShardedMatch, is_split

if TYPE_CHECKING:
    from .engine import Engine


def match(
    engine: Engine, elements: Operand, members: Operand, question: Question, request: MatchRequest
) -> Match:
    element_keys, member_keys = encode_both(engine, elements, members, request)
    kind = request.kind
    if not request.batch_dims:
        return engine.match_keys(element_keys, member_keys, question, kind)
    if element_keys.size and member_keys.size:
        return BatchedMatch(engine, element_keys, member_keys, question, kind, request.batch_dims)
    # Nothing can match. A table could refuse the span of all batches, though it fits each one.
    return engine.match_keys(
        element_keys, member_keys, question, "search" if kind == "table" else kind
    )


def encode_both(
    engine: Engine, elements: Operand, members: Operand, request: MatchRequest
) -> tuple[Stream, Stream]:
    """The keys of the elements and of the members.

    One operand is converted to the other's dtype: if possible the smaller, so that the larger is
    never cast.
    """
    has_fewer_elements = upper_bound(elements.size) < upper_bound(members.size)
    converts_elements = has_fewer_elements and plan.converts_smaller_operand(engine.profile)
    converted, kept = (elements, members) if converts_elements else (members, elements)
    dtype = common_key_type(engine.b, kept, converted)
    if request.kind is not None:
        check_kind(request.kind)
        if request.kind == "table" and dtype.kind == "O":  # Python ints beyond 64 bits are narrowed
            dtype = converted.dtype
        _check_kind_can_run(engine.b, request.kind, dtype, (elements, members))
    encoder = key_encoder(
        engine, dtype, converted, equal_nan=request.equal_nan, ordered=request.kind == "table"
    )
    if converts_elements:
        return encoder.known, encoder.stream(members)
    return encoder.stream(elements), encoder.known


def match_keys(
    engine: Engine, elements: Stream, members: Stream, question: Question, kind: Kind | None
) -> Match:
    if is_split(elements, members):
        on_shard = partial(engine.match_keys, question=Question(question.positions), kind=kind)
        chosen = plan.choose_for_fixed_shapes(upper_bound(members.size), kind)
        return ShardedMatch(elements, members, question, chosen, on_shard)
    keys = members.read()
    # Narrow rows come packed in one word, whose range says nothing of the values'.
    has_rows = keys.words.ndim == 2 or (kind == "table" and members.has_rows)
    if has_rows and not _can_index_rows(engine, elements, members, kind):
        elements, keys = _rank_together(engine, elements, keys, dense=kind == "table")
    index = engine.index(keys, elements.size, kind, positions=question.positions)
    return engine.ask(index, elements, question)


def _can_index_rows(engine: Engine, elements: Stream, members: Stream, kind: Kind | None) -> bool:
    profile, capturing = engine.profile, engine.b.capturing
    element_count, member_count = upper_bound(elements.size), upper_bound(members.size)
    return (
        plan.hashes_rows(profile, element_count, kind, capturing=capturing)
        or plan.compares_rows(profile, element_count, member_count, kind)
        or plan.searches_rows(element_count, member_count, kind, traced=engine.b.traced)
    )


def _rank_together(
    engine: Engine, elements: Stream, members: Keys, *, dense: bool
) -> tuple[Stream, Keys]:
    """Reduce both sides' rows to one word each; with `dense`, to words that leave no gaps."""
    b = engine.b
    element_keys = elements.read()
    member_count = members.words.shape[0]
    words = fold(
        engine, b.xp.concat([members.words, element_keys.words]), may_read=b.reads_are_free
    )
    if dense:
        words = ranks(engine, words)
    element_words = words[member_count:] if elements.size else words[:0]
    valid = None if element_keys.valid is None else b.reshape(element_keys.valid, elements.shape)
    stream = Stream(b, b.reshape(element_words, elements.shape), elements.shape, valid=valid)
    return stream, Keys(words[:member_count], members.valid)


class IndexedMatch(Match):
    """The elements stream past an index of the members."""

    def __init__(self, index: Index, elements: Stream, question: Question) -> None:
        super().__init__(elements, question, index.plan)
        self.index = index

    def start(self) -> Sequence[Block]:
        size = self.elements.size
        if size:
            self.index.build()
        # With "sort", each block would sort the members again.
        if self.b.traced or self.plan.kind == "sort":
            return split(self.elements.shape, size)
        block_size = self._block_size()
        if size > block_size:
            in_memory_order = self.elements.in_memory_order()
            self.transposed = self.transposed or in_memory_order is not self.elements
            self.elements = in_memory_order
        return blocks_in_any_order(self.elements, block_size)

    def find(self, block: Block) -> Array:
        return self.index.find(self.elements.read(block))

    def _block_size(self) -> int:
        return self.elements.block_size


class CategoricalMatch(Match):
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
    if kind != "table":
        return
    allowed = "biuO" if dtype.kind in "biu" else "biu"
    for operand in operands:
        for column in operand.parts or (operand,):
            if not column.untyped and column.dtype.kind not in allowed:
                raise ValueError(
                    f"kind='table' needs integers or bools, but {column.name} has dtype "
                    f"{column.dtype}; use kind='hash' or None"
                )
