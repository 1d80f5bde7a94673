"""Columns in the form that they are kept in. Each stands for a NumPy array that is seldom made."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from .._dtypes import OBJECT
from .._plan.encoding import pads_too_much

_EXACT_IN_FLOATS = 2**53  # no integer below this size shares its float64 with another
_FIRST_FEW = 256  # values that are looked at before a pass over all
_CHARACTER_BYTES = 4  # in NumPy's fixed-width strings


class Packed:
    """A stand-in for a NumPy array. It can be sliced and gathered; anything else unpacks it."""

    dtype: np.dtype[Any]
    flags = SimpleNamespace(c_contiguous=False)  # so that it is gathered by indexing

    def __len__(self) -> int:
        raise NotImplementedError

    def __getitem__(self, where: Any) -> Any:
        raise NotImplementedError

    def unpack(self) -> np.ndarray:
        """Make the NumPy array that this stands for."""
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self),)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.unpack(), dtype)

    def astype(self, dtype: Any, copy: bool = True) -> np.ndarray:
        return self.unpack().astype(dtype, copy=copy)

    def reshape(self, shape: Any) -> Any:
        is_same = self.ndim == 1 and shape in (-1, (-1,), self.shape)
        return self if is_same else self.unpack().reshape(shape)


@dataclass(eq=False)
class Nullable(Packed):
    """Integers, bools or times with nulls or a zone, which NumPy holds as floats or objects."""

    values: np.ndarray  # arbitrary at nulls
    nulls: np.ndarray | None
    dtype: np.dtype[Any]  # of the unpacked array
    null: Any = np.nan  # how results spell a null
    box: Callable[[np.ndarray], np.ndarray] | None = None  # makes objects of times
    zoned: bool = False  # the times are instants, counted in UTC

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, where: Any) -> Nullable:
        return replace(self, values=self.values[where], nulls=_nulls_at(self.nulls, where))

    def unpack(self) -> np.ndarray:
        if self.nulls is None:
            return self.box(self.values) if self.box else self.values.astype(self.dtype)
        result = np.full(len(self), self.null, self.dtype)
        valid = ~self.nulls
        result[valid] = replace(self, values=self.values[valid], nulls=None).unpack()
        return result


@dataclass(eq=False)
class Text(Packed):
    """Strings as stretches of one buffer."""

    data: np.ndarray  # bytes
    starts: np.ndarray
    lengths: np.ndarray  # 0 at nulls
    nulls: np.ndarray | None
    binary: bool  # bytes, not UTF-8
    null: Any = None
    dtype = OBJECT

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, where: Any) -> Text:
        return Text(
            self.data,
            self.starts[where],
            self.lengths[where],
            _nulls_at(self.nulls, where),
            self.binary,
            self.null,
        )

    def pieces(self) -> list[bytes]:
        """Return the bytes of each string. Those of a null are empty."""
        memory = self.data.data
        starts = self.starts.tolist()
        stops = (self.starts + self.lengths).tolist()
        return [memory[start:stop].tobytes() for start, stop in zip(starts, stops, strict=True)]

    def unpack(self) -> np.ndarray:
        pieces = self.pieces()
        result = objects(pieces if self.binary else map(bytes.decode, pieces))
        return result if self.nulls is None else with_nulls(result, self.nulls, self.null)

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
        (most_bytes,) = self[self.lengths.argmax(0, keepdims=True)].unpack()
        # A string has no more characters than bytes, so only these can be longer.
        rivals = self[self.lengths > len(most_bytes)].unpack()
        return max([len(most_bytes), *map(len, rivals)])


@dataclass(eq=False)
class Coded(Packed):
    """Values given by their positions in `categories`, where -1 is the last.

    The categories may repeat, may hold nulls, and may be packed themselves.
    """

    codes: np.ndarray
    categories: Any

    def __post_init__(self) -> None:
        self.dtype = self.categories.dtype

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, where: Any) -> Coded:
        return Coded(self.codes[where], self.categories)

    def unpack(self) -> np.ndarray:
        if len(self) < len(self.categories):  # unpack whichever are fewer
            return np.asarray(self.categories[self.codes])
        return np.asarray(self.categories)[self.codes]


def objects(values: Any) -> np.ndarray:
    """Return a flat object array of the values. `np.array` would take tuples apart."""
    return np.fromiter(values, dtype=object)


def _nulls_at(nulls: np.ndarray | None, where: Any) -> np.ndarray | None:
    return None if nulls is None else nulls[where]


def with_nulls(values: Any, nulls: np.ndarray, null: Any) -> Any:
    """Return the values, with a null also wherever `nulls` is set.

    A null is spelled NaN among numbers, NaT among NumPy's times, and `null` among anything else.
    """
    if isinstance(values, (Nullable, Text)) and values.nulls is not None:
        nulls = nulls | values.nulls
    if isinstance(values, Nullable):
        return replace(values, nulls=nulls)
    if isinstance(values, Text):
        return replace(values, nulls=nulls, lengths=np.where(nulls, 0, values.lengths), null=null)

    values = np.asarray(values)
    kind = values.dtype.kind
    if kind == "b":
        return Nullable(values, nulls, OBJECT, null)
    if kind in "iu":
        return Nullable(values, nulls, np.dtype(float) if _fit_floats(values, nulls) else OBJECT)
    if kind in "OSU":
        result = values.astype(object)
        result[nulls] = null
    else:
        result = values.astype(values.dtype)
        result[nulls] = "NaT" if kind in "Mm" else np.nan
    return result


def _fit_floats(integers: np.ndarray, nulls: np.ndarray) -> bool:
    """Whether float64 holds every integer that is not null."""
    if integers.itemsize < 8 or not integers.size:
        return True
    # Where they do not fit, the first few usually show it.
    for part in (slice(_FIRST_FEW), slice(None)):
        some = integers[part]
        if some.min() > -_EXACT_IN_FLOATS and some.max() < _EXACT_IN_FLOATS:
            continue
        valid = some[~nulls[part]]
        if ((valid >= _EXACT_IN_FLOATS) | (valid <= -_EXACT_IN_FLOATS)).any():
            return False
    return True


def from_codes(codes: np.ndarray, categories: Any, *, has_nulls: bool, null: Any) -> Any:
    """Return the column that codes and their categories stand for. The code -1 is a null."""
    if not has_nulls:
        return Coded(codes, categories)
    count = len(categories)
    if count == 0:  # every value is null
        if categories.dtype == OBJECT:
            return np.full(len(codes), null, object)
        return np.full(len(codes), np.nan)
    # The first category is repeated at the end, where -1 points, and is made a null there.
    positions = np.arange(count + 1)
    extended = categories[positions % count]
    return Coded(codes, with_nulls(extended, positions == count, null))
