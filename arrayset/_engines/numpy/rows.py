"""Rows of words. Most wide rows differ in their first column, and then the rest need no sort."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..._backends import NUMPY
from ..._core import Engine, Fields
from ..._core.rows import fold, ranks
from ..._dtypes import Array
from ..._inputs import Operand
from ..._keys import Keys, Ordering, Stream, ordering
from ..._plan.grouping import ranks_by_first_column
from .unique import is_plain


def as_single_words(engine: Engine, stream: Stream) -> Stream:
    """A flat stream of one word an element."""
    stream = stream.flattened()
    # A large stream of single words stays as it is, to be encoded block by block.
    if stream.size > stream.block_size and has_single_words(stream):
        return stream
    return Stream.of(NUMPY, Keys(fold(engine, stream.read().words, may_read=True)))


def has_single_words(flat: Stream) -> bool:
    return bool(flat.pick(NUMPY.arange(0)).words.ndim == 1)


def ranks_by_first_word(engine: Engine, words: Array) -> Array:
    """One rank for each row, if rows with equal first words are equal; else ranks for each word."""
    first_words = Stream.of(NUMPY, Keys(words[:, 0].copy()))
    groups = engine.group(first_words, Fields(first=True, inverse=True))
    first_of_group = NUMPY.take(words, NUMPY.take(groups.first, groups.inverse))
    if np.array_equal(first_of_group, words):
        return groups.inverse
    return np.concatenate([groups.inverse[None, :], ranks(engine, words[:, 1:].T)]).T


def ordering_by_first_column(engine: Engine, rows: Operand, *, equal_nan: bool) -> Ordering | None:
    """Order wide rows by their first values, and read further only those that tie there."""
    if len(rows.shape) != 1 or not ranks_by_first_column(rows.width, rows.size):
        return None
    if not is_plain(rows) or rows.mask is not None:
        return None
    first_column = replace(rows, array=rows.array[:, :1], row_shape=(1,))
    first_keys = ordering(engine, first_column, equal_nan=True).stream
    groups = engine.group(first_keys, Fields(inverse=True, counts=True))
    tied = NUMPY.nonzero(NUMPY.take(groups.counts, groups.inverse) > 1)
    if not ranks_by_first_column(rows.width, rows.size, len(tied)):
        return None
    words = groups.inverse * rows.size
    tied_keys = ordering(engine, rows.taken(tied), equal_nan=equal_nan).stream
    words[tied] += engine.group(tied_keys, Fields(inverse=True)).inverse
    return Ordering(Stream.of(NUMPY, Keys(words)), None)
