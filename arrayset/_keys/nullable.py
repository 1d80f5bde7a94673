"""Keys for a typed column on the host, whose nulls are apart from its values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from .._backends import NUMPY
from .._dtypes import OBJECT, Array, DType
from .._inputs import Coded, Nullable, Operand, Text, Traits
from . import column_text, from_objects, meaning
from .conversion import comparison_dtype, convert
from .encoding import encoder, keys_of_rows, nan_mask, words_per_value
from .engine import KeyEngine
from .masks import both, either
from .parts import join_words, zeroed_at
from .stream import Keys, Stream

# What a column holds, beyond what its dtype says: "plain" values of that dtype, "instants" (times
# with a zone, counted in UTC), or "strings" or "bytes" that lie in one buffer.
Content = Literal["plain", "instants", "strings", "bytes"]


class ColumnKeyType(NamedTuple):
    """The type in which a column meets another operand. It is hashable, and stands for a dtype."""

    dtype: DType  # of what is not null
    content: Content
    context: Traits
    none_finds_nulls: bool  # an operand holds Python objects, whose None matches a column's nulls

    @property
    def kind(self) -> str:
        return str(self.dtype.kind)

    @classmethod
    def of(cls, preferred: Operand, other: Operand) -> ColumnKeyType:
        """Return the type in which two operands meet: that of `preferred`, as a rule."""
        none_finds_nulls = _holds_python_objects(preferred) or _holds_python_objects(other)
        if preferred.untyped or _is_cheaper_to_pack(preferred, other):
            preferred, other = other, preferred
        dtype, content = _dtype_and_content(preferred.array)
        other_dtype, other_content = _dtype_and_content(other.array)
        if content == other_content == "plain":
            dtype = comparison_dtype(dtype, other_dtype)
        return cls(dtype, content, preferred.context, none_finds_nulls)


def is_packed(operand: Operand) -> bool:
    """Whether the operand is a column in the form it is kept in, rather than an array."""
    return isinstance(operand.array, (Coded, Nullable, Text))


def _holds_python_objects(operand: Operand) -> bool:
    """Whether the operand holds objects and is no column, so that None in it is a value."""
    return operand.dtype.kind == "O" and "nulls" not in operand.traits


def _is_cheaper_to_pack(operand: Operand, column: Operand) -> bool:
    """Whether text or objects meet a larger packed column, which is far slower to unpack."""
    is_unpacked = operand.dtype.kind in "OSTU" and not is_packed(operand)
    return is_unpacked and is_packed(column) and column.size > operand.size


def _dtype_and_content(x: Array) -> tuple[DType, Content]:
    if isinstance(x, Coded):
        return _dtype_and_content(x.categories)
    if isinstance(x, Text):
        return OBJECT, "bytes" if x.binary else "strings"
    if isinstance(x, Nullable):
        return NUMPY.dtype_of(x.values), "instants" if x.zoned else "plain"
    return NUMPY.dtype_of(x), "plain"


def _by_category(
    x: Coded, encode: Callable[[Array], Keys]
) -> tuple[Array, Callable[[Array], Keys]]:
    """Return an array to walk in place of `x` and its encoder, so that less is encoded.

    Each category is encoded only once, unless there are fewer elements than categories.
    """
    if len(x) < len(x.categories):
        return x.categories[x.codes], encode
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
            x = x.categories[x.codes] if len(x) < len(x.categories) else x.categories
        x = x.reshape(-1)
        _, may_match = self._find_missing(x, known)
        self._has_null_word = may_match is not None and bool(may_match.any())

        def known_values() -> Any:
            values, _ = self._in_key_type(x)
            return values

        self._to_words: Callable[[Any], Array]
        if key_type.content in ("strings", "bytes"):
            self._to_words = column_text.TextEncoder(known_values())
            self._words_per_value = self._to_words.width
        else:
            self._to_words = encoder(
                engine, key_type.dtype, known_values, ordered=False, merge_nans=equal_nan
            )
            self._words_per_value = words_per_value(key_type.dtype)
        self.known = self.stream(known)

    def stream(self, operand: Operand) -> Stream:
        def encode(x: Array) -> Keys:
            words, valid = self._keys_of_values(x.reshape(-1), operand)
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

        missing = meaning.missing_mask(NUMPY, x, operand)
        if self._equal_nan or missing is None:
            return missing, missing
        if not self._key_type.none_finds_nulls:
            return missing, None
        if "nulls" in operand.traits:  # this is the column
            return missing, missing
        return missing, meaning.none_mask(x)  # among Python's objects None matches, and NaN not

    def _in_key_type(self, x: Array) -> tuple[Any, Array]:
        """Convert flat values to the key type, and also return where that is exact."""
        key_type = self._key_type
        source, content = _dtype_and_content(x)
        if isinstance(x, Text) and content == key_type.content:
            return column_text.as_compared(x, key_type.context), None
        if isinstance(x, Nullable) and content == key_type.content:
            return self._in_key_dtype(x.values, source)
        if content == key_type.content == "plain" and source.kind != "O":
            return self._in_key_dtype(x, source)

        # Any other pair meets by way of Python objects.
        objects, _ = convert(NUMPY, x, NUMPY.dtype_of(x), OBJECT)
        objects = meaning.as_read(objects, key_type.context)
        if key_type.content == "plain":
            return self._in_key_dtype(objects, OBJECT)
        if key_type.content == "instants":
            return from_objects.to_times(objects, key_type.dtype, aware=True)
        return column_text.from_objects(objects, binary=key_type.content == "bytes")

    def _in_key_dtype(self, x: Array, source: DType) -> tuple[Array, Array]:
        target = self._key_type.dtype
        values, exact = convert(NUMPY, x, source, target)
        if target.kind == "O":
            values = meaning.as_compared(values, self._key_type.context)
        return values, exact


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
