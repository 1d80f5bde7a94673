"""Partitioning by value: equal elements of all chunks meet in one task, and answers go back.

Each chunk is first reduced to its distinct elements, so a frequent value travels once per chunk.
Partitions are ranges between sampled splitters, so together they are sorted.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from array_api_compat import array_namespace

from .. import _ops
from .._backends import NUMPY
from .._dtypes import Array
from .._inputs import Marked
from .._keys.objects import has_fixed_place
from .._ops.results import check_size
from . import pieces
from .graph import NUMBER, All, Stage, as_array, chained, deliver, each, field
from .operands import Side

# Samples per chunk. The partitions then differ in size by about an eighth.
_SAMPLES = 64


class Piece(NamedTuple):
    """Sorted distinct elements of a chunk, or the part of them within one partition."""

    values: Array
    first: Array = None  # positions in the chunk
    counts: Array = None


class Wanted(NamedTuple):
    """What a chunk's reduction keeps."""

    first: bool = False
    counts: bool = False
    inverse: bool = False
    equal_nan: bool = True


class Trace(NamedTuple):
    """What stays behind to spread a chunk's answers over its elements."""

    inverse: Array
    mask: Array


Inbox = list[tuple[int, Piece]]  # what a partition receives, by chunk number


def reduce_chunk(chunk: Array, axis: int | None, wanted: Wanted) -> tuple[Piece, Trace]:
    values, *fields = _ops.unique(
        chunk,
        index=wanted.first,
        inverse=wanted.inverse,
        counts=wanted.counts,
        axis=axis,
        equal_nan=wanted.equal_nan,
    )
    first = fields.pop(0) if wanted.first else None
    inverse = fields.pop(0) if wanted.inverse else None
    masked = wanted.inverse and isinstance(chunk, np.ma.MaskedArray)
    mask = pieces.masked_elements(chunk, axis) if masked else None
    return Piece(values, first, fields.pop() if wanted.counts else None), Trace(inverse, mask)


def reduce_narrowed(
    chunk: Array, like: Array, axis: int | None, first: bool, searched: bool = True
) -> Piece:
    """Reduce a chunk of a set to what elements of another dtype can match.

    The first of the complex NaNs stands for all in a set that is `searched`, else the least.
    """
    values, kept = pieces.narrow(pieces.flatten(chunk, axis), like, axis)
    piece, _ = reduce_chunk(values, axis, Wanted(first=first))
    if first and searched and "complex" in str(values.dtype):
        piece = piece._replace(first=_ops.index_of(piece.values, values, equal_nan=True, axis=axis))
    return Piece(piece.values, pieces.take(kept, piece.first) if first else None)


def reduced(side: Side, wanted: Wanted) -> tuple[Stage, Stage]:
    """Each chunk's `Piece` and `Trace`."""
    both = each(reduce_chunk, side.array, side.axis, wanted)
    return field(both, 0), field(both, 1)


def partition(reductions: Sequence[Stage], axis: int | None) -> Stage:
    """An `Inbox` for each partition. Chunks are numbered through all the stages."""
    chunks = chained(*reductions)
    splitters = each(_splitters, All(each(_sample, chunks, NUMBER)), axis)
    return deliver(each(_cut, chunks, splitters, axis, NUMBER), chunks.npartitions)


def _sample(piece: Piece, seed: int) -> tuple[Array, float]:
    """Some elements, and how many each stands for."""
    count = piece.values.shape[0]
    picked = np.random.default_rng(seed).choice(count, min(count, _SAMPLES), replace=False)
    return pieces.take(piece.values, picked), count / max(len(picked), 1)


def _splitters(samples: list[tuple[Array, float]], axis: int | None) -> Array:
    values, codes = _ops.unique(pieces.concat([v for v, _ in samples]), inverse=True, axis=axis)
    if not values.shape[0]:
        return values
    weights = np.repeat([weight for _, weight in samples], [v.shape[0] for v, _ in samples])
    below = np.bincount([int(codes[i]) for i in range(len(weights))], weights).cumsum()
    shares = below[-1] * np.arange(1, len(samples)) / len(samples)
    chosen = below.searchsorted(shares)
    if isinstance(values, np.ndarray) and values.dtype.hasobject:  # chunks may order them unalike
        chosen = chosen[[all(map(has_fixed_place, np.asarray(values[[i]]).flat)) for i in chosen]]
    return pieces.take(values, chosen)


