"""Where each word first occurs. Only the host can find that without sorting."""

from __future__ import annotations

from ..._backends import NumpyBackend
from ..._blocks import Block, Stream, each, split
from ..._dtypes import Array, Number
from ..._plan import grouping as plan
from ..probes.common import position_dtype
from ..probes.hash import MULTIPLIERS, Level
from .host_sieve import Sieve
from .portable import Fields, group_by_sorting


def first_flags(b: NumpyBackend, stream: Stream) -> Array:
    """While earlier parts hold most of what comes next, only the rest of a part is looked into."""
    if stream.size < plan.GROUP_SAMPLING_SIZE:
        return _by_scatter(b, stream.read().words)
    flags, seen = b.full(stream.size, False, Number.bool), stream.pick(b.arange(0)).words
    start, stop = 0, plan.next_prefix(0, stream.size)
    while start < stream.size:
        places = _unseen(b, stream, seen, start, stop)
        words = stream.pick(places).words
        new = b.nonzero(_by_scatter(b, words))
        seen = b.xp.concat([seen, b.take(words, new)])
        if plan.prefix_misleads(len(new), len(places), stop, stream.size):
            return _by_scatter(b, stream.read().words)
        flags[b.take(places, new)] = True
        start, stop = stop, plan.next_prefix(stop, stream.size)
    return flags


def _unseen(b: NumpyBackend, stream: Stream, seen: Array, start: int, stop: int) -> Array:
    sieve = Sieve(b, seen, stop - start)

    def visit(block: Block) -> Array:
        low, high = start + block.start, start + block.stop
        return sieve.misses(stream.read(Block((slice(low, high),), low, high)).words) + low

    return b.xp.concat(each(b, visit, split((stop - start,), stream.limit)))


def _by_scatter(b: NumpyBackend, words: Array, depth: int = 0) -> Array:
    """Each word writes its position into a slot, and learns from the winner whether it is first."""
    count = len(words)
    flags = b.full(count, False, Number.bool)
    if count < plan.GROUP_ARGSORT_SIZE or depth == len(MULTIPLIERS):
        flags[group_by_sorting(b, words, Fields(first=True)).first if count else []] = True
        return flags
    bits, dtype = count.bit_length() + 1, b.native_dtype(position_dtype(count))
    level = Level(MULTIPLIERS[depth], bits, b.xp.empty(1 << bits, dtype=dtype))
    blocks = split(words.shape, b.block)

    def claim(block: Block) -> None:
        """Backwards, so that nearly always the first occurrence writes last."""
        own = b.xp.arange(block.stop - 1, block.start - 1, -1, dtype=dtype)
        level.table[level.slots(b, words[block.where][::-1])] = own

    def unsettled(block: Block) -> tuple[Array, Array]:
        """Words that lost to another word, or to a later repeat; and those repeats."""
        part = words[block.where]
        winners = b.take(level.table, level.slots(b, part))
        flags[block.where] = won = winners == b.xp.arange(block.start, block.stop, dtype=dtype)
        beaten = b.nonzero(~won)
        winners = b.take(winners, beaten)
        equal = b.take(words, winners) == b.take(part, beaten)
        beaten += block.start
        early = equal & (beaten < winners)
        return b.compress(beaten, ~equal | early), b.compress(winners, early)

    each(b, claim, [blocks[number] for number in reversed(range(len(blocks)))])
    lost, late = map(b.xp.concat, zip(*each(b, unsettled, blocks), strict=True))
    flags[late] = False
    flags[b.compress(lost, _by_scatter(b, b.take(words, lost), depth + 1))] = True
    return flags
