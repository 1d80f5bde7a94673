"""Eager calls on a JAX device: each step of fixed shapes is compiled as one program.

The programs are the definitions themselves, traced. Arrays are their arguments, so other values of
the same shapes compile nothing.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from .._backends import Backend
from .._backends.jax import JaxBackend
from .._blocks import Block
from .._core import Engine, Match, MatchRequest, Question
from .._core.batches import BatchedMatch
from .._core.groups import Fields, Groups
from .._core.membership import encode_both
from .._core.rows import fold
from .._dtypes import Array, Number
from .._inputs import Operand
from .._keys import Coding, Keys, Stream, encode_reals, numbers
from .._plan import Kind, Plan


class JaxEngine(Engine):
    """It has no method of its own, and so goes by the name of the definitions."""

    b: JaxBackend

    def encode(self, x: Array, coding: Coding) -> Keys:
        keys: Keys = self.b.as_one_program(encode_reals, x, coding=coding)
        return keys

    def decode(self, words: Array, x: Array, dtype: Number) -> Array:
        return self.b.as_one_program(numbers.from_words, words, x, dtype=dtype)

    def match(
        self, elements: Operand, members: Operand, question: Question, request: MatchRequest
    ) -> Match:
        if not (request.batch_dims and elements.size and members.size):
            return super().match(elements, members, question, request)
        streams = encode_both(self, elements, members, request)
        return ProgramMatch(self.b, *streams, question, request.kind, request.batch_dims)

    def match_keys(
        self, elements: Stream, members: Stream, question: Question, kind: Kind | None = None
    ) -> Match:
        return ProgramMatch(self.b, elements, members, question, kind, batch_dims=0)

    def group(self, stream: Stream, wanted: Fields) -> Groups:
        words = stream.read().words
        if words.ndim == 2:
            words = self.b.as_one_program(_folded, words)
        return super().group(Stream.of(self.b, Keys(words)), wanted)

    def first_flags(self, stream: Stream) -> Array:
        return self.b.as_one_program(_first_flags, stream.read().words)

    def count_distinct(self, stream: Stream, batch_shape: tuple[int, ...]) -> Array:
        return self.b.as_one_program(_count_distinct, stream.read().words, batch_shape=batch_shape)


def _folded(b: Backend, words: Array) -> Array:
    return fold(Engine(b), words, may_read=False)


def _first_flags(b: Backend, words: Array) -> Array:
    return Engine(b).first_flags(Stream.of(b, Keys(words)))


def _count_distinct(b: Backend, words: Array, batch_shape: tuple[int, ...]) -> Array:
    return Engine(b).count_distinct(Stream.of(b, Keys(words)), batch_shape)


class ProgramMatch(Match):
    """One program makes the keys of both sides, indexes the members and answers all elements."""

    b: JaxBackend

    def __init__(
        self,
        b: JaxBackend,
        elements: Stream,
        members: Stream,
        question: Question,
        kind: Kind | None,
        batch_dims: int,
    ) -> None:
        self.b = b
        self.elements = elements
        self.members = members
        self.question = question
        self.kind = kind
        self.batch_dims = batch_dims

    @cached_property
    def plan(self) -> Plan:  # type: ignore[override]
        """The definition's plan. It is made only on demand, since planning makes keys."""
        streams = self.elements, self.members
        return _definition(self.b, *streams, self.question, self.kind, self.batch_dims).plan

    def answer(self, block: Block) -> Array:
        return self.b.reshape(self.run(), (self.elements.size,))

    def run(self, out: Array = None) -> Array:
        element_arrays, element_form = _taken_apart(self.elements)
        member_arrays, member_form = _taken_apart(self.members)
        return self.b.as_one_program(
            _answers,
            element_arrays,
            member_arrays,
            forms=(element_form, member_form),
            question=self.question,
            kind=self.kind,
            batch_dims=self.batch_dims,
        )


class _Form(NamedTuple):
    """What a program is compiled for, of a stream."""

    shape: tuple[int, ...]
    coding: Coding | None  # None if its array holds flat words already


def _taken_apart(stream: Stream) -> tuple[tuple[Array, Array], _Form]:
    """Return a stream's array and mask, and its form. Any but real numbers are encoded first."""
    if type(stream) is Stream and stream.coding is not None:
        return (stream.array, stream.valid), _Form(stream.shape, stream.coding)
    words, valid = stream.read()
    return (words, valid), _Form(stream.shape, None)


def _put_together(b: Backend, array: Array, valid: Array, form: _Form) -> Stream:
    shape, coding = form
    if coding is not None:
        return Stream(b, array, shape, lambda x: encode_reals(b, x, coding), valid, coding=coding)
    words = b.reshape(array, (*shape, *array.shape[1:]))
    return Stream(b, words, shape, valid=None if valid is None else b.reshape(valid, shape))


def _answers(
    b: Backend,
    element_arrays: tuple[Array, Array],
    member_arrays: tuple[Array, Array],
    forms: tuple[_Form, _Form],
    question: Question,
    kind: Kind | None,
    batch_dims: int,
) -> Array:
    element_form, member_form = forms
    elements = _put_together(b, *element_arrays, element_form)
    members = _put_together(b, *member_arrays, member_form)
    return _definition(b, elements, members, question, kind, batch_dims).run()


def _definition(
    b: Backend,
    elements: Stream,
    members: Stream,
    question: Question,
    kind: Kind | None,
    batch_dims: int,
) -> Match:
    if batch_dims:
        return BatchedMatch(Engine(b), elements, members, question, kind, batch_dims)
    return Engine(b).match_keys(elements, members, question, kind)
