"""Plain data as NumPy arrays, with no value changed on the way."""

from __future__ import annotations

import array
import datetime
import numbers
from collections.abc import Collection, Mapping, Set
from itertools import chain
from typing import Any

import numpy as np

from .._backends import library_of
from .._dtypes import Number

_SCALARS = (numbers.Number, str, bytes, datetime.date, datetime.time, datetime.timedelta)
_NESTING = (list, tuple, range)
_NUMERIC = (int, float, complex, np.number, np.bool_)


class Reusable:
    """Python data for many calls: converted once for each precision that it meets."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self._arrays: dict[Number | None, np.ndarray] = {}

    def to_numpy(self, name: str, precision: Number | None, *, rows: bool) -> np.ndarray:
        if precision not in self._arrays:
            self._arrays[precision] = to_numpy(name, self.data, precision, rows=rows)
        return self._arrays[precision]


def is_unordered(data: Any) -> bool:
    return isinstance(data, (set, frozenset))


def has_dtype(data: Any) -> bool:
    """False for Python's own scalars and containers."""
    exports = hasattr(data, "__array__") or hasattr(data, "__array_interface__")
    return exports or isinstance(data, (array.array, memoryview))


def as_records(data: Any) -> Any:
    """Data that meets records: in a sequence of tuples, each is one value."""
    items = data.data if isinstance(data, Reusable) else data
    if isinstance(items, (list, tuple)) and items and all(isinstance(v, tuple) for v in items):
        return np.fromiter(items, dtype=object)
    return data


def to_numpy(name: str, data: Any, precision: Number | None, *, rows: bool) -> np.ndarray:
    """Convert plain data. Python floats are rounded to `precision`, if there is one."""
    if isinstance(data, Reusable):
        return data.to_numpy(name, precision, rows=rows)
    if isinstance(data, bytearray) or has_dtype(data):
        return _from_column(data)
    if isinstance(data, range):
        return _from_range(data)
    if isinstance(data, _SCALARS):
        return _from_leaves([data], {type(data)}, precision).reshape(())
    if not isinstance(data, Collection) or isinstance(data, Mapping):
        advice = "its .keys() or .values()" if isinstance(data, Mapping) else "an array or a list"
        raise TypeError(
            f"{name} must be an array, a scalar or a collection of values, "
            f"got {type(data).__name__}; pass {advice}"
        )
    leaves, shape = list(data), [len(data)]
    types = set(map(type, leaves))
    if isinstance(data, Set) and any(map(has_dtype, types)):  # as `set(tensor)` gives
        leaves = [_unpack(name, v) if getattr(v, "shape", None) == () else v for v in leaves]
        types = set(map(type, leaves))
    # A tuple in a set is one member, unless rows were asked for.
    while (rows or not isinstance(data, Set)) and any(map(_may_nest, types)):
        leaves = [_unpack(name, leaf) for leaf in leaves] if not types <= set(_NESTING) else leaves
        lengths = {len(leaf) if isinstance(leaf, _NESTING) else None for leaf in leaves}
        if len(lengths) > 1:
            raise ValueError(
                f"{name} is a ragged list: its items at depth {len(shape)} differ in length; "
                "pad or flatten it, or put the items in an object array"
            )
        if (length := lengths.pop()) is not None:
            shape.append(length)
            leaves = list(chain.from_iterable(leaves))
        types = set(map(type, leaves))
        if length is None:
            break
    return _from_leaves(leaves, types, precision).reshape(shape)


def _may_nest(kind: type) -> bool:
    return issubclass(kind, _NESTING) or (has_dtype(kind) and not issubclass(kind, np.generic))


def _unpack(name: str, leaf: Any) -> Any:
    """An array inside a list, as NumPy scalars, which keep its dtype."""
    if isinstance(leaf, np.generic) or not has_dtype(leaf):
        return leaf
    if isinstance(leaf, np.ndarray) and any(np.ma.getmask(leaf).tobytes()):
        raise TypeError(
            f"{name} is a list with masked entries, whose masks would be lost; pass one masked "
            "array, as numpy.ma.stack gives"
        )
    values = np.asarray(leaf)
    return list(values) if values.ndim else values[()]


