"""Python's own scalars and collections as NumPy arrays, with no value changed on the way."""

from __future__ import annotations

import datetime
import enum
import math
import numbers
from collections.abc import Collection, Mapping, Set, ValuesView
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from .._dtypes import Number, object_array
from . import containers
from .containers import has_dtype
from .limits import check_fits_memory
from .python_values import as_exact_array
from .typed import read_container
from .units import Unit, units_of

_SCALARS = (numbers.Number, str, bytes, datetime.date, datetime.time, datetime.timedelta, enum.Enum)
_NESTING = (list, tuple, range)
_COMMON_SCALAR_TYPES = frozenset({int, float, bool, str, bytes})  # which are spared slower tests
MAX_DEPTH = 64  # as many axes as NumPy allows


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
    """Raise unless the data is a collection of values, which a mapping is not."""
    if not isinstance(data, Collection) or isinstance(data, Mapping):
        advice = "its .keys() or .values()" if isinstance(data, Mapping) else "an array or a list"
        raise TypeError(
            f"{name} must be an array, a scalar or a collection of values, "
            f"got {type(data).__name__}; pass {advice}"
        )
    if isinstance(data, range):
        check_fits_memory(name, length_of(data))


def as_array(
    name: str, data: Any, precision: Number | None, units: list[Unit], *, rows: bool
) -> np.ndarray:
    """Return a scalar or a collection as an array, with an axis for each level of nesting.

    Python's floats are rounded to `precision`. The units of quantities are added to `units`.
    A tuple in a set is one member, unless `rows` are asked for.
    """
    is_set = False
    if type(data) is not list:  # a list, which is the commonest, is spared these tests
        if isinstance(data, range):
            return _from_range(name, data)
        if is_scalar(data):
            item = _unwrap(name, data, units)
            return as_exact_array([item], {type(item)}, precision).reshape(())
        check_collection(name, data)
        is_set = isinstance(data, Set)

    items = list(data)
    shape = [len(data)]
    types = set(map(type, items))
    if types == {np.ndarray}:
        stacked = _stacked(name, items)
        if stacked is not None:
            return stacked
    if is_set and any(map(_is_wrapper, types)):  # as `set(tensor)` gives
        items = [_unwrap_if_0d(name, item, units) for item in items]
        types = set(map(type, items))
    if (rows or not is_set) and any(map(_may_nest, types)):
        items, types, inner_shape = _flattened(name, items, types, units)
        shape += inner_shape
    return as_exact_array(items, types, precision).reshape(shape)


def as_items(name: str, data: Any, units: list[Unit]) -> np.ndarray:
    """Return each item as one object, whatever it holds. A lone dict or flat tuple is one item."""
    is_flat_tuple = isinstance(data, tuple) and data and all(map(is_scalar, data))
    if is_flat_tuple or isinstance(data, Mapping) or is_scalar(data):
        return object_array([_unwrap(name, data, units)]).reshape(())
    check_collection(name, data)
    return object_array(
        item if _is_plain_array(item) else _unwrap(name, item, units) for item in data
    )


def _is_plain_array(item: Any) -> bool:
    return type(item) is np.ndarray and item.ndim > 0


def has_sequences(items: list[Any]) -> bool:
    """Whether some of the items are, or may stand for, tuples, lists or arrays."""
    return any(map(_may_nest, set(map(type, items))))


def with_decimals(data: Any, scale: int, depth_left: int = MAX_DEPTH) -> Any:
    """Replace each Python float that a decimal of this scale cannot be by the one it prints as."""
    if type(data) is float:
        is_held = not math.isfinite(data) or (Fraction(data) * Fraction(10) ** scale) % 1 == 0
        return data if is_held else Decimal(repr(data))
    if not depth_left or not isinstance(data, (list, tuple, Set, ValuesView)):
        return data
    if _COMMON_SCALAR_TYPES - {float} >= set(map(type, data)):
        return data
    if not isinstance(data, (Set, ValuesView)):
        check_nesting("a list", data)
    items = [with_decimals(item, scale, depth_left - 1) for item in data]
    if isinstance(data, Set):
        return dict.fromkeys(items).keys()  # a set that keeps their order
    return tuple(items) if isinstance(data, tuple) else items


