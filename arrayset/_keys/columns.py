"""Keys for a typed column on the host, whose nulls are apart from its values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT, Array, DType
from .._inputs import Coded, Column, LogicalType, Operand, wide
from . import column_text, column_values, meaning
from .column_objects import comparable, moment_kind
from .conversion import comparison_dtype, convert
from .encoding import encoder, keys_of_rows, nan_mask, words_per_value
from .engine import KeyEngine
from .masks import both, either
from .parts import join_words, zeroed_at
from .stream import Keys, Stream

_TEXT_KINDS = ("string", "bytes")
_TIME_KINDS = ("time", "instant", "clock")
_NESTED_KINDS = ("list", "map", "record")


class ColumnKeyType(NamedTuple):
    """The type in which a column meets another operand. It is hashable, and stands for a dtype."""

    dtype: DType  # of the stored values
    logical_type: LogicalType | None  # None if they mean what they do in an array
    words: int  # of each decimal or UUID
    context: LogicalType
    none_finds_nulls: bool  # an operand holds Python objects, whose None matches a column's nulls

    @property
    def kind(self) -> str:
        return str(self.dtype.kind)

    @classmethod
    def of(cls, preferred: Operand, other: Operand) -> ColumnKeyType:
        """Return the type in which two operands meet: that of `preferred`, as a rule."""
        none_finds_nulls = holds_python_objects(preferred) or holds_python_objects(other)
        if preferred.untyped or is_cheaper_to_pack(preferred, other):
            preferred, other = other, preferred
        values, logical_type = _values_and_type(preferred.array)
        other_values, other_type = _values_and_type(other.array)
        dtype = _dtype_of(values)
        if logical_type is None and (other_type is None or other_type.kind == "time"):
            dtype = comparison_dtype(dtype, _dtype_of(other_values))
            if other_type is not None and dtype == other_values.dtype:
                logical_type = other_type
        is_wide = logical_type is not None and logical_type.kind in ("decimal", "uuid")
        words = wide.word_count(values) if is_wide else 1
        return cls(dtype, logical_type, words, preferred.context, none_finds_nulls)


def is_packed(operand: Operand) -> bool:
    """Whether the operand is a column in the form it is kept in, rather than an array."""
    return isinstance(operand.array, (Coded, Column))


def holds_python_objects(operand: Operand) -> bool:
    """Whether the operand holds objects and is no column, so that None in it is a value."""
    return operand.dtype.kind == "O" and not operand.type.nullable


def is_cheaper_to_pack(operand: Operand, column: Operand) -> bool:
    """Whether text or objects meet a larger packed column, which is far slower to unpack."""
    is_unpacked = operand.dtype.kind in "OSTU" and not is_packed(operand)
    return is_unpacked and is_packed(column) and column.size > operand.size


def _values_and_type(x: Any) -> tuple[Any, LogicalType | None]:
    """Return the stored values, and their type unless they mean what they do in an array.

    Nested values are matched as objects, and stay in their column until they become those.
    """
    if isinstance(x, Coded):
        return _values_and_type(x.categories)
    if not isinstance(x, Column) or x.type.kind in _NESTED_KINDS:
        return x, None
    return x.values, None if x.type.kind == "number" else x.type


def _dtype_of(values: Any) -> DType:
    return NUMPY.dtype_of(values) if hasattr(values, "dtype") else OBJECT


def _by_category(
    x: Coded, encode: Callable[[Array], Keys]
) -> tuple[Array, Callable[[Array], Keys]]:
    """Return an array to walk in place of `x` and its encoder, so that less is encoded.

    Each category is encoded only once, unless there are fewer elements than categories.
    """
    if len(x) < len(x.categories):
        return x.without_codes(), encode
    words, valid = encode(x.categories)

    def keys_of_codes(codes: Array) -> Keys:
        return Keys(NUMPY.take(words, codes), None if valid is None else NUMPY.take(valid, codes))

    return x.codes, keys_of_codes


class ColumnEncoder:
    """Encodes operands of which at least one is a column.

    Nulls match nothing, unless the known operand has one that may match. Then every key gets one
    more word, which is 1 for a null and 0 for a value.
    """

    def __init__(
        self, engine: KeyEngine, key_type: ColumnKeyType, known: Operand, *, equal_nan: bool
    ) -> None:
        self._key_type = key_type
        self._equal_nan = equal_nan

        x = known.array
        if isinstance(x, Coded):  # whichever are fewer, as in `_by_category`
            x = x.without_codes() if len(x) < len(x.categories) else x.categories
        x = x.reshape(-1)
        _, may_match = self._find_missing(x, known)
        self._has_null_word = may_match is not None and bool(may_match.any())

        def known_values() -> Any:
            values, _ = self._in_key_type(x)
            return values

        self._to_words: Callable[[Any], Array]
        if key_type.logical_type is None:
            self._to_words = encoder(
                engine, key_type.dtype, known_values, ordered=False, merge_nans=equal_nan
            )
            self._words_per_value = words_per_value(key_type.dtype)
        elif key_type.logical_type.kind in _TEXT_KINDS:
            self._to_words = column_text.TextEncoder(engine, known_values())
            self._words_per_value = self._to_words.width
        else:
            self._to_words = lambda values: values.view(np.int64)
            self._words_per_value = key_type.words
        self.known = self._stream(known, self._keys_of_values)

    def stream(self, operand: Operand) -> Stream:
        key_type = self._key_type
        by_dict = key_type.dtype.kind == "O" and key_type.logical_type is None
        if by_dict and not self._has_null_word:
            return self._stream(operand, self._keys_ignoring_nulls)
        return self._stream(operand, self._keys_of_values)

    def _stream(self, operand: Operand, keys_of: Callable[[Array, Operand], Keys]) -> Stream:
        def encode(x: Array) -> Keys:
            words, valid = keys_of(x.reshape(-1), operand)
            if operand.row_shape is not None:
                words, valid = _gathered_into_rows(words, valid, x.shape)
            return keys_of_rows(NUMPY, words, valid)

        array = operand.array
        encode_block: Callable[[Array], Keys] = encode
        if isinstance(array, Coded):
            array, encode_block = _by_category(array, encode)
        unmasked = None if operand.mask is None else ~operand.mask
        words_per_element = self._words_per_value * operand.width
        return Stream(NUMPY, array, operand.shape, encode_block, unmasked, words_per_element)

    def _keys_ignoring_nulls(self, x: Array, operand: Operand) -> Keys:
        """Objects need not be searched for nulls, where the dict of the known ones holds none."""
        context = self._key_type.context
        values = meaning.without_padding(comparable(x, context), context)
        return Keys(self._to_words(meaning.as_compared(values, context)))

    def _keys_of_values(self, x: Array, operand: Operand) -> Keys:
        """Return the keys of `x`, a flat part of `operand`."""
        missing, may_match = self._find_missing(x, operand)
        values, exact = self._in_key_type(x)
        words = self._to_words(values)
        if missing is None:
            if self._has_null_word:
                words = join_words(NUMPY, words, np.zeros(len(x), np.int8))
            return Keys(words, exact)

        valid = both(exact, ~missing)
        if not self._has_null_word:
            return Keys(words, valid)
        words = zeroed_at(NUMPY, words, missing)  # what lies under a null is arbitrary
        return Keys(join_words(NUMPY, words, missing.view(np.int8)), either(valid, may_match))

    def _find_missing(self, x: Array, operand: Operand) -> tuple[Array, Array]:
        """Flag the nulls and NaNs, and those of them that may match. None stands for no flag."""
        if operand.dtype.kind == "V":  # a record with NaN in it is no null
            if self._equal_nan:
                return None, None
            return nan_mask(NUMPY, x, operand.dtype), None

        none_finds_nulls = self._key_type.none_finds_nulls
        return matchable_missing(
            x, operand, equal_nan=self._equal_nan, none_finds_nulls=none_finds_nulls
        )

    def _in_key_type(self, x: Array) -> tuple[Any, Array]:
        """Convert flat values to the key type, and also return where that is exact."""
        key_type = self._key_type
        converted = _from_stored_values(x, key_type)
        if converted is not None:
            return converted
        # Any other pair meets by way of Python objects. NumPy's records take dicts and tuples.
        needs_fields = key_type.dtype.kind == "V" and x.dtype == OBJECT
        objects = np.asarray(x, OBJECT) if needs_fields else comparable(x, key_type.context)
        return _from_objects(meaning.as_read(objects, key_type.context), key_type)


def matchable_missing(
    x: Array, operand: Operand, *, equal_nan: bool, none_finds_nulls: bool
) -> tuple[Array, Array]:
    """Flag the nulls and NaNs in a flat part of an operand, and those of them that may match."""
    missing = meaning.missing_mask(NUMPY, x, operand)
    if equal_nan or missing is None:
        return missing, missing
    if not none_finds_nulls:
        return missing, None
    if operand.type.nullable:  # this is the column
        return missing, missing
    return missing, meaning.none_mask(x)  # among Python's objects None matches, and NaN not


def _from_stored_values(x: Any, key_type: ColumnKeyType) -> tuple[Any, Array] | None:
    """Convert without making Python objects. None unless the values are of the key's kind."""
    values, own = _values_and_type(x)
    wanted = key_type.logical_type
    if own is None:
        source = _dtype_of(values)
        takes_arrays = key_type.dtype.kind != "O" and (wanted is None or wanted.kind == "time")
        if source.kind == "O" or not takes_arrays:
            return None
        return convert(NUMPY, values, source, key_type.dtype)
    if own.kind != ("time" if wanted is None else wanted.kind):
        return None
    if own.kind in _TEXT_KINDS:
        return column_text.as_compared(values, own, key_type.context), None
    if own.kind in _TIME_KINDS:
        is_alike = values.dtype.kind == key_type.dtype.kind
        return column_values.ticks_in_unit(values, key_type.dtype) if is_alike else None
    if own.kind == "decimal" and wanted is not None:
        return column_values.decimals_in_scale(values, wanted.scale - own.scale, key_type.words)
    return (values, None) if own == wanted else None


