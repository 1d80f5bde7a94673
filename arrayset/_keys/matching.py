"""Keys for comparing one operand with another."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from .._backends import Backend
from .._dtypes import OBJECT, Array, DType, Number
from .._inputs import Operand, Traits
from . import meaning
from .conversion import comparison_dtype, convert
from .encoding import Encoder, encode_rows, encoder, nan_mask, weight
from .engine import KeyEngine
from .masks import both
from .nullable import ColumnEncoder, ColumnKeyType, is_packed
from .parts import JoinedStream
from .stream import Coding, Keys, Stream


class KeyEncoder(Protocol):
    """Encodes operands so that equal values get equal keys. `known` is the smaller one's."""

    known: Stream

    def stream(self, operand: Operand) -> Stream: ...


class PartDtypes(NamedTuple):
    dtypes: tuple[DType, ...]
    kind: str = "parts"


def common_key_type(b: Backend, preferred: Operand, other: Operand) -> DType:
    """The dtype in which two operands meet; for columns, what stands in for one."""
    if preferred.parts:
        pairs = zip(preferred.parts, other.parts, strict=True)
        return PartDtypes(tuple(common_key_type(b, *pair) for pair in pairs))
    if "nulls" in preferred.context and b.has(OBJECT) and _keeps_nulls_apart(preferred, other):
        return ColumnKeyType.of(preferred, other)
    if preferred.backend is not b or preferred.untyped:
        return Number.int8 if other.untyped else other.dtype
    return comparison_dtype(preferred.dtype, other.dtype)


def _keeps_nulls_apart(first: Operand, second: Operand) -> bool:
    """False where one dtype's own NaN or NaT stands for the nulls of both."""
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
    """`dtype` is what `common_key_type` gave."""
    if isinstance(dtype, PartDtypes):
        return PartsEncoder(engine, dtype, known, equal_nan)
    if isinstance(dtype, ColumnKeyType):
        return ColumnEncoder(engine, dtype, known, equal_nan)
    return ValueEncoder(
        engine, dtype, known, equal_nan=equal_nan, by_value=by_value, ordered=ordered
    )


class PartsEncoder:
    """Each pair of columns meets by itself."""

    def __init__(
        self, engine: KeyEngine, dtype: PartDtypes, known: Operand, equal_nan: bool
    ) -> None:
        pairs = zip(dtype.dtypes, _masked_parts(known), strict=True)
        self._parts = [key_encoder(engine, *pair, equal_nan=equal_nan) for pair in pairs]
        self.known: Stream = JoinedStream([part.known for part in self._parts])

    def stream(self, operand: Operand) -> Stream:
        pairs = zip(self._parts, _masked_parts(operand), strict=True)
        return JoinedStream([own.stream(part) for own, part in pairs])


def _masked_parts(operand: Operand) -> tuple[Operand, ...]:
    first, *others = operand.parts
    return replace(first, mask=operand.mask), *others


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

        With `ordered`, a narrow range of values is a narrow range of words.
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
        shown = None if operand.mask is None else ~operand.mask
        valid = both(shown, _per_element(host, exact, operand))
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
        shown = None if operand.mask is None else ~operand.mask
        if self._has_coding(operand):
            strike_nans = strike_nans and dtype.kind == "f"
            coding = Coding(operand.dtype, dtype, self._ordered, self._equal_nan, strike_nans)
            encode_reals = partial(engine.encode, coding=coding)
            return Stream(b, operand.array, operand.shape, encode_reals, shown, coding=coding)

        def encode(x: Array) -> Keys:
            x, exact = _converted(b, x, operand.dtype, dtype, operand.context)
            valid = _per_element(b, exact, operand)
            if strike_nans and (nans := nan_mask(b, x, dtype)) is not None:
                valid = both(valid, ~nans)
            words = encode_rows(b, self._to_words, x)
            if words.ndim == 2:
                words = b.widen_rows(words)
            return Keys(words[:, 0] if words.shape[1:] == (1,) else words, valid)

        return Stream(b, operand.array, operand.shape, encode, shown, weight(dtype) * operand.width)


def _converted(
    b: Backend, x: Array, source: DType, target: DType, context: Traits
) -> tuple[Array, Array]:
    if not context:
        return convert(b, x, source, target)
    x, exact = convert(b, meaning.as_read(x, context) if source.kind == "O" else x, source, target)
    return meaning.as_compared(x, context) if target.kind == "O" else x, exact


def _per_element(b: Backend, exact: Array, operand: Operand) -> Array:
    return exact if exact is None or operand.row_shape is None else b.xp.all(exact, axis=-1)
