"""A sort for processors on which NumPy partitions slowly, but sorts short rows fast.

AMD's Zen 4 is one: it runs the AVX-512 instruction that partitions in microcode.
"""

from __future__ import annotations

import timeit
from collections.abc import Callable
from functools import cache

import numpy as np

_ROW = 256  # NumPy sorts so many words without partitioning them
_LEAST, _MOST = 1 << 12, 1 << 19  # fewer do not repay the calls, and more outgrow the cache


def suits(words: np.ndarray) -> bool:
    is_wide = words.ndim == 1 and words.dtype.kind == "i" and words.itemsize > 2
    return is_wide and _LEAST <= len(words) <= _MOST and beats_quicksort()


@cache
def beats_quicksort() -> bool:
    """Timed once, in a few milliseconds: no feature flag tells such a processor apart."""
    words = np.arange(1 << 13, dtype=np.int64) ** 2 * 0x2545F4914F6CDD1D

    def seconds(function: Callable[[np.ndarray], None]) -> float:
        return min(timeit.repeat(lambda: function(words.copy()), number=1, repeat=3))

    return 1.5 * seconds(sort) < seconds(np.ndarray.sort)


def sort(words: np.ndarray) -> None:
    """In place: by the leading 16 bits of the words' range, and then within what ties there."""
    if len(words) < _LEAST:
        words.sort()
        return
    low, high = int(words.min()), int(words.max())
    shift = max((high - low).bit_length() - 16, 0)
    scratch = words - low  # it may wrap, but only above the bits that are kept
    scratch >>= shift
    digits = scratch.astype(np.uint16)
    order = digits.argsort(stable=True)  # a radix sort
    words[:] = words.take(order, out=scratch, mode="wrap")
    if not shift:
        return
    # A tie of up to half a row lies within a row of one of these two passes.
    for part in (words, words[_ROW // 2 :]):
        part[: len(part) // _ROW * _ROW].reshape(-1, _ROW).sort()
    words[-_ROW:].sort()
    if len(descents := (words[1:] < words[:-1]).nonzero()[0]):
        digits = digits.take(order)
        tied = digits.take(descents)
        tied = tied[np.diff(tied, prepend=~tied[:1]) != 0]
        edges = (digits.searchsorted(tied, side).tolist() for side in ("left", "right"))
        for start, stop in zip(*edges, strict=True):
            sort(words[start:stop])
