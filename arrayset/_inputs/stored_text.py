"""Text that is stored as bytes or padded with blanks, which compares as its container has it.

astropy keeps text as UTF-8 bytes, which equal both bytes and strings. A `chararray` and a FITS
table ignore whitespace at the end, in their own text and in what they are compared with.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._backends import NUMPY
from . import containers
from .column import type_of
from .logical_type import PLAIN, LogicalType
from .operand import Operand
from .text import STRING

# Where text stands in an element: in a field of a record, or with None as the element itself.
Place = str | None
# Bytes that are not UTF-8 stay distinct, and equal no proper text.
_CODEC = ("utf-8", "surrogateescape")


def storage_of(data: Any, dtype: np.dtype[Any]) -> LogicalType:
    """Return a type that says how a container stores the text among its values of this dtype."""
    kinds = {place_dtype.kind for _, place_dtype in _dtypes_by_place(dtype)}
    if kinds.isdisjoint("SU"):
        return PLAIN
    is_fits = containers.is_fits_table(data)
    is_astropy = containers.is_astropy_table(data) or containers.is_astropy_column(data)
    encoded = "S" in kinds and (is_fits or is_astropy)
    return replace(PLAIN, encoded=encoded, padded=is_fits or containers.is_chararray(data))


class TextRule(NamedTuple):
    """What is done to the text of all operands of a call, so that it compares as it stands."""

    fields: tuple[str, ...]  # of the records with stored text, which tuples have in this order
    decoded: frozenset[Place]  # bytes become strings here
    stripped: frozenset[Place]  # whitespace at the end is dropped here
    encodes: bool = False  # in the `decoded` places, strings become bytes instead

    @classmethod
    def of(cls, operands: Sequence[Operand], *, objects_are_text: bool = False) -> TextRule:
        """Find the rule for some operands. Bytes are decoded only where they meet strings.

        `objects_are_text` is for operands whose objects cannot be looked at.
        """
        stored = [operand for operand in operands if operand.type.is_stored_text]
        fields = stored[0].dtype.names or ()
        encoded: set[Place] = set()
        padded: set[Place] = set()
        for operand in stored:
            for place, dtype in _dtypes_by_place(operand.dtype):
                # A growing set holds its bytes as objects once a null has joined them.
                holds_bytes = dtype.kind == "S" or (dtype.kind == "O" and place is None)
                if holds_bytes and operand.type.encoded:
                    encoded.add(place)
                if dtype.kind in "SU" and operand.type.padded:
                    padded.add(place)
        with_strings: set[Place] = set()
        for operand in operands:
            if objects_are_text and operand.dtype.kind == "O":
                with_strings |= encoded
            elif encoded and _may_hold_text(operand):
                with_strings.update(_places_of_strings(operand.array, fields))
        return cls(fields, frozenset(encoded & with_strings), frozenset(padded))

    def reversed(self) -> TextRule:
        """Return the rule that encodes the text which this one decodes."""
        return self._replace(stripped=frozenset(), encodes=True)

    @property
    def changes_nothing(self) -> bool:
        return not (self.decoded or self.stripped)

    def applied(self, operand: Operand) -> Operand:
        """Return the operand with its text decoded and stripped."""
        is_text_already = type_of(operand.array) == STRING and not self.encodes
        if not _may_hold_text(operand) or (is_text_already and not self.stripped):
            return operand
        array = self.applied_to_array(np.asarray(operand.array))
        own = operand.type
        if own.has_fixed_bytes or own.has_fixed_strings:
            kind = array.dtype.kind
            own = replace(own, has_fixed_bytes=kind == "S", has_fixed_strings=kind == "U")
        dtype = NUMPY.dtype_of(array)
        return replace(operand, array=array, dtype=dtype, type=own, find_result_dtype=None)

    def applied_to_array(self, array: np.ndarray) -> np.ndarray:
        if array.dtype.names is None:
            return self._values(array, place=None)
        fields = {name: self._values(array[name], name) for name in array.dtype.names}
        return records_of(fields, array.shape)

    def _values(self, array: np.ndarray, place: Place) -> np.ndarray:
        if array.dtype.kind == "O":
            return _each_object(array, lambda value: self._object(value, place))
        if array.dtype.kind in "SUT" and place in self.stripped:
            array = np.asarray(np.strings.rstrip(array), array.dtype)
        if place not in self.decoded:
            return array
        if self.encodes:
            return np.strings.encode(array, *_CODEC) if array.dtype.kind in "UT" else array
        return _decoded(array) if array.dtype.kind == "S" else array

    def _object(self, value: Any, place: Place) -> Any:
        if isinstance(value, (str, bytes)) and place in self.stripped:
            value = value.rstrip()
        if isinstance(value, str if self.encodes else bytes) and place in self.decoded:
            return value.encode(*_CODEC) if isinstance(value, str) else _decoded_bytes(value)
        if place is not None:
            return value
        cells = {name: self._object(cell, name) for name, cell in _cells(value, self.fields)}
        if not cells:
            return value
        return cells if isinstance(value, dict) else tuple(cells.values())


def records_of(fields: dict[str, np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Return records of a shape, given the array of each field. Further axes lie in the field."""
    dtype = [(name, field.dtype, field.shape[len(shape) :]) for name, field in fields.items()]
    records = np.empty(shape, dtype)
    for name, field in fields.items():
        records[name] = field
    return records


def _may_hold_text(operand: Operand) -> bool:
    return operand.dtype.kind in ("S", "U", "T", "O", "V")


def _dtypes_by_place(dtype: np.dtype[Any]) -> list[tuple[Place, np.dtype[Any]]]:
    if dtype.names is None:
        return [(None, dtype)]
    return [(name, dtype[name].base) for name in dtype.names]


def _places_of_strings(array: Any, fields: tuple[str, ...]) -> Iterator[Place]:
    if type_of(array) is not None:
        if type_of(array) == STRING:
            yield None
        return
    for place, dtype in _dtypes_by_place(array.dtype):
        if dtype.kind in "UT":
            yield place
        elif dtype.kind == "O":
            for value in np.ravel(array if place is None else array[place]).tolist():
                if isinstance(value, str):
                    yield place
                yield from (name for name, cell in _cells(value, fields) if isinstance(cell, str))


def _cells(value: Any, fields: tuple[str, ...]) -> Iterable[tuple[str, Any]]:
    """Return each field with its value, if an object can stand for a record with these fields."""
    if isinstance(value, dict) and value.keys() == set(fields):
        return value.items()
    is_row = bool(fields) and isinstance(value, (tuple, np.void))
    if is_row and len(value) == len(fields):
        return zip(fields, value, strict=True)
    return ()


def _each_object(array: np.ndarray, change: Callable[[Any], Any]) -> np.ndarray:
    changed = map(change, array.reshape(-1).tolist())
    return np.fromiter(changed, object, array.size).reshape(array.shape)


def _decoded_bytes(value: bytes) -> str:
    return value.decode(*_CODEC)


def _decoded(array: np.ndarray) -> np.ndarray:
    dtype = np.dtype((np.str_, array.dtype.itemsize))
    try:
        return array.astype(dtype)
    except UnicodeDecodeError:  # the cast is far faster, but takes only ASCII
        return _each_object(array, _decoded_bytes).astype(dtype)
