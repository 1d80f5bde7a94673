"""Columns of any library that exports Arrow memory, read in place.

Nested types are decoded here too, since no library's own conversion keeps their values.
`to_numpy` rounds integers that have a null among them, and drops time zones. `to_pylist` and
`to_list` drop nanoseconds, and refuse far years.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import nanoarrow
import numpy as np

from .._dtypes import object_array
from . import arrow_text, nested, times, wide
from .arrow_chunks import VALUES, Chunk, identity_of, joined, joined_nulls, joined_values
from .coded import Coded
from .column import NUMBER, TIME, Column, as_given_to_numpy, from_codes, with_nulls
from .limits import check_fits_memory
from .logical_type import LogicalType
from .text import BYTES, STRING, Text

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
_TEXT_TYPES = dict.fromkeys(("u", "U", "vu"), STRING) | dict.fromkeys(("z", "Z", "vz"), BYTES)
_TIME_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns", "D": "D"}
_TIMES_OF_32_BITS = ("tdD", "tts", "ttm")
_FIXED_SIZE_LIST = "+w:"  # the size follows
_DECODABLE = re.compile(
    r"""
    [nbcCsSiIlLefg]         # nulls, bools and numbers
    | d:.* | _pl[iu]128     # decimals, and Polars' wide integers
    | [uUzZ] | v[uz] | w:.* # strings and bytes
    | t[dtsD].*             # dates, times of day, timestamps and durations
    | \+v?[lL] | \+w:.*     # lists
    | \+[smr]               # structs, maps and runs
    """,
    re.VERBOSE,
)
_UUID = b"arrow.uuid"
_SIZES = 2  # the number of the buffer that holds the lengths of list views
_CLOCK = LogicalType("clock", times.as_times_of_day)


@dataclass(frozen=True)
class Spelling:
    """The objects that a library makes of some values. Results keep to them."""

    null: Any = None
    maps: LogicalType = nested.MAP_AS_PAIRS
    by_pandas: bool = False  # zoned times are its Timestamps, and dates are Python's

    @property
    def inside(self) -> Spelling:
        """The spelling of what lists and records hold."""
        return Spelling(maps=self.maps)


class ArrowColumn:
    """One export of a column."""

    def __init__(self, data: Any, spelling: Spelling) -> None:
        self._data = data
        self._spelling = spelling
        if hasattr(type(data), "__arrow_c_stream__"):
            self._arrays = nanoarrow.c_array_stream(data)
            self._schema = self._arrays.get_schema()
        else:
            self._arrays = [nanoarrow.c_array(data)]
            self._schema = self._arrays[0].schema
        self._format: str = self._schema.format

    @property
    def holds_fixed_size_lists(self) -> bool:
        return self._format.startswith(_FIXED_SIZE_LIST)

    @property
    def holds_only_nulls(self) -> bool:
        """Whether the column has Arrow's null type."""
        return self._format == "n"

    def values(self) -> Any:
        """Return a value per row, as a NumPy array or a packed one."""
        if not _is_decodable(self._schema):
            return self._library_objects()
        return as_given_to_numpy(_decode(self._schema, self._chunks(), self._spelling))

    def as_matrix(self) -> np.ndarray:
        """Return the values, with lists of a fixed size as further axes."""
        if not _is_decodable(self._schema):
            return self._library_objects()
        return _decode_matrix(self._schema, self._chunks(), self._spelling)

    def _chunks(self) -> list[Chunk]:
        chunks = [Chunk.whole(array, array) for array in self._arrays]
        check_fits_memory("a column", sum(chunk.size for chunk in chunks))  # runs take no memory
        return chunks

    def _library_objects(self) -> np.ndarray:
        """Return the Python objects that the column's own library makes of it."""
        to_list = getattr(self._data, "to_pylist", None) or self._data.to_list
        return object_array(self._spelling.null if value is None else value for value in to_list())


def _extension_of(schema: Any) -> bytes | None:
    return dict(schema.metadata.items()).get(b"ARROW:extension:name") if schema.metadata else None


def _is_decodable(schema: Any) -> bool:
    """Whether `_decode` knows this type and every type inside it."""
    if _extension_of(schema) not in (None, _UUID):
        return False
    inner = list(schema.children) if schema.dictionary is None else [schema.dictionary]
    return bool(_DECODABLE.fullmatch(schema.format)) and all(map(_is_decodable, inner))


def _decode(schema: Any, chunks: list[Chunk], spelling: Spelling) -> Any:
    """Return the rows of the chunks, end to end: a column, codes, or an array of objects."""
    chunks = [chunk for chunk in chunks if chunk.size > 0]
    if schema.format == "n":
        return np.full(sum(chunk.size for chunk in chunks), spelling.null, object)
    if schema.format == "+r":
        return _decode_runs(schema, chunks, spelling)
    nulls = joined_nulls(chunks)
    if schema.dictionary is not None:
        return _decode_dictionary(schema, chunks, nulls, spelling)
    if schema.format == "+s" and not schema.n_children:
        empty_records = object_array({} for chunk in chunks for _ in range(chunk.size))
        return empty_records if nulls is None else with_nulls(empty_records, nulls, spelling.null)
    values, logical_type = _values_and_type(schema, chunks, nulls, spelling)
    return Column(values, logical_type, nulls, null=_null_of(logical_type, spelling))


