"""remap: locate each element among the keys, and take its value."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from typing import Any

import numpy as np

from .._blocks import OnDisk
from .._core import LOCATE, AbsentError, Gather, Match, Question
from .._dtypes import Array, DType
from .._engines import engine_for
from .._inputs import Call, Column, Operand, arrays_in, require_order
from .._inputs.masked_parts import without_flags
from .._inputs.stored import is_stored_out
from .._inputs.units import check_units, units_of
from .._keys import missing_elements
from .._threads import finishing_first
from .absences import refuse_absent
from .lookup import read_pair
from .matching import plan_match
from .promotion import read_dtype
from .remap_gradients import needs_gradient, take_with_gradient
from .remap_values import read_default, read_values
from .replacements import Replacements
from .requests import PairRequest, request_class
from .subsets import IS_ABSENT, holds_for_none

# A larger result for an `out` on disk is not held: absent elements are looked for in a first pass.
_MOST_HELD_BYTES = 1 << 28


class _NoDefault(Enum):
    RAISE = "raise"

    def __repr__(self) -> str:
        return "<raise>"


NO_DEFAULT = _NoDefault.RAISE  # None cannot say this, since it is a valid default


@request_class
class RemapRequest(PairRequest):
    dtype: Any = None  # of the result, as the user named it
    out: Array = None


def remap(
    request: RemapRequest, x: Any, keys: Any, values: Any, default: Any = NO_DEFAULT
) -> Array:
    """Replace each element by its key's value. Without a default, an absent element raises."""
    require_order(x=x, keys=keys, values=values)
    remapping = _Remapping(request, x, keys, values, default)
    with suppress(AbsentError):
        return remapping.run()
    return remapping.run_keeping_nulls()


