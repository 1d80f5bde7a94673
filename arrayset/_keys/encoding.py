"""Values of one dtype as words: signed integers that are equal where the values are."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend
from .._backends.numpy import BFLOAT16
from .._dtypes import Array, DType, Number
from . import floats, numbers, numpy_text, objects, times
from .dictionary import Dictionary

Encoder = Callable[[Array], Array]
# The dtypes whose own `==` is exact, and as fast as that of words.
LIKE_WORDS = frozenset(map(np.dtype, "?" + np.typecodes["AllInteger"] + "fd"))


def encoder(
    b: Backend, dtype: DType, known: Callable[[], Array], *, ordered: bool, merge_nans: bool
) -> Encoder:
    """Return a function from a flat array of `dtype` to words of shape (n,) or (n, width).

    Objects have no words of their own: they are numbered by their place among `known()`.
    With `ordered`, words sort as the values do. With `merge_nans`, all NaNs share the last key.
    """
    if isinstance(dtype, Number):
        return lambda x: numbers.words(b, x, dtype, ordered=ordered, merge_nans=merge_nans)
    if dtype.kind in "Mm":
        return lambda x: times.words(x, ordered=ordered)
    if dtype.kind in "OT":
        as_objects = numpy_text.to_objects if dtype.kind == "T" else np.asarray
        dictionary = Dictionary(as_objects(known()), ordered=ordered, merge_nans=merge_nans)
        return lambda x: dictionary.encode(as_objects(x))
    if dtype.names is None:
        return lambda x: numpy_text.words(x, ordered=ordered)

    def field_encoder(name: str) -> Encoder:
        field_dtype = b.dtype_of(np.empty(0, dtype[name]))
        encode = encoder(
            b, field_dtype, lambda: known()[name].ravel(), ordered=ordered, merge_nans=merge_nans
        )
        return lambda x: encode_rows(b, encode, b.cast(x[name], field_dtype))

    fields = [field_encoder(name) for name in dtype.names]
    return lambda x: np.column_stack([field(x) for field in fields] or [np.zeros(len(x), "i1")])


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
        return floats.is_nan(b, b.cast(x, dtype) if b.host else x, dtype)  # in native byte order
    if dtype.kind in "Mm":
        return np.isnat(x)
    if dtype.kind in "OT":
        return objects.nan_mask(x.tolist()) if dtype.kind == "O" else numpy_text.is_missing(x)
    masks = [nan_mask(b, x[name], b.dtype_of(x[name])) for name in dtype.names or ()]
    present = [mask for mask in masks if mask is not None]
    return np.any(present, axis=0) if present else None


def has_costly_keys(dtype: DType, members: Array) -> bool:
    """Whether keys take real work, although `==` with these few members is exact on the host."""
    if dtype.kind == "T":
        return numpy_text.compares_exactly(dtype, members)
    if dtype.kind in "fcV" and NUMPY.flushes_subnormals:
        return False
    if isinstance(dtype, Number):
        return dtype.kind in "fc" and dtype.bits > 16
    return dtype.kind in "SU" or (dtype.kind == "V" and not dtype.hasobject)


def weight(dtype: DType) -> int:
    """Roughly how many 64-bit words a value needs."""
    return (dtype.bits // 64 if isinstance(dtype, Number) else dtype.itemsize // 8) or 1


def has_exact_equality(dtype: np.dtype[Any]) -> bool:
    """Whether NumPy's own `==` is right for a dtype.

    Stricter than `has_costly_keys`: this dtype is unchecked, and may be another package's.
    """
    if dtype.names:
        return dtype != BFLOAT16 and all(has_exact_equality(dtype[name]) for name in dtype.names)
    if dtype.kind in "fc" and NUMPY.flushes_subnormals:
        return False
    return dtype.kind in "cmMSU" or dtype in LIKE_WORDS or dtype == np.longdouble
