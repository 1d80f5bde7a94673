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
from .encoding import encode_rows, encoder, words_per_value
from .engine import KeyEngine
from .matching import common_key_type, key_encoder
from .nullable import is_packed
from .parts import JoinedStream, join_words, zeroed_at
from .stream import Keys, Stream

Decoder = Callable[[Array], Array]


class Ordering(NamedTuple):
    """The keys of one operand, and the way back from them if there is one."""

    stream: Stream  # keys that sort as the values do: NaN last, then what is masked
    decode: Decoder | None = None  # sorted words back to values, if they hold enough


def ordering(
    engine: KeyEngine, operand: Operand, *, equal_nan: bool, sorts: bool = True
) -> Ordering:
    """Return keys that sort as the operand's elements do.

    Without `equal_nan`, each NaN gets a key of its own, in order of position. Without `sorts`,
    the keys need only be equal where the values are, which may cost less.
    """
    b = engine.b
    if operand.dtype.kind == "T":  # becomes objects once, not for every pass
        operand = replace(operand, array=numpy_text.to_objects(operand.array), dtype=OBJECT)
    elif isinstance(operand.array, Packed) and not _stays_packed(operand.array):
        operand = replace(operand, array=operand.array.unpack())

    if not sorts and _is_costly_to_sort(operand):
        of_values = Ordering(_representatives_as_keys(engine, operand))
    else:
        of_values = _order_values(engine, operand, sorts=sorts)

    nans = None if equal_nan else meaning.missing_elements(b, operand)
    if nans is not None and b.surely_none(nans):
        nans = None
    if nans is None and operand.mask is None:
        return of_values

    words = of_values.stream.read().words
    decode = of_values.decode
    if nans is not None:
        nan_numbers = b.where(nans, b.running_count(nans), 0)
        if _has_room_above_nan(operand, words):
            words = words + b.cast(nan_numbers, operand.dtype.signed)
        else:
            words = join_words(b, words, nan_numbers)
            decode = None
    if operand.mask is not None:
        mask = b.reshape(operand.mask, (-1,))
        words = join_words(b, b.cast(mask, Number.int8), zeroed_at(b, words, mask))
        decode = None
    return Ordering(Stream.of(b, Keys(words)), decode)


def _stays_packed(x: Packed) -> bool:
    """Whether keys are made from `x` as it is.

    Small integers with nulls are unpacked: they take one word as floats, and two as they are.
    """
    return isinstance(x, (Coded, Text)) or (isinstance(x, Nullable) and x.dtype == OBJECT)


def _is_costly_to_sort(operand: Operand) -> bool:
    """Whether it is text in a buffer, or has a column that is anything but plain numbers."""
    if isinstance(operand.array, Text):
        return True
    return any(is_packed(part) or not isinstance(part.dtype, Number) for part in operand.parts)


def _has_room_above_nan(operand: Operand, words: Array) -> bool:
    """Whether each NaN can have a word of its own among those of NaNs with a payload.

    Those words lie unused above that of the plain NaN, and using them saves a second word.
    """
    dtype = operand.dtype
    if dtype.kind != "f" or words.ndim != 1 or is_packed(operand):
        return False
    return bool(upper_bound(operand.size) <= dtype.magnitude_bits - dtype.nan_bits)


def _representatives_as_keys(engine: KeyEngine, operand: Operand) -> Stream:
    """Match the operand with itself, and key each element by the position of one equal to it."""
    whole = replace(operand, mask=None).flattened()
    key_type = common_key_type(engine.b, whole, whole)
    stream = key_encoder(engine, key_type, whole, equal_nan=True).known
    return Stream.of(engine.b, Keys(engine.representatives(stream)))


def _order_values(engine: KeyEngine, operand: Operand, *, sorts: bool) -> Ordering:
    """Do what `ordering` does, but with all NaNs as one and no regard for the mask."""
    x = operand.array
    if operand.parts:
        parts = [ordering(engine, part, equal_nan=True).stream for part in operand.parts]
        return Ordering(JoinedStream(parts))
    if isinstance(x, Coded):
        return _order_coded(engine, operand, x)
    if isinstance(x, Nullable):
        return _order_nullable(engine, operand, x)
    if isinstance(x, Text):
        ranks = column_text.ranks(engine, column_text.as_compared(x, operand.context))
        return Ordering(Stream.of(engine.b, Keys(ranks)))
    if operand.dtype.kind == "O":
        return _order_objects(engine, operand, sorts=sorts)
    return _order_array(engine, operand, sorts=sorts)


