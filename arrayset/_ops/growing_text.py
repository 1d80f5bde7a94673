"""The storage of a growing set of strings: a vocabulary, held as rows of words in one table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from .._backends import NUMPY, Backend
from .._blocks import Block, split
from .._core import Engine, Match, MatchRequest, Question
from .._core.probes.common import or_missing
from .._core.probes.open_table import OpenTable
from .._dtypes import Array
from .._engines import host_engine
from .._inputs import Call, Coded, Column, Operand, Text
from .._inputs.python_values import as_exact_array
from .._inputs.text import STRING
from .._keys import Stream, both, column_text
from .._keys.column_text import TextEncoder
from .._plan.growing import has_too_many_long
from .._threads import ForkSafeLock
from .growing_storage import Added, meaning_as, on_engine, table_plan
from .matching import plan_match

_ONLY_STR = frozenset({str})
# Among these, only a string equals a string.
_PLAIN_EQUALITY = frozenset({str, np.str_, bytes, bool, int, float, type(None)})


class _Rows(NamedTuple):
    """The members as rows of one width. A wider one makes new `_Rows`."""

    encoder: TextEncoder
    table: OpenTable
    long_at_first: int  # how many members were too long for a row when the width was chosen
    engine: Engine  # whose table it is


class TextTable:
    """It takes strings that do not end in NUL, since what that means depends on the query."""

    def __init__(self, like: Operand, lock: ForkSafeLock) -> None:
        self.like = like
        self.lock = lock  # the store's, which is held during `add`
        self.rows = _rows_for(column_text.from_bytes([]))

    @staticmethod
    def suits(like: Operand) -> bool:
        is_plain = like.backend is NUMPY and not like.type.is_stored_text
        return is_plain and text_to_store(like) is not None

    def __len__(self) -> int:
        return self.rows.table.count

    def checkpoint(self) -> Callable[[], None]:
        count = len(self)
        return lambda: self.rows.table.keep_first(count)

    def members(self, call: Call | None, model: Operand) -> Operand:
        with self.lock:
            pieces = self._pieces()
        strings = list(map(bytes.decode, pieces, repeat("utf-8"), repeat("surrogatepass")))
        if self.like.dtype.kind == "U" and strings:
            array = as_exact_array(strings, {str}, precision=None)
        else:
            array = np.array(strings, self.like.dtype)
        members = replace(self.like, array=array, dtype=array.dtype, shape=array.shape)
        return meaning_as(members, model)

    def add_text(self, text: Text) -> Added:
        """Insert at least one string. After an error, none has been added."""
        rows = self.current_rows()
        if not rows.table.count:
            rows = _rows_for(text)
        elif has_too_many_long(len(rows.encoder.long_codes), rows.long_at_first, len(self)):
            members = column_text.from_bytes(self._pieces())
            rows = _rows_for(members)
            rows.table.add(rows.encoder(members))
        self.rows = rows
        if text.lengths.max() >= rows.encoder.row_bytes:
            rows.encoder.learn_long_strings(text)
        return Added(*rows.table.add(rows.encoder(text)))

    def current_rows(self) -> _Rows:
        """Return the rows, in a table of the present engine. The lock must be held."""
        rows, engine = self.rows, host_engine()
        if rows.engine is not engine:
            rows.encoder.engine = engine
            self.rows = rows._replace(table=on_engine(engine, rows.table), engine=engine)
        return self.rows

    def match(
        self, b: Backend, elements: Operand, model: Operand, question: Question, *, equal_nan: bool
    ) -> Match:
        found = _text_to_find(elements) if b is NUMPY else None
        if found is None:
            request = MatchRequest(equal_nan=equal_nan)
            return plan_match(b, elements, self.members(None, model), question, request)
        return _TextMatch(self, elements.shape, *found, question)

    def _pieces(self) -> list[bytes]:
        encoder, table = self.rows.encoder, self.rows.table
        return encoder.decode(table.values[: table.count])


def _rows_for(text: Text) -> _Rows:
    """Return an empty table whose width suits this text."""
    engine = host_engine()
    encoder = TextEncoder(engine, text)
    table = engine.open_table(np.empty((0, encoder.width), np.int64), np.asarray)
    return _Rows(encoder, table, len(encoder.long_codes), engine)


def text_of_list(data: Any) -> Text | None:
    """Return a list of plain strings as text to store, which spares reading it as an array."""
    if type(data) is not list or not _ONLY_STR.issuperset(map(type, data)):
        return None
    return column_text.from_strings_without_nuls(data)


def text_to_store(batch: Operand) -> Text | None:
    """Return a flat batch as text, or None unless a `TextTable` takes all of it."""
    if batch.parts or batch.row_shape is not None or batch.type.is_stored_text:
        return None
    x = _without_codes(batch.array)
    if isinstance(x, np.ndarray):
        return text_of_list(x.tolist()) if x.dtype.kind in "OU" else None
    if not _is_string_column(x) or (x.nulls is not None and x.nulls.any()):
        return None
    return None if x.values.ends_in_nul().any() else x.values


def _text_to_find(elements: Operand) -> tuple[Text, Array] | None:
    """Return flat elements as text, with flags for those that may match. None for other kinds."""
    if elements.parts or elements.row_shape is not None:
        return None
    flat = elements.flattened()
    x = _without_codes(flat.array)
    if _is_string_column(x):
        text, valid = x.values, None if x.nulls is None else ~x.nulls
    elif isinstance(x, np.ndarray) and x.dtype.kind in "OTU":
        items = x.tolist()
        types = set(map(type, items))
        if types == _ONLY_STR:
            text, valid = column_text.from_strings(items), None
        elif types <= _PLAIN_EQUALITY:
            text, valid = column_text.from_objects(x.astype(object, copy=False), binary=False)
        else:
            return None
    elif flat.dtype.kind in "biufcMmS":  # no such value equals a string
        text, valid = column_text.from_objects(np.full(flat.size, None), binary=False)
    else:
        return None
    text = column_text.as_compared(text, STRING, elements.context)
    return text, both(valid, None if flat.mask is None else ~flat.mask)


def _without_codes(x: Any) -> Any:
    return x.without_codes() if isinstance(x, Coded) else x


def _is_string_column(x: Any) -> bool:
    return isinstance(x, Column) and x.type.kind == "string"


class _TextMatch(Match):
    def __init__(
        self,
        storage: TextTable,
        shape: tuple[int, ...],
        text: Text,
        valid: Array,
        question: Question,
    ) -> None:
        self.text = text
        self.valid = valid
        self.lock = storage.lock
        with self.lock:
            self.rows = storage.current_rows()
            self.member_count = len(storage)
        super().__init__(Stream(NUMPY, None, shape), question, table_plan(self.rows.engine.name))

    def start(self) -> Sequence[Block]:
        return split(self.elements.shape, NUMPY.block // self.rows.encoder.width or 1)

    def find(self, block: Block) -> Array:
        where = slice(block.start, block.stop)
        words = self.rows.encoder(self.text[where])
        with self.lock:
            positions = self.rows.table.find(words)
        # Members that came since the match was planned would be seen by some blocks only.
        is_found = (positions >= 0) & (positions < self.member_count)
        is_found = both(is_found, None if self.valid is None else self.valid[where])
        return or_missing(NUMPY, is_found, positions) if self.question.positions else is_found
