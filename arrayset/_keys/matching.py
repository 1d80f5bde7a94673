"""Keys for comparing one operand with another."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from .._backends import Backend, Coding, FusingBackend
from .._blocks import Keys, Stream, both
from .._dtypes import Array, DType, Number
from .._inputs import Operand, Traits
from . import meaning
from .conversion import comparison_dtype, convert
from .encoding import Encoder, encode_rows, encoder, nan_mask, weight
from .nullable import ColumnEncoder, ColumnKeyType, is_packed
from .parts import JoinedStream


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
    if "nulls" in preferred.context and b.host and _keeps_nulls_apart(preferred, other):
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
    b: Backend,
    dtype: DType,
    known: Operand,
    *,
    equal_nan: bool,
    by_value: bool = False,
    ordered: bool = False,
) -> KeyEncoder:
    """`dtype` is what `common_key_type` gave."""
    if isinstance(dtype, PartDtypes):
        return PartsEncoder(b, dtype, known, equal_nan)
    if isinstance(dtype, ColumnKeyType):
        return ColumnEncoder(dtype, known, equal_nan)
    return ValueEncoder(b, dtype, known, equal_nan=equal_nan, by_value=by_value, ordered=ordered)


class PartsEncoder:
    """Each pair of columns meets by itself."""

    def __init__(self, b: Backend, dtype: PartDtypes, known: Operand, equal_nan: bool) -> None:
        pairs = zip(dtype.dtypes, _masked_parts(known), strict=True)
        self._parts = [key_encoder(b, *pair, equal_nan=equal_nan) for pair in pairs]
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

    __slots__ = ("_b", "_dtype", "_encode", "_equal_nan", "_ordered", "known")

    def __init__(
        self,
        b: Backend,
        dtype: DType,
        known: Operand,
        *,
        equal_nan: bool,
        by_value: bool = False,
        ordered: bool = False,
    ) -> None:
        """With `by_value` the values serve as their own keys, which only "compare" can take.

        With `ordered`, a narrow range of values is a narrow range of words.
        """

        def known_values() -> Array:
            return _converted(b, known.array, known.dtype, dtype, known.context)[0].reshape(-1)

        self._b = b
        self._dtype = dtype
        self._equal_nan, self._ordered = bool(equal_nan), ordered
        self._encode: Encoder = (
            np.asarray
            if by_value
            else encoder(b, dtype, known_values, ordered=ordered, merge_nans=equal_nan)
        )
        unequal_anyway = by_value and dtype.kind in "fc"
        self.known = self.stream(known, strike_nans=not (equal_nan or unequal_anyway), few=True)

    def stream(self, operand: Operand, *, strike_nans: bool = False, few: bool = False) -> Stream:
        b, dtype = self._b, self._dtype
        array, source, context = operand.array, operand.dtype, operand.context
        valid = None if operand.mask is None else ~operand.mask
        real = operand.row_shape is None and {source.kind, dtype.kind} <= set("biuf")
        if operand.backend.host and b.fuses and real and b.has(source) and not few:
            array = b.from_host(operand.backend.cast(array, source))  # the probe converts them
            valid = None if valid is None else b.from_host(valid)
        elif operand.backend.host and not b.host:  # narrowed on the host, where nothing is lost
            array, exact = _converted(operand.backend, array, source, dtype, context)
            valid = both(valid, _per_element(operand.backend, exact, operand))
            valid = None if valid is None or valid.all() else b.from_host(valid)
            array, source = b.from_host(array), dtype

        coding = None
        if b.fuses and operand.row_shape is None and "c" not in (source.kind, dtype.kind):
            strike_nans &= dtype.kind == "f"
            coding = Coding(source, dtype, self._ordered, self._equal_nan, strike_nans)

        def encode(x: Array) -> Keys:
            if coding and isinstance(b, FusingBackend) and (source is not dtype or strike_nans):
                return Keys(*b.encode(x, coding))
            x, exact = _converted(b, x, source, dtype, context)
            valid = _per_element(b, exact, operand)
            if strike_nans and (nans := nan_mask(b, x, dtype)) is not None:
                valid = both(valid, ~nans)
            words = encode_rows(b, self._encode, x)
            if words.ndim == 2:
                words = b.widen_rows(words)
            return Keys(words[:, 0] if words.shape[1:] == (1,) else words, valid)

        return Stream(b, array, operand.shape, encode, valid, weight(dtype) * operand.width, coding)


def _converted(
    b: Backend, x: Array, source: DType, target: DType, context: Traits
) -> tuple[Array, Array]:
    if not context:
        return convert(b, x, source, target)
    x, exact = convert(b, meaning.as_read(x, context) if source.kind == "O" else x, source, target)
    return meaning.as_compared(x, context) if target.kind == "O" else x, exact


def _per_element(b: Backend, exact: Array, operand: Operand) -> Array:
    return exact if exact is None or operand.row_shape is None else b.xp.all(exact, axis=-1)