def _order_array(engine: KeyEngine, operand: Operand, *, sorts: bool) -> Ordering:
    b = engine.b
    x = operand.array
    dtype = operand.dtype
    to_words = encoder(engine, dtype, lambda: x.reshape(-1), ordered=sorts, merge_nans=True)

    def encode(block: Array) -> Keys:
        in_native_order, _ = convert(b, block, dtype, dtype)
        return Keys(encode_rows(b, to_words, in_native_order))

    words_per_element = words_per_value(dtype) * operand.width
    stream = Stream(b, x, operand.shape, encode, words_per_element=words_per_element)
    # Signed integers are their own words.
    stream.makes_new_words = sorts and dtype.kind in "buf" and operand.row_shape is None
    return Ordering(stream, _decoder(engine, operand) if sorts else None)


def _order_objects(engine: KeyEngine, operand: Operand, *, sorts: bool) -> Ordering:
    """Number all the objects at once, since they are too costly to encode for each pass."""
    x = operand.array
    if operand.context:
        x = meaning.as_compared(meaning.as_read(x, operand.context), operand.context)
    codes = dictionary.number_objects(engine, np.ravel(x), ordered=sorts).codes
    row_axes = x.shape[len(operand.shape) :]
    words = encode_rows(engine.b, np.asarray, codes.reshape(operand.size, *row_axes))
    return Ordering(Stream.of(engine.b, Keys(words)))


def _order_coded(engine: KeyEngine, operand: Operand, x: Coded) -> Ordering:
    """Order the categories, and give each element the key of its own."""
    b = engine.b
    if len(x) < len(x.categories):  # the elements are less work
        elements = replace(operand, array=x.categories[x.codes], mask=None)
        return Ordering(ordering(engine, elements, equal_nan=True).stream)

    def stream_by_code(table: Array) -> Stream:
        return Stream(b, x.codes, x.shape, lambda codes: Keys(b.take(table, codes)))

    categories = replace(operand, array=x.categories, shape=x.categories.shape, mask=None)
    words = ordering(engine, categories, equal_nan=True).stream.read().words
    if words.ndim == 2:
        return Ordering(stream_by_code(words))

    order = b.argsort(words)
    narrowest_signed = np.min_scalar_type(-len(words) - 1)
    ranks = b.searchsorted(words[order], words).astype(narrowest_signed)
    # pandas' categories are usually sorted, and then the codes are the ranks.
    is_sorted = x.codes.dtype.kind == "i" and (ranks == b.arange(len(ranks))).all()
    codes_are_ranks = is_sorted and x.codes.min(initial=0) >= 0
    stream = Stream.of(b, Keys(x.codes)) if codes_are_ranks else stream_by_code(ranks)
    return Ordering(stream, lambda sorted_ranks: Coded(order[sorted_ranks], x.categories))


def _order_nullable(engine: KeyEngine, operand: Operand, x: Nullable) -> Ordering:
    """Put the nulls last: as NaT among dates, and otherwise by a leading word that flags them."""
    b = engine.b
    values = x.values
    holds_dates = values.dtype.kind == "M"
    if holds_dates and x.nulls is not None:
        values = np.where(x.nulls, np.array("NaT", values.dtype), values)
    plain = replace(operand, array=values, dtype=b.dtype_of(values))
    stream = _order_values(engine, plain, sorts=True).stream
    if holds_dates or x.nulls is None:
        return Ordering(stream)
    words = join_words(b, x.nulls.view(np.int8), b.where(~x.nulls, stream.read().words, 0))
    return Ordering(Stream.of(b, Keys(words)))


def _decoder(engine: KeyEngine, operand: Operand) -> Decoder | None:
    """Return the function from ordered words back to values, if each value is one word."""
    dtype = operand.dtype
    if operand.row_shape is not None or not engine.b.concrete:
        return None
    if dtype.kind in "Mm":
        return lambda words: times.from_ordered_words(words, dtype)
    if dtype.kind not in "biuf" or dtype is Number.longdouble:
        return None
    return lambda words: engine.decode(words, operand.array, dtype)


def least_complex_nan(b: Backend, x: Array) -> Array:
    """Return the position of the NaN that NumPy lets stand for all, in an array of length one.

    It is the first that NumPy sorts: by the real part, then the imaginary, each with NaN last.
    """
    candidates = b.xp.isnan(x)
    for part in (b.xp.real(x), b.xp.imag(x)):
        has_number = candidates & ~b.xp.isnan(part)
        least = b.xp.min(b.where(has_number, part, float("inf")))
        candidates = b.xp.where(b.any(has_number), has_number & (part == least), candidates)
    return b.first_true(candidates)
