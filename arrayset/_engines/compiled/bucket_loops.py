"""The loops of the general hash table.

The table is an array of words, in buckets that one vector instruction compares with a word. A
member takes the first free slot of its bucket or, if that is full, of the next one. So a search has
one branch, which is seldom taken whatever the share of hits: only a miss in a full bucket goes on.

Buckets are grouped in segments, and a search wraps round within one. That bounds the work for any
word, and lets threads fill different segments at once.

A free slot holds the `filler`, which is the first member, and the position 0. A word that equals
the filler is then rightly found there, so no value need be reserved to mean "free".
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import boolean, int64, njit, types, uint64
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from ..._dtypes import Array
from .loading import answers, kernel, reads, writes

BUCKET_BYTES = 32
SEGMENT_BUCKETS = 64
# How many words ahead a bucket is asked for, so that many cache misses overlap.
_AHEAD = 24
_BATCH = 512
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


# Two instructions that Numba does not offer. They are portable LLVM, and name no processor.


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to fetch `array[index]` into the cache, and do not wait for it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(
            _address(context, builder, signature, arguments), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, every_cache, as_data = _INT32(0), _INT32(3), _INT32(1)
        builder.call(function, [address, for_reading, every_cache, as_data])

    return types.void(array, index), emit


@intrinsic
def _matches(typing_context: Any, slots: Any, start: Any, word: Any) -> Any:
    """A bit for each slot of the bucket at `start`: whether it holds the word."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        width = 8 * BUCKET_BYTES // word.bitwidth
        vector = ir.VectorType(ir.IntType(word.bitwidth), width)
        address = builder.bitcast(
            _address(context, builder, signature, arguments), vector.as_pointer()
        )
        bucket = builder.load(address, align=word.bitwidth // 8)
        one_word = builder.insert_element(vector(ir.Undefined), arguments[2], _INT32(0))
        every_lane = builder.shuffle_vector(
            one_word, one_word, ir.VectorType(_INT32, width)([0] * width)
        )
        equal = builder.icmp_unsigned("==", bucket, every_lane)
        return builder.zext(builder.bitcast(equal, ir.IntType(width)), _INT64)

    return types.uint64(slots, start, word), emit


@njit(forceinline=True)
def _width(slots: Array) -> Any:
    """The number of slots in a bucket."""
    return uint64(BUCKET_BYTES // slots.itemsize)


@njit(forceinline=True)
def _bucket_of(word: Any, multiplier: Any, slots: Array) -> Any:
    """Where a word's bucket starts. One multiplication alone would bunch evenly spaced words."""
    mixed = uint64(word) * multiplier
    mixed = (mixed ^ (mixed >> uint64(32))) * _MIXER
    buckets = uint64(slots.size) // _width(slots)
    return (((mixed >> uint64(32)) * buckets) >> uint64(32)) * _width(slots)


@njit(forceinline=True)
def _next_bucket(start: Any, slots: Array) -> Any:
    within_segment = uint64(SEGMENT_BUCKETS) * _width(slots) - uint64(1)
    return (start & ~within_segment) | ((start + _width(slots)) & within_segment)


@njit(forceinline=True)
def _is_full(slots: Array, start: Any, filler: Any) -> Any:
    return slots[start + _width(slots) - uint64(1)] != filler


@njit(forceinline=True)
def _search(word: Any, start: Any, filler: Any, slots: Array) -> Any:
    """The bucket where the search for a word ends, and the bits of its slots that hold the word."""
    found = _matches(slots, start, word)
    if (found == 0) & _is_full(slots, start, filler):
        for _ in range(SEGMENT_BUCKETS):
            start = _next_bucket(start, slots)
            found = _matches(slots, start, word)
            if found or not _is_full(slots, start, filler):
                break
    return start, found


@kernel(
    lambda word, position: (
        reads(word),
        int64,
        uint64,
        word,
        uint64,
        uint64,
        writes(word),
        writes(position),
    )
)
def insert(
    members: Array,
    first_position: int,
    multiplier: int,
    filler: int,
    low: int,
    high: int,
    slots: Array,
    positions: Array,
) -> bool:
    """Insert the members whose buckets lie from `low` up to `high`. False if one has no room."""
    words = np.empty(_BATCH, members.dtype)
    starts = np.empty(_BATCH, np.uint64)
    places = np.empty(_BATCH, np.int64)
    for batch in range(0, members.size, _BATCH):
        # Pick out this builder's members, without a branch that would be mispredicted.
        count = uint64(0)
        for place in range(batch, min(batch + _BATCH, members.size)):
            word = members[uint64(place)]
            start = _bucket_of(word, multiplier, slots)
            words[count], starts[count], places[count] = word, start, place
            count += uint64((low <= start) & (start < high))
        for i in range(count):
            _prefetch(slots, starts[i])
            if positions is not None:
                _prefetch(positions, starts[i])
        for i in range(count):
            start, found = _search(words[i], starts[i], filler, slots)
            if found:
                continue
            free = _matches(slots, start, filler)
            if not free:
                return False
            slots[start + trailing_zeros(free)] = words[i]
            if positions is not None:
                positions[start + trailing_zeros(free)] = first_position + places[i]
    return True


@kernel(
    lambda word, position: (
        reads(word),
        uint64,
        word,
        boolean,
        reads(word),
        reads(position),
        answers(position),
    )
)
def look_up(
    words: Array,
    multiplier: int,
    filler: int,
    prefetches: bool,
    slots: Array,
    positions: Array,
    out: Array,
) -> None:
    prefetch_until = words.size - _AHEAD if prefetches else 0
    for i in range(words.size):
        if i < prefetch_until:
            ahead = _bucket_of(words[uint64(i + _AHEAD)], multiplier, slots)
            _prefetch(slots, ahead)
            if positions is not None:
                _prefetch(positions, ahead)
        word = words[i]
        start, found = _search(word, _bucket_of(word, multiplier, slots), filler, slots)
        if positions is None:
            out[i] = found != 0
        else:
            last_slot = uint64(1) << (_width(slots) - uint64(1))  # read in vain if none matches
            position = positions[start + trailing_zeros(found | last_slot)]
            out[i] = (position + 1) * (found != 0) - 1
