"""Compare with a handful of members, four at a time."""

from __future__ import annotations

from ..._dtypes import Array
from .loading import answers, kernel, reads
from .probe import CompiledProbe, Dtypes


class VectorComparison(CompiledProbe):
    """For flags only."""

    def __init__(self, dtypes: Dtypes) -> None:
        super().__init__(dtypes)
        self._compare = compare.load(dtypes.words)

    def build(self, members: Array) -> bool:
        self.members = members
        return True

    def find_into(self, words: Array, out: Array) -> None:
        self._compare(words, self.members, out)


@kernel(lambda word, position: (reads(word), reads(word), answers(position)))
def compare(words: Array, members: Array, out: Array) -> None:
    """With the members in registers, the loops over the words become vector instructions."""
    last = members.size - 1
    for start in range(0, members.size, 4):
        a = members[start]
        b = members[min(start + 1, last)]
        c = members[min(start + 2, last)]
        d = members[min(start + 3, last)]
        if start == 0:
            for i in range(words.size):
                word = words[i]
                out[i] = (word == a) | (word == b) | (word == c) | (word == d)
        else:
            for i in range(words.size):
                word = words[i]
                out[i] |= (word == a) | (word == b) | (word == c) | (word == d)
