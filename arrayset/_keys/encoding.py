"""Values of one dtype as words: signed integers that are equal where the values are."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from .._backends import Backend
from .._dtypes import Array, DType, Number
from . import floats, numbers, numpy_text, objects, times
from .conversion import convert
from .dictionary import Dictionary
from .engine import KeyEngine
from .masks import both
from .stream import Coding, Keys

Encoder = Callable[[Array], Array]


def encoder(
    engine: KeyEngine, dtype: DType, known: Callable[[], Array], *, ordered: bool, merge_nans: bool
) -> Encoder:
    """Return a function from a flat array of `dtype` to words of shape (n,) or (n, width).

    Objects have no words of their own: they are numbered by their place among `known()`.
    With `ordered`, words sort as the values do. With `merge_nans`, all NaNs share the last key.
    """
    if isinstance(dtype, Number):
        coding = Coding(dtype.part, dtype.part, ordered=ordered, merge_nans=bool(merge_nans))
        if dtype.kind == "c":
            return lambda x: _complex_words(engine, x, coding)
        return lambda x: engine.encode(x, coding).words
    if dtype.kind in "Mm":
        return lambda x: times.tick_words(x, ordered=ordered)
    if dtype.kind in "OT":
        as_objects = numpy_text.to_objects if dtype.kind == "T" else np.asarray
        dictionary = Dictionary(engine, as_objects(known()), ordered=ordered, merge_nans=merge_nans)
        return lambda x: dictionary.encode(as_objects(x))
    if dtype.names is None:
        return lambda x: numpy_text.fixed_width_words(x, ordered=ordered)
    return _record_encoder(engine, dtype, known, ordered=ordered, merge_nans=merge_nans)


def _record_encoder(
    engine: KeyEngine, dtype: DType, known: Callable[[], Array], *, ordered: bool, merge_nans: bool
) -> Encoder:
    """Return an encoder that puts the words of a record's fields side by side."""
    b = engine.b
    if not dtype.names:  # records without fields are all the same
        return lambda x: np.zeros((len(x), 1), np.int8)

    def field_encoder(name: str) -> Encoder:
        # A field may be a subarray, and an array of that has the dtype of its items.
        field_dtype = b.dtype_of(np.empty(0, dtype[name]))
        encode = encoder(
            engine,
            field_dtype,
            lambda: known()[name].ravel(),
            ordered=ordered,
            merge_nans=merge_nans,
        )
        return lambda x: encode_rows(b, encode, b.cast(x[name], field_dtype))

    field_encoders = [field_encoder(name) for name in dtype.names]
    return lambda x: np.column_stack([encode(x) for encode in field_encoders])


def encode_reals(b: Backend, x: Array, coding: Coding) -> Keys:
    """Return the keys of flat real numbers."""
    x, valid = convert(b, x, coding.source, coding.target)
    if coding.strike_nans and coding.target.kind == "f":
        valid = both(valid, ~floats.is_nan(b, x, coding.target))
    words = numbers.words(b, x, coding.target, ordered=coding.ordered, merge_nans=coding.merge_nans)
    return Keys(words, valid)


def _complex_words(engine: KeyEngine, x: Array, coding: Coding) -> Array:
    """Return the words of the real part, then of the imaginary. `coding` is that of a part."""
    b = engine.b
    parts = [b.xp.real(x), b.xp.imag(x)]
    if coding.merge_nans:  # NaN in either part makes the whole number NaN
        parts = [b.replace(part, b.xp.isnan(x), float("nan")) for part in parts]
    columns = [engine.encode(part, coding).words for part in parts]
    if columns[0].ndim == 1:
        return b.xp.stack(columns, axis=1)
    return b.xp.concat(columns, axis=1)


def encode_rows(b: Backend, encode: Encoder, x: Array) -> Array:
    """Encode values, or rows of values; a single word per element gives shape (n,)."""
    words = encode(x if x.ndim == 1 else b.reshape(x, (-1,)))
    if x.ndim == 1 and words.ndim == 1:
        return words
    count = x.shape[0]
    width = math.prod(x.shape[1:]) * math.prod(words.shape[1:])
    if width == 0:  # empty rows are all the same
        return b.full((count,), 0, Number.int8)
    return b.reshape(words, (count,) if width == 1 else (count, width))


def keys_of_rows(b: Backend, words: Array, valid: Array) -> Keys:
    """Return keys for matching, with rows of narrow words packed into fewer and wider ones."""
    if words.ndim == 2:
        words = b.widen_rows(words)
        if words.shape[1:] == (1,):
            words = words[:, 0]
    return Keys(words, valid)


def nan_mask(b: Backend, x: Array, dtype: DType) -> Array:
    """Flag where a flat array holds NaN or NaT, or its rows hold any. None if it cannot."""
    if dtype.kind in "biuSU":
        return None
    if x.ndim > 1:
        mask = nan_mask(b, b.reshape(x, (-1,)), dtype)
        if mask is None:
            return None
        rows_shape = (x.shape[0], math.prod(x.shape[1:]))
        return b.any(b.reshape(mask, rows_shape), 1)
    if isinstance(dtype, Number):
        return floats.is_nan(b, b.in_native_order(x, dtype), dtype)
    if dtype.kind in "Mm":
        return np.isnat(x)
    if dtype.kind == "O":
        return objects.nan_mask(x.tolist())
    if dtype.kind == "T":
        return numpy_text.is_missing(x)
    by_field = [nan_mask(b, x[name], b.dtype_of(x[name])) for name in dtype.names or ()]
    masks = [mask for mask in by_field if mask is not None]
    return np.any(masks, axis=0) if masks else None


def words_per_value(dtype: DType) -> int:
    """Return roughly how many 64-bit words a value needs."""
    bits = dtype.bits if isinstance(dtype, Number) else 8 * dtype.itemsize
    return bits // 64 or 1
