"""Keys for sorting and grouping one operand."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._backends import Backend, upper_bound
from .._dtypes import OBJECT, Array, Number
from .._inputs import Coded, Nullable, Operand, Packed, Text
from . import column_text, dictionary, meaning, numpy_text, times
from .conversion import convert
from .encoding import encode_rows, encoder, weight
from .engine import KeyEngine
from .matching import common_key_type, key_encoder
from .nullable import is_packed
from .parts import JoinedStream, join
from .stream import Keys, Stream


class Ordering(NamedTuple):
    stream: Stream  # keys that sort as the values do: NaN last, then what is masked
    decode: Callable[[Array], Array] | None  # sorted words back to values, if they hold enough


def ordering(
    engine: KeyEngine, operand: Operand, *, equal_nan: bool, sorts: bool = True
) -> Ordering:
    """Without `equal_nan`, each NaN gets a key of its own, in order of position.

    Without `sorts` the keys need only be equal where the values are, which may cost less.
    """
    b = engine.b
    if operand.dtype.kind == "T":  # becomes objects once, not for every pass
        operand = replace(operand, array=numpy_text.to_objects(operand.array), dtype=OBJECT)
    elif isinstance(operand.array, Packed) and not _stays_packed(operand.array):
        operand = replace(operand, array=operand.array.unpack())
    if not sorts and _is_costly_to_sort(operand):
        stream, decode = _numbered(engine, operand), None
    else:
        stream, decode = _in_order(engine, operand, sorts)
    dtype = operand.dtype
    nans = None if equal_nan else meaning.missing_elements(b, operand)
    if nans is not None and b.surely_none(nans):
        nans = None
    if nans is None and operand.mask is None:
        return Ordering(stream, decode)

    words = stream.read().words
    if nans is not None:
        serial = b.where(nans, b.running_count(nans), 0)
        # NaN payloads leave room above the NaN key, which saves a second word.
        in_one_word = dtype.kind == "f" and words.ndim == 1 and not is_packed(operand)
        if in_one_word and upper_bound(operand.size) <= dtype.magnitude_bits - dtype.nan_bits:
            words = words + b.cast(serial, dtype.signed)
        else:
            words, decode = join(b, words, serial), None
    if operand.mask is not None:
        mask = b.reshape(operand.mask, (-1,))
        shown = b.where(~mask if words.ndim == 1 else ~mask[:, None], words, 0)
        words, decode = join(b, b.cast(mask, Number.int8), shown), None
    return Ordering(Stream.of(b, Keys(words)), decode)


def _stays_packed(x: Packed) -> bool:
    """Small integers with nulls take one word as floats, and two as they are."""
    return isinstance(x, (Coded, Text)) or (isinstance(x, Nullable) and x.dtype == OBJECT)


def _in_order(engine: KeyEngine, operand: Operand, sorts: bool = True) -> Ordering:
    """With all NaNs as one, and no regard for the mask."""
    b, x, dtype = engine.b, operand.array, operand.dtype
    if operand.parts:
        parts = [ordering(engine, part, equal_nan=True).stream for part in operand.parts]
        return Ordering(JoinedStream(parts), None)
    if isinstance(x, Coded):
        return _by_category(engine, operand, x)
    if isinstance(x, Nullable):
        return _nulls_last(engine, operand, x)
    if isinstance(x, Text):
        x = column_text.without_trailing_nuls(x) if "US"[x.binary] in operand.context else x
        return Ordering(Stream.of(b, Keys(column_text.ranks(engine, x))), None)
    if dtype.kind == "O" and operand.context:
        x = meaning.as_compared(meaning.as_read(x, operand.context), operand.context)
    if dtype.kind == "O":  # too costly to encode again for each pass
        codes = dictionary.number(engine, np.ravel(x), ordered=sorts).codes
        codes = codes.reshape(operand.size, *x.shape[len(operand.shape) :])
        return Ordering(Stream.of(b, Keys(encode_rows(b, np.asarray, codes))), None)
    to_words = encoder(engine, dtype, lambda: x.reshape(-1), ordered=sorts, merge_nans=True)

    def encode(x: Array) -> Keys:
        return Keys(encode_rows(b, to_words, convert(b, x, dtype, dtype)[0]))

    stream = Stream(b, x, operand.shape, encode, None, weight(dtype) * operand.width)
    stream.makes_new_words = sorts and dtype.kind in "buf" and operand.row_shape is None
    return Ordering(stream, _decoder(engine, operand) if sorts else None)


def _by_category(engine: KeyEngine, operand: Operand, x: Coded) -> Ordering:
    b = engine.b
    if len(x) < len(x.categories):
        inner = replace(operand, array=x.categories[x.codes], mask=None)
        return Ordering(ordering(engine, inner, equal_nan=True).stream, None)
    categories = replace(operand, array=x.categories, shape=x.categories.shape, mask=None)
    words = ordering(engine, categories, equal_nan=True).stream.read().words
    if words.ndim == 2:
        return Ordering(Stream(b, x.codes, x.shape, lambda codes: Keys(b.take(words, codes))), None)
    order = b.argsort(words)
    ranks = b.searchsorted(words[order], words).astype(np.min_scalar_type(-len(words) - 1))
    stream = Stream(b, x.codes, x.shape, lambda codes: Keys(b.take(ranks, codes)))
    is_sorted = x.codes.dtype.kind == "i" and (ranks == b.arange(len(ranks))).all()
    if is_sorted and x.codes.min(initial=0) >= 0:  # as pandas' categories usually are
        stream = Stream.of(b, Keys(x.codes))
    return Ordering(stream, lambda found: Coded(order[found], x.categories))


def _nulls_last(engine: KeyEngine, operand: Operand, x: Nullable) -> Ordering:
    b = engine.b
    values = x.values
    if values.dtype.kind == "M" and x.nulls is not None:
        values = np.where(x.nulls, np.array("NaT", values.dtype), values)
    stream = _in_order(engine, replace(operand, array=values, dtype=b.dtype_of(values))).stream
    if x.nulls is None or values.dtype.kind == "M":
        return Ordering(stream, None)
    words = join(b, x.nulls.view(np.int8), b.where(~x.nulls, stream.read().words, 0))
    return Ordering(Stream.of(b, Keys(words)), None)


def _is_costly_to_sort(operand: Operand) -> bool:
    """Whether it is text in a buffer, or has a column that is anything but plain numbers."""
    if isinstance(operand.array, Text):
        return True
    return any(is_packed(part) or not isinstance(part.dtype, Number) for part in operand.parts)


def _numbered(engine: KeyEngine, operand: Operand) -> Stream:
    """One word for each key, from the words that match it with itself."""
    whole = replace(operand, mask=None).flattened()
    key_type = common_key_type(engine.b, whole, whole)
    stream = key_encoder(engine, key_type, whole, equal_nan=True).known
    return Stream.of(engine.b, Keys(engine.representatives(stream)))


def _decoder(engine: KeyEngine, operand: Operand) -> Callable[[Array], Array] | None:
    dtype = operand.dtype
    if operand.row_shape is not None or not engine.b.concrete:
        return None
    if dtype.kind in "Mm":
        return lambda words: times.from_words(words, dtype)
    if dtype.kind not in "biuf" or dtype is Number.longdouble:
        return None
    return lambda words: engine.decode(words, operand.array, dtype)


def least_complex_nan(b: Backend, x: Array) -> Array:
    """The position of the NaN that NumPy lets stand for all, in an array of length one."""
    real, imag = b.xp.real(x), b.xp.imag(x)
    candidates = b.xp.isnan(x)
    for part in (real, imag):
        usable = candidates & ~b.xp.isnan(part)
        least = usable & (part == b.xp.min(b.where(usable, part, float("inf"))))
        candidates = b.xp.where(b.any(usable), least, candidates)
    return b.first_true(candidates)
