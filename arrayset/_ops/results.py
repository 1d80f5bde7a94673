"""Turns chosen elements into results, which may have a fixed size."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._backends import Backend
from .._core import DistinctRequest, Fields, Selection
from .._dtypes import Array
from .._engines import engine_for
from .._inputs import Call, Operand
from .._inputs.masked_parts import without_flags
from .._keys import convert
from .promotion import unpacked
from .replacements import as_one_object

_LARGEST_SIZE = 1 << 48  # libraries overflow on longer arrays, and say nothing


def check_size(b: Backend, size: Any, function: str) -> None:
    """Raise unless `size` is a length, or is None where shapes may depend on values."""
    if size is None:
        b.check_concrete(
            f"the length of the result of {function} depends on the values", "pass size= to fix it"
        )
    elif isinstance(size, bool) or not hasattr(type(size), "__index__"):
        raise TypeError(f"size must be None or an integer known before tracing, got {size!r}")
    elif size < 0:
        raise ValueError(f"size must not be negative, got {size}")
    elif size > min(b.index.max, _LARGEST_SIZE):
        raise MemoryError(f"size={size:,} is more elements than an array can hold; pass less")


def place_of_smallest(b: Backend, operand: Operand) -> Array:
    """Return where the smallest element first stands, in an array of length one."""
    request = DistinctRequest(equal_nan=True, wanted=Fields(first=True))
    return engine_for(b).distinct(operand, request).first[:1]


def as_result(call: Call, operand: Operand, axis: int | None) -> Any:
    """Return a copy of all elements, as a function would return them."""
    everything = operand.taken(operand.backend.arange(operand.size))
    return Sizer(call.b, Selection(everything), size=None).values(call, fill_value=None, axis=axis)


class Sizer:
    """Cuts or pads a selection's fields to `size`. With `size=None` it changes nothing."""

    def __init__(self, b: Backend, selection: Selection, size: int | None) -> None:
        self._b = b
        self._selection = selection
        self._size = size
        if size is not None:
            self._count = selection.chosen.size
            self._places = b.arange(size)
            self._real_count = selection.real_count
            if self._real_count is None:
                self._real_count = b.full((), self._count, b.index)

    def fitted(self, field: Array, filler: Array = None) -> Array:
        """Cut a field, or pad it with `filler`, an array of length one.

        By default it is padded with the smallest element's entry, or with 0 if there is none.
        """
        if self._size is None:
            return field
        b = self._b
        filler_place = b.full((1,), self._count, b.index)  # it is appended to the field
        if filler is None:
            filler = b.full((1, *field.shape[1:]), 0, b.dtype_of(field))
            smallest = self._selection.smallest
            if smallest is None and self._count and not self._selection.ascends:
                smallest = place_of_smallest(b, self._selection.chosen)
            elif smallest is None:
                smallest = b.full((1,), 0, b.index)
            filler_place = b.xp.where(self._real_count > 0, smallest, filler_place)
        sources = b.xp.where(self._places < self._real_count, self._places, filler_place)
        return b.take(b.xp.concat([field, filler]), sources)

    def padded_with(self, field: Array, value: int) -> Array:
        return self.fitted(field, self._b.full((1,), value, self._b.dtype_of(field)))

    def values(self, call: Call, fill_value: Any, axis: int | None) -> Any:
        """Return the chosen elements as a result: padded, masked, and with their rows' shape."""
        chosen = without_flags(self._selection.chosen)
        if not chosen.parts:
            call.check_unit("fill_value", fill_value)
            return self._column(call, chosen, fill_value, axis)
        fill_values = one_per_column("fill_value", fill_value, len(chosen.parts))
        columns = [
            self._column(call, part, part_fill_value, axis)
            for part, part_fill_value in zip(chosen.parts, fill_values, strict=True)
        ]
        return call.joined(columns)

    def _column(self, call: Call, chosen: Operand, fill_value: Any, axis: int | None) -> Array:
        b = self._b
        chosen = unpacked(chosen)
        uses_fill_value = self._size is not None and fill_value is not None
        filler = _filler(b, chosen, fill_value) if uses_fill_value else None
        values = self.fitted(chosen.array, filler)
        result = call.result(_restore_rows(b, values, chosen, axis))
        if not call.masked or not call.gives_numpy:
            return result
        mask = chosen.mask if chosen.cell_mask is None else chosen.cell_mask
        if mask is None:
            return np.ma.MaskedArray(result)
        unmasked = np.zeros((1, *mask.shape[1:]), mask.dtype) if uses_fill_value else None
        mask = self.fitted(mask, unmasked)
        if mask.ndim < values.ndim:  # a row's flag covers all its values
            mask = np.broadcast_to(mask[:, np.newaxis], values.shape)
        return np.ma.MaskedArray(result, mask=_restore_rows(b, mask.copy(), chosen, axis))


def one_per_column(name: str, given: Any, count: int) -> list[Any]:
    """Return a value for each column, given those or one scalar for all."""
    is_scalar = not isinstance(given, (tuple, list)) and not getattr(given, "ndim", 0)
    if is_scalar:
        return [given] * count
    if len(given) != count:
        raise ValueError(
            f"{name} must be a scalar or have a value for each of the {count} columns, "
            f"got {len(given)}"
        )
    return list(given)


def _restore_rows(b: Backend, values: Array, like: Operand, axis: int | None) -> Array:
    """Give flat rows their shape back, and move them to `axis`."""
    if like.row_shape is None:
        return values
    return b.xp.moveaxis(b.reshape(values, (values.shape[0], *like.row_shape)), 0, axis)


def _filler(b: Backend, like: Operand, fill_value: Any) -> Array:
    """Return `fill_value` as an array of one element like those of an operand."""
    if like.dtype.kind == "O" and like.row_shape is None:
        return as_one_object(fill_value).reshape(1)
    if like.dtype.kind == "V" and isinstance(fill_value, tuple):
        fill_value = as_one_object(fill_value)
    precision = like.dtype.part if like.dtype.kind in "fc" else None
    (fill,) = Call({"fill_value": fill_value}, precision=precision).operands
    value, exact = convert(fill.backend, fill.array, fill.dtype, like.dtype)
    if exact is not None and (fill.backend.traced or not fill.backend.xp.all(exact)):
        raise ValueError(
            f"fill_value={fill_value!r} cannot be held exactly by the result's dtype "
            f"{like.dtype}; pass a value of that dtype"
        )
    row_shape = like.row_shape or ()
    if fill.shape not in ((), row_shape):
        wanted = f"a scalar or have the rows' shape {row_shape}" if row_shape else "a scalar"
        raise ValueError(f"fill_value must be {wanted}, got shape {fill.shape}")
    if isinstance(value, np.ndarray):
        value = b.receive(value, fill.backend)
    return b.reshape(b.xp.broadcast_to(value, row_shape), (1, *like.array.shape[1:]))
