"""Keys for sorting and grouping one operand."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from .._backends import Backend, FusingBackend
from .._blocks import Keys, Stream
from .._dtypes import OBJECT, Array, Number
from .._operands import Operand
from . import floats, numbers, text, times
from .conversion import convert
from .encoding import encode_rows, encoder, nan_mask, weight


class Ordering(NamedTuple):
    stream: Stream  # keys that sort as the values do: NaN last, then what is masked
    decode: Callable[[Array], Array] | None  # sorted words back to values, if they hold enough


def ordering(b: Backend, operand: Operand, *, equal_nan: bool) -> Ordering:
    """Without `equal_nan`, each NaN gets a key of its own, in order of position."""
    if operand.dtype.kind == "T":  # becomes objects once, not for every pass
        operand = replace(operand, array=text.to_objects(operand.array), dtype=OBJECT)
    dtype = operand.dtype
    to_words = encoder(b, dtype, lambda: operand.array.reshape(-1), ordered=True, merge_nans=True)

    def encode(x: Array) -> Keys:
        return Keys(encode_rows(b, to_words, convert(b, x, dtype, dtype)[0]))

    stream = Stream(b, operand.array, operand.shape, encode, None, weight(dtype) * operand.width)
    stream.fresh = dtype.kind in "buf" and operand.row_shape is None
    decode = _decoder(b, operand)
    nans = None if equal_nan or dtype.kind in "biuSU" else nan_mask(b, operand.flat(), dtype)
    if nans is not None and b.host and not b.any(nans):
        nans = None
    if nans is None and operand.mask is None and dtype.kind != "O":  # cheap to encode again
        return Ordering(stream, decode)

    words = stream.read().words
    if nans is not None:
        serial = b.where(nans, b.running_count(nans), 0)
        # NaN payloads leave room above the NaN key, which saves a second word.
        in_one_word = dtype.kind == "f" and words.ndim == 1
        if in_one_word and operand.size <= dtype.magnitude_bits - dtype.nan_bits:
            words = words + b.cast(serial, dtype.signed)
        else:
            words, decode = join(b, words, serial), None
    if operand.mask is not None:
        mask = b.reshape(operand.mask, (-1,))
        shown = b.where(~mask if words.ndim == 1 else ~mask[:, None], words, 0)
        words, decode = join(b, b.cast(mask, Number.int8), shown), None
    return Ordering(Stream.of(b, Keys(words)), decode)


def join(b: Backend, *parts: Array) -> Array:
    """Words side by side, the most significant first."""
    widest = max((b.dtype_of(part) for part in parts), key=lambda dtype: dtype.bits)
    columns = [b.cast(part[:, None] if part.ndim == 1 else part, widest) for part in parts]
    return b.xp.concat(columns, axis=1)


def _decoder(b: Backend, operand: Operand) -> Callable[[Array], Array] | None:
    dtype = operand.dtype
    if operand.row_shape is not None or not b.concrete:
        return None
    if dtype.kind in "Mm":
        return lambda words: times.from_words(words, dtype)
    if dtype.kind not in "biuf" or dtype is Number.longdouble:
        return None

    def decode(words: Array) -> Array:
        if dtype.kind in "uf" and isinstance(b, FusingBackend):
            return b.decode(words, operand.array, dtype)
        values = numbers.from_words(b, words, dtype)
        if dtype.kind != "f" or not operand.size or (b.host and not b.any(words == 0)):
            return values
        # The first zero stands for both, as it does when values are taken by position.
        x = b.cast(operand.flat(), dtype)
        return b.xp.where(words == 0, b.take(x, b.first_true(floats.is_zero(b, x, dtype))), values)

    return decode


def least_complex_nan(b: Backend, x: Array) -> Array:
    """The position of the NaN that NumPy lets stand for all, in an array of length one."""
    real, imag = b.xp.real(x), b.xp.imag(x)
    candidates = b.xp.isnan(x)
    for part in (real, imag):
        usable = candidates & ~b.xp.isnan(part)
        least = usable & (part == b.xp.min(b.where(usable, part, float("inf"))))
        candidates = b.xp.where(b.any(usable), least, candidates)
    return b.first_true(candidates)
