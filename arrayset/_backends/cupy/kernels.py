"""The fused primitives, as elementwise kernels: CuPy walks any layout and caches the binaries."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import cupy
import numpy as np

from ..._dtypes import Array, Number
from ..fused import Coding, FusingBackend, Query

_PREAMBLE = files(__package__).joinpath("keys.cuh").read_text()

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
# The least of 2 * position + sign. Reading first spares most zeros the atomic operation.
_FIRST_ZERO = """
const u64 own = 2 * (u64)i + (x < 0);
if (!(x & {}::magnitude) && own < first[0]) atomicMin((u64*)&first[0], own);
"""


def launch(name: str, code: str, x: Array, y: Array, **data: Any) -> Array:
    """Run `code` for each element of `x` and `y`, either of which may be None.

    It sees `data` by name: integers as int64, and arrays whole. None is left out.
    """
    data = {key: value for key, value in data.items() if value is not None}
    inputs = [f"{x.dtype.name} x"] if x is not None else []
    inputs += [
        f"int64 {key}" if isinstance(value, int) else f"raw {value.dtype.name} {key}"
        for key, value in data.items()
    ]
    output = "" if y is None else f"{y.dtype.name} y"
    kernel = _kernel(f"arrayset_{name}", ", ".join(inputs), output, code)
    kernel(*(argument for argument in (x, *data.values(), y) if argument is not None))
    return y


@cache
def _kernel(name: str, inputs: str, outputs: str, code: str) -> Any:
    return cupy.ElementwiseKernel(inputs, outputs, code, name, preamble=_PREAMBLE)


def _number(dtype: Number) -> str:
    return f"Number<'{dtype.kind}', {dtype.bits}, {dtype.mantissa}>"


def _key(coding: Coding) -> str:
    flags = ", ".join(str(int(flag)) for flag in coding[2:])
    return f"key<{_number(coding.source)}, {_number(coding.target)}>(x, {flags}, word)"


def _bits(x: Array) -> Array:
    return x.view(f"i{x.itemsize}")


class Kernels(FusingBackend):
    def may_overlap(self, first: Array, second: Array) -> bool:
        return bool(cupy.may_share_memory(first, second))

    def encode(self, x: Array, coding: Coding) -> tuple[Array, Array]:
        words = self.empty(x.shape, coding.target.signed)
        if coding.source is coding.target and not coding.strike_nans:
            return launch("encode", f"i64 word; {_key(coding)}; y = word;", _bits(x), words), None
        valid = self.empty(x.shape, Number.bool)
        code = f"i64 word; const_cast<bool&>(valid[i]) = {_key(coding)}; y = word;"
        return launch("encode", code, _bits(x), words, valid=valid), valid

    def decode(self, words: Array, x: Array, dtype: Number) -> Array:
        first = cupy.full(1, np.iinfo(np.uint64).max, np.uint64)
        if dtype.kind == "f":
            launch("first_zero", _FIRST_ZERO.format(_number(dtype)), _bits(x), None, first=first)
        code = f"y = value<{_number(dtype)}>(x, first[0] & 1);"
        bits = launch("decode", code, words, cupy.empty_like(words), first=first)
        return bits.view(self.native_dtype(dtype))

    def run_starts(self, ordered: Array, never_equal: int | None = None) -> Array:
        code = "y = !i || words[i] != words[i - 1]" + " || words[i] == never_equal" * (
            never_equal is not None
        )
        starts = cupy.empty(ordered.shape, bool)
        return launch("run_starts", code, None, starts, words=ordered, never_equal=never_equal or 0)

    def probe_members(self, query: Query, members: Array) -> Array:
        return self._probe("compare", _COMPARE, query, members=members)

    def probe_table(self, query: Query, entries: Array, low: int) -> Array:
        return self._probe("table", _TABLE, query, entries=entries, low=low)

    def probe_levels(
        self,
        query: Query,
        ordered: Array,
        positions: Array,
        levels: Sequence[tuple[int, int, Array]] = (),
        mark: int = 0,
        members: Array = None,
    ) -> Array:
        # Flags never read `members`, but some array must stand for the name.
        search, data = "", dict[str, Any]()
        for depth, (multiplier, bits, table) in enumerate(levels):
            search += _LEVEL.format(depth)
            data |= {f"multiplier{depth}": multiplier, f"bits{depth}": bits, f"table{depth}": table}
            data |= {"mark": mark, "members": table if members is None else members}
        if ordered is not None:
            search += _BINARY_SEARCH.format("low" if positions is None else "positions[low]")
            data |= {"ordered": ordered, "positions": positions}
        return self._probe("hash" if levels else "search", search, query, **data)

    def _probe(self, name: str, search: str, query: Query, **data: Any) -> Array:
        values, coding, positions, absent, labels, out, gather = query
        relabel, answer = "" if labels is None else "if (at >= 0) at = labels[at];", _ANSWER
        if gather is not None:  # an element is repeated along the axes of its entry
            table, default, absences = gather
            otherwise = _LAST_ENTRY if default is None else "y = fallback[i];"
            otherwise += "const_cast<bool&>(absences[0]) = true;" * (absences is not None)
            answer, values = _GATHER.format(otherwise), values[(..., *[None] * (table.ndim - 1))]
            data |= {"gathered": table, "fallback": default, "absences": absences}
            data |= {"width": math.prod(table.shape[1:])}
        elif out is None:
            out = self.empty(values.shape, self.index if positions else Number.bool)
        code = _PROBE.format(
            positions=positions, key=_key(coding), search=search, relabel=relabel, answer=answer
        )
        return launch(name, code, _bits(values), out, absent=int(absent), labels=labels, **data)
