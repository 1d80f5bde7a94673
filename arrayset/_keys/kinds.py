"""The six kinds of value. No value of one kind equals a value of another."""

from __future__ import annotations

import datetime
import numbers
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

import numpy as np

from .._inputs import Coded, Column, Operand
from .instants import is_aware
from .masks import either
from .meaning import missing_elements, none_mask

ValueKind = Literal["numbers", "text", "bytes", "naive times", "zoned times", "durations"]

_BY_DTYPE_KIND: dict[str, ValueKind] = {
    "b": "numbers",
    "i": "numbers",
    "u": "numbers",
    "f": "numbers",
    "c": "numbers",
    "U": "text",
    "T": "text",
    "S": "bytes",
    "M": "naive times",
    "m": "durations",
}
_BY_COLUMN_KIND: dict[str, ValueKind] = {
    "number": "numbers",
    "decimal": "numbers",
    "string": "text",
    "bytes": "bytes",
    "instant": "zoned times",
}
# NumPy counts its durations among the integers, so they come before the numbers.
_BY_CLASS: tuple[tuple[Any, ValueKind], ...] = (
    (str, "text"),
    (bytes, "bytes"),
    ((datetime.date, np.datetime64), "naive times"),
    ((datetime.timedelta, np.timedelta64), "durations"),
    ((numbers.Number, np.bool_), "numbers"),
)
_OBJECTS_AT_ONCE = 256  # so that a look at the first few unpacks no more


def kind_of(operand: Operand, *, first_only: bool = False) -> ValueKind | None:
    """Return the kind of an operand's values, or None if they are not all of one of the six.

    The dtype decides, so NaN in an array of floats is a number. Objects are looked at, but for
    their nulls and NaNs; with `first_only`, just the first of them.
    """
    if operand.untyped:
        return None
    if operand.dtype.kind != "O":
        return _BY_DTYPE_KIND.get(operand.dtype.kind)
    x = operand.array
    if isinstance(x, Coded):
        x = x.categories
    if isinstance(x, Column):
        if x.type.kind == "time":
            return _BY_DTYPE_KIND[x.values.dtype.kind]
        return _BY_COLUMN_KIND.get(x.type.kind)
    kinds = _kinds_of_objects(x.reshape(-1))
    distinct = set(islice(kinds, 1) if first_only else kinds)
    return distinct.pop() if len(distinct) == 1 else None


def holds_only_nulls(operand: Operand) -> bool:
    """Whether every element is masked, NaN or a null, as is true if there are none."""
    if not operand.size:
        return True
    flat = operand.flattened()
    b = flat.backend
    is_null = either(flat.mask, missing_elements(b, flat))
    return is_null is not None and b.concrete and not b.any(~is_null)


def _kinds_of_objects(x: Any) -> Iterator[ValueKind | None]:
    for start in range(0, len(x), _OBJECTS_AT_ONCE):
        objects = np.asarray(x[start : start + _OBJECTS_AT_ONCE])
        nones = none_mask(objects)
        for value in objects if nones is None else objects[~nones]:
            kind = _kind_of_object(value)
            if kind is None or value == value:
                yield kind


def _kind_of_object(value: Any) -> ValueKind | None:
    for classes, kind in _BY_CLASS:
        if isinstance(value, classes):
            return "zoned times" if is_aware(value) else kind
    return None
