"""One kernel for a whole match: it makes each key, finds it, and writes the final answer."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from ..._core import LOCATE, AbsentError, Gather, Index, Question
from ..._core.membership import IndexedMatch
from ..._core.probes.common import Probe
from ..._core.probes.compare import Comparison
from ..._core.probes.hash import HashTable
from ..._core.probes.presorted import Presorted
from ..._core.probes.search import SortedMembers
from ..._core.probes.table import Table
from ..._dtypes import Array, Number
from ..._keys import Coding, Keys, Stream
from .keys import bits_of, key_expression, launch

# Each search sets `at` to the position of `word`; where only a flag is wanted, to 0.
_COMPARE = "for (int j = members.size() - 1; j >= 0; j--) if (members[j] == word) at = j;"
_TABLE = """
const u64 slot = (u64)word - low;
if (slot < entries.size() - 1) at = entries[slot] - !POSITIONS;
"""
_LEVEL = """
{{
  const i64 held = table{0}[(i64)((u64)word * multiplier{0} >> (64 - bits{0}))];
  if (held != mark) {{
    if ((POSITIONS ? members[held] : held) == word) at = POSITIONS ? held : 0;
    break;
  }}
}}
"""
_BINARY_SEARCH = """
i64 low = 0;
for (i64 n = ordered.size(); n > 1; n -= n >> 1)
  if (ordered[low + (n >> 1) - 1] < word) low += n >> 1;
if (ordered[low] == word) at = {};
"""
_PROBE = """
constexpr bool POSITIONS = {positions:d};
i64 word, at = -1;
if ({key}) do {{ {search} }} while (0);
{relabel}
{answer}
"""
_ANSWER = "y = at < 0 ? absent : POSITIONS ? at : !absent;"
_GATHER = """
if (at >= 0) y = gathered[at * width + i % width];
else {{ {} }}
"""
_LAST_ENTRY = "y = gathered[gathered.size() - width + i % width];"


class CudaIndex(Index):
    def find(self, keys: Keys) -> Array:
        """This serves where words are found in the course of other work, as hashes of rows are."""
        question = LOCATE if self.positions else Question()
        match = KernelMatch(self, Stream.of(self.b, keys), question)
        return match.run() if match.is_one_kernel() else super().find(keys)


class KernelMatch(IndexedMatch):
    """Where one kernel does all, there are no blocks and no temporaries."""

    def is_one_kernel(self) -> bool:
        elements, words = self.elements, self.index.words
        has_plain_keys = elements.coding is not None or elements.encode is Keys
        has_kernel = words.ndim == 1 and words.shape[0] > 0 and self.plan.kind != "sort"
        return elements.valid is None and has_plain_keys and has_kernel

    def run(self, out: Array = None) -> Array:
        if not self.is_one_kernel():
            return super().run(out)
        if out is None:
            out = self.b.empty(self.elements.shape, self.question.dtype(self.b))
        absent = self.question.missing if self.question.positions else self.question.invert
        return self._launch(self.elements.array, out, _ANSWER, absent=int(absent))

    def gather(self, request: Gather) -> Array:
        """Answer with the entries of a table, in place of positions."""
        b, table, out = self.b, request.table, request.out
        entry_shape = tuple(table.shape[1:])
        if out is None:
            out = b.empty(self.elements.shape + entry_shape, b.dtype_of(table))
        if_absent = _LAST_ENTRY if request.default is None else "y = fallback[i];"
        absences = None
        if request.strict:
            absences = b.full(1, False, Number.bool)
            if_absent += "const_cast<bool&>(absences[0]) = true;"
        # Each element is repeated along the axes of its entry.
        values = self.elements.array[(..., *[None] * len(entry_shape))]
        self._launch(
            values,
            out,
            _GATHER.format(if_absent),
            gathered=table,
            width=math.prod(entry_shape),
            fallback=request.default,
            absences=absences,
        )
        if absences is not None and bool(absences[0]):
            raise AbsentError
        return out

    def _launch(self, values: Array, out: Array, answer: str, **data: Any) -> Array:
        index = self.index.build()
        coding = self.elements.coding
        if coding is None:  # the values are words already
            coding = Coding(self.b.dtype_of(values), self.b.dtype_of(values))
        search = _search_of(index.probe)
        code = _PROBE.format(
            positions=self.question.positions,
            key=key_expression(coding),
            search=search.code,
            relabel="" if index.labels is None else "if (at >= 0) at = labels[at];",
            answer=answer,
        )
        data |= search.data
        return launch(search.name, code, bits_of(values), out, labels=index.labels, **data)


class _Search(NamedTuple):
    """What a probe's `find` does for one word, as C++ and the arrays that it reads."""

    name: str
    code: str
    data: dict[str, Any]


def _search_of(probe: Probe | None) -> _Search:
    if isinstance(probe, Comparison):
        return _Search("compare", _COMPARE, {"members": probe.members})
    if isinstance(probe, Table):
        return _Search("table", _TABLE, {"entries": probe.entries, "low": probe.low})
    if isinstance(probe, Presorted):
        return _binary_search(probe.members, None)
    if isinstance(probe, SortedMembers):
        return _binary_search(probe.ordered, probe.positions)
    assert isinstance(probe, HashTable)
    return _hash_search(probe)


def _binary_search(ordered: Array, positions: Array) -> _Search:
    code = _BINARY_SEARCH.format("low" if positions is None else "positions[low]")
    return _Search("search", code, {"ordered": ordered, "positions": positions})


def _hash_search(probe: HashTable) -> _Search:
    """Level after level, and then among the members that no level could place."""
    code = ""
    data: dict[str, Any] = {"mark": probe.mark}
    for depth, level in enumerate(probe.levels):
        code += _LEVEL.format(depth)
        data[f"multiplier{depth}"] = level.multiplier
        data[f"bits{depth}"] = level.bits
        data[f"table{depth}"] = level.table
        # Flags never read `members`, but some array must stand for the name.
        data["members"] = level.table if probe.members is None else probe.members
    if probe.rest is not None:
        rest = _binary_search(probe.rest.ordered, probe.rest.positions)
        code += rest.code
        data |= rest.data
    return _Search("hash" if probe.levels else "search", code, data)