def _from_objects(x: np.ndarray, key_type: ColumnKeyType) -> tuple[Any, Array]:
    wanted, dtype = key_type.logical_type, key_type.dtype
    if wanted is None:
        values, exact = convert(NUMPY, x, OBJECT, dtype)
        if dtype.kind == "O":
            values = meaning.as_compared(values, key_type.context)
        return values, exact
    if wanted.kind in _TEXT_KINDS:
        return column_text.from_objects(x, binary=wanted.kind == "bytes")
    if wanted.kind in _TIME_KINDS:
        return column_values.ticks_from_objects(x, moment_kind(wanted, dtype), dtype)
    if wanted.kind == "decimal":
        return column_values.decimals_from_objects(x, wanted.scale, key_type.words)
    if wanted.kind == "period":
        return column_values.periods_from_objects(x, wanted.frequency)
    return column_values.uuids_from_objects(x)


def _gathered_into_rows(words: Array, valid: Array, shape: tuple[int, ...]) -> Keys:
    """Turn the keys of the single values of a table of this shape into one key for each row."""
    row_count, values_per_row = shape
    words_per_row = values_per_row * (words.shape[1] if words.ndim == 2 else 1)
    if words_per_row:
        words = words.reshape(row_count, words_per_row)
    else:  # empty rows are all the same
        words = np.zeros(row_count, np.int8)
    if valid is not None:
        valid = valid.reshape(shape).all(axis=1)
    return Keys(words, valid)
