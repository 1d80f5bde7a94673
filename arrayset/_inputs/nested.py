"""The values of columns of lists, maps and records, which hold other columns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from .._dtypes import OBJECT, object_array
from .coded import Coded
from .column import Column, as_given_to_numpy, type_of_column, with_nulls
from .logical_type import LogicalType
from .times import as_timestamps, python_where_possible


@dataclass(eq=False)
class Lists:
    """Stretches of one column of items."""

    items: Any
    starts: np.ndarray
    lengths: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, where: Any) -> Lists:
        return Lists(self.items, self.starts[where], self.lengths[where])

    def end_to_end(self) -> tuple[Any, list[slice]]:
        """Return the items of just these lists, and the slice of them that each list has."""
        items = self.items[positions_in(self.starts, self.lengths)]
        stops = self.lengths.cumsum(dtype=np.int64)
        return items, [slice(*edges) for edges in pairwise([0, *stops.tolist()])]


@dataclass(eq=False)
class Fields:
    """One column for each field of records. There is at least one."""

    columns: tuple[Any, ...]

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, where: Any) -> Fields:
        return Fields(tuple(column[where] for column in self.columns))


def starts_end_to_end(lengths: np.ndarray) -> np.ndarray:
    """Return where stretches start that lie end to end."""
    return lengths.cumsum(dtype=np.int64) - lengths


def positions_in(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return all positions of some stretches, one stretch after another."""
    shifts = (starts - starts_end_to_end(lengths)).repeat(lengths.astype(np.intp))
    return np.arange(len(shifts)) + shifts


def record_type(names: tuple[str, ...], fields: Fields) -> LogicalType:
    spell = partial(as_dicts, names=names)
    has_maps = any(type_of_column(column).has_maps for column in fields.columns)
    return LogicalType("record", spell, names=names, has_records=True, has_maps=has_maps)


def list_type(items: Any) -> LogicalType:
    return LogicalType("list", as_arrays, has_lists=True, has_maps=type_of_column(items).has_maps)


def fields_of(records: Column, names: tuple[str, ...] | None) -> list[Any]:
    """Return the fields of records, in the order of any `names`. Each is null where a record is."""
    columns = records.values.columns
    if records.type.names is not None and names is not None:
        columns = [columns[records.type.names.index(name)] for name in names]
    if records.nulls is not None:
        columns = [with_nulls(column, records.nulls, None) for column in columns]
    return list(map(as_given_to_numpy, columns))


def _as_items(x: Any) -> np.ndarray:
    """Return the items of lists. With nulls they are objects and None, so that none is rounded."""
    if isinstance(x, Coded):
        return _as_items(x.without_codes())
    has_nulls = isinstance(x, Column) and x.nulls is not None
    return np.asarray(x if has_nulls else as_given_to_numpy(x))


def _as_values(x: Any) -> list[Any]:
    """Return the values of a field as Python's own, where those hold them."""
    items = _as_items(x)
    return (python_where_possible(items) if items.dtype.kind in "Mm" else items).tolist()


def as_arrays(lists: Lists) -> np.ndarray:
    items, slices = lists.end_to_end()
    return object_array(map(_as_items(items).__getitem__, slices))


def _as_lists_of_pairs(maps: Lists) -> np.ndarray:
    entries, slices = maps.end_to_end()
    pairs = list(zip(*map(_as_values, entries.values.columns), strict=True))
    return object_array(map(pairs.__getitem__, slices))


def _as_dicts_of_entries(maps: Lists) -> np.ndarray:
    return object_array(map(_as_dict_if_it_holds, _as_lists_of_pairs(maps)))


def _as_dict_if_it_holds(pairs: list[tuple[Any, Any]]) -> Any:
    try:
        entries = dict(pairs)
    except TypeError:  # a key cannot be hashed
        return pairs
    return entries if len(entries) == len(pairs) else pairs


def as_dicts(fields: Fields, names: tuple[str, ...]) -> np.ndarray:
    """Where two fields share a name, which no dict can show, a record is a tuple of its pairs."""
    container: Any = dict if len(set(names)) == len(names) else tuple
    rows = zip(*map(_as_values, fields.columns), strict=True)
    return object_array(container(zip(names, row, strict=True)) for row in rows)


def _as_tuples(fields: Fields) -> np.ndarray:
    """Return the rows of a MultiIndex, with pandas' times, and NaN for a null."""
    return object_array(zip(*map(_as_labels, fields.columns), strict=True))


def _as_labels(level: Any) -> list[Any]:
    if isinstance(level, Coded):
        level = level.without_codes()
    if isinstance(level, Column):
        return level.filled(level.type.spell, np.nan, OBJECT).tolist()
    if level.dtype.kind in "Mm":
        return np.where(np.isnat(level), np.nan, as_timestamps(level)).tolist()
    return level.tolist()


MAP_AS_PAIRS = LogicalType("map", _as_lists_of_pairs, has_lists=True, has_maps=True)
MAP_AS_DICT = replace(MAP_AS_PAIRS, spell=_as_dicts_of_entries)
TUPLE = LogicalType("record", _as_tuples, has_records=True)