def _cut(
    piece: Piece, splitters: Array, axis: int | None, chunk: int
) -> list[tuple[int, int, Piece]]:
    edges = [0, *pieces.cut_points(piece.values, splitters, axis), piece.values.shape[0]]
    return [
        # Copies, since a view would keep the whole chunk in memory.
        (
            address,
            chunk,
            Piece(*(None if f is None else pieces.take(f, np.arange(low, high)) for f in piece)),
        )
        for address, (low, high) in enumerate(pairwise(edges))
        if high > low
    ]


def joined(inbox: Inbox, empty: Array) -> Array:
    return pieces.concat([piece.values for _, piece in inbox], empty)


def positions(inbox: Inbox, offsets: list[int], empty: Array) -> Array:
    """Where the joined elements first stand in the whole operand."""
    moved = [piece.first + offsets[chunk] for chunk, piece in inbox]
    return pieces.concat(moved, pieces.no_indices(empty))


def split_inbox(inbox: Inbox, first_chunks: int) -> tuple[Inbox, Inbox]:
    """The pieces of the first operand, and those of the second with their own chunk numbers."""
    second = [(chunk - first_chunks, piece) for chunk, piece in inbox if chunk >= first_chunks]
    return inbox[: len(inbox) - len(second)], second


def replies(inbox: Inbox, answers: Array, sender: int) -> list[tuple[int, int, Array]]:
    """Address an answer per joined element to the chunk that it came from."""
    edges = accumulate((piece.values.shape[0] for _, piece in inbox), initial=0)
    parts = zip(inbox, pairwise(edges), strict=True)
    return [(chunk, sender, answers[low:high]) for (chunk, _), (low, high) in parts]


def spread(
    side: Side, letters: Stage, traces: Stage, meta: Array, *arguments: Any, remask: bool = True
) -> Stage:
    """Return replies to their chunks, and give each element its value's answer."""
    inboxes = deliver(letters, side.array.npartitions)
    return each(_spread, inboxes, traces, pieces.flatten(meta, None), remask, *arguments)


def _spread(
    inbox: list[tuple[int, Array]],
    trace: Trace,
    empty: Array,
    remask: bool,
    offsets: list[int] | None = None,
) -> Array:
    parts = [part if offsets is None else part + offsets[sender] for sender, part in inbox]
    answers = pieces.concat([np.ma.getdata(p) if np.ma.isMA(p) else p for p in parts], empty)
    flat = pieces.take(answers, pieces.flatten(trace.inverse, None))
    result = array_namespace(flat).reshape(flat, trace.inverse.shape)
    return np.ma.MaskedArray(result, trace.mask) if remask and trace.mask is not None else result


def gathered(
    parts: Stage, empty: Array, size: int | None, fill_value: Any, axis: int | None = None
) -> da.Array:
    """The parts as one array, cut or padded to `size`, with any rows moved back to `axis`."""
    lengths: tuple[Any, ...] = (math.nan,) * parts.npartitions
    if size is not None:
        check_size(NUMPY, size, "this function")
        heads = All(each(_head, parts, size))
        parts, lengths = each(_fit, heads, None if axis is None else 0, size, fill_value), (size,)
    if isinstance(empty, Marked):  # `unique` keeps a subclass
        parts, empty = each(np.asarray, parts), np.asarray(empty)
    result = as_array(parts, (lengths, *((length,) for length in empty.shape[1:])), empty)
    return result if axis is None else da.moveaxis(result, 0, axis)


def _head(part: Array, size: int) -> Array:
    return part[: min(size, part.shape[0]), ...]


def _fit(
    heads: list[Array], axis: int | None, size: int, fill: Any | Callable[[Array], Any]
) -> Array:
    values = pieces.concat(heads)
    layout = _ops.SetRequest(axis, size, fill(values) if callable(fill) else fill)
    return _ops.resized(values, layout)