class _Remapping:
    """One call, with its arguments read and checked."""

    def __init__(self, request: RemapRequest, x: Any, keys: Any, values: Any, default: Any) -> None:
        self.request = request
        self.arguments = (x, keys, values, default)
        self.x = x
        self.values = values
        self.default = default
        others = {"values": values}
        if default is not NO_DEFAULT:
            others["default"] = default
        self.call, self.prepared = read_pair(
            {"x": x, "keys": keys}, request, needs_members=True, others=others
        )
        self.elements, self.members = self.call.operands

        wanted = None if request.dtype is None else read_dtype(self.call, request.dtype)
        self.replacements = self._read_replacements(wanted)
        self.fixed_dtype = None if wanted is None else self.replacements.completed(wanted)
        self.direct_out = None  # what blocks can be written straight into, if anything
        if request.out is not None:
            self._check_out(request.out)
        elif self.fixed_dtype is not None:
            self.replacements.check_dtype(self.fixed_dtype, remedy="pass a wider one as dtype=")

        self.call.refuse_mask(self.elements)
        read = self.replacements.default
        if read is not None and read.mask is not None and default is not x:
            raise TypeError("default has masked entries; pass default.filled(...)")

    def _read_replacements(self, dtype: DType | None) -> Replacements:
        call = self.call
        if self.default is NO_DEFAULT:
            call.b.check_concrete(
                "remap must read its result to raise for an absent element", "pass default="
            )
            return Replacements(read_values(call, self.values, self.members, dtype), default=None)
        check_units([*units_of("values", self.values), *units_of("default", self.default)])
        entries = read_values(call, self.values, self.members, dtype)
        shape = self.elements.shape + entries.shape[1:]
        is_x_on_disk = self.default is self.x and isinstance(self.elements.array, OnDisk)
        if is_x_on_disk and shape == self.elements.shape:  # one read of each tile serves both
            return Replacements(entries, replace(self.elements, name="default"))
        return Replacements(entries, read_default(call, self.default, entries, shape, dtype))

    def _check_out(self, out: Any) -> None:
        """Refuse an unsuitable `out`. Else take its dtype, and see how it can be written."""
        call = self.call
        replacements = self.replacements
        shape = self.elements.shape + replacements.entry_shape
        read_by_block = [] if replacements.default is None else [replacements.default]
        self.direct_out = call.check_out(out, shape, *read_by_block, any_dtype=True)
        dtype = call.b.dtype_of(call.result_backend.unwrap(out))
        if self.fixed_dtype is not None and self.fixed_dtype != dtype:
            raise TypeError(f"out has dtype {dtype}, but dtype={self.fixed_dtype}; pass only one")
        if self.elements.result_mask is not None and call.gives_numpy and not hasattr(out, "mask"):
            raise TypeError(
                "x has masked entries, which out cannot show; pass a masked array as out, "
                "or x.filled(...)"
            )
        replacements.check_dtype(dtype, remedy="pass a wider out, or none")
        self.fixed_dtype = dtype

    def run(self) -> Array:
        """Return the result. An element with neither a key nor a default raises `AbsentError`."""
        dtype = self.fixed_dtype
        if dtype is None:
            dtype = self.replacements.result_dtype(self.call)
        if self.default is not NO_DEFAULT:
            return self._replace(self.replacements, dtype, strict=False)
        # An absence can raise on the way, unless `out` is being written or the element is masked.
        if self.request.out is None and self.elements.result_mask is None:
            return self._replace(self.replacements, dtype, strict=True)
        if self._holds_result_first():
            self.direct_out = None
            return self._replace(self.replacements, dtype, strict=True)
        if not holds_for_none(self.call.b, self._match(IS_ABSENT), without_flags(self.elements)):
            raise AbsentError
        return self._replace(self.replacements, dtype, strict=False)

    def _holds_result_first(self) -> bool:
        """Whether the result waits in memory until it is complete, so `x` on disk is read once."""
        if not isinstance(self.elements.array, OnDisk):
            return False
        out = self.request.out
        is_in_memory = type(out) is np.ndarray
        return is_in_memory or math.prod(out.shape) * out.dtype.itemsize <= _MOST_HELD_BYTES

    def run_keeping_nulls(self) -> Array:
        """Return the result if only the nulls of a column are absent. Else raise a `KeyError`."""
        call = self.call
        positions = self._match(LOCATE).run()
        for column in self.elements.parts or (self.elements,):
            is_null = missing_elements(column.backend, column) if column.type.nullable else None
            if is_null is not None:
                is_null = call.b.reshape(call.b.receive(is_null, column.backend), column.shape)
                positions = call.b.replace(positions, is_null, 0)
        refuse_absent(call, positions, fault="are not in keys", remedy="default=")
        dtype = self.fixed_dtype
        if dtype is None:
            dtype = self.replacements.dtype_with_nulls(call)
        return self._replace(self.replacements.with_null_default(dtype), dtype, strict=False)

    def _match(self, question: Question) -> Match:
        b = self.call.b
        return plan_match(b, self.elements, self.members, question, self.request, self.prepared)

    def _replace(self, replacements: Replacements, dtype: DType, *, strict: bool) -> Array:
        """Return the result, in `out` if there is one. With `strict`, an absence raises."""
        call = self.call
        b = call.b
        out = self.request.out
        if needs_gradient(call, dtype, self.values, self.default):
            return self._replace_with_gradient(replacements, dtype, strict=strict)
        gather = Gather(
            table=replacements.table(b, dtype),
            default=replacements.elementwise_default(b, dtype),
            out=self.direct_out,
            strict=strict,
        )
        match = self._match(LOCATE)
        engine = engine_for(b)
        operands = [self.elements, self.members, *replacements.operands]
        if out is None or not _overlaps_an_input(call, out, self.arguments, operands):
            return self._deliver(engine.gather(match, gather))

        # `out` is filled completely or not at all, since a half-rewritten input cannot be restored.
        if gather.out is not None:  # each block is written as soon as it is answered
            with finishing_first():
                return self._deliver(engine.gather(match, gather))
        result = engine.gather(match, gather)
        with finishing_first():
            return self._deliver(result)

    def _replace_with_gradient(
        self, replacements: Replacements, dtype: DType, *, strict: bool
    ) -> Array:
        call = self.call
        positions = self._match(LOCATE).run()
        if strict and call.b.any(positions < 0):
            raise AbsentError
        result = take_with_gradient(
            call, positions, replacements, dtype, values=self.values, default=self.default
        )
        out = self.request.out
        if out is None:
            return result
        call.result_backend.write(out, result)
        return out

    def _deliver(self, result: Array) -> Array:
        out = self.request.out
        mask = self.elements.result_mask
        if out is not None and mask is not None:  # what lies under the mask is left alone
            result[mask] = self.call.b.unwrap(np.asarray(out))[mask]
        return self.call.deliver(result, self.elements, out)


def _overlaps_an_input(
    call: Call, out: Any, arguments: Sequence[Any], operands: Sequence[Operand]
) -> bool:
    """Whether writing to `out` may change an argument. Its operand may be a view or a copy."""
    inputs = list(arrays_in(arguments))
    if is_stored_out(out):  # two handles of one array are equal
        return any(type(array) is type(out) and array == out for array in inputs)
    for operand in operands:
        for column in operand.parts or (operand,):
            array = column.array
            inputs.append(array.values if isinstance(array, Column) else array)
    memory = call.result_backend.unwrap(out)
    return any(array is out or _share_memory(memory, array) for array in inputs)


def _share_memory(first: Any, second: Any) -> bool:
    are_buffers = isinstance(first, np.ndarray) and isinstance(second, np.ndarray)
    return are_buffers and np.may_share_memory(first, second)
