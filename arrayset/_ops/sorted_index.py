"""What a `Lookup` offers a graph in place of its tables: its keys, sorted outside the graph."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from .._backends import NUMPY, Backend, upper_bound
from .._core import Match, Question
from .._core.sorted_keys import Piece, SortedKeys, match_sorted_keys, sort_keys
from .._dtypes import Array, DType, Number
from .._engines import engine_for
from .._inputs import Call, Operand
from .._keys import Stream, common_key_type, key_encoder
from .._keys.matching import PartDtypes
from .._plan.membership import searches_sorted_keys

T = TypeVar("T")


def sort_members(members: Any, axis: int | None) -> SortedKeys:
    """Sort an array, or columns of arrays. The result is of their library, and on their device."""
    call = Call({"keys": members}, axis)
    (operand,) = call.operands
    keys = _sorted_as(call.b, operand, _own_key_type(operand))
    return SortedKeys(*map(call.result_backend.wrap, keys))


def _own_key_type(operand: Operand) -> DType:
    if operand.parts:
        return PartDtypes(tuple(part.dtype for part in operand.parts))
    return operand.dtype


def _sorted_as(b: Backend, members: Operand, key_type: DType) -> SortedKeys:
    """Sort the members as values of a key type. Those that it cannot hold are not valid."""
    engine = engine_for(b)
    encoder = key_encoder(engine, key_type, members, equal_nan=True, ordered=True)
    return sort_keys(engine, encoder.known.read())


def _is_held_by(b: Backend, key_type: DType) -> bool:
    """Whether a key type is of plain numbers that the backend has."""
    dtypes = key_type.dtypes if isinstance(key_type, PartDtypes) else (key_type,)
    return all(isinstance(dtype, Number) and b.has(dtype) for dtype in dtypes)


class SortedIndex:
    """The sorted keys of a lookup, as one call sees them.

    Arrays of the call's library were sorted in their own dtype, and the elements are converted to
    that. Keys on the host take their meaning from the elements, so they are sorted there in the
    elements' dtype, while the graph is made, and enter it as constants.
    """

    def __init__(
        self,
        b: Backend,
        own: SortedKeys | None,
        keep_on_host: Callable[[Hashable, Callable[[], Any]], Any],
    ) -> None:
        """`own` is None for keys on the host. `keep_on_host` keeps a result for later calls."""
        self._b = b
        self._own = own
        self._keep_on_host = keep_on_host

    def match(
        self,
        b: Backend,
        elements: Operand,
        members: Operand,
        question: Question,
        *,
        equal_nan: bool,
        batch_dims: int = 0,
    ) -> Match | None:
        """Plan a match, or return None if the members must be indexed as in any other call."""
        has_rows = bool(members.parts) or members.width > 1
        if not searches_sorted_keys(upper_bound(members.size), rows=has_rows):
            return None
        both_sides = self.beside(elements, members, equal_nan=equal_nan)
        return None if both_sides is None else match_sorted_keys(*both_sides, question, batch_dims)

    def beside(
        self, elements: Operand, members: Operand, *, equal_nan: bool
    ) -> tuple[Stream, SortedKeys] | None:
        """Return the keys of both sides, or None if no member is sorted as the elements need."""
        b = self._b
        key_type = common_key_type(b, members, elements)
        if self._own is not None and key_type != _own_key_type(members):
            return None
        keys = self._sorted(members, key_type)
        if keys is None:
            return None
        encoder = key_encoder(engine_for(b), key_type, elements, equal_nan=equal_nan, ordered=True)
        stream = encoder.known
        if self._own is not None:
            return stream, keys
        words = keys.words
        if not len(words):  # none can match, but a search needs something to read
            words = np.zeros((1, *words.shape[1:]), words.dtype)
            stream.valid = b.full(stream.shape, False, Number.bool)
        return stream, SortedKeys(b.from_host(words), b.from_host(keys.order))

    def order(self, members: Operand, converted: Operand) -> Array:
        """Return the stable order of the members, or None if it is not known.

        Members that the dtype of `converted` cannot hold may stand anywhere.
        """
        keys = self._sorted(members, _own_key_type(converted))
        if keys is None:
            return None
        return self._b.from_host(keys.order) if self._own is None else keys.order

    def keep(self, b: Backend, key: Hashable, build: Callable[[], T]) -> T:
        """Return `build()`. What a tracer builds must not outlive the trace."""
        return build()

    def _sorted(self, members: Operand, key_type: DType) -> SortedKeys | None:
        if not members.size:
            return None
        if self._own is not None:
            # Beside `columns`, a matrix is read as rows, though its values were sorted one by one.
            is_read_alike = tuple(self._own.order.shape) == (members.size,)
            return self._own if is_read_alike else None
        if members.backend is not NUMPY or not _is_held_by(self._b, key_type):
            return None
        contexts = tuple(column.context for column in members.parts or (members,))
        return self._keep_on_host(
            ("sorted", key_type, contexts), lambda: _sorted_as(NUMPY, members, key_type)
        )


def sorted_pieces(
    joined: Operand, operands: Sequence[Operand], indexes: Sequence[object]
) -> list[Piece]:
    """Describe an operand that a graph has made of flat ones, each with what is kept of it.

    The list is empty if none of them is sorted already.
    """
    if not joined.backend.traced:  # then it has lost the elements that were filtered out
        return []
    pieces = []
    for operand, index in zip(operands, indexes, strict=True):
        order = index.order(operand, joined) if isinstance(index, SortedIndex) else None
        pieces.append(Piece(operand.size, order))
    return pieces if any(piece.order is not None for piece in pieces) else []
