"""Python's own scalars and collections as NumPy arrays, with no value changed on the way."""

from __future__ import annotations

import datetime
import enum
import math
import numbers
from collections.abc import Collection, Mapping, Set
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from .._dtypes import Number
from . import containers
from .containers import has_dtype
from .packed import objects
from .python_values import as_exact_array
from .units import Unit, units_of

_SCALARS = (numbers.Number, str, bytes, datetime.date, datetime.time, datetime.timedelta, enum.Enum)
_NESTING = (list, tuple, range)
_SCALAR_TYPES = frozenset({int, float, bool, str, bytes})  # which need not be asked
_MAX_DEPTH = 64  # as many axes as NumPy allows
_SURELY_FITS = 1 << 24  # values


def is_unordered(data: Any) -> bool:
    return isinstance(data, (set, frozenset))


def is_scalar(data: Any) -> bool:
    """Whether `data` is one value. An object that only equals itself is likelier a mistake."""
    if isinstance(data, _SCALARS) or _is_arrow_scalar(type(data)):
        return True
    kind: Any = type(data)
    if data is None or callable(data) or isinstance(data, Collection):
        return False
    try:
        hash(data)
    except TypeError:
        return False
    return kind.__eq__ is not object.__eq__


def check_collection(name: str, data: Any) -> None:
    if not isinstance(data, Collection) or isinstance(data, Mapping):
        advice = "its .keys() or .values()" if isinstance(data, Mapping) else "an array or a list"
        raise TypeError(
            f"{name} must be an array, a scalar or a collection of values, "
            f"got {type(data).__name__}; pass {advice}"
        )
    if isinstance(data, range):
        reserve(name, length_of(data))


def to_numpy(
    name: str, data: Any, precision: Number | None, rows: bool, units: list[Unit]
) -> np.ndarray:
    """Python floats are rounded to `precision`. The units of quantities are added to `units`."""
    if isinstance(data, range):
        return _from_range(name, data)
    if type(data) is not list and is_scalar(data):
        item = _unpack(name, data, units)
        return as_exact_array([item], {type(item)}, precision).reshape(())
    if type(data) is not list:
        check_collection(name, data)
    items, shape = list(data), [len(data)]
    types = set(map(type, items))
    if types == {np.ndarray} and (stacked := _stacked(name, items)) is not None:
        return stacked
    is_set = type(data) is not list and isinstance(data, Set)
    if is_set and any(map(_is_wrapper, types)):  # as `set(tensor)` gives
        items = [_unpack(name, v, units) if getattr(v, "shape", ()) == () else v for v in items]
        types = set(map(type, items))
    # A tuple in a set is one member, unless rows were asked for.
    while (rows or not is_set) and any(map(_may_nest, types)):
        if len(shape) == 1:
            _check_nesting(name, items)
        if not types <= set(_NESTING):
            items = [_unpack(name, item, units) for item in items]
        lengths = {length_of(item) if isinstance(item, _NESTING) else None for item in items}
        if len(lengths) > 1:
            raise ValueError(
                f"{name} is a ragged list: its items at depth {len(shape)} differ in length; "
                "pad or flatten it, or put the items in an object array"
            )
        if (length := lengths.pop()) is not None:
            shape.append(length)
            items = list(chain.from_iterable(items))
        types = set(map(type, items))
        if length is None:
            break
    return as_exact_array(items, types, precision).reshape(shape)


def _stacked(name: str, arrays: list[np.ndarray]) -> np.ndarray | None:
    """Arrays of numbers as one, if they have the same shape and dtype."""
    first = arrays[0]
    if first.dtype.kind in "biufc" and first.size and first.ndim:
        reserve(name, len(arrays) * first.size)
        with suppress(TypeError, ValueError):  # `concatenate` checks all but the first lengths
            if len(set(map(len, arrays))) == 1:
                return np.concatenate(arrays, casting="no").reshape(len(arrays), *first.shape)
    return None


def to_items(name: str, data: Any, units: list[Unit]) -> np.ndarray:
    """Each item as one object, whatever it holds. A lone dict or flat tuple is one item."""
    is_key = isinstance(data, tuple) and data and all(map(is_scalar, data))
    if is_key or isinstance(data, Mapping) or is_scalar(data):
        return objects([_unpack(name, data, units)]).reshape(())
    check_collection(name, data)
    return objects(_unpack(name, item, units) for item in data)


def _check_nesting(name: str, items: Any) -> None:
    """The first items show the shape before anything is made; others that differ are ragged."""
    shape: list[int] = []
    while isinstance(items, _NESTING):
        shape.append(length_of(items))
        if len(shape) > _MAX_DEPTH:
            raise ValueError(
                f"{name} is nested more than {_MAX_DEPTH} deep, or holds itself; flatten it"
            )
        items = items[0] if shape[-1] else None
    reserve(name, math.prod(shape))


def length_of(items: Any) -> int:
    if isinstance(items, range):  # `len` overflows
        return max(0, -((items.start - items.stop) // items.step))
    return len(items)


def reserve(name: str, count: int) -> None:
    """Fail at once, where growing a list would go on until the process is killed."""
    if count > _SURELY_FITS:
        try:
            np.empty(count, np.int64)
        except (MemoryError, ValueError, OverflowError):
            raise MemoryError(
                f"{name} has {count:,} values, and their {8 * count:,} bytes cannot be "
                "allocated; compare with its bounds instead, or pass it in parts"
            ) from None


def _is_arrow_scalar(kind: type) -> bool:
    return hasattr(kind, "as_py")


def _is_wrapper(kind: type) -> bool:
    return (has_dtype(kind) and not issubclass(kind, np.generic)) or _is_arrow_scalar(kind)


def _may_nest(kind: type) -> bool:
    return kind not in _SCALAR_TYPES and (issubclass(kind, _NESTING) or _is_wrapper(kind))


def _unpack(name: str, item: Any, units: list[Unit]) -> Any:
    """An array inside a list, as NumPy scalars, which keep its dtype."""
    if _is_arrow_scalar(type(item)):
        return item.as_py()
    if isinstance(item, np.generic) or not has_dtype(item):
        return item
    if type(item) is not np.ndarray:
        item = containers.unlabelled(item)
        units += units_of(name, item)
        operand, _ = containers.read(name, item)
        if operand.mask is not None:
            raise TypeError(
                f"{name} is a list with masked entries, whose masks would be lost; pass one "
                "masked array, as numpy.ma.stack gives"
            )
        item = operand.backend.wrap(np.asarray(operand.array))
    reserve(name, item.size)
    return list(item) if item.ndim else item[()]


def _from_range(name: str, values: range) -> np.ndarray:
    reserve(name, length_of(values))
    if max(abs(values.start), abs(values.stop), abs(values.step)) >= 2**62:
        return as_exact_array(list(values), {int}, None)
    result = np.arange(len(values), dtype=np.int64)
    result *= values.step
    result += values.start
    return result
