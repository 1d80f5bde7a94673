"""Copies of a column's values that share no memory with their source, and hold no more of it.

What was read may be a view of a library's buffers, which NumPy can write to. It may also hold the
text of other rows, and unused categories.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .coded import Coded
from .column import Column
from .nested import Fields, Lists, positions_in, starts_end_to_end
from .text import Text

_SPARE_BYTES = 16  # for each string, that a buffer may waste and still be copied whole
_STRINGS_AT_ONCE = 1 << 12
_LONGEST_TO_GATHER = 64  # bytes on average; a gather makes a position for each byte


def compacted(x: Any) -> Any:
    if isinstance(x, Column):
        nulls = None if x.nulls is None else x.nulls.copy()
        return replace(x, values=compacted(x.values), nulls=nulls)
    if isinstance(x, Coded):
        return _compacted_codes(x)
    if isinstance(x, Fields):
        return Fields(tuple(map(compacted, x.columns)))
    if isinstance(x, Lists):
        items = compacted(x.items[positions_in(x.starts, x.lengths)])
        return Lists(items, starts_end_to_end(x.lengths), x.lengths.copy())
    return _compacted_text(x) if isinstance(x, Text) else np.array(x)


def _compacted_codes(x: Coded) -> Coded:
    if len(x) >= len(x.categories):
        return Coded(x.codes.copy(), compacted(x.categories), x.are_distinct)
    is_used = np.zeros(len(x.categories), bool)
    is_used[x.codes if len(x) else 0] = True  # a category says what an empty column holds
    codes = (np.cumsum(is_used) - 1)[x.codes]
    return Coded(codes, compacted(x.categories[np.flatnonzero(is_used)]), x.are_distinct)


def _compacted_text(x: Text) -> Text:
    if type(x) is Text and len(x.data) <= x.lengths.sum(dtype=np.int64) + _SPARE_BYTES * len(x):
        return Text(x.data.copy(), x.starts.copy(), x.lengths.copy())
    parts = (x[start : start + _STRINGS_AT_ONCE] for start in range(0, len(x), _STRINGS_AT_ONCE))
    data = np.concatenate([np.empty(0, np.uint8), *map(_bytes_end_to_end, parts)])
    return Text(data, starts_end_to_end(x.lengths), x.lengths.copy())


def _bytes_end_to_end(text: Text) -> np.ndarray:
    if text.lengths.mean() > _LONGEST_TO_GATHER:
        return np.frombuffer(b"".join(text.pieces()), np.uint8)
    text = text.as_stretches()
    return text.data[positions_in(text.starts, text.lengths)]
