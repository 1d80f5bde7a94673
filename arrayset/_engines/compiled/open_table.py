"""The general hash table as one that grows, and so numbers keys in order of arrival."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..._backends import NUMPY
from ..._core.probes.common import position_dtype
from ..._core.probes.open_table import OpenTable
from ..._dtypes import Array
from ..._plan.compiled import grown_room
from . import bucket_loops
from .buckets import Buckets
from .probe import Dtypes, contiguous
from .rows import RowHash

_ATTEMPTS = 8


class GrowingBuckets(OpenTable):
    """Making one loads its loops, which may fail."""

    def __init__(
        self, like: Array, encode: Callable[[Array], Array], *, room: int = 0, elements: int = 0
    ) -> None:
        """It starts with `room` for so many keys, and suits the adding of so many `elements`."""
        super().__init__(NUMPY, like, encode)
        self.elements = elements
        no_words = encode(self.values)
        self.row_hash = RowHash() if no_words.ndim == 2 else None
        self.word_dtype = np.promote_types(self._hashes(no_words).dtype, np.int32)
        self.is_built = False  # also after an error
        self._plan_room(grown_room(0, room))

    def find(self, words: Array) -> Array:
        positions = np.empty(len(words), np.int64)
        self.find_into(words, positions)
        return positions

    def find_into(self, words: Array, positions: Array) -> None:
        if not self.count:
            positions[:] = -1
            return
        if not self.is_built:
            self._build()
        self.buckets.find_into(self._hashes(words), positions)
        self._strike_unequal(words, positions)

    def add_into(self, values: Array, positions: Array) -> Array:
        count_before = self.count
        for _ in range(_ATTEMPTS):
            new = self._try_to_add(values, positions)
            if new is not None:
                return new
            self._forget_all_but(count_before)
            if self.row_hash is not None:
                self.row_hash = RowHash()
        raise RuntimeError("the keys have changed while they were being read")

    def _forget_all_but(self, count: int) -> None:
        self.count, self.is_built = count, False

    def _try_to_add(self, values: Array, positions: Array) -> Array | None:
        """None if a segment has filled up or two rows share a hash, which is all but impossible."""
        words = self.encode(values)
        hashes = self._hashes(words)
        new = np.empty(len(values), np.int64)
        done = added = 0
        if not self.count:  # a table needs a first member, as its filler
            self._reserve(1)
            self.values[0] = values[0]
            new[0] = positions[0] = 0
            self.count = done = added = 1
        while True:
            if not self.is_built:
                self._build()
            buckets = self.buckets
            free_room = buckets.room - self.count
            places = new[added : added + free_room]
            more_done, more_added = self._number(
                hashes[done:],
                buckets.multiplier,
                buckets.filler,
                buckets.slots,
                buckets.positions,
                self.count,
                positions[done:],
                places,
            )
            if more_added < 0:
                return None
            if more_added:
                self._store(values, places[:more_added], done)
            done += more_done
            added += more_added
            if done == len(values):
                break
            self._plan_room(grown_room(self.count, self.count + 1, self.elements))
        return None if self._strike_unequal(words, positions) else new[:added]

    def _strike_unequal(self, words: Array, positions: Array) -> int:
        """Write -1 where a row shares only its hash with a member, and count those."""
        if self.row_hash is None:
            return 0
        return self.row_hash.strike_unequal(words, self._words(), positions)

    def _store(self, values: Array, places: Array, offset: int) -> None:
        """Append the values at `places`, which are first moved on by `offset`."""
        if offset:
            places += offset
        stop = self.count + len(places)
        if stop > len(self.values):
            self._reserve(self.buckets.room)
        if values.flags.c_contiguous:
            values.take(places, 0, out=self.values[self.count : stop], mode="clip")
        else:  # `take` would copy all of them first
            self.values[self.count : stop] = values[places]
        self.count = stop

    def _plan_room(self, room: int) -> None:
        """Drop the table, and load the loops of one for so many keys."""
        dtypes = Dtypes(self.word_dtype, NUMPY.native_dtype(position_dtype(room)))
        self.is_built = False
        self._number = bucket_loops.number.load(*dtypes)
        self.buckets = Buckets(dtypes, self.elements, room)

    def _build(self) -> None:
        while not self.buckets.build(self._hashes(self._words())):
            self._plan_room(2 * self.buckets.room)
        self.is_built = True

    def _words(self) -> Array:
        return self.encode(self.values[: self.count])

    def _hashes(self, words: Array) -> Array:
        """What the table holds: the hashes of rows, and single words themselves."""
        if self.row_hash is not None:
            return self.row_hash(words)
        return contiguous(words if words.itemsize >= 4 else words.astype(np.int32))