def _null_of(logical_type: LogicalType, spelling: Spelling) -> Any:
    if spelling.by_pandas and logical_type.kind == "decimal":
        return np.nan
    if spelling.by_pandas and logical_type.kind == "instant":
        import pandas as pd

        return pd.NaT
    return spelling.null


def _values_and_type(
    schema: Any, chunks: list[Chunk], nulls: np.ndarray | None, spelling: Spelling
) -> tuple[Any, LogicalType]:
    """Decode the chunks by the schema's format string, as Arrow's C data interface defines it.

    "b" is booleans, "w:" bytes of one width, "t" times, "d:" decimals, "+s" structs and "+m" maps.
    "_pl" is Polars' own code for 128-bit integers. Any code that is left is a kind of list.
    """
    code = schema.format
    if code in _NUMBER_DTYPES:
        return joined_values(chunks, _NUMBER_DTYPES[code]), NUMBER
    if code == "b":
        return joined([chunk.bits(VALUES) for chunk in chunks], bool), NUMBER
    if code in _TEXT_TYPES:
        return _decode_text(code, chunks, nulls), _TEXT_TYPES[code]
    if _extension_of(schema) == _UUID:
        return _rows_of_words(chunks, 2), wide.UUIDS
    if code.startswith("w:"):
        return arrow_text.of_fixed_width(chunks, int(code.removeprefix("w:"))), BYTES
    if code.startswith("t"):
        return _decode_times(code, chunks, spelling)
    if code.startswith("d:"):
        return _decode_decimals(code, chunks)
    if code.startswith("_pl"):
        rows = _rows_of_words(chunks, 2)
        if code == "_plu128":  # a third word keeps the top bit from being a sign
            rows = np.hstack([rows, np.zeros((len(rows), 1), np.int64)])
        return wide.narrowed(rows), wide.WIDE_INTEGER
    if code == "+s":
        names = tuple(field.name for field in schema.children)
        fields = _decode_fields(schema, chunks, spelling)
        return fields, nested.record_type(names, fields)
    item_chunks, starts, lengths = _items_of_lists(schema, chunks)
    items = _decode(schema.child(0), item_chunks, spelling.inside)
    logical_type = spelling.maps if code == "+m" else nested.list_type(items)
    return nested.Lists(items, starts, lengths), logical_type


def _decode_text(code: str, chunks: list[Chunk], nulls: np.ndarray | None) -> Text:
    if code.startswith("v"):
        return arrow_text.from_views(chunks, nulls)
    return arrow_text.from_offsets(chunks, np.int64 if code.isupper() else np.int32)


def _rows_of_words(chunks: list[Chunk], words: int) -> np.ndarray:
    return joined_values(chunks, f"V{8 * words}").view(np.int64).reshape(-1, words)


