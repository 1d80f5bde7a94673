"""Exact conversion between numeric dtypes, and their keys."""

from __future__ import annotations

from .._backends import Backend
from .._dtypes import Array, Number
from . import floats
from .masks import both

# Converted values, and where they equal the originals (None: everywhere). NaN equals NaN here.
Converted = tuple[Array, Array]


def convert(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    """Return flat numbers as `target`, and where they kept their value."""
    if source is target:
        return x, None
    if target.kind == "c":
        return _to_complex(b, x, source, target)
    if source.kind == "c":
        return _from_complex(b, x, source, target)
    if source is Number.bfloat16:
        return convert(b, floats.widen_bfloat16(b, x), Number.float32, target)
    if target is Number.bfloat16:
        return _to_bfloat16(b, x, source)
    if source is Number.bool:
        return b.cast(x, target), None
    if target is Number.bool:
        y, exact = convert(b, x, source, Number.int8)
        return y == 1, both(exact, (y == 0) | (y == 1))
    if source.kind == "f":
        if target.kind == "f":
            return _float_to_float(b, x, source, target)
        return _float_to_int(b, x, source, target)
    if target.kind == "f":
        return _int_to_float(b, x, source, target)
    return _int_to_int(b, x, source, target)


def _to_bfloat16(b: Backend, x: Array, source: Number) -> Converted:
    wide, exact_as_wide = convert(b, x, source, Number.float32)
    y, nothing_cut = floats.narrow_to_bfloat16(b, wide)
    if source.bits == 8:  # it has eight significant bits
        return y, None
    return y, both(exact_as_wide, nothing_cut)


def _int_to_int(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    y = b.cast(x, target)
    if target.min <= source.min and source.max <= target.max:
        return y, None
    exact = b.cast(y, source) == x
    if source.kind != target.kind:  # -1 and the largest unsigned value survive the round trip
        signed = x if source.kind == "i" else y
        exact &= signed >= 0
    return y, exact


def _int_to_float(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    if source.max.bit_length() <= target.mantissa + 1:  # the leading bit is not stored
        return b.cast(x, target), None
    if target is Number.float16 and b.skips_rounding:  # the way back is through float32
        wide, exact_as_wide = _int_to_float(b, x, source, Number.float32)
        y, exact = _float_to_float(b, wide, Number.float32, target)
        return y, both(exact_as_wide, exact)
    y = b.cast(x, target)
    back, exact = _float_to_int(b, y, target, source)
    return y, exact & (back == x)


def _float_to_int(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    if source is Number.float16:  # it cannot hold the limits of the integers
        x = b.cast(x, Number.float32)
        source = Number.float32
    # `max + 1` is a power of two, so it is exact as a float where `max` is not.
    in_range = (x >= float(target.min)) & (x < float(target.max + 1))
    y = b.cast(b.where(in_range, x, 0.0), target)
    return y, in_range & floats.equal(b, b.cast(y, source), x, source)


def _float_to_float(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    y = floats.resize(b, x, source, target)
    if target.bits > source.bits:
        return y, None
    if b.skips_rounding:
        return y, floats.is_held_by(b, x, source, target)
    back = floats.resize(b, y, target, source)
    return y, floats.equal(b, back, x, source) | b.xp.isnan(x)


def _from_complex(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    real = b.xp.real(x)
    imag = b.xp.imag(x)
    imag_is_nan = b.xp.isnan(imag)  # NaN in either part makes the whole number NaN
    y, exact = convert(b, b.xp.where(imag_is_nan, imag, real), source.part, target)
    is_real = floats.is_zero(b, imag, source.part) | imag_is_nan | b.xp.isnan(real)
    return y, both(exact, is_real)


def _to_complex(b: Backend, x: Array, source: Number, target: Number) -> Converted:
    if source.kind == "c":
        real, real_exact = convert(b, b.xp.real(x), source.part, target.part)
        imag, imag_exact = convert(b, b.xp.imag(x), source.part, target.part)
        exact = None if real_exact is None else (real_exact & imag_exact) | b.xp.isnan(x)
    else:
        x, exact = convert(b, x, source, target.part)
        real = x
        imag = b.xp.zeros_like(x)
    if b.flushes_subnormals:  # a cast would lose them
        return b.make_complex(real, imag, target), exact
    return b.cast(x, target), exact


def words(b: Backend, x: Array, dtype: Number, *, ordered: bool, merge_nans: bool) -> Array:
    """Return the words of flat real numbers.

    With `ordered` they sort as the numbers do. With `merge_nans`, all NaNs get one, the largest.
    """
    if dtype.kind == "i":
        return x
    if dtype.kind == "u":  # as signed, since torch can do almost nothing with wide unsigned types
        signed = b.as_signed(x, dtype)
        # Flipping the top bit moves the upper half of the range back above the lower.
        return signed ^ dtype.sign_bit if ordered else signed
    if dtype.kind == "b":
        return b.cast(x, Number.int8)
    if dtype is Number.longdouble:
        return floats.longdouble_words(x)
    bits = floats.ordered_words(b, x, dtype) if ordered else floats.equality_words(b, x, dtype)
    if merge_nans:
        return b.replace(bits, floats.is_nan(b, x, dtype), dtype.nan_bits)
    return bits


def from_words(b: Backend, words: Array, x: Array, dtype: Number) -> Array:
    """Return the values of ordered words that were made from `x`, which may have any shape."""
    if dtype.kind == "u":
        return b.cast(words ^ dtype.sign_bit, dtype)
    if dtype.kind != "f":
        return b.cast(words, dtype)
    values = floats.from_ordered_words(b, words, dtype)
    is_zero = words == 0
    if not words.shape[0] or b.surely_none(is_zero):
        return values
    # A word does not tell 0.0 from -0.0. The first zero of `x` stands for both, as it does when
    # values are taken by position.
    flat = b.cast(b.reshape(b.gathered(x), (-1,)), dtype)
    first_zero = b.take(flat, b.first_true(floats.is_zero(b, flat, dtype)))
    return b.xp.where(is_zero, first_zero, values)
