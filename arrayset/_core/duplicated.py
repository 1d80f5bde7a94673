"""Which elements repeat another, and how many do not."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from .._dtypes import Array, Number
from .._inputs import Operand
from .._keys import Keys, Stream, join_words
from .groups import Fields
from .rows import fold

if TYPE_CHECKING:
    from .engine import Engine

Keep = Literal["first", "last", False]


def keys_within_batches(
    engine: Engine, operand: Operand, *, equal_nan: bool, batches: int = 1
) -> Stream:
    """Flat keys that are equal where the elements are, and lie in the same batch."""
    b = engine.b
    stream = engine.ordering(operand.flattened(), equal_nan=equal_nan, sorts=False).stream
    if batches <= 1 or not operand.size:
        return stream
    batch = b.arange(operand.size) // (operand.size // batches)
    return Stream.of(b, Keys(join_words(b, batch, stream.read().words)))


def repeats(
    engine: Engine, operand: Operand, keep: Keep, *, equal_nan: bool, batches: int = 1
) -> Array:
    """Flat flags for the occurrences that `keep` does not keep, within each of some batches."""
    b = engine.b
    stream = keys_within_batches(engine, operand, equal_nan=equal_nan, batches=batches)
    if keep == "first":
        return ~engine.first_flags(stream)
    if keep == "last":
        backwards = Stream.of(b, Keys(b.reversed(stream.read().words)))
        return ~b.reversed(engine.first_flags(backwards))
    groups = engine.number(stream, Fields(inverse=True, counts=True))
    return engine.take(groups.counts > 1, groups.inverse)


def first_equals(engine: Engine, stream: Stream) -> Array:
    """For each element, the position of the first that equals it."""
    groups = engine.group(stream, Fields(first=True, inverse=True))
    return engine.b.take(groups.first, groups.inverse)


def first_flags(engine: Engine, stream: Stream) -> Array:
    b = engine.b
    if not b.scatters:
        return first_equals(engine, stream) == b.arange(stream.size)
    flags = b.full(stream.size, False, Number.bool)
    b.scatter(flags, engine.group(stream, Fields(first=True)).first, True)
    return flags


def count_distinct(engine: Engine, stream: Stream, batch_shape: tuple[int, ...]) -> Array:
    b = engine.b
    if not stream.size:
        return b.full(batch_shape, 0, b.index)
    words = fold(engine, stream.read().words, may_read=b.scatters)
    ordered = b.sort(b.reshape(words, (*batch_shape, -1)))
    return b.count(ordered[..., 1:] != ordered[..., :-1], -1) + 1
