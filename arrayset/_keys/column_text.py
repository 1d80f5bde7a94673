"""Text that lies in a buffer, read as words with no Python string made."""

from __future__ import annotations

from functools import cache
from itertools import repeat

import numpy as np

from .._backends import NUMPY
from .._inputs import BYTES, Column, LogicalType, Text
from .._plan import encoding as plan
from .engine import KeyEngine
from .stream import Keys, Stream

_WORD_BYTES = 8
TOO_LONG = 255  # the length byte of a string that does not fit in a row
_UNKNOWN = (1 << 56) - 1  # the code of a long string that is none of the known
_LAST_BYTE_SHIFT = 56  # the last byte of a little-endian word is its most significant


class TextEncoder:
    """Turns each string into a row of words: its bytes, then zeros, and last a byte for its length.

    The width suits the known strings. Those far longer than the rest are numbered by a dict, and
    their rows hold that number in place of their bytes.
    """

    def __init__(self, engine: KeyEngine, known: Text) -> None:
        self.engine = engine
        longest = int(known.lengths.max(initial=0))
        self.width = _longest_to_fit(known, longest) // _WORD_BYTES + 1  # with room for the length
        self.row_bytes = _WORD_BYTES * self.width
        self.long_codes: dict[bytes, int] = {}
        if longest >= self.row_bytes:
            self.learn_long_strings(known)

    def learn_long_strings(self, known: Text) -> None:
        """Give a code to each that has none yet."""
        for piece in known[known.lengths >= self.row_bytes].pieces():
            self.long_codes.setdefault(piece, len(self.long_codes))

    def __call__(self, text: Text) -> np.ndarray:
        words = self.engine.padded_rows(text, self.row_bytes)
        if self.long_codes:
            self._add_long_codes(words, text, np.flatnonzero(text.lengths >= self.row_bytes))
        return words.astype(np.int64, copy=False)

    def decode(self, words: np.ndarray) -> list[bytes]:
        """Return the bytes of the strings whose rows these are."""
        data = words.astype("<i8", copy=False).view(np.uint8).reshape(-1)
        lengths = data[self.row_bytes - 1 :: self.row_bytes].astype(np.int64)
        long = np.flatnonzero(lengths == TOO_LONG)
        lengths[long] = 0
        pieces = Text(data, np.arange(0, len(data), self.row_bytes), lengths).pieces()
        long_strings = list(self.long_codes)
        for position, code in zip(long.tolist(), (words[long, 0] & _UNKNOWN).tolist(), strict=True):
            pieces[position] = long_strings[code]
        return pieces

    def _add_long_codes(self, words: np.ndarray, text: Text, positions: np.ndarray) -> None:
        """Write the codes of the long strings at `positions` into their first words."""
        if not len(positions):
            return
        codes = map(self.long_codes.get, text[positions].pieces(), repeat(_UNKNOWN))
        words[positions, 0] |= np.fromiter(codes, np.int64, len(positions))


def padded_rows(text: Text, row_bytes: int) -> np.ndarray:
    """Return a row of little-endian words for each string. One that is too long keeps no byte."""
    byte_masks, length_tags = _masks_and_tags(row_bytes)
    lengths = np.minimum(text.lengths, row_bytes, dtype=np.intp)
    words = text.windows(row_bytes).view("<i8")
    words &= NUMPY.take(byte_masks, lengths)  # clears what follows each string
    words[:, -1] |= NUMPY.take(length_tags, lengths)
    return words


@cache
def _masks_and_tags(row_bytes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return two tables indexed by length, whose last entries serve all that are too long."""
    kept_count = np.arange(row_bytes + 1)[:, None] % row_bytes
    is_kept = kept_count > np.arange(row_bytes)
    length_bytes = np.array([*range(row_bytes), TOO_LONG], np.int64)
    return (is_kept * np.uint8(0xFF)).view("<i8"), length_bytes << _LAST_BYTE_SHIFT


def _longest_to_fit(text: Text, longest: int) -> int:
    """Return the length of the longest string, leaving out those far longer than the rest."""
    lengths = text.lengths
    if longest <= plan.longest_in_words(mean_length=0):
        return longest
    mean_length = int(lengths.sum(dtype=np.int64)) // max(len(text), 1)
    limit = min(plan.longest_in_words(mean_length), TOO_LONG - _WORD_BYTES)
    if longest <= limit:
        return longest
    return int(lengths.max(initial=0, where=lengths <= limit))


def from_objects(x: np.ndarray, *, binary: bool) -> tuple[Text, np.ndarray]:
    """Pack the objects that are strings, or with `binary` bytes. Also return where they are."""
    wanted = (bytes, bytearray) if binary else str
    is_text = np.fromiter(map(isinstance, x.tolist(), repeat(wanted)), bool, len(x))
    items = x[is_text].tolist()
    packed = from_bytes(items) if binary else from_strings(items)
    starts, lengths = np.zeros((2, len(x)), np.int64)
    starts[is_text], lengths[is_text] = packed.starts, packed.lengths
    return Text(packed.data, starts, lengths), is_text


def from_bytes(pieces: list[bytes]) -> Text:
    lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
    return Text(np.frombuffer(b"".join(pieces), np.uint8), lengths.cumsum() - lengths, lengths)


def from_strings(strings: list[str]) -> Text:
    """Pack strings as UTF-8. A lone surrogate is in no valid text, but must not raise."""
    return from_strings_without_nuls(strings) or from_bytes(
        list(map(str.encode, strings, repeat("utf-8"), repeat("surrogatepass")))
    )


def from_strings_without_nuls(strings: list[str]) -> Text | None:
    """Encode all at once, with NULs between them. None if there are none, or one holds a NUL."""
    data = np.frombuffer("\0".join(["", *strings, ""]).encode("utf-8", "surrogatepass"), np.uint8)
    (nuls,) = (data == 0).nonzero()
    if not strings or len(nuls) != len(strings) + 1:
        return None
    starts = nuls[:-1] + 1
    return Text(data, starts, nuls[1:] - starts)


def as_compared(text: Text, logical_type: LogicalType, context: LogicalType) -> Text:
    """Drop trailing NULs if the call has NumPy's fixed-width text, which cannot hold them."""
    fixed_width_kind = "S" if logical_type.kind == "bytes" else "U"
    if not context.has_fixed_text(fixed_width_kind):
        return text
    if not text.ends_in_nul().any():
        return text
    return from_bytes([piece.rstrip(b"\0") for piece in text.pieces()])


def ranks(engine: KeyEngine, text: Text) -> np.ndarray:
    """Return the rank of each string among the distinct ones."""
    to_words = TextEncoder(engine, text)
    stream = Stream(
        NUMPY,
        Column(text, BYTES),
        (len(text),),
        lambda part: Keys(to_words(part.values)),
        words_per_element=to_words.width,
    )
    representatives = engine.representatives(stream)
    distinct = np.flatnonzero(representatives == np.arange(len(text)))

    pieces = text[distinct].pieces()
    order = sorted(range(len(pieces)), key=pieces.__getitem__)  # UTF-8 sorts as its code points do
    rank_at = np.empty(len(text), np.int64)  # filled only at the representatives
    rank_at[distinct[order]] = np.arange(len(pieces))

    return NUMPY.take(rank_at, representatives)
