"""The keys of a lookup as plain data, so that no pickle names a private module.

Keys are never a dict, so a dict describes an object of one of the classes here. The names in the
two tables, and those of the classes' fields, are part of the format: a change to any of them needs
a new format version, and `rebuilt` must go on reading the old.
"""

from __future__ import annotations

import sys
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np

from .._dtypes import OBJECT, object_array
from . import nested, times, wide
from .coded import Coded
from .column import Column
from .held import HeldColumn, HeldFrame
from .logical_type import LogicalType
from .marked import ListWithNulls, Marked, marked
from .text import BYTES, STRING, Text

_CLASSES: dict[str, Any] = {
    "frame": HeldFrame,
    "held": HeldColumn,
    "column": Column,
    "coded": Coded,
    "text": Text,
    "lists": nested.Lists,
    "fields": nested.Fields,
    "type": LogicalType,
}
_SPELLINGS: dict[str, Any] = {
    "array": np.asarray,
    "times": times.as_numpy_times,
    "dates": times.as_dates,
    "timestamps": times.as_timestamps,
    "aware": times.as_aware,
    "times of day": times.as_times_of_day,
    "periods": times.as_periods,
    "integers": wide.as_ints,
    "decimals": wide.as_decimals,
    "uuids": wide.UUIDS.spell,
    "strings": STRING.spell,
    "bytes": BYTES.spell,
    "arrays": nested.as_arrays,
    "pairs": nested.MAP_AS_PAIRS.spell,
    "entries": nested.MAP_AS_DICT.spell,
    "dicts": nested.as_dicts,
    "tuples": nested.TUPLE.spell,
}
_NAME_OF = {value: name for name, value in (_CLASSES | _SPELLINGS).items()}


def described(x: Any) -> Any:
    """Return a description of an object of a private class. Any other is returned as it is."""
    if isinstance(x, ListWithNulls):
        return {"class": "list with nulls", "items": list(x)}
    if isinstance(x, Marked):
        return {"class": "marked", "array": np.asarray(x), "type": described(x.type)}
    if type(x) not in _NAME_OF:
        return x
    state = {field.name: described(getattr(x, field.name)) for field in fields(x)}
    if isinstance(x, LogicalType):
        spell = x.spell if isinstance(x.spell, partial) else partial(x.spell)
        state["spell"] = _NAME_OF[spell.func], spell.keywords
    if isinstance(x, HeldColumn) and isinstance(x.values, np.ndarray):
        state["values"] = _with_intervals_as_tuples(x.values)
    if "columns" in state:
        state["columns"] = type(x.columns)(map(described, x.columns))
    return {"class": _NAME_OF[type(x)], **state}


def _with_intervals_as_tuples(values: np.ndarray) -> np.ndarray:
    """Arrow's `MonthDayNano` is a tuple of a class that cannot be pickled."""
    interval: Any = getattr(sys.modules.get("pyarrow"), "MonthDayNano", None)
    if values.dtype != OBJECT or interval not in map(type, values.flat):
        return values
    return object_array(tuple(value) if type(value) is interval else value for value in values)


def rebuilt(description: Any) -> Any:
    """Undo `described`."""
    if not isinstance(description, dict):
        return description
    state = {name: rebuilt(value) for name, value in description.items()}
    name = state.pop("class")
    if name == "list with nulls":
        return ListWithNulls(state["items"])
    if name == "marked":
        return marked(state["array"], state["type"])
    if name == "type":
        spelling, options = state["spell"]
        spell = _SPELLINGS[spelling]
        state["spell"] = partial(spell, **options) if options else spell
    if "columns" in state:
        state["columns"] = type(state["columns"])(map(rebuilt, state["columns"]))
    return _CLASSES[name](**state)
