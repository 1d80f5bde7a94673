"""Exact conversion between numeric dtypes, and their keys."""

from __future__ import annotations

from .._backends import Backend
from .._dtypes import Array, Number
from . import floats
from .masks import both

# Converted values, and where they equal the originals (None: everywhere). NaN equals NaN here.
Converted = tuple[Array, Array]


def convert(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    if source is target:
        return x, None
    if target.kind == "c":
        return _to_complex(b, x, source, target)
    if source.kind == "c":
        return _from_complex(b, x, source, target)
    if source is Number.bfloat16:
        return convert(b, floats.widen_bfloat16(b, x), Number.float32, target)
    if target is Number.bfloat16:
        wide, exact = convert(b, x, source, Number.float32)
        y, whole = floats.narrow_to_bfloat16(b, wide)
        return y, None if source.bits == 8 else both(exact, whole)
    if source is Number.bool:
        return b.cast(x, target), None
    if target is Number.bool:
        y, exact = convert(b, x, source, Number.int8)
        return y == 1, both(exact, (y == 0) | (y == 1))
    if source.kind == "f":
        return (_float_to_float if target.kind == "f" else _float_to_int)(b, x, source, target)
    return (_int_to_float if target.kind == "f" else _int_to_int)(b, x, source, target)


def _int_to_int(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    y = b.cast(x, target)
    if target.min <= source.min and source.max <= target.max:
        return y, None
    exact = b.cast(y, source) == x
    if source.kind != target.kind:  # -1 and the largest unsigned value survive the round trip
        exact &= (x if source.kind == "i" else y) >= 0
    return y, exact


def _int_to_float(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    y = b.cast(x, target)
    if source.max.bit_length() <= target.mantissa + 1:
        return y, None
    back, exact = _float_to_int(b, y, target, source)
    return y, exact & (back == x)


def _float_to_int(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    if source is Number.float16:  # cannot hold the limits
        x, source = b.cast(x, Number.float32), Number.float32
    inside = (x >= float(target.min)) & (x < float(target.max + 1))
    y = b.cast(b.where(inside, x, 0.0), target)
    return y, inside & floats.same(b, b.cast(y, source), x, source)


def _float_to_float(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    y = floats.resize(b, x, source, target)
    if target.bits > source.bits:
        return y, None
    return y, floats.same(b, floats.resize(b, y, target, source), x, source) | b.xp.isnan(x)


def _from_complex(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    real, imag = b.xp.real(x), b.xp.imag(x)
    nan = b.xp.isnan(imag)
    y, exact = convert(b, b.xp.where(nan, imag, real), source.part, target)
    return y, both(exact, floats.is_zero(b, imag, source.part) | nan)


def _to_complex(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    if source.kind == "c":
        real, real_exact = convert(b, b.xp.real(x), source.part, target.part)
        imag, imag_exact = convert(b, b.xp.imag(x), source.part, target.part)
        exact = None if real_exact is None else (real_exact & imag_exact) | b.xp.isnan(x)
    else:
        x, exact = convert(b, x, source, target.part)
        real, imag = x, b.xp.zeros_like(x)
    y = b.make_complex(real, imag, target) if b.flushes_subnormals else b.cast(x, target)
    return y, exact


def words(b: Backend, x: Array, dtype: Number, *, ordered: bool, merge_nans: bool) -> Array:
    """Words of flat real numbers. With `merge_nans`, every NaN gets one word, the largest."""
    if dtype.kind == "i":
        return x
    if dtype.kind == "u":  # as signed, since torch can do almost nothing with wide unsigned types
        signed = b.as_signed(x, dtype)
        return signed ^ dtype.sign_bit if ordered else signed
    if dtype.kind == "b":
        return b.cast(x, Number.int8)
    if dtype is Number.longdouble:
        return floats.longdouble_words(x)
    found = floats.ordered_words(b, x, dtype) if ordered else floats.equality_words(b, x, dtype)
    return b.replace(found, floats.is_nan(b, x, dtype), dtype.nan_bits) if merge_nans else found


def from_words(b: Backend, words: Array, x: Array, dtype: Number) -> Array:
    """The values of ordered words that were made from `x`, which may have any shape."""
    if dtype.kind != "f":
        return b.cast(words ^ dtype.sign_bit if dtype.kind == "u" else words, dtype)
    values = floats.from_ordered_words(b, words, dtype)
    is_zero = words == 0
    if not words.shape[0] or b.surely_none(is_zero):
        return values
    # The first zero stands for both, as it does when values are taken by position.
    flat = b.cast(b.reshape(b.gathered(x), (-1,)), dtype)
    first_zero = b.take(flat, b.first_true(floats.is_zero(b, flat, dtype)))
    return b.xp.where(is_zero, first_zero, values)
