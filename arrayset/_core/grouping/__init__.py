"""Group equal keys: by the portable sort, or behind one fork by the host's faster methods."""

from __future__ import annotations

from ..._backends import Backend, NumpyBackend
from ..._blocks import Block, Keys, Stream, each, split
from ..._dtypes import Array, Number
from .host import group_on_host, places_on_host
from .host_firsts import first_flags
from .portable import Fields, Groups, group_by_sorting, run_lengths

__all__ = ["Fields", "Groups", "firsts", "fold", "group", "places_by_group", "ranks", "run_lengths"]


def group(stream: Stream, wanted: Fields) -> Groups:
    b = stream.b
    if not stream.size:
        none, words = b.full((0,), 0, b.index), stream.read().words
        return Groups(b.copy(words if words.ndim == 1 else none), none, b.copy(none), b.copy(none))
    fresh, stream = (
        stream.fresh,
        _as_words(stream if wanted.need_order else stream.in_memory_order()),
    )
    if isinstance(b, NumpyBackend):
        return group_on_host(b, stream, wanted)
    return group_by_sorting(b, stream.array, wanted, overwrite=fresh)


def firsts(stream: Stream) -> Array:
    """Flat flags for each group's first element."""
    b = stream.b
    if isinstance(b, NumpyBackend) and stream.size:
        return first_flags(b, _as_words(stream))
    groups = group(stream, Fields(first=True, inverse=not b.scatters))
    if not b.scatters:
        return b.take(groups.first, groups.inverse) == b.arange(stream.size)
    flags = b.full(stream.size, False, Number.bool)
    b.scatter(flags, groups.first, True)
    return flags


def _as_words(stream: Stream) -> Stream:
    """A flat stream of one word an element."""
    b, stream = stream.b, stream.flattened()
    # Large one-word input is encoded block by block; one element shows whether it is that.
    if b.host and stream.size > stream.limit and stream.pick(b.arange(1)).words.ndim == 1:
        return stream
    return Stream.of(b, Keys(fold(b, stream.read().words, read=b.scatters)))


def places_by_group(b: Backend, groups: Array, count: int) -> tuple[Array, Array]:
    """The stable order of group numbers from 0 to `count`, and where each begins in that order."""
    if isinstance(b, NumpyBackend) and count:
        return places_on_host(b, groups, count)
    order = b.argsort(groups)
    return order, b.searchsorted(b.take(groups, order), b.arange(count + 1))


def ranks(b: Backend, words: Array) -> Array:
    """Dense ranks from 0, in the shape of the words."""
    flat = Stream.of(b, Keys(b.reshape(words, (-1,))))
    return b.reshape(group(flat, Fields(inverse=True)).inverse, words.shape)


def fold(b: Backend, words: Array, *, read: bool) -> Array:
    """One word per row, ordered as the rows are. Each round at least halves the width."""
    if words.ndim == 2 and not words.shape[0]:
        return words[..., 0]
    narrow = _pack if read else _rank_pairs
    while words.ndim == 2:
        words = narrow(b, words) if words.shape[1] > 1 else words[:, 0]
    return words


def _pack(b: Backend, words: Array) -> Array:
    """Treat neighbouring words as digits; rank them first if two would not fit."""
    low, high = b.bounds(words)
    if high - low >= 1 << 32:
        words = _ranks_by_lead(b, words) if b.host else ranks(b, words.T).T
        if words.ndim == 1:
            return words
        low, high = b.bounds(words)
    (count, width), radix = words.shape, max(high - low + 1, 2)
    most = max(digits for digits in range(2, 65) if radix**digits <= 1 << 64)
    packed_width = -(-width // most)
    digits = -(-width // packed_width)
    packed = b.full((packed_width, count), 0, Number.int64)

    def fill(block: Block) -> None:
        columns = b.cast(b.transposed(words[block.where]), Number.int64) - low
        part = packed[:, block.start : block.stop]
        for digit in range(digits):
            part *= radix
            part[: len(range(digit, width, digits)), ...] += columns[digit::digits, ...]
        if radix**digits > 1 << 63:  # the top bit is in use, and must not read as a sign
            part ^= Number.int64.sign_bit

    each(b, fill, split((count,), b.block // width or 1))
    return packed.T


def _ranks_by_lead(b: Backend, words: Array) -> Array:
    """Ranks for every word; or for whole rows, if their first words settle that, as most do."""
    lead = group(Stream.of(b, Keys(b.copy(words[:, 0]))), Fields(first=True, inverse=True))
    if not b.any(b.take(words, b.take(lead.first, lead.inverse)) != words):
        return lead.inverse
    return b.xp.concat([lead.inverse[None, :], ranks(b, words[:, 1:].T)]).T


def _rank_pairs(b: Backend, words: Array) -> Array:
    """Rank neighbouring pairs by two stable sorts: no value is read, and nothing can overflow."""
    count, width = words.shape
    if width % 2:
        words = b.xp.concat([words, words[:, :1]], axis=1)
    major, minor = (b.reshape(words[:, start::2], (-1,)) for start in (0, 1))
    order = b.argsort(minor)
    order = b.take(order, b.argsort(b.take(major, order)))
    starts = b.run_starts(b.take(major, order)) | b.run_starts(b.take(minor, order))
    return b.reshape(b.unpermute(b.running_count(starts), order), (count, -(-width // 2)))
