"""One set per batch, with no Python loop over batches."""

from __future__ import annotations

import math
from collections.abc import Callable

from .._algorithms import compare
from .._algorithms.common import or_missing
from .._backends import Backend
from .._blocks import Block, Keys, Stream, assemble, split
from .._dtypes import Array, Number
from .._keys import join
from .._plan import BATCH_COMPARE, Kind, compares_batches
from .grouping import fold
from .match import Job, match


def match_batches(
    b: Backend,
    elements: Stream,
    members: Stream,
    batch_dims: int,
    kind: Kind | None,
    *,
    positions: bool,
) -> Job:
    """As `match`, within each batch; positions count from the start of the batch."""
    batch_shape = elements.shape[:batch_dims]
    own, other = math.prod(elements.shape[batch_dims:]), math.prod(members.shape[batch_dims:])
    if not (elements.size and members.size):
        return match(b, elements, members, kind, positions=positions)
    blocks = split(batch_shape, min(elements.limit, members.limit) * 2 // (own + other) or 1)

    def job(block: Block) -> Job:
        keys = elements.read(Block(block.where, block.start * own, block.stop * own))
        sets = members.read(Block(block.where, block.start * other, block.stop * other))
        if sets.words.ndim == 1 and compares_batches(other, kind):
            return Job(BATCH_COMPARE, lambda finish, _: finish(by_comparing(keys, sets)))
        tagged = match(b, _tagged(b, keys, own), _tagged(b, sets, other), kind, positions=positions)

        def run(finish: Callable[[Array], Array], _: Array) -> Array:
            found = tagged.run(lambda found: b.cast(found, dtype), None)
            return finish(or_missing(b, found >= 0, found % other) if positions else found)

        return Job(tagged.plan, run)

    def by_comparing(keys: Keys, sets: Keys) -> Array:
        # Batches go last, which makes the inner loops long.
        table = b.transposed(b.reshape(sets.words, (-1, other)))
        queries = b.transposed(b.reshape(keys.words, (-1, own)))
        if positions or sets.valid is not None:
            valid = None if sets.valid is None else b.transposed(b.reshape(sets.valid, (-1, other)))
            found = compare.locate(b, table, valid)(queries)
            found = found if positions else found >= 0
        else:
            found = compare.contains(b, table)(queries)
        found = b.reshape(found.T, (-1,))
        if keys.valid is None:
            return found
        return or_missing(b, keys.valid, found) if positions else found & keys.valid

    def run(finish: Callable[[Array], Array], out: Array) -> Array:
        def compute(block: Block) -> Array:
            return (first if block is blocks[0] else job(block)).run(finish, None)

        return assemble(b, compute, blocks, elements.shape, dtype, out)

    dtype = b.index if positions else Number.bool
    first = job(blocks[0])
    return Job(first.plan, run)


def _tagged(b: Backend, keys: Keys, per_batch: int) -> Stream:
    """Keys that also hold their batch's number, so that one match serves all batches."""
    batch = b.arange(keys.words.shape[0]) // per_batch
    return Stream.of(b, Keys(join(b, batch, keys.words), keys.valid))


def count_per_batch(b: Backend, stream: Stream, batch_shape: tuple[int, ...]) -> Array:
    """How many distinct keys each batch holds."""
    if not stream.size:
        return b.full(batch_shape, 0, b.index)
    keys = fold(b, stream.read().words, read=b.scatters)
    ordered = b.sort(b.reshape(keys, (*batch_shape, -1)))
    return b.count(ordered[..., 1:] != ordered[..., :-1], -1) + 1
