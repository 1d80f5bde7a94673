"""A remap whose last step is made of the library's own operations, which gradients can follow."""

from __future__ import annotations

from typing import Any

from .._dtypes import Array, DType
from .._inputs import Call, Operand
from .replacements import Replacements, converted


def needs_gradient(call: Call, dtype: DType, values: Any, default: Any) -> bool:
    """Whether a result of `dtype` must stay connected to the values or the default."""
    library = call.result_backend
    is_tracked = library.tracks_gradient(values) or library.tracks_gradient(default)
    return is_tracked and dtype.kind in "fc"


def take_with_gradient(
    call: Call,
    positions: Array,
    replacements: Replacements,
    dtype: DType,
    *,
    values: Any,
    default: Any,
) -> Array:
    """Return the values at `positions`, and the default at -1, as an array of the user's library.

    `values` and `default` are the arguments that `replacements` was read from.
    """
    library = call.result_backend
    xp = library.xp
    shape = tuple(positions.shape)
    entry_shape = replacements.entry_shape
    flat_positions = call.b.reshape(positions, (call.operands[0].size,))
    places = library.unwrap_with_gradient(library.wrap(flat_positions))
    is_absent = places < 0
    # Not every library can pass a gradient through a negative index.
    places = library.replace(places, is_absent, replacements.values.shape[0])
    entries = _connected(call, values, replacements.values, dtype)
    # An absent element takes the last entry, which passes its gradient to none of the values.
    table = xp.concat([entries, library.full((1, *entry_shape), 0, dtype)])
    result = library.reshape(library.take(table, places), shape + entry_shape)
    if replacements.default is not None:
        is_absent = library.reshape(is_absent, shape + (1,) * len(entry_shape))
        result = xp.where(is_absent, _connected(call, default, replacements.default, dtype), result)
    return library.wrap_with_gradient(result)


def _connected(call: Call, given: Any, operand: Operand, dtype: DType) -> Array:
    """Return an argument in `dtype` and in its operand's shape, with any gradient that it has."""
    library = call.result_backend
    if not library.tracks_gradient(given):
        constant = library.wrap(call.b.copy(converted(call.b, operand, dtype)))
        return library.unwrap_with_gradient(constant)
    array = library.cast(library.unwrap_with_gradient(given), dtype)
    if not array.ndim:
        return library.xp.broadcast_to(array, operand.shape)
    return library.reshape(array, operand.shape)
