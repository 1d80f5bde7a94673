"""An index whose probe is a compiled loop, and a match that lets it write the result itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..._backends import NUMPY
from ..._blocks import Block, OnDisk, each_block
from ..._core.membership import IndexedMatch
from ..._core.probes.common import Probe, position_dtype
from ..._dtypes import Array
from ..._keys import Keys
from ..._plan import Kind, Plan, host
from ..._plan import compiled as plan
from ..._threads import available_threads
from ..numpy.index import HostIndex
from .bit_table import BitTable
from .buckets import Buckets
from .compare import VectorComparison
from .own_slots import OwnSlots
from .probe import CompiledProbe, Dtypes, contiguous
from .rows import CompiledRows, RowHash
from .search import has_loop_for
from .table import RangeTable


class CompiledIndex(HostIndex):
    """Its loops are loaded while it is planned, so that a plan is never one that cannot run."""

    _unbuilt_probe: CompiledProbe | None = None  # None if the plan needs a method of NumPy's

    def find_into(self, keys: Keys, out: Array) -> None:
        """As `find`, into a contiguous array."""
        needs_labels = self.positions and self.labels is not None
        is_direct = keys.valid is None and not needs_labels
        if is_direct and isinstance(self.probe, CompiledProbe):
            self.probe.find_into(contiguous(keys.words), out)
        else:
            out[:] = self.find(keys)

    def _choose(self, kind: Kind | None) -> Plan:
        chosen = super()._choose(kind)
        self._row_hash = RowHash() if self.words.ndim == 2 else None
        has_loops = self._row_hash is not None or self._unbuilt_probe is not None
        is_compiled = has_loops or (chosen.kind == "search" and has_loop_for(self.words))
        return replace(chosen, engine="compiled") if is_compiled else chosen

    def _choose_for_words(self, kind: Kind | None) -> Plan:
        if kind is not None or not len(self.words):
            chosen = super()._choose_for_words(kind)
        else:
            chosen = plan.choose(self._facts(), self._fits_span)
        if len(self.words):
            self._unbuilt_probe = self._load_probe(chosen.kind)
        return chosen

    def _fits_span(self, longest: int) -> bool:
        """The first few members usually show that they do not."""
        low, high = NUMPY.bounds(self.words[: host.ROWS_AT_A_GLANCE])
        return high - low < longest and self._span() <= longest

    def _load_probe(self, kind: Kind) -> CompiledProbe | None:
        count, word_bits = len(self.words), 8 * self.words.itemsize
        positions = NUMPY.native_dtype(position_dtype(count)) if self.positions else None
        dtypes = Dtypes(self.words.dtype, positions)
        if kind == "compare" and not self.positions and plan.is_handful(count):
            return VectorComparison(dtypes)
        if kind == "table":
            of_bits = not self.positions and plan.packs_flags(self._span())
            return (BitTable if of_bits else RangeTable)(dtypes, *self.bounds())
        if kind == "hash" and word_bits >= 32:
            bits = plan.own_slot_bits(count, self.elements)
            return Buckets(dtypes, self.elements) if bits is None else OwnSlots(dtypes, bits)
        return None

    def _build_probe(self, *, all_present: bool) -> Probe:
        """NumPy's table serves if no multiplier suits the members, which is all but impossible."""
        if self._row_hash is not None:
            return CompiledRows(
                self._row_hash, self.words, self._index_of_hashes, positions=self.positions
            )
        probe = self._unbuilt_probe
        if probe is not None and probe.build(contiguous(self.words)):
            return probe
        return super()._build_probe(all_present=all_present)


class CompiledMatch(IndexedMatch):
    index: CompiledIndex

    def _block_size(self) -> int:
        stream, coding = self.elements, self.elements.coding
        are_words = coding and coding.source is coding.target and coding.source.kind in "iu"
        if not (are_words and stream.valid is None and stream.array.flags.c_contiguous):
            return stream.block_size
        return plan.block_read_in_place(stream.size, stream.block_size, available_threads())

    def _answer_blocks(self, blocks: Sequence[Block], out: Array) -> Array:
        if isinstance(out, OnDisk):
            return super()._answer_blocks(blocks, out)
        question = self.question
        result = NUMPY.empty(self.elements.shape, question.dtype(NUMPY)) if out is None else out

        def fill(block: Block) -> None:
            target = result[block.where]
            if not target.flags.c_contiguous:
                target[...] = self.answer(block).reshape(target.shape)
                return
            answers = target.reshape(-1)
            self.index.find_into(self.elements.read(block), answers)
            if question.invert:
                np.invert(answers, out=answers)
            elif question.missing != -1:
                np.copyto(answers, question.missing, where=answers < 0)

        each_block(NUMPY, fill, blocks)
        return result
