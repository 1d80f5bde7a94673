"""The values and the default of a remap, in the one dtype that its result needs."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend
from .._blocks import split
from .._dtypes import Array, DType, Number, promote
from .._inputs import Call, Operand, has_dtype
from .._keys import convert
from .promotion import holds, unpacked

# What a dtype may widen to, in order. 16-bit floats would surprise, and only NumPy has longdouble.
_BY_WIDTH = (
    *(Number.int8, Number.uint8, Number.int16, Number.uint16),
    *(Number.int32, Number.uint32, Number.int64, Number.uint64),
    *(Number.float32, Number.float64, Number.complex64, Number.complex128),
)


def read_values(call: Call, values: Any, members: Operand) -> Operand:
    """Read the values, with one entry for each key along the first axis."""
    operand = _read_plain(call, "values", values)
    if operand.mask is not None:
        raise TypeError("values has masked entries; pass values.filled(...)")
    key_axes = len(members.shape)
    if operand.shape[:key_axes] == members.shape:
        entry_shape = operand.shape[key_axes:]
    elif operand.shape[:1] == (members.size,):
        entry_shape = operand.shape[1:]
    else:
        raise ValueError(
            f"values must have an entry for each of the keys, of shape {members.shape}, "
            f"got shape {operand.shape}"
        )
    shape = (members.size, *entry_shape)
    return replace(operand, array=operand.backend.reshape(operand.array, shape), shape=shape)


def read_default(call: Call, default: Any, values: Operand, shape: tuple[int, ...]) -> Operand:
    """Read the default, which is a scalar, one entry, or an array of the result's `shape`."""
    if default is None or _is_one_object(default, values, shape):
        return Operand.of("default", NUMPY, np.fromiter([default], dtype=object).reshape(()))
    # A single float is rounded as it would be in a comparison, unless nothing would be left of it.
    are_floats = values.dtype.kind in "fc" and not values.untyped
    is_rounded = are_floats and type(default) in (float, complex)
    operand = _read_plain(call, "default", default, values.dtype.part if is_rounded else None)
    if is_rounded and not operand.array:
        operand = _read_plain(call, "default", default)
    if operand.shape not in ((), values.shape[1:], shape):
        raise ValueError(
            f"default must be a scalar or have the result's shape {shape}, "
            f"got shape {operand.shape}"
        )
    return operand


def _is_one_object(default: Any, values: Operand, shape: tuple[int, ...]) -> bool:
    """Whether the default is one object like the values, even if it is a container."""
    if isinstance(default, (list, tuple)) and shape and len(default) == shape[0]:
        return False  # it has an entry for each element, as `default=x` has for a list
    return values.dtype.kind == "O" and not has_dtype(default) and not values.shape[1:]


def _read_plain(call: Call, name: str, data: Any, precision: Number | None = None) -> Operand:
    if precision is None and not call.result_backend.has(Number.float64):
        precision = Number.float32
    operand = call.read_alone(name, data, precision)
    if operand.parts:
        raise TypeError(f"{name} must be one array; remap each of its columns by itself")
    return unpacked(operand)


