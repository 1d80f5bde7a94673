"""Which steps the "cuda" engine takes over."""

from __future__ import annotations

from dataclasses import replace

from ..._core import DistinctRequest, Engine, Gather, Index, Match, Question, Selection
from ..._dtypes import Array, Number
from ..._inputs import Operand
from ..._keys import Coding, Keys, Stream
from ..._plan import Kind, Profile
from . import keys
from .membership import CudaIndex, KernelMatch


class CudaEngine(Engine):
    """Planning and building stay the definitions'. The passes over the elements are fused."""

    name = "cuda"
    converts_while_matching = True

    @property
    def profile(self) -> Profile:
        return "cuda"

    def encode(self, x: Array, coding: Coding) -> Keys:
        if coding.source is coding.target and coding.target.kind != "f":  # one pass at most
            return super().encode(x, coding)
        return keys.encode(x, coding)

    def decode(self, words: Array, x: Array, dtype: Number) -> Array:
        if dtype.kind not in "uf":  # one pass at most
            return super().decode(words, x, dtype)
        return keys.decode(words, x, dtype)

    def run_starts(self, words: Array, never_equal: int | None = None) -> Array:
        return keys.run_starts(words, never_equal)

    def index(
        self, members: Keys, elements: int, kind: Kind | None = None, *, positions: bool
    ) -> Index:
        return CudaIndex(self, members, elements, kind, positions=positions)

    def ask(self, index: Index, elements: Stream, question: Question) -> Match:
        return KernelMatch(index, elements, question)

    def gather(self, match: Match, request: Gather) -> Array:
        if isinstance(match, KernelMatch) and match.is_one_kernel() and match.elements.coding:
            return match.gather(request)
        return super().gather(match, request)

    def distinct(self, operand: Operand, request: DistinctRequest) -> Selection:
        is_plain = operand.row_shape is None and operand.mask is None
        if operand.dtype.kind == "f" and is_plain and not request.equal_nan:
            # Numbering the NaNs would take six passes. They share a word, which the duplicate
            # mask is told never to merge.
            wanted = request.wanted._replace(never_equal=operand.dtype.nan_bits)
            request = replace(request, equal_nan=True, wanted=wanted)
        return super().distinct(operand, request)
