"""Python objects, numbered through a dict so that they compare as members of a set do.

Passes over all objects are written with `map`, which keeps the loop out of the interpreter.
"""

from __future__ import annotations

import datetime
import operator
from decimal import Decimal
from itertools import chain, compress, count, repeat
from typing import Any, NamedTuple

import numpy as np

from .._backends import NUMPY
from .._plan import encoding as plan
from .engine import KeyEngine
from .frozen import FINAL_TYPES, Freezer, container_of
from .instants import Moment, as_moment, is_aware
from .masks import either
from .objects import (
    NEVER_NAN,
    Frozen,
    as_python,
    is_nan,
    limited_depth,
    nan_mask,
    none_mask,
    null_types,
    sorted_positions,
)
from .stream import Keys, Stream
from .unhashables import ABSENT, Buckets, hashable_twin

_OBJECTS_IN_CACHE = 1 << 10
_ABSENT_BYTE = ABSENT % 256  # a bytearray is unsigned; read as int8, this is ABSENT

# The distinct values in order of appearance, and for each value the position of its first equal.
FirstEquals = tuple[list[Any], np.ndarray]


class ObjectCodes(NamedTuple):
    """Objects as codes, which count the distinct ones from zero."""

    distinct: list[Any]  # by code, and without NaN
    codes: np.ndarray  # of each object; all NaNs share the one after the last
    uses_stand_ins: bool  # the distinct values have been through `_stand_ins`


def number_objects(
    engine: KeyEngine, x: np.ndarray, *, ordered: bool, none_is_nan: bool = False
) -> ObjectCodes:
    """Number a flat array in one pass. With `ordered`, the codes sort as the objects do."""
    found = _first_equals_by_hashes(engine, x) or _first_equals_by_dict(x.tolist())
    uses_stand_ins = found is None or _needs_stand_ins(found[0])
    if found is None or uses_stand_ins:
        stand_ins = _stand_ins(x.tolist())
        found = _first_equals_by_dict(stand_ins) or _first_equals_of_any(stand_ins)
    distinct, first_equals = found
    positions = np.flatnonzero(first_equals == np.arange(len(x)))  # of the distinct values

    nans = either(nan_mask(distinct), none_mask(distinct) if none_is_nan else None)
    if nans is not None:
        distinct = list(compress(distinct, (~nans).tolist()))
        positions = positions[~nans]
    if ordered:
        order = sorted_positions(distinct)
        distinct = list(map(distinct.__getitem__, order))
        positions = positions[order]

    nan_code = len(positions)
    code_at = np.full(len(x), nan_code, np.int64)
    code_at[positions] = np.arange(len(positions))
    return ObjectCodes(distinct, code_at.take(first_equals), uses_stand_ins)


def _first_equals_by_dict(values: list[Any]) -> FirstEquals | None:
    """Find the distinct values, and where each first occurs. None if one cannot be hashed."""
    seen: dict[Any, int] = {}
    try:
        positions = np.fromiter(map(seen.setdefault, values, count()), np.intp, len(values))
    except (TypeError, ValueError):  # a writable memoryview raises the second
        return None
    return list(seen), positions


def _first_equals_of_any(values: list[Any]) -> FirstEquals:
    seen: dict[Any, int] = {}
    unhashables = Buckets()
    firsts = []
    with limited_depth():
        for position, value in enumerate(values):
            try:
                firsts.append(seen.setdefault(value, position))
            except TypeError:
                firsts.append(unhashables.setdefault(value, position))
    distinct = [values[first] for first in dict.fromkeys(firsts)]
    return distinct, np.array(firsts, np.intp)