def _stacked(name: str, arrays: list[np.ndarray]) -> np.ndarray | None:
    """Return arrays of numbers as one, or None unless they have the same shape and dtype."""
    first = arrays[0]
    if first.dtype.kind not in "biufc" or not first.size or not first.ndim:
        return None
    check_fits_memory(name, len(arrays) * first.size)
    with suppress(TypeError, ValueError):  # `concatenate` checks all but the first lengths
        if len(set(map(len, arrays))) == 1:
            return np.concatenate(arrays, casting="no").reshape(len(arrays), *first.shape)
    return None


def _flattened(
    name: str, items: list[Any], types: set[type], units: list[Unit]
) -> tuple[list[Any], set[type], list[int]]:
    """Take nested items apart. Return their values, the types of those, and each item's shape."""
    check_nesting(name, items)
    inner_shape: list[int] = []
    while True:
        if not types.issubset(_NESTING):
            items = [_unwrap(name, item, units) for item in items]
        lengths = {length_of(item) if isinstance(item, _NESTING) else None for item in items}
        if len(lengths) > 1:
            raise ValueError(
                f"{name} is a ragged list: its items at depth {len(inner_shape) + 1} differ in "
                "length; pad or flatten it, or put the items in an object array"
            )
        (length,) = lengths
        if length is not None:
            inner_shape.append(length)
            items = list(chain.from_iterable(items))
        types = set(map(type, items))
        if length is None or not any(map(_may_nest, types)):
            return items, types, inner_shape


def check_nesting(name: str, items: Any) -> None:
    """Raise if a list is too deep or too large, before anything is made of it.

    The first item at each depth shows the shape, since others that differ are refused as ragged.
    """
    shape: list[int] = []
    while isinstance(items, _NESTING):
        shape.append(length_of(items))
        if len(shape) > MAX_DEPTH:
            raise ValueError(
                f"{name} is nested more than {MAX_DEPTH} deep, or holds itself; flatten it"
            )
        items = items[0] if shape[-1] else None
    check_fits_memory(name, math.prod(shape))


def length_of(items: Any) -> int:
    """Return `len(items)`, also for a range so long that `len` overflows."""
    if isinstance(items, range):
        return max(0, -((items.start - items.stop) // items.step))
    return len(items)


def _is_arrow_scalar(kind: type) -> bool:
    return hasattr(kind, "as_py")


def _is_wrapper(kind: type) -> bool:
    """Whether items of this type are arrays or Arrow's scalars, which `_unwrap` opens."""
    return (has_dtype(kind) and not issubclass(kind, np.generic)) or _is_arrow_scalar(kind)


def _may_nest(kind: type) -> bool:
    return kind not in _COMMON_SCALAR_TYPES and (issubclass(kind, _NESTING) or _is_wrapper(kind))


def _unwrap_if_0d(name: str, item: Any, units: list[Unit]) -> Any:
    return _unwrap(name, item, units) if getattr(item, "shape", ()) == () else item


def _unwrap(name: str, item: Any, units: list[Unit]) -> Any:
    """Return the value of an Arrow scalar, or the contents of an array. Other items stay.

    An array gives a list of its first axis, or a scalar. Those are NumPy's, which keep its dtype.
    """
    if _is_arrow_scalar(type(item)):
        return item.as_py()
    if isinstance(item, np.generic) or not has_dtype(item):
        return item
    if type(item) is not np.ndarray:
        item = containers.unlabelled(item)
        units.extend(units_of(name, item))
        operand, _ = read_container(name, item)
        if operand.mask is not None:
            raise TypeError(
                f"{name} is a list with masked entries, whose masks would be lost; pass one "
                "masked array, as numpy.ma.stack gives"
            )
        item = operand.backend.wrap(np.asarray(operand.array))
    check_fits_memory(name, item.size)
    return list(item) if item.ndim else item[()]


def _from_range(name: str, values: range) -> np.ndarray:
    check_fits_memory(name, length_of(values))
    may_overflow = max(abs(values.start), abs(values.stop), abs(values.step)) >= 2**62
    if may_overflow:
        return as_exact_array(list(values), {int}, precision=None)
    result = np.arange(len(values), dtype=np.int64)
    result *= values.step
    result += values.start
    return result