def _decode_decimals(code: str, chunks: list[Chunk]) -> tuple[np.ndarray, LogicalType]:
    """Decode the type "d:precision,scale", which may end in a width other than 128 bits."""
    _, scale, *width = code.split(",")
    bits = int(width[0]) if width else 128
    if bits <= 64:
        integers = joined_values(chunks, f"int{bits}").astype(np.int64, copy=False)
    else:
        integers = wide.narrowed(_rows_of_words(chunks, bits // 64))
    return integers, wide.decimal_type(int(scale))


def _decode_times(
    code: str, chunks: list[Chunk], spelling: Spelling
) -> tuple[np.ndarray, LogicalType]:
    """Decode a type such as "tsu:UTC": "t", a letter for its kind, one for its unit, any zone."""
    is_point_in_time = code.startswith(("td", "ts"))  # a date or a timestamp
    unit = _TIME_UNITS[code[2]]
    zone = code.partition(":")[2]

    ticks = joined_values(chunks, np.int32 if code in _TIMES_OF_32_BITS else np.int64)
    dtype = f"datetime64[{unit}]" if is_point_in_time else f"timedelta64[{unit}]"
    values = ticks.astype(np.int64, copy=False).view(dtype)
    if code.startswith("tt"):
        return values, _CLOCK
    if zone:
        spell = times.as_timestamps if spelling.by_pandas else times.as_aware
        return values, LogicalType("instant", partial(spell, zone=zone))
    if spelling.by_pandas and code.startswith("td"):
        return values, replace(TIME, spell=times.as_dates)
    return values, TIME


def _decode_dictionary(
    schema: Any, chunks: list[Chunk], nulls: np.ndarray | None, spelling: Spelling
) -> Any:
    """Return codes and categories. Those of the chunks are put end to end, each set once."""
    dictionaries: list[Chunk] = []
    first_code_of: dict[Any, int] = {}
    first_codes = []
    category_count = 0
    for chunk in chunks:
        identity = identity_of(chunk.array.dictionary)
        if identity not in first_code_of:
            first_code_of[identity] = category_count
            dictionaries.append(Chunk.whole(chunk.owner, chunk.array.dictionary))
            category_count += dictionaries[-1].size
        first_codes.append(first_code_of[identity])

    codes = joined_values(chunks, _NUMBER_DTYPES[schema.format])
    if len(dictionaries) > 1 or nulls is not None or codes.dtype == np.uint64:
        codes = codes.astype(np.intp)  # a copy that may be changed, and that can index
    if len(dictionaries) > 1:
        codes += np.repeat(first_codes, [chunk.size for chunk in chunks])
    categories = _decode(schema.dictionary, dictionaries, spelling)
    if nulls is None:
        return Coded(codes, categories)
    codes[nulls] = -1
    null = categories.null if isinstance(categories, Column) else spelling.null
    return from_codes(codes, categories, null)


def _decode_runs(schema: Any, chunks: list[Chunk], spelling: Spelling) -> Coded:
    """Return the values of the runs as categories. An array of their ends gives their lengths."""
    end_dtype = _NUMBER_DTYPES[schema.child(0).format]
    run_values, run_lengths = [], []
    for chunk in chunks:
        ends = Chunk.whole(chunk.owner, chunk.array.child(0)).values(end_dtype)
        first = int(ends.searchsorted(chunk.start, "right"))
        stop = int(ends.searchsorted(chunk.stop)) + 1
        run_values.append(chunk.child(1, first, stop))
        run_lengths.append(np.diff(np.minimum(ends[first:stop], chunk.stop), prepend=chunk.start))
    lengths = joined(run_lengths, np.int64).astype(np.intp)
    numbers = np.arange(len(lengths), dtype=np.min_scalar_type(-len(lengths) - 1))
    return Coded(numbers.repeat(lengths), _decode(schema.child(1), run_values, spelling))


def _decode_fields(schema: Any, chunks: list[Chunk], spelling: Spelling) -> nested.Fields:
    columns = []
    for number, field in enumerate(schema.children):
        field_chunks = [chunk.child(number, chunk.start, chunk.stop) for chunk in chunks]
        columns.append(_decode(field, field_chunks, spelling.inside))
    return nested.Fields(tuple(columns))


def _items_of_lists(schema: Any, chunks: list[Chunk]) -> tuple[list[Chunk], np.ndarray, np.ndarray]:
    """Return the chunks that hold the items of lists, and each list's start and length in them."""
    item_chunks, all_starts, all_lengths = [], [], []
    items_before = 0
    for chunk in chunks:
        starts, lengths = _starts_and_lengths(schema, chunk)
        low, high = int(starts.min()), int((starts + lengths).max())
        item_chunks.append(chunk.child(0, low, high))
        all_starts.append(np.add(starts, items_before - low, dtype=np.int64))
        all_lengths.append(lengths)
        items_before += high - low
    check_fits_memory("a column of lists", items_before)
    return item_chunks, joined(all_starts, np.int64), joined(all_lengths, np.int64)


def _starts_and_lengths(schema: Any, chunk: Chunk) -> tuple[np.ndarray, np.ndarray]:
    offset_dtype = np.int64 if schema.format.endswith("L") else np.int32
    if schema.format.startswith("+v"):
        return chunk.values(offset_dtype), chunk.values(offset_dtype, _SIZES)
    if schema.format.startswith(_FIXED_SIZE_LIST):
        offsets = np.arange(chunk.start, chunk.stop + 1, dtype=np.int64) * _list_size(schema)
    else:
        offsets = chunk.offsets(offset_dtype)
    return offsets[:-1], np.diff(offsets)


def _list_size(schema: Any) -> int:
    return int(schema.format.removeprefix(_FIXED_SIZE_LIST))


def _decode_matrix(
    schema: Any, chunks: list[Chunk], spelling: Spelling, in_null_list: np.ndarray | None = None
) -> np.ndarray:
    """Make an axis of each level of fixed-size lists. All values in a null list are nulls.

    Polars' `reshape` would not do: it also flattens the lists of any length inside them.
    """
    if not schema.format.startswith(_FIXED_SIZE_LIST):
        values = _decode(schema, chunks, spelling)
        if in_null_list is not None:
            values = with_nulls(values, in_null_list, spelling.null)
        return np.asarray(as_given_to_numpy(values))
    size = _list_size(schema)
    chunks = [chunk for chunk in chunks if chunk.size > 0]
    item_chunks, _, lengths = _items_of_lists(schema, chunks)
    null_flags = [flags for flags in (joined_nulls(chunks), in_null_list) if flags is not None]
    null_items = np.any(null_flags, axis=0).repeat(size) if null_flags else None
    items = _decode_matrix(schema.child(0), item_chunks, spelling, null_items)
    return items.reshape(len(lengths), size, *items.shape[1:])
