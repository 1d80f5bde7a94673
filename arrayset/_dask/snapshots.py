"""Copies of the data that a graph holds, so that it computes what was passed at the call."""

from __future__ import annotations

import copy
from collections.abc import MappingView
from dataclasses import fields, replace
from typing import Any

import numpy as np

from .._backends import library_of
from .._inputs import Columns, has_dtype, is_frame, own_copy
from .._inputs.containers import is_pandas
from .._ops import Request
from .tokens import equals_only_itself

_UNCHANGING_TYPES = frozenset({bool, int, float, complex, str, bytes, type(None)})


def snapshot(data: Any) -> Any:
    """Return a copy of an argument that a worker can be sent, and no later change reaches."""
    if isinstance(data, Request):
        return replace(data, **{f.name: snapshot(getattr(data, f.name)) for f in fields(data)})
    if isinstance(data, Columns):
        return Columns(tuple(map(snapshot, data.arrays)))
    if isinstance(data, MappingView):  # which can be neither copied nor pickled
        return _copied(own_copy(data, axis=None))
    return _copied(data)


def _copied(data: Any) -> Any:
    """Copy data at every depth, but keep the objects that no copy would equal."""
    cls = type(data)
    if cls in _UNCHANGING_TYPES:
        return data
    if cls in (list, tuple, set):
        return cls(data if _UNCHANGING_TYPES.issuperset(map(type, data)) else map(_copied, data))
    if cls is dict:
        return {key: _copied(value) for key, value in data.items()}
    if isinstance(data, np.ndarray) and data.dtype == object:
        copied = data.copy()
        cells = np.asarray(copied)
        cells[...] = np.fromiter(_copied(list(cells.flat)), object).reshape(cells.shape)
        return copied
    if is_pandas(data, "Series", "Index") and data.dtype == object:
        return data.copy(deep=True)  # which keeps the objects
    if isinstance(data, memoryview):
        return np.array(data)
    if library_of(data) is None and (has_dtype(data) or is_frame(data)):
        return own_copy(data, axis=None)
    return data if equals_only_itself(data) or callable(data) else copy.deepcopy(data)
