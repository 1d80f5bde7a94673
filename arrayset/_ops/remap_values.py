"""The values and the default of a remap, in the one dtype that its result needs."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._blocks import split
from .._dtypes import DType, Number, promote
from .._inputs import Call, Operand, has_dtype
from .._keys import convert
from .promotion import holds, settled

# What a dtype may widen to, in order. 16-bit floats would surprise, and only NumPy has longdouble.
_BY_WIDTH = [
    Number[name]
    for names in ("int8 uint8 int16 uint16 int32 uint32 int64 uint64", "float32 float64")
    for name in names.split()
] + [Number.complex64, Number.complex128]


def read_values(call: Call, values: Any, members: Operand) -> Operand:
    """One entry for each key, along the first axis."""
    found = _read(call, "values", values, None)
    rank = len(members.shape)
    if found.shape[:rank] != members.shape and found.shape[:1] != (members.size,):
        raise ValueError(
            f"values must have an entry for each of the keys, of shape {members.shape}, "
            f"got shape {found.shape}"
        )
    shape = members.size, *found.shape[rank if found.shape[:rank] == members.shape else 1 :]
    return replace(found, array=found.backend.reshape(found.array, shape), shape=shape)


def read_default(call: Call, default: Any, values: Operand, shape: tuple[int, ...]) -> Operand:
    if isinstance(default, (list, tuple)) and shape and len(default) == shape[0]:
        is_one = False  # as `default=x` is, for a list
    else:
        is_one = values.dtype.kind == "O" and not has_dtype(default) and not values.shape[1:]
    if default is None or is_one:
        return Operand.of("default", NUMPY, np.fromiter([default], dtype=object).reshape(()))
    # A lone float is rounded as it would be in a comparison, unless nothing would be left of it.
    is_float = (
        type(default) in (float, complex) and values.dtype.kind in "fc" and not values.untyped
    )
    found = _read(call, "default", default, values.dtype.part if is_float else None)
    if is_float and not found.array:
        found = _read(call, "default", default, None)
    if found.shape not in ((), values.shape[1:], shape):
        raise ValueError(
            f"default must be a scalar or have the result's shape {shape}, got shape {found.shape}"
        )
    return found


def _read(call: Call, name: str, data: Any, precision: Number | None) -> Operand:
    fallback = None if call.result_backend.has(Number.float64) else Number.float32
    found = call.read_alone(name, data, precision or fallback)
    if found.parts:
        raise TypeError(f"{name} must be one array; remap each of its columns by itself")
    if found.mask is not None and name == "values":
        raise TypeError(f"{name} has masked entries; pass {name}.filled(...)")
    return settled(found)


def result_dtype(call: Call, values: Operand, default: Operand | None, whole: bool) -> DType:
    """That of the values if it holds the default, else the next that holds both."""
    pair = [values] if default is None else [default] if values.untyped else [values, default]
    numeric = all(isinstance(o.dtype, Number) for o in pair)
    for dtype in _numbers(call, pair, whole) if numeric else _others(pair, whole):
        if call.result_backend.has(dtype) and all(fits(o, dtype) for o in pair):
            return dtype
    named = " and ".join(f"{o.name} ({o.dtype})" for o in pair)
    raise ValueError(
        f"no {call.result_backend.name} dtype is sure to hold {named}; "
        "cast them to one that the library has"
    )


def _numbers(call: Call, pair: list[Operand], whole: bool) -> list[Number]:
    """Arrays count by their dtype while any holds that, so that the data decide nothing."""
    first, last = pair[0], pair[-1]
    by_dtype = pair if whole or not isinstance(last.array, np.ndarray) else [first]
    kinds = "biuf" + "c" * ("c" in (first.dtype.kind, last.dtype.kind))
    wider = [n for n in _BY_WIDTH if n.kind in kinds]
    if first.dtype.kind == "u":  # stays unsigned if it can
        wider.sort(key=lambda n: n.kind != "u")
    sure = [n for n in (first.dtype, *wider) if all(holds(n, o.dtype) for o in by_dtype)]
    # Where a wide integer has to make room, the values that it really holds decide.
    widest = [n for n in wider if n.bits >= min(first.dtype.bits, call.result_backend.index.bits)]
    return [*sure, *[last.dtype] * whole, *widest]


def _others(pair: list[Operand], whole: bool) -> list[DType]:
    first, last = pair[0].dtype, pair[-1].dtype
    candidates, kinds = [first], {first.kind, last.kind}
    if len(kinds) == 1 or kinds == {"U", "T"} or "O" in kinds:
        with suppress(TypeError, OverflowError):  # no unit holds both
            candidates.insert(0 if whole else 1, promote(first, last))
    return candidates


def fits(operand: Operand, dtype: DType) -> bool:
    """Whether a dtype holds all values exactly. Under a tracer, only their dtype can tell."""
    b, array = operand.backend, operand.array
    if holds(dtype, operand.dtype):
        return True
    if b.traced:
        return False
    parts = (array[block.where] for block in split(operand.shape, b.block))
    kept = (convert(b, part, operand.dtype, dtype)[1] for part in parts)
    return all(exact is None or bool(b.xp.all(exact)) for exact in kept)