def _first_equals_by_hashes(engine: KeyEngine, x: np.ndarray) -> FirstEquals | None:
    """Do what `_first_equals_by_dict` does by grouping the objects' hashes, or return None.

    This pays where a dict would outgrow the cache, since passes over arrays wait for no miss.
    """
    if len(x) < plan.MANY_OBJECTS:
        return None
    sample = x[:: len(x) // plan.OBJECT_SAMPLE].tolist()
    if not NEVER_NAN.issuperset(map(type, sample)):
        return None
    starts = range(0, len(x), _OBJECTS_IN_CACHE)
    parts = [slice(start, start + _OBJECTS_IN_CACHE) for start in starts]
    try:
        if not plan.outgrows_dict(len(sample), len(set(sample))):
            return None
        hashes = [np.fromiter(map(hash, x[part].tolist()), np.int64) for part in parts]
        representatives = engine.representatives(Stream.of(engine.b, Keys(np.concatenate(hashes))))

        # A representative may be any member of its group, so find the first.
        positions = np.arange(len(x))
        first_of_group = positions.copy()
        np.minimum.at(first_of_group, representatives, positions)
        firsts = NUMPY.take(first_of_group, representatives)

        distinct = x[firsts == positions].tolist()
        if not NEVER_NAN.issuperset(map(type, distinct)):
            return None
        if not all((x.take(firsts[part]) == x[part]).all() for part in parts):
            return None  # unequal objects share a hash
    except TypeError:  # one of them cannot be hashed, or compared
        return None
    return distinct, firsts


class Dictionary:
    """Numbers some known objects, and then looks up the codes of any others."""

    def __init__(
        self, engine: KeyEngine, known: np.ndarray, *, ordered: bool, merge_nans: bool
    ) -> None:
        distinct, codes, self._uses_stand_ins = number_objects(engine, known, ordered=ordered)
        nans_match = merge_nans and codes.max(initial=ABSENT) == len(distinct)
        self._nan_code = len(distinct) if nans_match else None
        self._codes: dict[Any, int] = {}
        self._unhashables = Buckets()
        try:
            self._codes = dict(zip(distinct, count()))
        except TypeError:
            self._add_one_by_one(distinct)

    def _add_one_by_one(self, distinct: list[Any]) -> None:
        for code, value in enumerate(distinct):
            try:
                self._codes[value] = code
            except TypeError:
                self._unhashables.setdefault(value, code)

    def encode(self, x: np.ndarray) -> np.ndarray:
        """Return the codes of a flat array, with ABSENT for objects that are not known."""
        values = x.tolist()
        if self._uses_stand_ins and _needs_stand_ins(values):
            values = _stand_ins(values)
        try:
            codes = self._codes_of_hashables(values)
        except TypeError:
            codes = self._codes_of_any(_stand_ins(values))

        if self._nan_code is not None:  # the dict holds no NaN, so they are among the absent
            absent = np.flatnonzero(codes == ABSENT)
            nans = nan_mask(x[absent].tolist())
            if nans is not None:
                codes[absent[nans]] = self._nan_code
        return codes

    def _codes_of_hashables(self, values: list[Any]) -> np.ndarray:
        if len(self._codes) < plan.BYTE_CODES and not self._unhashables.entries:
            code_bytes = bytearray(map(self._codes.get, values, repeat(_ABSENT_BYTE)))
            return np.frombuffer(code_bytes, np.int8).astype(np.int64)
        return np.fromiter(map(self._codes.get, values, repeat(ABSENT)), np.int64, len(values))

    def _codes_of_any(self, values: list[Any]) -> np.ndarray:
        with limited_depth():
            return np.fromiter(map(self._code_of, values), np.int64, len(values))

    def _code_of(self, value: Any) -> int:
        try:
            return self._codes.get(value, ABSENT)
        except TypeError:
            return self._unhashables.get(value)


def _needs_stand_ins(values: list[Any]) -> bool:
    """Whether Python's own `==` would go wrong on some of the values, or on what they hold.

    It takes the two passes of the hour that repeats in autumn for one, and Decimal refuses to be
    compared with NumPy's numbers. Inside a container, nulls and NaN are one value.
    """
    is_inside = False
    while values:
        types: set[Any] = set(map(type, values))
        if is_inside and _has_missing(values, types):
            return True
        if not types <= NEVER_NAN and _has_unsure_equality(values, types):
            return True
        tuple_types = {cls for cls in types if container_of(cls) == "tuple"} - {Frozen}
        if not tuple_types:
            return False
        tuples = values if types == tuple_types else (v for v in values if type(v) in tuple_types)
        values = list(chain.from_iterable(tuples))
        is_inside = True
    return False


def _has_missing(values: list[Any], types: set[type]) -> bool:
    if not types.isdisjoint(null_types()):
        return True
    if types <= NEVER_NAN:
        return False
    if types <= NEVER_NAN | {float, datetime.datetime}:
        return any(map(operator.ne, values, values))
    return any(map(is_nan, values))


def _has_unsure_equality(values: list[Any], types: set[Any]) -> bool:
    unsure = (Decimal, np.integer, np.floating, Moment, set, bytearray, memoryview)
    if any(issubclass(cls, unsure) or container_of(cls) not in (None, "tuple") for cls in types):
        return True
    has_datetimes = any(issubclass(cls, datetime.datetime) for cls in types)
    return has_datetimes and any(map(is_aware, values))


def _stand_ins(values: list[Any]) -> list[Any]:
    """Return objects of the same meaning on which `==` is right."""
    frozen = Freezer().frozen

    def stand_in(value: Any) -> Any:
        value = frozen(value)
        return as_moment(value) if is_aware(value) else hashable_twin(as_python(value))

    with limited_depth():
        return [value if type(value) in FINAL_TYPES else stand_in(value) for value in values]