@dataclass(slots=True)
class Replacements:
    """All that an element can be replaced by."""

    values: Operand  # an entry for each key
    default: Operand | None

    @property
    def operands(self) -> list[Operand]:
        return [self.values] if self.default is None else [self.values, self.default]

    @property
    def entry_shape(self) -> tuple[int, ...]:
        return self.values.shape[1:]

    @property
    def default_is_elementwise(self) -> bool:
        """Whether each element has a default of its own."""
        return self.default is not None and self.default.shape not in ((), self.entry_shape)

    def result_dtype(self, call: Call) -> DType:
        """Return the values' dtype if it holds the default, else the next that holds both."""
        operands = self.operands
        if self.default is not None and self.values.untyped:
            operands = [self.default]
        elementwise = self.default_is_elementwise
        if all(isinstance(operand.dtype, Number) for operand in operands):
            candidates = _number_candidates(call, operands, elementwise=elementwise)
        else:
            candidates = _other_candidates(operands, elementwise=elementwise)
        for dtype in candidates:
            if call.result_backend.has(dtype) and all(_fits(o, dtype) for o in operands):
                return dtype
        named = " and ".join(f"{operand.name} ({operand.dtype})" for operand in operands)
        raise ValueError(
            f"no {call.result_backend.name} dtype is sure to hold {named}; "
            "cast them to one that the library has"
        )

    def check_out_dtype(self, dtype: DType) -> None:
        for operand in self.operands:
            if not _fits(operand, dtype):
                raise ValueError(
                    f"out has dtype {dtype}, which cannot hold {operand.name} ({operand.dtype}) "
                    "exactly; pass a wider out, or none"
                )

    def table(self, b: Backend, dtype: DType) -> Array:
        """Return the values, and a last entry for the elements that have no key."""
        last = b.full((1, *self.entry_shape), 0, dtype)
        if self.default is not None and not self.default_is_elementwise:
            last = b.xp.broadcast_to(_converted(b, self.default, dtype), last.shape)
        return b.xp.concat([_converted(b, self.values, dtype), last])

    def elementwise_default(self, b: Backend, dtype: DType) -> Array:
        """Return the default if each element has its own, and else None."""
        default = self.default
        if default is None or not self.default_is_elementwise:
            return None
        are_integers = default.dtype.kind in "iu" and dtype.kind in "iu"
        if are_integers and holds(dtype, default.dtype) and default.backend is b:
            return default.array  # it is cast block by block
        return _converted(b, default, dtype)


def _converted(b: Backend, operand: Operand, dtype: DType) -> Array:
    array, _ = convert(operand.backend, operand.array, operand.dtype, dtype)
    return b.receive(array, operand.backend)


def _number_candidates(call: Call, operands: list[Operand], *, elementwise: bool) -> list[DType]:
    """List the dtypes to try for the values and the default, best first.

    Arrays count by their dtype for as long as any dtype holds that, so the data decide nothing.
    """
    first, last = operands[0], operands[-1]
    counts_by_value = not elementwise and isinstance(last.array, np.ndarray)
    by_dtype = [first] if counts_by_value else operands
    is_complex = "c" in (first.dtype.kind, last.dtype.kind)
    wider = [dtype for dtype in _BY_WIDTH if is_complex or dtype.kind != "c"]
    if first.dtype.kind == "u":  # it stays unsigned if it can
        wider.sort(key=lambda dtype: dtype.kind != "u")
    candidates = [
        dtype
        for dtype in (first.dtype, *wider)
        if all(holds(dtype, operand.dtype) for operand in by_dtype)
    ]
    # Where a wide integer has to make room, the values that it really holds decide.
    if elementwise:
        candidates.append(last.dtype)
    least_bits = min(first.dtype.bits, call.result_backend.index.bits)
    return candidates + [dtype for dtype in wider if dtype.bits >= least_bits]


def _other_candidates(operands: list[Operand], *, elementwise: bool) -> list[DType]:
    """List the dtypes to try where the values or the default are no numbers, best first."""
    first, last = operands[0].dtype, operands[-1].dtype
    kinds = {first.kind, last.kind}
    if len(kinds) == 1 or kinds == {"U", "T"} or "O" in kinds:
        with suppress(TypeError, OverflowError):  # no unit holds both
            promoted = promote(first, last)
            return [promoted, first] if elementwise else [first, promoted]
    return [first]


def _fits(operand: Operand, dtype: DType) -> bool:
    """Whether a dtype holds all values exactly. Under a tracer, only their dtype can tell."""
    b = operand.backend
    if holds(dtype, operand.dtype):
        return True
    if b.traced:
        return False
    for block in split(operand.shape, b.block):
        _, exact = convert(b, operand.array[block.where], operand.dtype, dtype)
        if exact is not None and not b.xp.all(exact):
            return False
    return True
