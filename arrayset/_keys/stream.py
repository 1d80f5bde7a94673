"""Keys, and streams that make them from an array one block at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .._backends import Backend
from .._blocks import Block, split
from .._dtypes import Array, Number
from .masks import both


class Keys(NamedTuple):
    """Values as an engine sees them: signed integers for which `==` is right, and a mask."""

    words: Array  # shape (n,), or (n, width) for values that need several
    valid: Array = None  # False for values that match nothing; None if there are none


class Coding(NamedTuple):
    """How real numbers become keys, as data that an engine can hand to a kernel."""

    source: Number
    target: Number  # values that it cannot hold exactly are not valid
    ordered: bool = False  # the words sort as the values do
    merge_nans: bool = False  # all NaNs get one word, the largest
    strike_nans: bool = False  # NaNs are not valid


class Stream:
    """Elements of an array, encoded one block at a time.

    Elements span the axes of `shape`; one more axis, if there is one, holds their rows.
    """

    __slots__ = (
        "array",
        "b",
        "block_size",
        "coding",
        "encode",
        "makes_new_words",
        "shape",
        "size",
        "valid",
    )

    def __init__(
        self,
        b: Backend,
        array: Array,
        shape: tuple[int, ...],
        encode: Callable[[Array], Keys] = Keys,
        valid: Array = None,
        words_per_element: int = 1,
        coding: Coding | None = None,
    ) -> None:
        self.b = b
        self.array = array
        self.shape = shape
        self.size = math.prod(shape)
        self.encode = encode
        self.valid = valid
        self.block_size = b.block // words_per_element or 1
        self.coding = coding  # what `encode` does, if the elements are real numbers
        self.makes_new_words = False  # if so, whoever reads them may overwrite them

    @classmethod
    def of(cls, b: Backend, keys: Keys) -> Stream:
        """A stream of keys that have been made already."""
        return cls(b, keys.words, keys.words.shape[:1], valid=keys.valid)

    @property
    def has_rows(self) -> bool:
        return bool(self.array.ndim > len(self.shape))

    def blocks(self) -> Sequence[Block]:
        return split(self.shape, self.block_size)

    def read(self, block: Block | None = None) -> Keys:
        """The keys of one block, or of all elements, flattened."""
        array, valid, size = self.array, self.valid, self.size
        if block is not None and block.where[0] is not ...:
            array = array[block.where]
            valid = None if valid is None else valid[block.where]
            size = block.stop - block.start
        if self.b.sharded:
            array = self.b.gathered(array)
        if len(self.shape) != 1:
            array = self.b.reshape(array, (size, *self.array.shape[len(self.shape) :]))
        keys = self.encode(array)
        if valid is None:
            return keys
        return Keys(keys.words, both(keys.valid, self.b.reshape(valid, (size,))))

    def pick(self, positions: Array) -> Keys:
        """The keys at some positions of a flat stream without a mask."""
        return self.encode(self.b.take(self.array, positions))

    def flattened(self) -> Stream:
        """The same elements along one axis; this copies what is not contiguous."""
        shape = (self.size, *self.array.shape[len(self.shape) :])
        valid = None if self.valid is None else self.b.reshape(self.valid, (self.size,))
        return self._over(self.b.reshape(self.array, shape), (self.size,), valid)

    def over_shard(self, array: Array, valid: Array) -> Stream:
        """The stream of a part of `array` and of `valid`."""
        return self._over(array, array.shape[: len(self.shape)], valid)

    def in_memory_order(self) -> Stream:
        """The transposed stream if that is faster to walk, else this one."""
        if self.has_rows or not self.b.is_fortran(self.array):
            return self
        valid = None if self.valid is None else self.valid.T
        return self._over(self.array.T, self.shape[::-1], valid)

    def _over(self, array: Array, shape: tuple[int, ...], valid: Array) -> Stream:
        stream = Stream(self.b, array, shape, self.encode, valid, coding=self.coding)
        stream.block_size = self.block_size
        stream.makes_new_words = self.makes_new_words
        return stream
