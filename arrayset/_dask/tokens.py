"""Names for tasks. Dask runs one task of each name, so a name must cover all that decides a value.

Dask's own tokens do not: they ignore an array's strides and a memory map's dtype, join an array's
strings, and take two objects of equal state for one though each may equal only itself.
"""

from __future__ import annotations

import datetime
import enum
import io
import types
import uuid
from typing import Any

import cloudpickle
import numpy as np
from dask.base import tokenize

from .._inputs import has_dtype

# A pickle says which of these is meant, so their addresses need not.
_NAMED_TYPES = (type, enum.Enum, datetime.tzinfo, types.FunctionType, types.BuiltinFunctionType)


def token_of(data: Any) -> str:
    """Return a token of plain data, a request or a function. Data that differs gets another."""
    try:
        return _token(data, holds_values=not callable(data))
    except Exception:  # what cannot be pickled may raise anything, and shares its name with nothing
        return uuid.uuid4().hex


def equals_only_itself(value: Any) -> bool:
    """Whether a copy of an object would be another value."""
    cls: Any = type(value)
    return cls.__eq__ is object.__eq__ and not isinstance(value, _NAMED_TYPES)


def _token(data: Any, *, holds_values: bool) -> str:
    file = io.BytesIO()
    pickler = _Describer(file, holds_values=holds_values)
    pickler.dump(data)
    return tokenize(np.frombuffer(file.getbuffer(), np.uint8), pickler.addresses)


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes a pickle that is only ever hashed."""

    def __init__(self, file: io.BytesIO, *, holds_values: bool) -> None:
        super().__init__(file, protocol=5)
        # If not, its objects are the machinery of a container or a function.
        self._holds_values = holds_values
        self.fast = holds_values  # equal values are written alike, be they one object or two
        self.addresses: list[int] = []  # of the values that equal only themselves

    def reducer_override(self, data: Any) -> Any:
        if type(data) in (np.ndarray, np.memmap):
            return tuple, ((repr(data.dtype), data.shape, _token_of_cells(data)),)
        if self._holds_values and not isinstance(data, (type, np.generic)):
            if has_dtype(data):
                return tuple, ((_token(data, holds_values=False),),)
            if equals_only_itself(data):
                self.addresses.append(id(data))
        return super().reducer_override(data)


def _token_of_cells(array: np.ndarray) -> str:
    """Return a token of an array's values in row-major order, whatever its layout."""
    if array.dtype.names:  # the bytes between fields are arbitrary
        return tokenize([_token_of_cells(array[name]) for name in array.dtype.names])
    if array.dtype.hasobject:
        return _token(array.tolist(), holds_values=True)
    return tokenize(np.ascontiguousarray(array).reshape(-1))
