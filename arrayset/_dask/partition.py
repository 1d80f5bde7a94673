"""Partitioning by value: equal elements of all chunks meet in one task, and answers go back.

Each chunk is first reduced to its distinct elements, so a frequent value travels once per chunk.
Partitions are ranges between sampled splitters, so together they are sorted.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from .._keys.objects import has_fixed_place
from .._ops import IndexOfRequest, UniqueRequest
from . import pieces
from .graph import NUMBER, All, Message, Stage, chained, each, field, shuffle
from .operands import Side

# Samples per chunk. The partitions then differ in size by about an eighth.
_SAMPLES = 64


class Piece(NamedTuple):
    """Sorted distinct elements of a chunk, or the part of them within one partition."""

    values: Array
    first: Array = None  # positions in the chunk
    counts: Array = None


class Trace(NamedTuple):
    """What stays behind to spread a chunk's answers over its elements."""

    inverse: Array
    mask: Array


class _Reduction(NamedTuple):
    piece: Piece
    trace: Trace


class _Sample(NamedTuple):
    values: Array
    weight: float  # how many elements each of them stands for


Inbox = list[tuple[int, Piece]]  # what a partition receives, by chunk number


def reduced(side: Side, request: UniqueRequest) -> tuple[Stage, Stage]:
    """Return each chunk's `Piece` and `Trace`, with the fields that the request asks for."""
    reductions = each(_reduce, request, side.array)
    return field(reductions, "piece"), field(reductions, "trace")


def _reduce(request: UniqueRequest, chunk: Array) -> _Reduction:
    distinct = _ops.find_distinct(request, chunk)
    mask = None
    if request.return_inverse and isinstance(chunk, np.ma.MaskedArray):
        mask = pieces.masked_elements(chunk, request.axis)
    piece = Piece(distinct.values, distinct.first, distinct.counts)
    return _Reduction(piece, Trace(distinct.inverse, mask))


def narrowed(
    side: Side, *, like: Array, positions: bool, is_searched: bool = True, equal_nan: bool = True
) -> Stage:
    """Reduce each chunk of a set to a `Piece` of what elements of another dtype can match.

    Of the complex NaNs, the first stands for all in a set that `is_searched`, and else the least.
    `equal_nan` is as for `pieces.narrow`.
    """
    task = partial(
        _narrow, axis=side.axis, positions=positions, is_searched=is_searched, equal_nan=equal_nan
    )
    return each(task, side.array, like)


def _narrow(
    chunk: Array,
    like: Array,
    *,
    axis: int | None,
    positions: bool,
    is_searched: bool,
    equal_nan: bool,
) -> Piece:
    values, in_chunk = pieces.narrow(pieces.flatten(chunk, axis), like, axis, equal_nan=equal_nan)
    distinct = _ops.find_distinct(UniqueRequest(axis=axis, return_index=positions), values)
    if not positions:
        return Piece(distinct.values)
    first = distinct.first
    if is_searched and "complex" in str(values.dtype):
        first = _ops.index_of(IndexOfRequest(equal_nan=True, axis=axis), distinct.values, values)
        first = pieces.unmasked(first)
    return Piece(distinct.values, pieces.take(in_chunk, first))


def partition(reductions: Sequence[Stage], axis: int | None) -> Stage:
    """Return an `Inbox` for each partition. Chunks are numbered through all the stages."""
    chunks = chained(*reductions)
    splitters = each(_splitters, All(each(_sample, chunks, NUMBER)), axis)
    return shuffle(each(_cut, chunks, splitters, axis, NUMBER), chunks.npartitions)


def _sample(piece: Piece, seed: int) -> _Sample:
    count = piece.values.shape[0]
    picked = np.random.default_rng(seed).choice(count, min(count, _SAMPLES), replace=False)
    return _Sample(pieces.take(piece.values, picked), weight=count / max(len(picked), 1))


