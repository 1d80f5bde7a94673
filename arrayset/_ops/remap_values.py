"""Reads the values and the default of a remap, and checks their shapes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._blocks import OnDisk
from .._dtypes import DType, Number
from .._inputs import Call, Operand, has_dtype
from .promotion import unpacked
from .replacements import as_one_object


def read_values(call: Call, values: Any, members: Operand, dtype: DType | None) -> Operand:
    """Read the values, with one entry for each key along the first axis.

    Python's floats among them are rounded to `dtype`, if the caller has fixed one.
    """
    operand = unpacked(read_rounded(call, "values", values, dtype))
    if operand.mask is not None:
        raise TypeError("values has masked entries; pass values.filled(...)")
    b = operand.backend
    if not operand.shape:  # a scalar serves every key
        shape: tuple[int, ...] = (members.size,)
        return replace(operand, array=b.xp.broadcast_to(operand.array, shape), shape=shape)
    key_axes = len(members.shape)
    if operand.shape[:key_axes] == members.shape:
        entry_shape = operand.shape[key_axes:]
    elif operand.shape[:1] == (members.size,):
        entry_shape = operand.shape[1:]
    else:
        raise ValueError(
            f"values must be a scalar or have an entry for each of the keys, of shape "
            f"{members.shape}, got shape {operand.shape}"
        )
    shape = (members.size, *entry_shape)
    return replace(operand, array=b.reshape(operand.array, shape), shape=shape)


def read_default(
    call: Call, default: Any, values: Operand, shape: tuple[int, ...], dtype: DType | None
) -> Operand:
    """Read the default, which is a scalar, one entry, or an array of the result's `shape`."""
    are_objects = values.dtype.kind == "O" and not values.shape[1:]
    if default is None or (are_objects and is_one_object(default, shape)):
        return Operand.of("default", NUMPY, as_one_object(default))
    if dtype is None and type(default) in (float, complex) and not values.untyped:
        dtype = values.dtype  # a single float is rounded as it would be in a comparison
    operand = read_rounded(call, "default", default, dtype)
    if operand.shape not in ((), values.shape[1:], shape):
        raise ValueError(
            f"default must be a scalar or have the result's shape {shape}, "
            f"got shape {operand.shape}"
        )
    return operand


def is_one_object(default: Any, shape: tuple[Any, ...]) -> bool:
    """Whether a default beside objects is one like them, even if it is a container."""
    if isinstance(default, list) and shape and len(default) == shape[0]:
        return False  # it has an entry for each element, as `default=x` has for a list
    return not has_dtype(default)


def read_rounded(call: Call, name: str, data: Any, dtype: DType | None) -> Operand:
    """Read data with Python's floats rounded to `dtype`, unless nothing would be left of one."""
    if dtype is None or dtype.kind not in "fc" or has_dtype(data):
        return _read_plain(call, name, data)
    rounded = _read_plain(call, name, data, dtype.part)
    if rounded.backend is not NUMPY or rounded.dtype.kind not in "fc" or rounded.array.all():
        return rounded
    exact = _read_plain(call, name, data)
    return rounded if np.count_nonzero(rounded.array) == np.count_nonzero(exact.array) else exact


def _read_plain(call: Call, name: str, data: Any, precision: Number | None = None) -> Operand:
    if precision is None and not call.result_backend.has(Number.float64):
        precision = Number.float32
    operand = call.read_alone(name, data, precision)
    if operand.parts:
        raise TypeError(f"{name} must be one array; remap each of its columns by itself")
    return operand if isinstance(operand.array, OnDisk) else unpacked(operand)
