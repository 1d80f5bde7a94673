"""Keys for comparing one operand with another."""

from __future__ import annotations

import numpy as np

from .._backends import Backend, Coding, FusingBackend
from .._blocks import Keys, Stream, both
from .._dtypes import Array, DType
from .._operands import Operand
from .conversion import convert
from .encoding import Encoder, encode_rows, encoder, nan_mask, weight


class Matcher:
    """Encodes operands in one dtype, so that equal values get equal keys.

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
            return convert(b, known.array, known.dtype, dtype)[0].reshape(-1)

        self._b = b
        self._dtype = dtype
        self._equal_nan, self._ordered = bool(equal_nan), ordered
        self._encode: Encoder = (
            np.asarray
            if by_value
            else encoder(b, dtype, known_values, ordered=ordered, merge_nans=equal_nan)
        )
        unequal_anyway = by_value and dtype.kind in "fc"
        self.known = self.stream(known, strike_nans=not (equal_nan or unequal_anyway))

    def stream(self, operand: Operand, *, strike_nans: bool = False) -> Stream:
        b, dtype = self._b, self._dtype
        array, source = operand.array, operand.dtype
        valid = None if operand.mask is None else ~operand.mask
        if operand.backend.host and not b.host:  # narrowed on the host, where nothing is lost
            array, exact = convert(operand.backend, array, source, dtype)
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
            x, exact = convert(b, x, source, dtype)
            valid = _per_element(b, exact, operand)
            if strike_nans and (nans := nan_mask(b, x, dtype)) is not None:
                valid = both(valid, ~nans)
            words = encode_rows(b, self._encode, x)
            if words.ndim == 2:
                words = b.widen_rows(words)
            return Keys(words[:, 0] if words.shape[1:] == (1,) else words, valid)

        return Stream(b, array, operand.shape, encode, valid, weight(dtype) * operand.width, coding)


def _per_element(b: Backend, exact: Array, operand: Operand) -> Array:
    return exact if exact is None or operand.row_shape is None else b.xp.all(exact, axis=-1)
