"""Reads a container on the host that has a dtype: its values, its mask and its type."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._backends import NUMPY
from . import containers
from .containers import is_masked_array, is_series, refuse_foreign_mask
from .logical_type import type_of_dtype
from .marked import Marked, type_in
from .operand import Operand
from .series import read_series
from .stored import Stored, is_stored
from .stored_text import records_of, storage_of


def read_container(name: str, data: Any) -> tuple[Operand, bool]:
    """Return the operand, and whether results that follow its elements are masked arrays."""
    if is_series(data):
        return read_series(name, data), False
    container = data
    data = _array_in(container)
    values, mask = _values_and_mask(name, data)
    logical_type = type_in(data) if isinstance(data, Marked) else type_of_dtype(values.dtype)
    if values.dtype.kind in "SUV":
        logical_type = logical_type.beside(storage_of(container, values.dtype))
    operand = Operand.of(name, NUMPY, values, logical_type)
    if mask is None:
        return operand, False
    operand.mask = _masked_elements(mask, values.shape)
    if operand.mask is not None and mask.dtype.names:
        operand.cell_mask = mask
    return operand, operand.mask is not None or is_masked_array(data)


def _array_in(data: Any) -> Any:
    """Return the array inside a container whose own way to one would not serve, or the data."""
    if hasattr(type(data), "as_array"):  # astropy's tables, whose `__array__` drops the mask
        return data.as_array()
    if hasattr(type(data), "as_void"):  # and so does that of their rows
        return data.table[[data.index]].as_array().reshape(())
    if hasattr(type(data), "magnitude"):  # pint's quantities, whose `__array__` warns
        return data.magnitude
    if containers.is_fits_table(data):
        return _fits_records(data)
    return data


def _fits_records(table: Any) -> np.ndarray:
    """Return the values of a FITS table. Its memory has bools as letters, and numbers unscaled."""
    stored = np.asarray(table)
    fields = {}
    for name in table.dtype.names:
        field = np.asarray(table[name])
        if stored[name].dtype.kind == "S" and field.dtype.kind == "U":
            # Text that was assigned is only in the field, and results keep the stored dtype.
            field = np.strings.encode(field, "utf-8").astype(stored[name].dtype)
        fields[name] = field
    return records_of(fields, stored.shape)


def _values_and_mask(name: str, data: Any) -> tuple[Any, np.ndarray | None]:
    """Return the values of an array, and its mask if it is of a type that has one."""
    if hasattr(type(data), "unmasked"):  # astropy's masked arrays
        return np.asarray(data.unmasked), np.asarray(data.mask)
    if not isinstance(data, np.ndarray) and is_stored(data):
        return Stored(data), None
    values = np.asanyarray(data)
    if is_masked_array(values):
        mask = np.ma.getmaskarray(values)
    else:
        refuse_foreign_mask(name, data)
        mask = None
    return NUMPY.unwrap(np.asarray(values)), mask


def _masked_elements(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray | None:
    """Return a flag per element, or None if none is set. A record is masked if any field is."""
    by_field = mask.reshape(-1, 1).copy().view(bool)
    if not by_field.any():
        return None
    return np.reshape(by_field.any(axis=1), shape)
