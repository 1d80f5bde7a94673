"""Compare with a handful of members."""

from __future__ import annotations

import numpy as np

from ..._dtypes import Array
from .loading import answers, kernel, reads
from .probe import CompiledProbe, Dtypes


class VectorComparison(CompiledProbe):
    """For flags only, and at most eight members."""

    def __init__(self, dtypes: Dtypes) -> None:
        super().__init__(dtypes)
        self._compare = compare.load(dtypes.words)

    def build(self, members: Array) -> bool:
        self.members = np.resize(members, 4 if len(members) <= 4 else 8)  # with repeats
        return True

    def find_into(self, words: Array, out: Array) -> None:
        self._compare(words, self.members, out)


@kernel(lambda word, position: (reads(word), reads(word), answers(position)))
def compare(words: Array, members: Array, out: Array) -> None:
    """With the members in registers, the loops over the words become vector instructions."""
    a, b, c, d = members[:4]
    if members.size == 4:
        for i in range(words.size):
            word = words[i]
            out[i] = (word == a) | (word == b) | (word == c) | (word == d)
    else:
        e, f, g, h = members[4:]
        for i in range(words.size):
            word = words[i]
            in_first_half = (word == a) | (word == b) | (word == c) | (word == d)
            out[i] = in_first_half | (word == e) | (word == f) | (word == g) | (word == h)
