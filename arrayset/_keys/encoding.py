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
    b = engine.b
    if isinstance(dtype, Number):
        coding = Coding(dtype.part, dtype.part, ordered=ordered, merge_nans=bool(merge_nans))
        if dtype.kind == "c":
            return lambda x: _complex_words(engine, x, coding)
        return lambda x: engine.encode(x, coding).words
    if dtype.kind in "Mm":
        return lambda x: times.words(x, ordered=ordered)
    if dtype.kind in "OT":
        as_objects = numpy_text.to_objects if dtype.kind == "T" else np.asarray
        dictionary = Dictionary(engine, as_objects(known()), ordered=ordered, merge_nans=merge_nans)
        return lambda x: dictionary.encode(as_objects(x))
    if dtype.names is None:
        return lambda x: numpy_text.words(x, ordered=ordered)

    def field_encoder(name: str) -> Encoder:
        field_dtype = b.dtype_of(np.empty(0, dtype[name]))
        encode = encoder(
            engine,
            field_dtype,
            lambda: known()[name].ravel(),
            ordered=ordered,
            merge_nans=merge_nans,
        )
        return lambda x: encode_rows(b, encode, b.cast(x[name], field_dtype))

    fields = [field_encoder(name) for name in dtype.names]
    return lambda x: np.column_stack([field(x) for field in fields] or [np.zeros(len(x), "i1")])


def encode_reals(b: Backend, x: Array, coding: Coding) -> Keys:
    """The keys of flat real numbers."""
    x, valid = convert(b, x, coding.source, coding.target)
    if coding.strike_nans and coding.target.kind == "f":
        valid = both(valid, ~floats.is_nan(b, x, coding.target))
    words = numbers.words(b, x, coding.target, ordered=coding.ordered, merge_nans=coding.merge_nans)
    return Keys(words, valid)


def _complex_words(engine: KeyEngine, x: Array, coding: Coding) -> Array:
    """The words of the real part, then those of the imaginary part. `coding` is that of a part."""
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
    count, width = x.shape[0], math.prod(x.shape[1:]) * math.prod(words.shape[1:])
    if width == 0:  # empty rows are all the same
        return b.full((count,), 0, Number.int8)
    return b.reshape(words, (count,) if width == 1 else (count, width))


def nan_mask(b: Backend, x: Array, dtype: DType) -> Array:
    """Where a flat array holds NaN or NaT, or its rows hold any. None if it cannot."""
    if dtype.kind in "biuSU":
        return None
    if x.ndim > 1:
        mask = nan_mask(b, b.reshape(x, (-1,)), dtype)
        rows = (x.shape[0], math.prod(x.shape[1:]))
        return None if mask is None else b.any(b.reshape(mask, rows), 1)
    if isinstance(dtype, Number):
        return floats.is_nan(b, b.in_native_order(x, dtype), dtype)
    if dtype.kind in "Mm":
        return np.isnat(x)
    if dtype.kind in "OT":
        return objects.nan_mask(x.tolist()) if dtype.kind == "O" else numpy_text.is_missing(x)
    masks = [nan_mask(b, x[name], b.dtype_of(x[name])) for name in dtype.names or ()]
    present = [mask for mask in masks if mask is not None]
    return np.any(present, axis=0) if present else None


def weight(dtype: DType) -> int:
    """Roughly how many 64-bit words a value needs."""
    return (dtype.bits // 64 if isinstance(dtype, Number) else dtype.itemsize // 8) or 1
