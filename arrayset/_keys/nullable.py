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
from .encoding import encoder, nan_mask, weight
from .engine import KeyEngine
from .masks import both, either
from .parts import join
from .stream import Keys, Stream

Form = Literal["values", "instants", "strings", "bytes"]


class ColumnKeyType(NamedTuple):
    """Where a column meets another operand: in place of a dtype, and as fit for a cache's key."""

    dtype: DType  # of what is not null
    form: Form
    context: Traits
    seeks: bool  # the other operand holds Python objects, whose None finds nulls

    @property
    def kind(self) -> str:
        return str(self.dtype.kind)

    @classmethod
    def of(cls, preferred: Operand, other: Operand) -> ColumnKeyType:
        seeks = any(o.dtype.kind == "O" and "nulls" not in o.traits for o in (preferred, other))
        # Python's text and objects are packed far faster than a larger column is unpacked.
        loose = preferred.dtype.kind in "OSTU" and not is_packed(preferred)
        if preferred.untyped or (loose and is_packed(other) and other.size > preferred.size):
            preferred, other = other, preferred
        dtype, form = _held_as(preferred.array)
        other_dtype, other_form = _held_as(other.array)
        if form == other_form == "values":
            dtype = comparison_dtype(dtype, other_dtype)
        return cls(dtype, form, preferred.context, seeks)


def is_packed(operand: Operand) -> bool:
    return isinstance(operand.array, (Coded, Nullable, Text))


def _held_as(x: Array) -> tuple[DType, Form]:
    if isinstance(x, Coded):
        return _held_as(x.categories)
    if isinstance(x, Text):
        return OBJECT, "bytes" if x.binary else "strings"
    if isinstance(x, Nullable):
        return NUMPY.dtype_of(x.values), "instants" if x.zoned else "values"
    return NUMPY.dtype_of(x), "values"


def by_category(x: Coded, encode: Callable[[Array], Keys]) -> tuple[Array, Callable[[Array], Keys]]:
    """An array to walk and its encoder, which encodes each category only once."""
    if len(x) < len(x.categories):
        return x.categories[x.codes], encode
    words, valid = encode(x.categories)
    return x.codes, lambda codes: Keys(
        NUMPY.take(words, codes), None if valid is None else NUMPY.take(valid, codes)
    )


class ColumnEncoder:
    """Nulls match nothing, unless the known operand has one to match: then they get a word."""

    def __init__(
        self, engine: KeyEngine, domain: ColumnKeyType, known: Operand, equal_nan: bool
    ) -> None:
        self._domain, self._equal_nan = domain, equal_nan
        x = known.array
        if isinstance(x, Coded):
            x = x.categories[x.codes] if len(x) < len(x.categories) else x.categories
        x = x.reshape(-1)
        findable = self._gaps(x, known)[1]
        self._null_word = findable is not None and bool(findable.any())
        self._encode: Callable[[Any], Array]
        if domain.form in ("strings", "bytes"):
            self._encode = column_text.Words(self._converted(x)[0])
            self._weight = self._encode.width
        else:
            self._weight = weight(domain.dtype)
            self._encode = encoder(
                engine,
                domain.dtype,
                lambda: self._converted(x)[0],
                ordered=False,
                merge_nans=equal_nan,
            )
        self.known = self.stream(known)

    def stream(self, operand: Operand) -> Stream:
        def encode(x: Array) -> Keys:
            words, valid = self._keys(x.reshape(-1), operand)
            if operand.row_shape is not None:
                shape = (len(x), x.shape[1] * (words.shape[1] if words.ndim == 2 else 1))
                words = words.reshape(shape) if shape[1] else np.zeros(len(x), np.int8)
                valid = None if valid is None else valid.reshape(x.shape).all(axis=1)
            words = NUMPY.widen_rows(words) if words.ndim == 2 else words
            return Keys(words[:, 0] if words.shape[1:] == (1,) else words, valid)

        x = operand.array
        array, read = by_category(x, encode) if isinstance(x, Coded) else (x, encode)
        valid = None if operand.mask is None else ~operand.mask
        return Stream(NUMPY, array, operand.shape, read, valid, self._weight * operand.width)

    def _keys(self, x: Array, operand: Operand) -> Keys:
        gaps, findable = self._gaps(x, operand)
        values, exact = self._converted(x)
        words = self._encode(values)
        if self._null_word and gaps is None:
            return Keys(join(NUMPY, words, np.zeros(len(x), np.int8)), exact)
        if gaps is None:
            return Keys(words, exact)
        valid = both(exact, ~gaps)
        if not self._null_word:
            return Keys(words, valid)
        words = NUMPY.where(~gaps if words.ndim == 1 else ~gaps[:, None], words, 0)
        return Keys(join(NUMPY, words, gaps.view(np.int8)), either(valid, findable))

    def _gaps(self, x: Array, operand: Operand) -> tuple[Array, Array]:
        """Where there are nulls and NaNs, and which of them may match."""
        if operand.dtype.kind == "V":  # a record with NaN in it is no null
            return None if self._equal_nan else nan_mask(NUMPY, x, operand.dtype), None
        gaps = meaning.gaps(NUMPY, x, operand)
        if self._equal_nan or gaps is None or (self._domain.seeks and "nulls" in operand.traits):
            return gaps, gaps
        return gaps, meaning.none_mask(x) if self._domain.seeks else None

    def _converted(self, x: Array) -> tuple[Any, Array]:
        """The values in the domain, and where they are of it."""
        dtype, form, context, _ = self._domain
        source, own_form = _held_as(x)
        if isinstance(x, Text) and form == own_form:
            return column_text.without_trailing_nuls(x) if "US"[x.binary] in context else x, None
        if isinstance(x, Nullable) and form == own_form:
            x = x.values
        elif form != "values" or source.kind == "O" or own_form != "values":
            x, source = convert(NUMPY, x, NUMPY.dtype_of(x), OBJECT)[0], OBJECT
            x = meaning.as_read(x, context)
            if form == "instants":
                return from_objects.to_times(x, dtype, aware=True)
            if form != "values":
                return column_text.from_objects(x, form == "bytes")
        x, exact = convert(NUMPY, x, source, dtype)
        return meaning.as_compared(x, context) if dtype.kind == "O" else x, exact
