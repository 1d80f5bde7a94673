"""Keys for comparing one operand with another."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from .._backends import NUMPY, Backend
from .._dtypes import OBJECT, Array, DType, Number
from .._inputs import PLAIN, LogicalType, Operand
from . import meaning, records
from .columns import (
    ColumnEncoder,
    ColumnKeyType,
    holds_python_objects,
    is_packed,
    matchable_missing,
)
from .conversion import comparison_dtype, convert
from .encoding import Encoder, encode_rows, encoder, keys_of_rows, nan_mask, words_per_value
from .engine import KeyEngine
from .masks import both, either
from .parts import JoinedStream
from .stream import Coding, Keys, Stream


class KeyEncoder(Protocol):
    """Encodes operands so that equal values get equal keys. `known` is the smaller one's."""

    known: Stream

    def stream(self, operand: Operand) -> Stream: ...


class PartDtypes(NamedTuple):
    """The type in which keys of several columns meet: one for each pair of columns."""

    dtypes: tuple[DType, ...]
    kind: str = "parts"


class RecordKeyType(NamedTuple):
    """The type in which records meet: one for each of their fields."""

    layout: records.RecordLayout
    dtypes: tuple[DType, ...]
    none_finds_nulls: bool
    kind: str = "O"


def common_key_type(b: Backend, preferred: Operand, other: Operand) -> DType:
    """Return the dtype in which two operands meet, or for columns what stands in for one."""
    if preferred.parts:
        pairs = zip(preferred.parts, other.parts, strict=True)
        return PartDtypes(tuple(common_key_type(b, *pair) for pair in pairs))
    if preferred.context.nullable and b.has(OBJECT) and _keeps_nulls_apart(preferred, other):
        layout = records.common_layout(preferred, other)
        if layout is not None:
            return _record_key_type(b, preferred, other, layout)
        return ColumnKeyType.of(preferred, other)
    if preferred.backend is not b or preferred.untyped:  # plain data, or an empty list
        return Number.int8 if other.untyped else other.dtype
    return comparison_dtype(preferred.dtype, other.dtype)


def _record_key_type(
    b: Backend, preferred: Operand, other: Operand, layout: records.RecordLayout
) -> RecordKeyType:
    """Objects take the types of the column's fields, so none of them need be looked at yet."""
    none_finds_nulls = holds_python_objects(preferred) or holds_python_objects(other)
    if not is_packed(preferred):
        preferred, other = other, preferred
    if not is_packed(other):
        other = other.taken(NUMPY.arange(0))
    sides = (records.split(side, layout).fields for side in (preferred, other))
    dtypes = tuple(common_key_type(b, *pair) for pair in zip(*sides, strict=True))
    return RecordKeyType(layout, dtypes, none_finds_nulls)


def _keeps_nulls_apart(first: Operand, second: Operand) -> bool:
    """Whether nulls need a mask, because no one dtype's NaN or NaT stands for those of both."""
    kinds = {first.dtype.kind, second.dtype.kind}
    alike = kinds <= set("biufc") or kinds in ({"M"}, {"m"})
    return not alike or is_packed(first) or is_packed(second)


def key_encoder(
    engine: KeyEngine,
    dtype: DType,
    known: Operand,
    *,
    equal_nan: bool,
    by_value: bool = False,
    ordered: bool = False,
) -> KeyEncoder:
    """Return the encoder for `dtype`, which is what `common_key_type` gave."""
    if isinstance(dtype, PartDtypes):
        return PartsEncoder(engine, dtype, known, equal_nan=equal_nan, ordered=ordered)
    if isinstance(dtype, RecordKeyType):
        return RecordEncoder(engine, dtype, known, equal_nan=equal_nan)
    if isinstance(dtype, ColumnKeyType):
        return ColumnEncoder(engine, dtype, known, equal_nan=equal_nan)
    return ValueEncoder(
        engine, dtype, known, equal_nan=equal_nan, by_value=by_value, ordered=ordered
    )


