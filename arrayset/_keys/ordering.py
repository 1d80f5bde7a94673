"""Keys for sorting and grouping one operand."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._backends import Backend, upper_bound
from .._dtypes import OBJECT, Array, Number
from .._inputs import Coded, Column, Operand, Packed
from . import column_text, dictionary, meaning, numpy_text, records, times
from .column_objects import comparable
from .columns import is_packed
from .conversion import convert
from .encoding import encode_rows, encoder, words_per_value
from .engine import KeyEngine
from .matching import common_key_type, key_encoder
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

    matches_itself = not sorts and _is_costly_to_sort(operand)
    if matches_itself:
        of_values = Ordering(_keys_for_matching(engine, operand))
    else:
        of_values = _order_values(engine, operand, sorts=sorts)

    nans = None if equal_nan else meaning.missing_elements(b, operand)
    if nans is not None and b.surely_none(nans):
        nans = None
    if nans is None and operand.mask is None:
        return of_values

    stream = of_values.stream
    # Keys for matching may be many words wide, and a position stands for them in one.
    words = engine.representatives(stream) if matches_itself else stream.read().words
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
    return isinstance(x, Coded) or (isinstance(x, Column) and x.dtype == OBJECT)


def _is_costly_to_sort(operand: Operand) -> bool:
    """Whether it is text in a buffer, or has a column that is anything but plain numbers."""
    if isinstance(operand.array, Column) and operand.array.type.kind in ("string", "bytes"):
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


def _keys_for_matching(engine: KeyEngine, operand: Operand) -> Stream:
    """Return the flat keys with which the operand would be matched with itself."""
    whole = replace(operand, mask=None).flattened()
    key_type = common_key_type(engine.b, whole, whole)
    return key_encoder(engine, key_type, whole, equal_nan=True).known


def _order_values(engine: KeyEngine, operand: Operand, *, sorts: bool) -> Ordering:
    """Do what `ordering` does, but with all NaNs as one and no regard for the mask."""
    x = operand.array
    if operand.parts:
        parts = [ordering(engine, part, equal_nan=True).stream for part in operand.parts]
        return Ordering(JoinedStream(parts))
    if isinstance(x, Coded):
        return _order_coded(engine, operand, x, sorts=sorts)
    layout = records.layout_of(x)
    if layout is not None:
        return _order_records(engine, operand, layout, sorts=sorts)
    if isinstance(x, Column) and x.type.kind not in ("list", "map", "record"):
        words = _column_words(engine, operand, x, sorts=sorts)
        return Ordering(Stream.of(engine.b, Keys(_with_nulls_last(engine.b, words, x.nulls))))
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
    context = operand.context
    flat = meaning.without_padding(comparable(x.reshape(-1), context), context)
    codes = dictionary.number_objects(
        engine, meaning.as_compared(flat, context), ordered=sorts, none_is_nan=context.nullable
    ).codes
    row_axes = x.shape[len(operand.shape) :]
    words = encode_rows(engine.b, np.asarray, codes.reshape(operand.size, *row_axes))
    return Ordering(Stream.of(engine.b, Keys(words)))


def _order_coded(engine: KeyEngine, operand: Operand, x: Coded, *, sorts: bool) -> Ordering:
    """Order the categories, and give each element the key of its own."""
    b = engine.b
    drops_nuls = operand.context.has_fixed_bytes or operand.context.has_fixed_strings
    if x.are_distinct and not sorts and not drops_nuls:
        return Ordering(Stream.of(b, Keys(x.codes)))
    if len(x) < len(x.categories):  # the elements are less work
        elements = replace(operand, array=x.without_codes(), mask=None)
        return Ordering(ordering(engine, elements, equal_nan=True, sorts=sorts).stream)

    def stream_by_code(table: Array) -> Stream:
        return Stream(b, x.codes, x.shape, lambda codes: Keys(b.take(table, codes)))

    categories = replace(operand, array=x.categories, shape=x.categories.shape, mask=None)
    words = ordering(engine, categories, equal_nan=True, sorts=sorts).stream.read().words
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


def _order_records(
    engine: KeyEngine, operand: Operand, layout: records.RecordLayout, *, sorts: bool
) -> Ordering:
    """Order by each field in turn, after a word that puts the null records last."""
    fields = records.split(operand, layout).fields
    streams = [ordering(engine, field, equal_nan=True, sorts=sorts).stream for field in fields]
    nulls = operand.array.nulls
    if nulls is not None:
        streams.insert(0, Stream.of(engine.b, Keys(nulls.view(np.int8))))
    return Ordering(JoinedStream(streams))


def _column_words(engine: KeyEngine, operand: Operand, x: Column, *, sorts: bool) -> Array:
    """Return the words of a column's stored values, which are arbitrary at its nulls."""
    values, kind = x.values, x.type.kind
    if kind in ("string", "bytes"):
        return column_text.ranks(engine, column_text.as_compared(values, x.type, operand.context))
    if kind == "number":
        plain = replace(operand, array=values, dtype=engine.b.dtype_of(values))
        return _order_array(engine, plain, sorts=sorts).stream.read().words
    if values.ndim == 1 or not sorts:
        return values.view(np.int64)
    # Words sort as signed, so those that are unsigned have their top bit flipped.
    if kind == "uuid":
        return values.byteswap() ^ Number.int64.min
    words = values[:, ::-1] ^ Number.int64.min
    words[:, 0] = values[:, -1]
    return words


def _with_nulls_last(b: Backend, words: Array, nulls: Array) -> Array:
    """Give the nulls the greatest word if no value has it, and else a leading word of their own."""
    if nulls is None:
        return words
    greatest = np.iinfo(words.dtype).max
    if words.ndim == 1 and words.max(initial=0) < greatest:
        return b.where(~nulls, words, greatest)
    return join_words(b, nulls.view(np.int8), zeroed_at(b, words, nulls))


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
