"""The few words that a set lacks, on the host."""

from __future__ import annotations

from ..._backends import NumpyBackend
from ..._blocks import Keys
from ..._dtypes import Array
from ..._plan.grouping import sieve_bits
from ..index import Index
from ..probes.hash import MULTIPLIERS, Level


class Sieve:
    """A `HashTable` passes on both rivals for a slot. Where nearly all words are members, it
    costs less to let one stay, and to pass on every word that is not the one in its slot.
    """

    def __init__(self, b: NumpyBackend, members: Array, elements: int) -> None:
        self.b, self.level = b, None
        self.rest = Index(b, Keys(members), elements, positions=False)
        if self.rest.plan.kind == "hash" and (bits := sieve_bits(len(members))):
            self.level = Level(MULTIPLIERS[-1], bits, b.xp.full(1 << bits, members[0]))
            b.scatter(self.level.table, self.level.slots(b, members), members)
            losers = b.take(members, _not_in_slot(b, self.level, members))
            self.rest = Index(b, Keys(losers), elements // 4, positions=False)
        self.rest.build()

    def misses(self, words: Array) -> Array:
        """The positions of the words that are no members."""
        b = self.b
        if self.level is None:
            return b.nonzero(~self.rest.find(Keys(words)))
        places = _not_in_slot(b, self.level, words)
        return b.compress(places, ~self.rest.find(Keys(b.take(words, places))))


def _not_in_slot(b: NumpyBackend, level: Level, words: Array) -> Array:
    return b.nonzero(b.take_over(level.table, level.slots(b, words)) != words)