def _from_column(data: Any) -> np.ndarray:
    """Dataframe libraries turn integers with nulls into floats, which must round nothing."""
    values = np.asarray(data)
    if values.dtype.kind != "f" or values.ndim != 1 or library_of(data) is not None:
        return values
    methods = (getattr(type(data), name, None) for name in ("to_pylist", "to_list", "tolist"))
    to_list = next(filter(None, methods), None)
    if to_list is None or not (nulls := np.isnan(values)).any():
        return values
    first = int(nulls.argmin())
    if not isinstance(to_list(getattr(data, "iloc", data)[first : first + 1])[0], numbers.Integral):
        return values
    if not (abs(values) >= 2**53).any():
        return values.astype(np.float64, copy=False)
    exact = np.fromiter(to_list(data), dtype=object)
    exact[nulls] = np.nan
    return exact


def _from_range(values: range) -> np.ndarray:
    if max(abs(values.start), abs(values.stop), abs(values.step)) < 2**62:
        return np.arange(len(values), dtype=np.int64) * values.step + values.start
    return _from_leaves(list(values), {int}, None)


def _from_leaves(leaves: list[Any], types: set[type], precision: Number | None) -> np.ndarray:
    if len(types) > 1:
        return _from_mixed(leaves, types, precision)
    kind = next(iter(types), float)
    if kind is int:
        for dtype in (np.int64, np.uint64):
            try:
                return np.array(leaves, dtype=dtype)
            except OverflowError:
                continue
    elif kind in (float, complex):
        return _round(np.array(leaves, dtype=kind), precision)
    elif kind is bool or issubclass(kind, (np.number, np.bool_, np.void, np.datetime64)):
        if kind not in (np.datetime64, np.timedelta64):
            return np.array(leaves)
        return _from_times(leaves)
    return _from_mixed(leaves, types, precision)


def _from_times(leaves: list[Any]) -> np.ndarray:
    """In the finest of their units, unless that overflows."""
    units = {leaf.dtype for leaf in leaves}
    try:
        values = np.array(leaves, dtype=np.result_type(*units))
    except (TypeError, OverflowError):  # no unit holds them all
        return np.fromiter(leaves, dtype=object)
    pairs = zip(values, leaves, strict=True)
    if len(units) == 1 or all(np.isnat(old) or new.astype(old.dtype) == old for new, old in pairs):
        return values
    return np.fromiter(leaves, dtype=object)


def _from_mixed(leaves: list[Any], types: set[type], precision: Number | None) -> np.ndarray:
    """In NumPy's choice of dtype if that holds every value, else as objects."""
    # Fixed-width strings drop trailing NULs, and subclasses may print as something else.
    if types <= {str, np.str_} and "\0" not in "".join(leaves):
        return np.array(leaves)
    if types <= {bytes, np.bytes_} and b"\0" not in b"".join(leaves):
        return np.array(leaves)
    if types <= {bool, int}:
        return _from_leaves(leaves, {int}, None) if bool in types else np.array(leaves, object)
    objects = np.fromiter(leaves, dtype=object)
    for kind in types & {float, complex}:
        python_floats = np.fromiter((type(leaf) is kind for leaf in leaves), dtype=bool)
        objects[python_floats] = _round(objects[python_floats].astype(kind), precision)
    if np.timedelta64 in types or not all(issubclass(kind, _NUMERIC) for kind in types):
        return objects
    values = np.array(objects.tolist())
    if any(issubclass(kind, np.generic) for kind in types):  # as Python numbers they are exact
        objects = np.fromiter((v.item() if isinstance(v, np.generic) else v for v in objects), "O")
    if values.dtype != object and ((values.astype(object) == objects) | np.isnan(values)).all():
        return values
    return objects


def _round(x: np.ndarray, precision: Number | None) -> np.ndarray:
    """Round float64 or complex128 to a precision. What would overflow stays as it is."""
    if precision is None or precision.bits >= 64:
        return x
    if x.dtype.kind == "c":
        return _round(x.view(np.float64), precision).view(x.dtype)
    largest = precision.inf_bits >> (precision.mantissa + 1)
    step = np.maximum(np.frexp(x)[1] - 1, 1 - largest) - precision.mantissa
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = np.ldexp(np.rint(np.ldexp(x, -step)), step)
    return np.where(np.abs(rounded) < 2.0 ** (largest + 1), rounded, x)
