"""Text that lies in a buffer, read as words with no Python string made."""

from __future__ import annotations

from dataclasses import replace
from itertools import repeat

import numpy as np

from .._backends import NUMPY
from .._inputs import Text
from .._plan.encoding import longest_in_words
from .engine import KeyEngine
from .stream import Keys, Stream

_LONG = 255  # the length byte of a string that is too long for the words


class Words:
    """A row holds a string's bytes, then zeros, and in its last byte the length.

    The width suits the known strings. Those far longer than the rest are numbered by a dict.
    """

    def __init__(self, known: Text) -> None:
        lengths = known.lengths
        mean_length = int(lengths.sum(dtype=np.int64)) // max(len(known), 1)
        limit = min(longest_in_words(mean_length), _LONG - 8)
        longest = int(lengths.max(initial=0))
        self._long: dict[bytes, int] = {}
        if longest > limit:
            longest = int(lengths.max(initial=0, where=lengths <= limit))
        self.width = longest // 8 + 1
        size = self._size = 8 * self.width
        if lengths.max(initial=0) >= size:
            distinct = dict.fromkeys(known[lengths >= size].pieces())
            self._long = dict(zip(distinct, range(len(distinct)), strict=True))
        # By length: the bytes to keep. Too long a string keeps none, and so matches no short one.
        kept = np.arange(size + 1)[:, None] % size > np.arange(size)
        self._masks = (kept * np.uint8(255)).view("<i8")
        self._tags = np.array([*range(size), _LONG], np.int64) << 56

    def __call__(self, text: Text) -> np.ndarray:
        lengths = np.minimum(text.lengths, self._size, dtype=np.intp)
        words = self._windows(text).view("<i8").reshape(len(text), self.width)
        words &= NUMPY.take(self._masks, lengths)
        words[:, -1] |= NUMPY.take(self._tags, lengths)
        if self._long and len(long := np.flatnonzero(lengths == self._size)):
            codes = map(self._long.get, text[long].pieces(), repeat(len(self._long)))
            words[long, 0] |= np.fromiter(codes, np.int64, len(long))
        return words.astype(np.int64, copy=False)

    def _windows(self, text: Text) -> np.ndarray:
        """So many bytes from each start; those near the end come from a padded copy."""
        size, starts = self._size, text.starts
        edge = max(len(text.data) - size, 0)
        tail = np.concatenate([text.data[edge:], np.zeros(size, np.uint8)])
        if not edge:
            return _windows_of(tail, size)[starts]
        if starts.max(initial=0) <= edge:
            return _windows_of(text.data, size)[starts]
        found = _windows_of(text.data, size)[np.minimum(starts, edge)]
        late = np.flatnonzero(starts > edge)
        found[late] = _windows_of(tail, size)[starts[late] - edge]
        return found


def _windows_of(data: np.ndarray, size: int) -> np.ndarray:
    return np.ndarray(len(data) - size + 1, f"V{size}", data, strides=(1,))


def from_objects(x: np.ndarray, binary: bool) -> tuple[Text, np.ndarray]:
    """The objects that are bytes, or else strings; also return where they are."""
    values, wanted = x.tolist(), (bytes, bytearray) if binary else str
    exact = np.fromiter(map(isinstance, values, repeat(wanted)), bool, len(values))
    pieces = x[exact].tolist()
    if not binary:  # a lone surrogate is in no valid text, but must not raise
        pieces = list(map(str.encode, pieces, repeat("utf-8"), repeat("surrogatepass")))
    lengths = np.zeros(len(x), np.int64)
    lengths[exact] = np.fromiter(map(len, pieces), np.int64, len(pieces))
    data = np.frombuffer(b"".join(pieces), np.uint8)
    return Text(data, lengths.cumsum() - lengths, lengths, None, binary), exact


def without_trailing_nuls(text: Text) -> Text:
    if not len(ending := np.flatnonzero(text.ends_in_nul())):
        return text
    lengths = text.lengths.copy()
    lengths[ending] = [len(piece.rstrip(b"\0")) for piece in text[ending].pieces()]
    return replace(text, lengths=lengths)


def ranks(engine: KeyEngine, text: Text) -> np.ndarray:
    """Dense ranks, with nulls last. UTF-8 sorts as its code points do."""
    to_words = Words(text)
    stream = Stream(
        NUMPY, text, text.shape, lambda part: Keys(to_words(part)), words_per_element=to_words.width
    )
    chosen = engine.representatives(stream)
    distinct = np.flatnonzero(chosen == np.arange(len(text)))
    pieces = text[distinct].pieces()
    places = np.empty(len(text), np.int64)
    places[distinct[sorted(range(len(pieces)), key=pieces.__getitem__)]] = np.arange(len(pieces))
    found = NUMPY.take(places, chosen)
    return found if text.nulls is None else np.where(text.nulls, len(pieces), found)
