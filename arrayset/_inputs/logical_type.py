"""What values mean, beyond their dtype. Every operand has one such type, and so has a call."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np

# What each kind has as `Column.values`:
Kind = Literal[
    "array",  # an array of any dtype, which stands for itself and needs no `Column`
    "number",  # an array of bools, integers or floats
    "time",  # an array of naive times or of durations
    "instant",  # an array of times with a zone, counted in UTC
    "clock",  # an array of durations since midnight
    "period",  # an array of pandas' ordinals
    "decimal",  # integers of any width, as `wide` describes
    "uuid",  # an array with two words, its 16 bytes, in each row
    "string",  # `Text`
    "bytes",  # `Text`
    "list",  # `Lists`
    "map",  # `Lists` of records, each a key and its value
    "record",  # `Fields`
]
# The fields of a type that also hold for whatever its values are compared with.
_RULES = (
    "nullable",
    "has_times",
    "has_lists",
    "has_records",
    "has_maps",
    "has_fixed_bytes",
    "has_fixed_strings",
    "encoded",
    "padded",
)


@dataclass(frozen=True)
class LogicalType:
    """What stored values mean. Two columns of equal types compare by their stored values."""

    kind: Kind
    # Makes a NumPy array of values without nulls, as results show them.
    spell: Callable[[Any], np.ndarray] = field(default=np.asarray, compare=False)
    scale: int = 0  # a decimal is its integer over ten to this power
    is_integer: bool = False  # a "decimal" that is only an integer too wide for NumPy
    frequency: Any = None  # the dtype of periods
    names: tuple[str, ...] | None = None  # of a record's fields; None if it is a tuple
    unit: Any = field(default=None, compare=False)  # physical, of values apart from their container

    nullable: bool = True  # as any column is: None and pandas' NA stand for its nulls
    has_times: bool = False  # typed and naive ones, beside which a date stands for its midnight
    has_lists: bool = False
    has_records: bool = False
    has_maps: bool = False  # at any depth, so a dict or a list of pairs is one
    has_fixed_bytes: bool = False  # NumPy's, which cannot end in NUL
    has_fixed_strings: bool = False  # likewise
    encoded: bool = False  # its bytes are UTF-8, and equal that text too
    padded: bool = False  # whitespace at the end of its text counts for nothing

    @property
    def is_nested(self) -> bool:
        return self.has_lists or self.has_records

    @property
    def is_stored_text(self) -> bool:
        return self.encoded or self.padded

    def has_fixed_text(self, dtype_kind: str) -> bool:
        """Whether it has NumPy's fixed-width text of the kind "S", or of the kind "U"."""
        return self.has_fixed_bytes if dtype_kind == "S" else self.has_fixed_strings

    def beside(self, *others: LogicalType) -> LogicalType:
        """Return this type with the rules of some others too."""
        return replace(self, **_rules_of(self, *others))


PLAIN = LogicalType("array", nullable=False)  # its dtype says all
NULLABLE = LogicalType("array")  # a column whose nulls are NaN, NaT or None
_TYPED_TIMES = replace(PLAIN, has_times=True)
_BY_DTYPE_KIND = {
    "M": _TYPED_TIMES,
    "m": _TYPED_TIMES,
    "S": replace(PLAIN, has_fixed_bytes=True),
    "U": replace(PLAIN, has_fixed_strings=True),
}


def type_of_dtype(dtype: Any) -> LogicalType:
    """Return the type of an array that has this dtype by its owner's choice."""
    return _BY_DTYPE_KIND.get(dtype.kind, PLAIN)


@lru_cache(maxsize=256)
def common_type(*types: LogicalType) -> LogicalType:
    """Return the type that Python's objects have beside values of all these types.

    It is the very object `PLAIN` if they change nothing.
    """
    rules = _rules_of(*types)
    return replace(PLAIN, **rules) if any(rules.values()) else PLAIN


def _rules_of(*types: LogicalType) -> dict[str, Any]:
    return {rule: any(getattr(found, rule) for found in types) for rule in _RULES}