def _splitters(samples: list[_Sample], axis: int | None) -> Array:
    """Choose ascending values that cut all elements into equal shares, one for each chunk."""
    sampled = pieces.concat([sample.values for sample in samples])
    distinct = _ops.find_distinct(UniqueRequest(axis=axis, return_inverse=True), sampled)
    values = distinct.values
    if not values.shape[0]:
        return values
    lengths = [sample.values.shape[0] for sample in samples]
    weights = np.repeat([sample.weight for sample in samples], lengths)
    codes = [int(distinct.inverse[i]) for i in range(len(weights))]
    weight_up_to = np.bincount(codes, weights).cumsum()
    shares = weight_up_to[-1] * np.arange(1, len(samples)) / len(samples)
    chosen = weight_up_to.searchsorted(shares)
    if isinstance(values, np.ndarray) and values.dtype.hasobject:
        # Chunks may order some objects differently, so those cannot split them.
        chosen = chosen[[all(map(has_fixed_place, np.asarray(values[[i]]).flat)) for i in chosen]]
    return pieces.take(values, chosen)


def _cut(piece: Piece, splitters: Array, axis: int | None, chunk: int) -> list[Message]:
    """Address each part of a chunk's piece to its partition."""
    edges = [0, *pieces.cut_points(piece.values, splitters, axis), piece.values.shape[0]]
    return [
        Message(receiver=number, sender=chunk, content=_copy_of_part(piece, low, high))
        for number, (low, high) in enumerate(pairwise(edges))
        if high > low
    ]


def _copy_of_part(piece: Piece, low: int, high: int) -> Piece:
    """Copy a range of a piece, since a view would keep the whole chunk in memory."""
    places = np.arange(low, high)
    return Piece(*(None if array is None else pieces.take(array, places) for array in piece))


def joined(inbox: Inbox, empty: Array) -> Array:
    """Return the values of all pieces end to end, or `empty` if there are none."""
    return pieces.concat([piece.values for _, piece in inbox], empty)


def positions(inbox: Inbox, offsets: list[int], empty: Array) -> Array:
    """Return where the joined elements first stand in the whole operand."""
    moved = [piece.first + offsets[chunk] for chunk, piece in inbox]
    return pieces.concat(moved, pieces.no_indices(empty))


def split_inbox(inbox: Inbox, first_chunks: int) -> tuple[Inbox, Inbox]:
    """Separate the pieces of two operands, each with the numbers of its own chunks."""
    first = [(chunk, piece) for chunk, piece in inbox if chunk < first_chunks]
    second = [(chunk - first_chunks, piece) for chunk, piece in inbox if chunk >= first_chunks]
    return first, second


def replies(inbox: Inbox, answers: Array, sender: int) -> list[Message]:
    """Address an answer per joined element to the chunk that it came from."""
    edges = accumulate((piece.values.shape[0] for _, piece in inbox), initial=0)
    return [
        Message(receiver=chunk, sender=sender, content=answers[low:high])
        for (chunk, _), (low, high) in zip(inbox, pairwise(edges), strict=True)
    ]


def spread(
    side: Side,
    messages: Stage,
    traces: Stage,
    meta: Array,
    *,
    offsets: Stage | None = None,
    remask: bool = True,
) -> Stage:
    """Return replies to their chunks, and give each element the answer for its value.

    Args:
        side: The operand whose chunks asked.
        messages: The `replies` of each partition.
        traces: The `Trace` of each chunk.
        meta: An array like the answers.
        offsets: One task with a number for each partition, which is added to its answers.
        remask: Whether the answers for masked elements are masked.
    """
    inboxes = shuffle(messages, side.array.npartitions)
    empty = pieces.flatten(meta, axis=None)
    return each(partial(_spread, remask=remask), inboxes, traces, empty, offsets)


def _spread(
    inbox: list[tuple[int, Array]],
    trace: Trace,
    empty: Array,
    offsets: list[int] | None,
    *,
    remask: bool,
) -> Array:
    parts = []
    for sender, part in inbox:
        plain = pieces.unmasked(part)
        parts.append(plain if offsets is None else plain + offsets[sender])
    flat = pieces.take(pieces.concat(parts, empty), pieces.flatten(trace.inverse, axis=None))
    result = array_namespace(flat).reshape(flat, trace.inverse.shape)
    return np.ma.MaskedArray(result, trace.mask) if remask and trace.mask is not None else result
