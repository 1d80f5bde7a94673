"""Columns of any library that exports Arrow memory, read in place through nanoarrow.

Only its imports and views are used: whatever copies an array there, as slicing it or making a
stream of it does, corrupts memory on string views.

Lists and structs are decoded here too, since no library's own conversion keeps their values.
`to_numpy` rounds integers that have a null among them, and drops time zones. `to_pylist`,
`to_list` and nanoarrow's iterator give lists where results hold arrays, and other classes of
times; the last two also drop nanoseconds.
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
from .packed import Coded, Nullable, Text, from_codes, objects, with_nulls

# Types go by their format strings in Arrow's C data interface.
_NUMBER_DTYPES: dict[str, np.dtype[Any]] = {
    "c": np.dtype("i1"),
    "C": np.dtype("u1"),
    "s": np.dtype("i2"),
    "S": np.dtype("u2"),
    "i": np.dtype("i4"),
    "I": np.dtype("u4"),
    "l": np.dtype("i8"),
    "L": np.dtype("u8"),
    "e": np.dtype("f2"),
    "f": np.dtype("f4"),
    "g": np.dtype("f8"),
}
# Strings and bytes have offsets of 32 bits, offsets of 64 bits, or views.
_STRING_FORMATS = ("u", "U", "vu")
_BYTES_FORMATS = ("z", "Z", "vz")
_TIME_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns", "D": "D"}
_TIMES_OF_32_BITS = ("tdD", "tts", "ttm")
_FIXED_SIZE_LIST = "+w:"  # the size follows
_DECODABLE = re.compile(
    r"""
    [bcCsSiIlLefg]          # bools and numbers
    | [uUzZ] | v[uz]        # strings and bytes
    | t[dtsD].*             # dates, times of day, timestamps and durations
    | \+[lL] | \+w:.*       # lists
    | \+s                   # structs
    | d:\d+,-?\d+(,128)?    # decimals of 128 bits
    """,
    re.VERBOSE,
)
_ANY_LIST = re.compile(r"\+(v?[lL]|w:.*|m)")  # also list views and maps
_INLINE_BYTES = 12  # the most that a string view holds itself
_THREADED_JOIN = 1 << 20  # values, from which chunks are joined on threads

# The numbers of an array's buffers.
_VALIDITY = 0
_VALUES = 1  # or offsets, or string views
_TEXT = 2  # the first of several, for string views


class ArrowColumn:
    """One export of a column. `null` is how its library spells a null among objects."""

    def __init__(self, data: Any, null: Any = None) -> None:
        self._data = data
        self._null = null
        if hasattr(type(data), "__arrow_c_stream__"):
            self._arrays = nanoarrow.c_array_stream(data)
            self._schema = self._arrays.get_schema()
        else:
            self._arrays = [nanoarrow.c_array(data)]
            self._schema = self._arrays[0].schema
        self._format: str = self._schema.format

    @property
    def holds_lists(self) -> bool:
        return bool(_ANY_LIST.fullmatch(self._format))

    @property
    def holds_fixed_size_lists(self) -> bool:
        return self._format.startswith(_FIXED_SIZE_LIST)

    @property
    def holds_structs(self) -> bool:
        return self._format == "+s"

    @property
    def holds_only_nulls(self) -> bool:
        """Whether the column has Arrow's null type."""
        return self._format == "n"

    def values(self) -> Any:
        """Return a value per row, as a NumPy array or a packed one."""
        if not _is_decodable(self._schema):
            return self._library_objects()
        return _decode(self._schema, self._chunks(), self._null)

    def as_matrix(self) -> np.ndarray:
        """Return the values, with lists of a fixed size as further axes."""
        if not _is_decodable(self._schema):
            return self._library_objects()
        return _decode_matrix(self._schema, self._chunks(), self._null)

    def _chunks(self) -> list[_Chunk]:
        return [_Chunk.whole(array, array.view()) for array in self._arrays]

    def _library_objects(self) -> np.ndarray:
        """Return the Python objects that the column's own library makes of it."""
        to_list = getattr(self._data, "to_pylist", None) or self._data.to_list
        return objects(self._null if value is None else value for value in to_list())