class PartsEncoder:
    """Encodes keys of several columns, with an encoder of its own for each."""

    def __init__(
        self,
        engine: KeyEngine,
        dtype: PartDtypes,
        known: Operand,
        *,
        equal_nan: bool,
        ordered: bool,
    ) -> None:
        pairs = zip(dtype.dtypes, _masked_parts(known), strict=True)
        self._encoders = [
            key_encoder(engine, part_dtype, part, equal_nan=equal_nan, ordered=ordered)
            for part_dtype, part in pairs
        ]
        self.known: Stream = JoinedStream([part_encoder.known for part_encoder in self._encoders])

    def stream(self, operand: Operand) -> Stream:
        pairs = zip(self._encoders, _masked_parts(operand), strict=True)
        return JoinedStream([part_encoder.stream(part) for part_encoder, part in pairs])


def _masked_parts(operand: Operand) -> tuple[Operand, ...]:
    """Return the columns, with the operand's mask on the first, which masks the whole key."""
    first, *others = operand.parts
    return replace(first, mask=operand.mask), *others


class RecordEncoder:
    """Encodes records field by field. Inside them, nulls and NaN are one value.

    If the known operand has a null record that may match, every key gets one more word, which tells
    it from a record of nulls.
    """

    def __init__(
        self, engine: KeyEngine, key_type: RecordKeyType, known: Operand, *, equal_nan: bool
    ) -> None:
        self._key_type = key_type
        self._equal_nan = equal_nan
        fields, fits = records.split(known, key_type.layout)
        self._encoders = [
            key_encoder(engine, dtype, field, equal_nan=True)
            for dtype, field in zip(key_type.dtypes, fields, strict=True)
        ]
        _, may_match = self._find_missing(known)
        self._has_null_word = may_match is not None and bool(may_match.any())
        self.known = self._joined([encoder.known for encoder in self._encoders], known, fits)

    def stream(self, operand: Operand) -> Stream:
        fields, fits = records.split(operand, self._key_type.layout)
        pairs = zip(self._encoders, fields, strict=True)
        return self._joined([encoder.stream(field) for encoder, field in pairs], operand, fits)

    def _find_missing(self, operand: Operand) -> tuple[Array, Array]:
        none_finds_nulls = self._key_type.none_finds_nulls
        return matchable_missing(
            operand.flat(), operand, equal_nan=self._equal_nan, none_finds_nulls=none_finds_nulls
        )

    def _joined(self, streams: list[Stream], operand: Operand, fits: Array) -> Stream:
        missing, may_match = (
            None if flags is None else flags.reshape(operand.shape)
            for flags in self._find_missing(operand)
        )
        valid = fits if missing is None else both(fits, ~missing)
        if self._has_null_word:
            valid = None if valid is None else either(valid, may_match)
            is_null = np.zeros(operand.shape, bool) if missing is None else missing
            streams.append(Stream(NUMPY, is_null.view(np.int8), operand.shape))
        unmasked = None if operand.mask is None else ~operand.mask
        return JoinedStream(streams, valid=both(valid, unmasked))


