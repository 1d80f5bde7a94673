"""One argument of a call, arranged into elements."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._backends import Backend
from .._dtypes import Array, DType
from .logical_type import PLAIN, LogicalType

# The dtype of an operand that is made of parts.
PARTS: DType = SimpleNamespace(kind="parts")


@dataclass(slots=True)
class Operand:
    """An argument as an array of elements. An element is a value, a row or a key of columns."""

    name: str  # the argument's name, for messages
    backend: Backend  # holds `array`; plain data stays on the host until it has been narrowed
    array: Array  # shape `shape`, and one more axis if elements are rows; may be `Packed`
    dtype: DType
    shape: tuple[int, ...]
    mask: Array = None  # True for elements that are masked or left out
    untyped: bool = False  # an empty list, whose dtype means nothing
    row_shape: tuple[int, ...] | None = None  # what a row looked like before it was flattened
    parts: tuple[Operand, ...] = ()  # the columns of a key of several, which has no `array`
    type: LogicalType = PLAIN
    context: LogicalType = PLAIN  # the `common_type` of all operands of the call
    is_ragged: bool = False  # its batches had several lengths, and their padding is masked
    # Finds the dtype of results, where that differs from `dtype` and takes a pass over the values.
    find_result_dtype: Callable[[], DType] | None = None
    # What is masked within rows, records or a column of a key. It has the shape of `array`.
    cell_mask: Array = None
    # Set if the first half of its parts flag what is masked in the second half: what it was before.
    flagged: Literal["array", "columns"] | None = None

    @classmethod
    def of(cls, name: str, b: Backend, array: Array, logical_type: LogicalType = PLAIN) -> Operand:
        """Make an operand whose elements are the values of an array of the backend `b`."""
        try:
            return cls(name, b, array, b.dtype_of(array), tuple(array.shape), type=logical_type)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def width(self) -> int:
        """The number of values in an element, which is at least 1."""
        if self.row_shape is None:
            return 1
        return math.prod(self.row_shape) or 1

    @property
    def result_dtype(self) -> DType:
        return self.dtype if self.find_result_dtype is None else self.find_result_dtype()

    @property
    def result_mask(self) -> Array:
        """True where an answer for each element is masked: for the masked, and the partly so."""
        if not self.flagged:
            return self.mask
        is_masked = np.zeros(self.shape, bool) if self.mask is None else self.mask.copy()
        for flags in self.parts[: len(self.parts) // 2]:
            is_masked |= flags.array != 0 if flags.row_shape is None else flags.array.any(axis=-1)
        return is_masked if is_masked.any() else None

    def flat(self) -> Array:
        """Return the array, with its elements along one axis."""
        b, array = self.backend, self.array
        if b.sharded:
            array = b.gathered(array)
        if len(self.shape) == 1:
            return array
        row_axes = array.shape[len(self.shape) :]
        return b.reshape(array, (self.size, *row_axes))

    def with_elements(self, array: Array, shape: tuple[int, ...], mask: Array = None) -> Operand:
        """Return an operand like this one, with other elements."""
        # Small calls would notice the cost of `replace`, or of keywords.
        return Operand(
            self.name,
            self.backend,
            array,
            self.dtype,
            shape,
            mask,
            self.untyped,
            self.row_shape,
            (),  # no parts
            self.type,
            self.context,
            self.is_ragged,
            self.find_result_dtype,
        )

    def flattened(self) -> Operand:
        """Return the operand, with its elements and its mask along one axis."""
        if len(self.shape) == 1 and not self.backend.sharded:
            return self
        mask = None if self.mask is None else self.backend.reshape(self.mask, (-1,))
        if self.parts:
            return self._with_parts([part.flattened() for part in self.parts], mask)
        flat = self.with_elements(self.flat(), (self.size,), mask)
        if self.cell_mask is not None:
            flat.cell_mask = self.cell_mask.reshape(flat.array.shape)
        return flat

    def taken(self, positions: Array) -> Operand:
        """Return an operand of the elements at flat positions."""
        b = self.backend
        flat = self.flattened()
        mask = None if flat.mask is None else b.take(flat.mask, positions)
        if self.parts:
            return flat._with_parts([part.taken(positions) for part in flat.parts], mask)
        taken = self.with_elements(b.take(flat.array, positions), positions.shape, mask)
        if flat.cell_mask is not None:
            taken.cell_mask = b.take(flat.cell_mask, positions)
        return taken

    def as_rows(self, axis: int, batch_dims: int = 0) -> Operand:
        """Make each slice along `axis` one element. A row is masked if any of its values is."""
        b = self.backend
        axis = checked_axis(self.name, axis, len(self.shape), batch_dims)
        # The axis moves to just after the batch axes, and all later axes are merged into one.
        axis_order = [other for other in range(len(self.shape)) if other != axis]
        axis_order.insert(batch_dims, axis)
        moved_shape = tuple(self.shape[old] for old in axis_order)
        shape = moved_shape[: batch_dims + 1]
        row_shape = moved_shape[batch_dims + 1 :]

        def arrange(array: Array) -> Array:
            moved = b.xp.permute_dims(array, tuple(axis_order))
            return b.reshape(moved, (*shape, math.prod(row_shape)))

        rows = replace(self, array=arrange(self.array), shape=shape, row_shape=row_shape)
        if self.mask is None:
            return rows
        masked_values = arrange(self.mask)
        rows.mask = b.any(masked_values, -1)
        if self.cell_mask is not None:
            rows.cell_mask = arrange(self.cell_mask)
        elif row_shape and not self.is_ragged:
            rows.cell_mask = masked_values
        return rows

    def _with_parts(self, parts: list[Operand], mask: Array) -> Operand:
        return replace(self, parts=tuple(parts), shape=parts[0].shape, mask=mask)


def checked_axis(name: str, axis: int, ndim: int, batch_dims: int = 0) -> int:
    """Return the axis counted from the front. Raise if there is none, or if it is a batch axis."""
    if not hasattr(axis, "__index__"):
        # NumPy words this error in two ways, by version, and its own tests look for each.
        raise TypeError(
            f"integer argument expected for axis: {axis!r} cannot be interpreted as an integer"
        )
    axis = normalize_axis_index(axis, ndim, name)
    if axis < batch_dims:
        raise ValueError(
            f"axis {axis} is one of the {batch_dims} batch axes of {name}; choose a later axis"
        )
    return axis


def check_batch_dims(batch_dims: int, **shapes: tuple[int, ...]) -> None:
    """Raise unless the shapes, given by argument name, begin with the same batch axes."""
    if isinstance(batch_dims, bool) or not hasattr(batch_dims, "__index__"):
        raise TypeError(f"batch_dims must be an integer, got {batch_dims!r}")
    for name, shape in shapes.items():
        if not 0 <= batch_dims <= len(shape):
            raise ValueError(
                f"batch_dims must be from 0 to {len(shape)} for {name} of shape {tuple(shape)}, "
                f"got {batch_dims}"
            )
    check_same_shapes("batch", {name: shape[:batch_dims] for name, shape in shapes.items()})


def check_same_shapes(what: str, shapes: dict[str, tuple[int, ...]]) -> None:
    """Raise unless the shapes are equal. `what` says what they are of, such as "row"."""
    first, *others = map(tuple, shapes.values())
    if any(other != first for other in others):
        got = " and ".join(f"{tuple(shape)} in {name}" for name, shape in shapes.items())
        raise ValueError(f"{what} shapes differ: {got}; reshape one so that they agree")
