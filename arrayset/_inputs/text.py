"""Strings and bytes as stretches of one buffer."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from .._dtypes import OBJECT, object_array
from .._plan.encoding import longest_in_words, pads_too_much
from .logical_type import LogicalType

_CHARACTER_BYTES = 4  # in NumPy's fixed-width strings
_FEW_STRINGS = 128  # fewer are faster to decode one by one
_LONGEST_AT_ONCE = 128  # and so are those of more bytes
_STRINGS_AT_ONCE = 1 << 13


@dataclass(eq=False)
class Text:
    """Strings or bytes, each a stretch of `data`. The stretches may overlap or leave gaps."""

    data: np.ndarray  # bytes
    starts: np.ndarray
    lengths: np.ndarray

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, where: Any) -> Text:
        return Text(self.data, self.starts[where], self.lengths[where])

    def pieces(self) -> list[bytes]:
        """Return the bytes of each string."""
        memory = self.data.data
        starts = self.starts.tolist()
        stops = (self.starts + self.lengths).tolist()
        return [memory[start:stop].tobytes() for start, stop in zip(starts, stops, strict=True)]

    def windows(self, size: int) -> np.ndarray:
        """Return a row of `size` bytes from the start of each string, whatever its length."""
        return self.windows_within(size, readable=len(self.data) - self.starts)

    def windows_within(self, size: int, readable: np.ndarray) -> np.ndarray:
        """Do what `windows` does, but read only so many bytes from each start."""
        is_cut = readable < size
        if is_cut.all():
            rows = np.zeros((len(self), size), np.uint8)
        else:
            # Item `i` of this view is the `size` bytes from `data[i]` on.
            every: Any = np.ndarray(len(self.data) - size + 1, f"V{size}", self.data, strides=(1,))
            if not is_cut.any():
                return every[self.starts].view(np.uint8).reshape(len(self), size)
            starts = np.where(is_cut, self.starts[is_cut.argmin()], self.starts)
            rows = every[starts].view(np.uint8).reshape(len(self), size)
        cut = np.flatnonzero(is_cut)
        row, column = np.nonzero(np.arange(size) < readable[cut, None])
        rows[cut[row], column] = self.data[self.starts[cut[row]] + column]
        return rows

    def as_stretches(self) -> Text:
        """Return text with `data` and `starts`. Only the strings' own bytes may be read there."""
        return self

    def ends_in_nul(self) -> np.ndarray:
        """Flag the strings whose last byte is zero."""
        if not len(self.data):
            return np.zeros(len(self), bool)
        # Where `intp` has 32 bits, `take` may refuse wider positions.
        last_positions = (self.starts + np.maximum(self.lengths, 1) - 1).astype(np.intp, copy=False)
        last_bytes = self.data.take(last_positions, mode="clip")
        return (last_bytes == 0) & (self.lengths > 0)

    def fixed_dtype(self) -> np.dtype[Any]:
        """Return NumPy's string dtype if it holds these without loss or waste, or else object."""
        if not len(self):
            return np.dtype("U1")
        longest = _CHARACTER_BYTES * int(self.lengths.max())
        total = _CHARACTER_BYTES * int(self.lengths.sum(dtype=np.int64))
        if self.ends_in_nul().any() or pads_too_much(len(self), longest, total):
            return OBJECT
        return np.dtype(f"U{max(1, self._most_characters())}")

    def _most_characters(self) -> int:
        """Count the characters of the longest string, decoding as few strings as possible."""
        (most_bytes,) = _as_strings(self[self.lengths.argmax(0, keepdims=True)])
        # A string has no more characters than bytes, so only these can be longer.
        rivals = _as_strings(self[self.lengths > len(most_bytes)])
        return max([len(most_bytes), *map(len, rivals)])


def _as_bytes(text: Text) -> np.ndarray:
    return object_array(text.pieces())


def _as_strings(text: Text) -> np.ndarray:
    starts = range(0, len(text), _STRINGS_AT_ONCE)
    parts = (_decoded(text[start : start + _STRINGS_AT_ONCE]) for start in starts)
    return np.fromiter(chain.from_iterable(parts), object, len(text))


def _decoded(text: Text) -> Iterable[str]:
    """Decode all in one piece, with NULs between them, unless that would fail or cost more."""
    lengths = text.lengths
    longest = int(lengths.max())
    limit = min(longest_in_words(int(lengths.sum(dtype=np.int64)) // len(text)), _LONGEST_AT_ONCE)
    if len(text) >= _FEW_STRINGS and longest <= limit:
        rows = text.windows(longest + 1)
        rows[np.arange(len(text)), lengths] = 0
        is_kept = np.arange(longest + 1, dtype=lengths.dtype) <= lengths[:, None]
        strings = rows[is_kept][:-1].tobytes().decode().split("\0")
        if len(strings) == len(text):  # none holds a NUL
            return strings
    return map(bytes.decode, text.pieces())


BYTES = LogicalType("bytes", _as_bytes)
STRING = LogicalType("string", _as_strings)  # in UTF-8
