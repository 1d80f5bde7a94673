"""Strings and bytes as stretches of one buffer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._dtypes import OBJECT
from .._plan.encoding import pads_too_much
from .logical_type import LogicalType
from .packed import objects

_CHARACTER_BYTES = 4  # in NumPy's fixed-width strings


@dataclass(eq=False)
class Text:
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

    def ends_in_nul(self) -> np.ndarray:
        """Flag the strings whose last byte is zero."""
        if not len(self.data):
            return np.zeros(len(self), bool)
        # Where `intp` has 32 bits, `take` may refuse wider positions.
        last_positions = (self.starts + self.lengths - 1).astype(np.intp, copy=False)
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
    return objects(text.pieces())


def _as_strings(text: Text) -> np.ndarray:
    return objects(map(bytes.decode, text.pieces()))


BYTES = LogicalType("bytes", _as_bytes)
STRING = LogicalType("string", _as_strings)  # in UTF-8
