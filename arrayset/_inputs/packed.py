"""Columns in the form that they are kept in. Each stands for a NumPy array that is seldom made."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from .._dtypes import OBJECT
from .._plan.encoding import pads_too_much


class Packed:
    """Enough of an array to be sliced and gathered as it is; all else makes the NumPy array."""

    dtype: np.dtype[Any]
    flags = SimpleNamespace(c_contiguous=False)  # so that it is gathered by indexing

    def __len__(self) -> int:
        raise NotImplementedError

    def __getitem__(self, where: Any) -> Any:
        raise NotImplementedError

    def unpack(self) -> np.ndarray:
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
    """Integers, bools or times, where NumPy's own array would be floats or objects."""

    values: np.ndarray  # arbitrary at nulls
    nulls: np.ndarray | None
    dtype: np.dtype[Any]
    null: Any = np.nan  # how results spell a null
    box: Callable[[np.ndarray], np.ndarray] | None = None  # makes objects of times
    zoned: bool = False  # the times are instants, counted in UTC

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, where: Any) -> Nullable:
        return replace(self, values=self.values[where], nulls=_part(self.nulls, where))

    def unpack(self) -> np.ndarray:
        if self.nulls is None:
            return self.box(self.values) if self.box else self.values.astype(self.dtype)
        result = np.full(len(self), self.null, self.dtype)
        result[~self.nulls] = replace(self, values=self.values[~self.nulls], nulls=None).unpack()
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
        starts, lengths, nulls = self.starts[where], self.lengths[where], _part(self.nulls, where)
        return Text(self.data, starts, lengths, nulls, self.binary, self.null)

    def pieces(self) -> list[bytes]:
        data, bounds = self.data.data, (self.starts.tolist(), (self.starts + self.lengths).tolist())
        return [data[start:stop].tobytes() for start, stop in zip(*bounds, strict=True)]

    def unpack(self) -> np.ndarray:
        pieces = self.pieces()
        result = objects(pieces if self.binary else map(bytes.decode, pieces))
        return result if self.nulls is None else with_nulls(result, self.nulls, self.null)

    def ends_in_nul(self) -> np.ndarray:
        if not len(self.data):
            return np.zeros(len(self), bool)
        last = self.data.take(self.starts + self.lengths - 1, mode="clip")
        return (last == 0) & (self.lengths > 0)

    def fixed_dtype(self) -> np.dtype[Any]:
        """NumPy's fixed-width strings, if they hold these without loss or waste."""
        if not len(self):
            return np.dtype("U1")
        sizes = 4 * int(self.lengths.max()), 4 * int(self.lengths.sum())
        if self.ends_in_nul().any() or pads_too_much(len(self), *sizes):
            return OBJECT
        most = len(self[self.lengths.argmax(0, keepdims=True)].unpack()[0])  # in characters
        return np.dtype(f"U{max([1, most, *map(len, self[self.lengths > most].unpack())])}")


@dataclass(eq=False)
class Coded(Packed):
    """Positions in an array of values, which may repeat and may hold nulls. -1 is the last."""

    codes: np.ndarray
    categories: Any

    def __post_init__(self) -> None:
        self.dtype = self.categories.dtype

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, where: Any) -> Coded:
        return Coded(self.codes[where], self.categories)

    def unpack(self) -> np.ndarray:
        if len(self) < len(self.categories):
            return np.asarray(self.categories[self.codes])
        return np.asarray(self.categories)[self.codes]


def objects(values: Any) -> np.ndarray:
    """A flat object array; np.array would unpack tuples."""
    return np.fromiter(values, dtype=object)


def _part(nulls: np.ndarray | None, where: Any) -> np.ndarray | None:
    return None if nulls is None else nulls[where]


def with_nulls(values: Any, nulls: np.ndarray, null: Any) -> Any:
    """`values`, null also under `nulls`. Among objects other than numbers a null is `null`."""
    if isinstance(values, (Nullable, Text)):
        nulls = nulls if values.nulls is None else nulls | values.nulls
        if isinstance(values, Nullable):
            return replace(values, nulls=nulls)
        return replace(values, nulls=nulls, lengths=np.where(nulls, 0, values.lengths), null=null)
    values = np.asarray(values)
    if values.dtype.kind == "b":
        return Nullable(values, nulls, OBJECT, null)
    if values.dtype.kind in "iu":
        return Nullable(values, nulls, np.dtype(float if _fit_floats(values, nulls) else object))
    result = values.astype(object if values.dtype.kind in "SU" else values.dtype)
    result[nulls] = {"O": null, "M": "NaT", "m": "NaT"}.get(result.dtype.kind, np.nan)
    return result


def _fit_floats(values: np.ndarray, nulls: np.ndarray) -> bool:
    """The first few usually show that they do not."""
    for part in (slice(256), slice(None)):
        some = values[part]
        if some.size and values.itemsize == 8 and not -(2**53) < some.min() <= some.max() < 2**53:
            shown = some[~nulls[part]]
            if ((shown >= 2**53) | (shown <= -(2**53))).any():
                return False
    return True


def coded(codes: np.ndarray, categories: Any, has_nulls: bool, null: Any) -> Any:
    """Categories by code, where the code -1 is a null."""
    count = len(categories)
    if not has_nulls:
        return Coded(codes, categories)
    if not count:
        return (
            np.full(len(codes), null, object)
            if categories.dtype == OBJECT
            else np.full(len(codes), np.nan)
        )
    places = np.arange(count + 1)
    return Coded(codes, with_nulls(categories[places % count], places == count, null))
