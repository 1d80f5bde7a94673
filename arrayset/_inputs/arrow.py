"""Columns of any library that exports Arrow memory, read in place through nanoarrow.

Only its imports and views are used: whatever copies an array there, as slicing it or making a
stream of it does, corrupts memory on string views.
"""

from __future__ import annotations

import re
from decimal import Decimal
from functools import partial
from itertools import accumulate, pairwise
from types import SimpleNamespace
from typing import Any, NamedTuple

import nanoarrow
import numpy as np

from .._dtypes import OBJECT
from .._threads import parallel_map
from . import times
from .packed import Coded, Nullable, Text, coded, objects, with_nulls

# Types go by their format strings in Arrow's C data interface.
_NUMBERS = dict(zip("cCsSiIlLefg", (np.dtype(np.dtype(c).str) for c in "bBhHiIqQefd"), strict=True))
_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns", "D": "D"}
_READABLE = re.compile(r"[bcCsSiIlLefguUzZ]|v[uz]|t[dtsD].*|\+[lLs]|\+w:.*|d:\d+,-?\d+(,128)?")
_LISTS = re.compile(r"\+(v?[lL]|w:.*|m)")
_INLINE = 12  # bytes that a string view holds itself


class _Chunk(NamedTuple):
    owner: Any  # the exported array, which the views of its inner arrays do not keep alive
    view: Any
    start: int  # counted in the buffers, so it includes the view's offset
    stop: int

    @classmethod
    def of(cls, owner: Any, view: Any) -> _Chunk:
        return cls(owner, view, view.offset, view.offset + len(view))

    def child(self, number: int, start: int, stop: int) -> _Chunk:
        view = self.view.child(number)
        return _Chunk(self.owner, view, view.offset + start, view.offset + stop)

    def buffer(self, number: int, dtype: Any = np.uint8) -> np.ndarray:
        buffer = self.view.buffer(number)
        if not buffer.size_bytes:
            return np.empty(0, dtype)
        interface = np.frombuffer(buffer, np.uint8).__array_interface__
        return np.asarray(SimpleNamespace(__array_interface__=interface, owner=self)).view(dtype)

    def values(self, dtype: Any, extra: int = 0) -> np.ndarray:
        return self.buffer(1, dtype)[self.start : self.stop + extra]

    def bits(self, number: int) -> np.ndarray:
        packed = self.buffer(number)[self.start // 8 : self.stop // 8 + 1]
        flags = np.unpackbits(packed, bitorder="little").view(bool)
        return flags[self.start % 8 :][: self.stop - self.start]

    def nulls(self) -> np.ndarray:
        return ~self.bits(0) if self.view.null_count else np.zeros(self.stop - self.start, bool)


class Column:
    """One export of a column. `null` is how its library spells a null among objects."""

    def __init__(self, data: Any, null: Any = None) -> None:
        self._data, self._null = data, null
        if hasattr(type(data), "__arrow_c_stream__"):
            self._arrays = nanoarrow.c_array_stream(data)
            self._schema = self._arrays.get_schema()
        else:
            self._arrays = [nanoarrow.c_array(data)]
            self._schema = self._arrays[0].schema
        self.format: str = self._schema.format

    @property
    def holds_lists(self) -> bool:
        return bool(_LISTS.fullmatch(self.format))

    @property
    def holds_structs(self) -> bool:
        return self.format == "+s"

    def values(self, *, matrix: bool = False) -> Any:
        """With `matrix`, lists of a fixed size become further axes."""
        if not _is_readable(self._schema):
            own = getattr(self._data, "to_pylist", None) or self._data.to_list
            return objects(self._null if value is None else value for value in own())
        chunks = [_Chunk.of(array, array.view()) for array in self._arrays]
        return (_matrix if matrix else _read)(self._schema, chunks, self._null)


def _is_readable(schema: Any) -> bool:
    if b"ARROW:extension:name" in dict(schema.metadata.items() if schema.metadata else ()):
        return False
    inner = [*schema.children] if schema.dictionary is None else [schema.dictionary]
    return bool(_READABLE.fullmatch(schema.format)) and all(map(_is_readable, inner))


def _joined(parts: list[np.ndarray], dtype: Any) -> np.ndarray:
    """Fresh pages cost more than the copy, and threads can share that cost."""
    if len(parts) == 1:
        return parts[0]
    edges = list(accumulate(map(len, parts), initial=0))
    if edges[-1] < 1 << 20:
        return np.concatenate([np.empty(0, dtype), *parts])
    result = np.empty(edges[-1], dtype)
    parallel_map(lambda i: np.copyto(result[edges[i] : edges[i + 1]], parts[i]), range(len(parts)))
    return result


def _fixed(chunks: list[_Chunk], dtype: Any) -> np.ndarray:
    return _joined([chunk.values(dtype) for chunk in chunks], dtype)


def _nulls(chunks: list[_Chunk]) -> np.ndarray | None:
    if not any(chunk.view.null_count for chunk in chunks):
        return None
    nulls = _joined([chunk.nulls() for chunk in chunks], bool)
    return nulls if nulls.any() else None


def _read(schema: Any, chunks: list[_Chunk], null: Any) -> Any:
    chunks = [chunk for chunk in chunks if chunk.stop > chunk.start]
    code, nulls = schema.format, _nulls(chunks)
    values: Any
    if schema.dictionary is not None:
        return _dictionary(schema, chunks, nulls, null)
    if code in _NUMBERS:
        values = _fixed(chunks, _NUMBERS[code])
    elif code == "b":
        values = _joined([chunk.bits(1) for chunk in chunks], bool)
    elif code[-1] in "uUzZ" and code[0] != "t":
        values = _text(code, chunks)
    elif code[0] == "t":
        values = _times(code, chunks, nulls, null)
    elif code[0] == "d":
        scale, digits = int(code.split(",")[1]), _fixed(chunks, "V16").tolist()
        whole = (int.from_bytes(number, "little", signed=True) for number in digits)
        values = objects(Decimal(f"{number}e{-scale}") for number in whole)
    else:
        values = _structs(schema, chunks) if code == "+s" else _lists(schema, chunks)
    return values if nulls is None else with_nulls(values, nulls, null)


def _dictionary(schema: Any, chunks: list[_Chunk], nulls: np.ndarray | None, null: Any) -> Any:
    """Each chunk has its own categories, which are put end to end."""
    books = [_Chunk.of(chunk.owner, chunk.view.dictionary) for chunk in chunks]
    codes = _fixed(chunks, _NUMBERS[schema.format])
    if len(chunks) > 1 or nulls is not None or codes.dtype == np.uint64:
        codes = codes.astype(np.intp)
    if len(chunks) > 1:
        before = np.cumsum([0, *(book.stop - book.start for book in books[:-1])])
        codes += np.repeat(before, [chunk.stop - chunk.start for chunk in chunks])
    if nulls is not None:
        codes[nulls] = -1
    return coded(codes, _read(schema.dictionary, books, null), nulls is not None, null)


def _times(code: str, chunks: list[_Chunk], nulls: np.ndarray | None, null: Any) -> Any:
    ticks = _fixed(chunks, np.int32 if code in ("tdD", "tts", "ttm") else np.int64)
    kind = "M" if code[1] in "ds" else "m"
    values = ticks.astype(np.int64, copy=False).view(f"{kind}8[{_UNITS[code[2]]}]")
    if code[1] == "t":
        return Nullable(values, nulls, OBJECT, null, times.as_times_of_day).unpack()
    if zone := code[4:]:
        return Nullable(values, None, OBJECT, null, partial(times.as_aware, zone=zone), zoned=True)
    return values


def _text(code: str, chunks: list[_Chunk]) -> Text:
    read = _views if code[0] == "v" else partial(_offsets, dtype="i8" if code.isupper() else "i4")
    data, starts, lengths, size = [], [], [], 0
    for buffers, own_starts, own_lengths in map(read, chunks):
        data += buffers
        starts.append(np.add(own_starts, size, dtype=np.int64) if size else own_starts)
        lengths.append(own_lengths)
        size += sum(map(len, buffers))
    places = _joined(starts, np.int64), _joined(lengths, np.int64)
    return Text(_joined(data, np.uint8), *places, None, binary=code[-1] in "zZ")


def _offsets(chunk: _Chunk, dtype: str) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    ends = chunk.values(dtype, extra=1)
    starts = ends[:-1] - ends[0] if ends[0] else ends[:-1]
    return [chunk.buffer(2)[ends[0] : ends[-1]]], starts, np.diff(ends)


def _views(chunk: _Chunk) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """A view is a length, then the text if it is short, else a prefix, a buffer and an offset."""
    raw = chunk.values("V16")
    views = raw.view(np.int32).reshape(-1, 4)
    lengths = np.where(chunk.nulls(), 0, views[:, 0]) if chunk.view.null_count else views[:, 0]
    lengths = np.ascontiguousarray(lengths)
    starts, apart = np.arange(4, raw.nbytes, raw.itemsize), lengths > _INLINE
    if not apart.any():
        return [raw.view(np.uint8)], starts, lengths
    buffers = [chunk.buffer(number) for number in range(2, chunk.view.n_buffers - 1)]
    bases = np.cumsum([0, *map(len, buffers)])
    places = bases.take(views[:, 2], mode="clip")
    places += views[:, 3]
    # A slice shares the buffers of the whole column, and needs only a stretch of them.
    places = np.where(apart, places, places[apart.argmax()])
    low, high = places.min(), places.max() + lengths.max()
    pairs = zip(buffers, bases, strict=False)
    used = [buffer[max(low - base, 0) : max(high - base, 0)] for buffer, base in pairs]
    places += raw.nbytes - low
    return [raw.view(np.uint8), *used], np.where(apart, places, starts), lengths


def _inner(schema: Any, chunks: list[_Chunk]) -> np.ndarray:
    """The items of lists or the values of a field, with None for nulls."""
    values = _read(schema, chunks, None)
    nulls = _nulls(chunks)
    if isinstance(values, Nullable):
        values.dtype, values.null = OBJECT, None
    elif isinstance(values, Coded) and isinstance(values.categories, Nullable):
        values.categories.dtype, values.categories.null = OBJECT, None
    values = np.asarray(values)
    if nulls is None or values.dtype == OBJECT:
        return values
    return with_nulls(
        objects(values if values.dtype.kind in "Mm" else values.tolist()), nulls, None
    )


def _items(schema: Any, chunks: list[_Chunk]) -> tuple[list[_Chunk], np.ndarray]:
    """The chunks that hold the items of lists, and the lists' lengths."""
    inner, lengths = [], []
    for chunk in chunks:
        if schema.format[1] == "w":
            ends = np.arange(chunk.start, chunk.stop + 1) * int(schema.format[3:])
        else:
            ends = chunk.values("i8" if schema.format == "+L" else "i4", extra=1)
        inner.append(chunk.child(0, int(ends[0]), int(ends[-1])))
        lengths.append(np.diff(ends))
    return inner, _joined(lengths, np.int64)


def _lists(schema: Any, chunks: list[_Chunk]) -> np.ndarray:
    inner, lengths = _items(schema, chunks)
    items = _inner(schema.child(0), inner).copy()
    return objects(items[start:stop] for start, stop in pairwise([0, *lengths.cumsum().tolist()]))


def _structs(schema: Any, chunks: list[_Chunk]) -> np.ndarray:
    rows: list[dict[str, Any]] = [{} for chunk in chunks for _ in range(chunk.start, chunk.stop)]
    for number, field in enumerate(schema.children):
        inner = [chunk.child(number, chunk.start, chunk.stop) for chunk in chunks]
        values = _inner(field, inner)
        # Python's times would drop nanoseconds.
        items = values if values.dtype in ("M8[ns]", "m8[ns]") else values.tolist()
        for row, item in zip(rows, items, strict=True):
            row[field.name] = item
    return objects(rows)


def _matrix(schema: Any, chunks: list[_Chunk], null: Any, hidden: Any = None) -> Any:
    """`hidden` marks the values that lie in null lists."""
    if not schema.format.startswith("+w"):
        values = _read(schema, chunks, null)
        return np.asarray(values if hidden is None else with_nulls(values, hidden, null))
    (inner, lengths), size = _items(schema, chunks), int(schema.format[3:])
    marks = [flags for flags in (_nulls(chunks), hidden) if flags is not None]
    hidden = np.any(marks, axis=0).repeat(size) if marks else None
    values = _matrix(schema.child(0), inner, null, hidden)
    return values.reshape(len(lengths), size, *values.shape[1:])