class ValueEncoder:
    """Encodes operands in one dtype.

    `known` is the smaller operand. What needs a pass of its own is done to it alone: it numbers
    the objects, and its NaNs are struck out, so that those of the other find no partner.
    """

    __slots__ = ("_by_value", "_dtype", "_engine", "_equal_nan", "_ordered", "_to_words", "known")

    def __init__(
        self,
        engine: KeyEngine,
        dtype: DType,
        known: Operand,
        *,
        equal_nan: bool,
        by_value: bool = False,
        ordered: bool = False,
    ) -> None:
        """With `by_value` the values serve as their own keys, to be compared or searched.

        With `ordered`, words sort as the values do, so a narrow range of them stays narrow.
        """

        def known_values() -> Array:
            values, _ = _converted(engine.b, known.array, known.dtype, dtype, known.context)
            return values.reshape(-1)

        self._engine = engine
        self._dtype = dtype
        self._equal_nan = bool(equal_nan)
        self._ordered = ordered
        self._by_value = by_value
        self._to_words: Encoder = np.asarray
        if not by_value:
            self._to_words = encoder(
                engine, dtype, known_values, ordered=ordered, merge_nans=equal_nan
            )
        nans_differ_anyway = by_value and dtype.kind in "fc"
        strike_nans = not (equal_nan or nans_differ_anyway)
        self.known = self._stream(self._narrowed_and_sent(known), strike_nans=strike_nans)

    def stream(self, operand: Operand, *, strike_nans: bool = False) -> Stream:
        b = self._engine.b
        is_plain_data = not b.holds_arrays_of(operand.backend)
        converts = self._engine.converts_while_matching and self._has_coding(operand)
        if is_plain_data and converts and b.has(operand.dtype):
            array = b.from_host(operand.backend.in_native_order(operand.array, operand.dtype))
            mask = None if operand.mask is None else b.from_host(operand.mask)
            operand = replace(operand, backend=b, array=array, mask=mask)
        return self._stream(self._narrowed_and_sent(operand), strike_nans=strike_nans)

    def _narrowed_and_sent(self, operand: Operand) -> Operand:
        """Plain data beside a device is converted on the host, where nothing is lost, then sent."""
        b, host = self._engine.b, operand.backend
        if b.holds_arrays_of(host):
            return operand
        array, exact = _converted(host, operand.array, operand.dtype, self._dtype, operand.context)
        unmasked = None if operand.mask is None else ~operand.mask
        valid = both(unmasked, _exact_elements(host, exact, operand))
        mask = None if valid is None or valid.all() else b.from_host(np.asarray(~valid))
        return replace(operand, backend=b, array=b.from_host(array), dtype=self._dtype, mask=mask)

    def _has_coding(self, operand: Operand) -> bool:
        """Whether each element is one real number that becomes one word."""
        is_real = operand.dtype.kind in "biuf" and self._dtype.kind in "biuf"
        is_one_word = operand.row_shape is None and self._dtype is not Number.longdouble
        return is_real and is_one_word and not self._by_value

    def _stream(self, operand: Operand, *, strike_nans: bool) -> Stream:
        engine, dtype = self._engine, self._dtype
        b = engine.b
        unmasked = None if operand.mask is None else ~operand.mask
        if self._has_coding(operand):
            strike_nans = strike_nans and dtype.kind == "f"
            coding = Coding(
                operand.dtype,
                dtype,
                ordered=self._ordered,
                merge_nans=self._equal_nan,
                strike_nans=strike_nans,
            )
            encode_reals = partial(engine.encode, coding=coding)
            return Stream(b, operand.array, operand.shape, encode_reals, unmasked, coding=coding)

        def encode(x: Array) -> Keys:
            x, exact = _converted(b, x, operand.dtype, dtype, operand.context)
            valid = _exact_elements(b, exact, operand)
            nans = nan_mask(b, x, dtype) if strike_nans else None
            if nans is not None:
                valid = both(valid, ~nans)
            words = encode_rows(b, self._to_words, x)
            # Packing a row's words into wider ones would lose their order.
            return Keys(words, valid) if self._ordered else keys_of_rows(b, words, valid)

        words_per_element = words_per_value(dtype) * operand.width
        return Stream(b, operand.array, operand.shape, encode, unmasked, words_per_element)


def _converted(
    b: Backend, x: Array, source: DType, target: DType, context: LogicalType
) -> tuple[Array, Array]:
    """Do what `convert` does, and give objects the meaning that the call's containers imply."""
    if source.kind == "O" and context is not PLAIN:
        x = meaning.as_read(x, context)
    x, exact = convert(b, x, source, target)
    if target.kind == "O" and context is not PLAIN:
        x = meaning.as_compared(x, context)
    return x, exact


def _exact_elements(b: Backend, exact: Array, operand: Operand) -> Array:
    """Turn flags for values into flags for elements: a row is exact if all its values are."""
    if exact is None or operand.row_shape is None:
        return exact
    return b.xp.all(exact, axis=-1)
