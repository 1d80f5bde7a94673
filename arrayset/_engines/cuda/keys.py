"""Kernels that turn real numbers into keys, and back."""

from __future__ import annotations

from functools import partial
from importlib.resources import files

import cupy
import numpy as np

from ..._backends import cupy as adapter
from ..._dtypes import Array, Number
from ..._keys import Coding, Keys

# Every kernel of this engine may use what the header defines.
launch = partial(adapter.launch, preamble=files(__package__).joinpath("keys.cuh").read_text())

# The least of 2 * position + sign. Reading first spares most zeros the atomic operation.
_FIRST_ZERO = """
const u64 own = 2 * (u64)i + (x < 0);
if (!(x & {}::magnitude) && own < first[0]) atomicMin((u64*)&first[0], own);
"""


def key_expression(coding: Coding) -> str:
    """C++ that sets `word` from the bits in `x`, and is true if the key is valid."""
    types = f"{_number_type(coding.source)}, {_number_type(coding.target)}"
    flags = f"{coding.ordered:d}, {coding.merge_nans:d}, {coding.strike_nans:d}"
    return f"key<{types}>(x, {flags}, word)"


def bits_of(x: Array) -> Array:
    return x.view(f"i{x.itemsize}")


def encode(x: Array, coding: Coding) -> Keys:
    words = cupy.empty(x.shape, coding.target.signed.name)
    if coding.source is coding.target and not coding.strike_nans:
        launch("encode", f"i64 word; {key_expression(coding)}; y = word;", bits_of(x), words)
        return Keys(words)
    valid = cupy.empty(x.shape, bool)
    code = f"i64 word; const_cast<bool&>(valid[i]) = {key_expression(coding)}; y = word;"
    launch("encode", code, bits_of(x), words, valid=valid)
    return Keys(words, valid)


def decode(words: Array, x: Array, dtype: Number) -> Array:
    first_zero = cupy.full(1, np.iinfo(np.uint64).max, np.uint64)
    if dtype.kind == "f":
        code = _FIRST_ZERO.format(_number_type(dtype))
        launch("first_zero", code, bits_of(x), None, first=first_zero)
    code = f"y = value<{_number_type(dtype)}>(x, first[0] & 1);"
    return launch("decode", code, words, cupy.empty_like(words), first=first_zero).view(dtype.name)


def run_starts(words: Array, never_equal: int | None) -> Array:
    code = "y = !i || words[i] != words[i - 1]"
    if never_equal is not None:
        code += " || words[i] == never_equal"
    starts = cupy.empty(words.shape, bool)
    return launch("run_starts", code, None, starts, words=words, never_equal=never_equal)


def _number_type(dtype: Number) -> str:
    return f"Number<'{dtype.kind}', {dtype.bits}, {dtype.mantissa}>"
