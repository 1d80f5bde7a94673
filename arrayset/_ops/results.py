"""Elements chosen for a result, and results of a fixed size."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import Backend
from .._core import (
    Selection,
)
from .._dtypes import Array
from .._inputs import Call, Operand
from .._keys import convert
from .promotion import settled


def check_size(b: Backend, size: Any, function: str) -> None:
    if size is None:
        b.check_concrete(
            f"the length of the result of {function} depends on the values", "pass size= to fix it"
        )
    elif isinstance(size, bool) or not hasattr(type(size), "__index__"):
        raise TypeError(f"size must be None or an integer known before tracing, got {size!r}")
    elif size < 0:
        raise ValueError(f"size must not be negative, got {size}")
    elif size > min(b.index.max, 1 << 48):  # libraries overflow on such lengths, and say nothing
        raise MemoryError(f"size={size:,} is more elements than an array can hold; pass less")


class Sizer:
    """Cuts or pads a selection's fields to `size`. With `size=None` it changes nothing."""

    def __init__(self, b: Backend, selection: Selection, size: int | None) -> None:
        self._b, self._selection, self._size = b, selection, size
        if size is not None:
            self._count = selection.chosen.size
            self._places = b.arange(size)
            real_count = selection.real_count
            self._real_count = (
                b.full((), self._count, b.index) if real_count is None else real_count
            )

    def __call__(self, field: Array, filler: Array = None) -> Array:
        """Pad with `filler`, of length one; by default with the smallest element's entry."""
        if self._size is None:
            return field
        b, smallest = self._b, self._selection.smallest
        padding = b.full((1,), self._count, b.index)
        if filler is None:
            filler = b.full((1, *field.shape[1:]), 0, b.dtype_of(field))
            own = b.full((1,), 0, b.index) if smallest is None else smallest
            padding = b.xp.where(self._real_count > 0, own, padding)
        sources = b.xp.where(self._places < self._real_count, self._places, padding)
        return b.take(b.xp.concat([field, filler]), sources)

    def padded_with(self, field: Array, value: int) -> Array:
        return self(field, self._b.full((1,), value, self._b.dtype_of(field)))

    def values(self, call: Call, fill_value: Any, axis: int | None) -> Any:
        """The chosen elements as a result: padded, masked, and with their rows' shape."""
        chosen = self._selection.chosen
        if not chosen.parts:
            call.check_unit("fill_value", fill_value)
            return self._values(call, chosen, fill_value, axis)
        fills = _per_column(fill_value, len(chosen.parts))
        parts = (replace(part, mask=chosen.mask) for part in chosen.parts)
        return call.joined(
            [self._values(call, *own, axis) for own in zip(parts, fills, strict=True)]
        )

    def _values(self, call: Call, chosen: Operand, fill_value: Any, axis: int | None) -> Array:
        b, chosen = self._b, settled(chosen)
        padded = self._size is not None and fill_value is not None
        filler = _filler(b, chosen, fill_value) if padded else None
        values = self(chosen.array, filler)
        result = call.result(_restore_rows(b, values, chosen, axis))
        if not call.masked or not call.gives_numpy:
            return result
        if chosen.mask is None:
            return np.ma.MaskedArray(result)
        mask = self.padded_with(chosen.mask, False) if padded else self(chosen.mask)
        mask = np.broadcast_to(mask.reshape(-1, *[1] * (values.ndim - 1)), values.shape)
        return np.ma.MaskedArray(result, mask=_restore_rows(b, mask.copy(), chosen, axis))


def _per_column(fill_value: Any, count: int) -> list[Any]:
    if not isinstance(fill_value, (tuple, list)) and not getattr(fill_value, "ndim", 0):
        return [fill_value] * count
    if len(fill_value) != count:
        raise ValueError(
            f"fill_value must be a scalar or have a value for each of the {count} columns, "
            f"got {len(fill_value)}"
        )
    return list(fill_value)


def _restore_rows(b: Backend, values: Array, like: Operand, axis: int | None) -> Array:
    if like.row_shape is None:
        return values
    return b.xp.moveaxis(b.reshape(values, (values.shape[0], *like.row_shape)), 0, axis)


def _filler(b: Backend, like: Operand, fill_value: Any) -> Array:
    """`fill_value` as one element of the result."""
    if like.dtype.kind == "O" and like.row_shape is None:
        return np.fromiter([fill_value], dtype=object)
    if like.dtype.kind == "V" and isinstance(fill_value, tuple):
        fill_value = np.fromiter([fill_value], dtype=object).reshape(())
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


def as_result(call: Call, operand: Operand, axis: int | None) -> Any:
    """A copy of all elements, as a function would return them."""
    everything = operand.taken(operand.backend.arange(operand.size))
    return Sizer(call.b, Selection(everything), None).values(call, None, axis)