class _Chunk(NamedTuple):
    """A range of rows of one Arrow array."""

    owner: Any  # the exported array, which the views of its inner arrays do not keep alive
    view: Any
    start: int  # counted in the buffers, so it includes the view's offset
    stop: int

    @classmethod
    def whole(cls, owner: Any, view: Any) -> _Chunk:
        return cls(owner, view, view.offset, view.offset + len(view))

    @property
    def size(self) -> int:
        return self.stop - self.start

    def child(self, number: int, start: int, stop: int) -> _Chunk:
        """Return a range of an inner array: the items of lists, or a field of structs."""
        view = self.view.child(number)
        return _Chunk(self.owner, view, view.offset + start, view.offset + stop)

    def buffer(self, number: int, dtype: Any = np.uint8) -> np.ndarray:
        """Return a whole buffer, as an array that keeps the exported memory alive."""
        buffer = self.view.buffer(number)
        if not buffer.size_bytes:
            return np.empty(0, dtype)
        interface = np.frombuffer(buffer, np.uint8).__array_interface__
        return np.asarray(SimpleNamespace(__array_interface__=interface, owner=self)).view(dtype)

    def values(self, dtype: Any) -> np.ndarray:
        return self.buffer(_VALUES, dtype)[self.start : self.stop]

    def offsets(self, dtype: Any) -> np.ndarray:
        """Return where each row's text or items start, and then where the last row's end."""
        return self.buffer(_VALUES, dtype)[self.start : self.stop + 1]

    def bits(self, number: int) -> np.ndarray:
        """Return a bool per row, from a buffer that has a bit for each."""
        packed = self.buffer(number)[self.start // 8 : self.stop // 8 + 1]
        flags = np.unpackbits(packed, bitorder="little").view(bool)
        first = self.start % 8
        return flags[first : first + self.size]

    def nulls(self) -> np.ndarray:
        return ~self.bits(_VALIDITY) if self.view.null_count else np.zeros(self.size, bool)


def _is_decodable(schema: Any) -> bool:
    """Whether `_decode` knows this type and every type inside it."""
    metadata = dict(schema.metadata.items()) if schema.metadata else {}
    if b"ARROW:extension:name" in metadata:
        return False
    inner = list(schema.children) if schema.dictionary is None else [schema.dictionary]
    return bool(_DECODABLE.fullmatch(schema.format)) and all(map(_is_decodable, inner))


def _decode(schema: Any, chunks: list[_Chunk], null: Any) -> Any:
    """Return the values of the chunks, end to end, as a NumPy array or a packed one."""
    chunks = [chunk for chunk in chunks if chunk.size > 0]
    nulls = _joined_nulls(chunks)
    if schema.dictionary is not None:
        return _decode_dictionary(schema, chunks, nulls, null)

    code = schema.format
    values: Any
    if code in _NUMBER_DTYPES:
        values = _joined_values(chunks, _NUMBER_DTYPES[code])
    elif code == "b":
        values = _joined([chunk.bits(_VALUES) for chunk in chunks], bool)
    elif code in _STRING_FORMATS or code in _BYTES_FORMATS:
        values = _decode_text(code, chunks)
    elif code.startswith("t"):
        values = _decode_times(code, chunks, nulls, null)
    elif code.startswith("d"):
        values = _decode_decimals(code, chunks)
    elif code == "+s":
        values = _decode_structs(schema, chunks)
    else:
        values = _decode_lists(schema, chunks)
    return values if nulls is None else with_nulls(values, nulls, null)


def _joined(parts: list[np.ndarray], dtype: Any) -> np.ndarray:
    """Put arrays end to end. A single one is returned as it is, whatever its dtype."""
    if len(parts) == 1:
        return parts[0]
    edges = list(accumulate(map(len, parts), initial=0))
    if edges[-1] < _THREADED_JOIN:
        return np.concatenate([np.empty(0, dtype), *parts])
    result = np.empty(edges[-1], dtype)

    def copy_part(number: int) -> None:
        np.copyto(result[edges[number] : edges[number + 1]], parts[number])

    # Fresh pages cost more than the copy, and threads can share that cost.
    parallel_map(copy_part, range(len(parts)))
    return result


def _joined_values(chunks: list[_Chunk], dtype: Any) -> np.ndarray:
    return _joined([chunk.values(dtype) for chunk in chunks], dtype)


def _joined_nulls(chunks: list[_Chunk]) -> np.ndarray | None:
    """Return which rows are null, or None if none is."""
    if not any(chunk.view.null_count for chunk in chunks):
        return None
    nulls = _joined([chunk.nulls() for chunk in chunks], bool)
    return nulls if nulls.any() else None


def _decode_dictionary(
    schema: Any, chunks: list[_Chunk], nulls: np.ndarray | None, null: Any
) -> Any:
    """Return codes and categories. Each chunk has its own categories, which are put end to end."""
    dictionaries = [_Chunk.whole(chunk.owner, chunk.view.dictionary) for chunk in chunks]
    codes = _joined_values(chunks, _NUMBER_DTYPES[schema.format])
    if len(chunks) > 1 or nulls is not None or codes.dtype == np.uint64:
        codes = codes.astype(np.intp)  # a copy that may be changed, and that can index
    if len(chunks) > 1:
        first_codes = np.cumsum([0, *(dictionary.size for dictionary in dictionaries[:-1])])
        codes += np.repeat(first_codes, [chunk.size for chunk in chunks])
    if nulls is not None:
        codes[nulls] = -1
    categories = _decode(schema.dictionary, dictionaries, null)
    return from_codes(codes, categories, has_nulls=nulls is not None, null=null)


def _decode_times(code: str, chunks: list[_Chunk], nulls: np.ndarray | None, null: Any) -> Any:
    """Decode a type such as "tsu:UTC": "t", a letter for its kind, one for its unit, any zone."""
    is_point_in_time = code.startswith(("td", "ts"))  # a date or a timestamp
    is_time_of_day = code.startswith("tt")
    unit = _TIME_UNITS[code[2]]
    zone = code.partition(":")[2]

    ticks = _joined_values(chunks, np.int32 if code in _TIMES_OF_32_BITS else np.int64)
    dtype = f"datetime64[{unit}]" if is_point_in_time else f"timedelta64[{unit}]"
    values = ticks.astype(np.int64, copy=False).view(dtype)
    if is_time_of_day:
        return Nullable(values, nulls, OBJECT, null, box=times.as_times_of_day).unpack()
    if zone:
        box = partial(times.as_aware, zone=zone)
        return Nullable(values, nulls=None, dtype=OBJECT, null=null, box=box, zoned=True)
    return values


def _decode_decimals(code: str, chunks: list[_Chunk]) -> np.ndarray:
    """Decode the type "d:precision,scale", whose values are integers of 16 bytes."""
    scale = int(code.split(",")[1])
    raw = _joined_values(chunks, "V16").tolist()
    integers = (int.from_bytes(number, "little", signed=True) for number in raw)
    return objects(Decimal(f"{integer}e{-scale}") for integer in integers)


class _ChunkText(NamedTuple):
    """The text of one chunk. Its starts count through its buffers, put end to end."""

    buffers: list[np.ndarray]
    starts: np.ndarray
    lengths: np.ndarray


def _decode_text(code: str, chunks: list[_Chunk]) -> Text:
    buffers: list[np.ndarray] = []
    starts: list[np.ndarray] = []
    lengths: list[np.ndarray] = []
    bytes_before = 0
    for chunk in chunks:
        if code.startswith("v"):
            text = _text_from_views(chunk)
        else:
            text = _text_from_offsets(chunk, np.int64 if code.isupper() else np.int32)
        buffers += text.buffers
        if bytes_before:
            starts.append(np.add(text.starts, bytes_before, dtype=np.int64))
        else:
            starts.append(text.starts)
        lengths.append(text.lengths)
        bytes_before += sum(map(len, text.buffers))
    return Text(
        data=_joined(buffers, np.uint8),
        starts=_joined(starts, np.int64),
        lengths=_joined(lengths, np.int64),
        nulls=None,
        binary=code in _BYTES_FORMATS,
    )


def _text_from_offsets(chunk: _Chunk, offset_dtype: Any) -> _ChunkText:
    offsets = chunk.offsets(offset_dtype)
    first, last = offsets[0], offsets[-1]
    starts = offsets[:-1] - first if first else offsets[:-1]
    return _ChunkText([chunk.buffer(_TEXT)[first:last]], starts, np.diff(offsets))


def _text_from_views(chunk: _Chunk) -> _ChunkText:
    """Find the text of string views, which are four integers of 32 bits each.

    The first is the length. Short text fills the other three. For longer text, they are a prefix,
    the number of a buffer, and an offset in that buffer.
    """
    raw = chunk.values("V16")
    views = raw.view(np.int32).reshape(-1, 4)
    lengths = views[:, 0]
    if chunk.view.null_count:
        lengths = np.where(chunk.nulls(), 0, lengths)
    lengths = np.ascontiguousarray(lengths)
    inline_starts = np.arange(4, raw.nbytes, raw.itemsize, dtype=np.int64)
    is_long = lengths > _INLINE_BYTES
    if not is_long.any():
        return _ChunkText([raw.view(np.uint8)], inline_starts, lengths)

    buffers, long_starts = _long_text(chunk, views, is_long, longest=lengths.max())
    long_starts += raw.nbytes  # the views themselves come first
    starts = np.where(is_long, long_starts, inline_starts)
    return _ChunkText([raw.view(np.uint8), *buffers], starts, lengths)


def _long_text(
    chunk: _Chunk, views: np.ndarray, is_long: np.ndarray, longest: int
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return the memory that long string views point into, and where each starts in it."""
    # The last buffer only holds the sizes of the others.
    buffers = [chunk.buffer(number) for number in range(_TEXT, chunk.view.n_buffers - 1)]
    buffer_starts = np.cumsum([0, *map(len, buffers)], dtype=np.int64)
    starts = buffer_starts.take(views[:, 2], mode="clip")  # short views hold text there
    starts += views[:, 3]
    starts = np.where(is_long, starts, starts[is_long.argmax()])
    # A slice shares the buffers of the whole column, and needs only a stretch of them.
    low = starts.min()
    high = starts.max() + longest
    stretch = [
        buffer[max(low - buffer_start, 0) : max(high - buffer_start, 0)]
        for buffer, buffer_start in zip(buffers, buffer_starts[:-1], strict=True)
    ]
    starts -= low
    return stretch, starts


def _decode_lists(schema: Any, chunks: list[_Chunk]) -> np.ndarray:
    """Return an array of items for each row."""
    item_chunks, lengths = _items_of_lists(schema, chunks)
    items = _decode_inner(schema.child(0), item_chunks).copy()
    edges = [0, *lengths.cumsum().tolist()]
    return objects(items[start:stop] for start, stop in pairwise(edges))


def _decode_structs(schema: Any, chunks: list[_Chunk]) -> np.ndarray:
    """Return a dict for each row."""
    rows: list[dict[str, Any]] = [{} for _ in range(sum(chunk.size for chunk in chunks))]
    for number, field in enumerate(schema.children):
        field_chunks = [chunk.child(number, chunk.start, chunk.stop) for chunk in chunks]
        values = _decode_inner(field, field_chunks)
        # Python's times would drop nanoseconds.
        items = values if values.dtype in ("M8[ns]", "m8[ns]") else values.tolist()
        for row, item in zip(rows, items, strict=True):
            row[field.name] = item
    return objects(rows)


def _decode_matrix(
    schema: Any, chunks: list[_Chunk], null: Any, in_null_list: np.ndarray | None = None
) -> np.ndarray:
    """Make an axis of each level of fixed-size lists. All values in a null list are nulls.

    Polars' `reshape` would not do: it also flattens the lists of any length inside them.
    """
    if not schema.format.startswith(_FIXED_SIZE_LIST):
        values = _decode(schema, chunks, null)
        if in_null_list is not None:
            values = with_nulls(values, in_null_list, null)
        return np.asarray(values)
    size = _list_size(schema)
    item_chunks, lengths = _items_of_lists(schema, chunks)
    null_flags = [flags for flags in (_joined_nulls(chunks), in_null_list) if flags is not None]
    null_items = np.any(null_flags, axis=0).repeat(size) if null_flags else None
    items = _decode_matrix(schema.child(0), item_chunks, null, null_items)
    return items.reshape(len(lengths), size, *items.shape[1:])


def _list_size(schema: Any) -> int:
    return int(schema.format.removeprefix(_FIXED_SIZE_LIST))


def _items_of_lists(schema: Any, chunks: list[_Chunk]) -> tuple[list[_Chunk], np.ndarray]:
    """Return the chunks that hold the items of lists, and the length of each list."""
    item_chunks = []
    lengths = []
    for chunk in chunks:
        if schema.format.startswith(_FIXED_SIZE_LIST):
            offsets = np.arange(chunk.start, chunk.stop + 1, dtype=np.int64) * _list_size(schema)
        else:
            offsets = chunk.offsets(np.int64 if schema.format == "+L" else np.int32)
        item_chunks.append(chunk.child(0, int(offsets[0]), int(offsets[-1])))
        lengths.append(np.diff(offsets))
    return item_chunks, _joined(lengths, np.int64)


def _decode_inner(schema: Any, chunks: list[_Chunk]) -> np.ndarray:
    """Return the items of lists or the values of a field. With nulls they are objects and None."""
    values = _decode(schema, chunks, null=None)
    nulls = _joined_nulls(chunks)
    inner = values.categories if isinstance(values, Coded) else values
    if isinstance(inner, Nullable):  # integers must not become floats
        inner.dtype = OBJECT
        inner.null = None
    values = np.asarray(values)
    if nulls is None or values.dtype == OBJECT:
        return values
    # Times stay NumPy's scalars, since `tolist` turns nanoseconds into ints.
    items = values if values.dtype.kind in "Mm" else values.tolist()
    return with_nulls(objects(items), nulls, null=None)
