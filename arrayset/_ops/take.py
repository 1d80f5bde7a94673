"""take: gather along the first axis, where the position -1 means that nothing matched."""

from __future__ import annotations

from enum import Enum
from typing import Any

import numpy as np

from .._backends import NUMPY
from .._core.take import entries_at, filled
from .._dtypes import Array, DType, Number
from .._inputs import Call, Operand, has_dtype, require_order
from .._inputs.take import gatherer_of
from .._inputs.units import check_units, units_of
from .promotion import read_dtype
from .remap_gradients import needs_gradient, take_with_gradient
from .remap_values import read_rounded
from .replacements import Replacements, as_one_object, converted, has_null
from .requests import Request, request_class
from .subclasses import in_class_of
from .take_columns import take_from_container
from .take_positions import Positions, read_positions


class NoFill(Enum):
    NULL = "null"

    def __repr__(self) -> str:
        return "<null>"


NO_FILL = NoFill.NULL  # None cannot say this, since an array of objects can be filled with it


@request_class
class TakeRequest(Request):
    dtype: Any = None  # of the result, where a graph has promised one


def take(request: TakeRequest, values: Any, positions: Any, fill: Any = NO_FILL) -> Any:
    require_order(values=values, positions=positions)
    gatherer = gatherer_of(values)
    if gatherer is not None:
        fill_or_null = None if fill is NO_FILL else fill
        return take_from_container(gatherer, len(values), positions, fill_or_null)
    others = {"values": values} if fill is NO_FILL else {"values": values, "fill": fill}
    call = Call({"positions": positions}, others=others)
    table = read_rounded(call, "values", values, dtype=None)
    if not table.shape:
        raise ValueError("values is a scalar, which has no axis to take from; pass an array")
    if call.b is NUMPY and not call.gives_numpy and not isinstance(table.dtype, Number):
        # CPU tensors cannot hold text, times or objects, so those come back as NumPy's.
        return take(request, values, call.operands[0].array, fill)
    result = _from_array(call, request, table, values, fill)
    has_masked_positions = call.operands[0].mask is not None
    return _in_class_of_values(result, values, has_masked_positions=has_masked_positions)


def _in_class_of_values(result: Array, values: Any, *, has_masked_positions: bool) -> Array:
    if not has_masked_positions or hasattr(values, "mask"):
        return in_class_of(result, values)
    # The class of the values would drop the mask that the positions have given the result.
    if isinstance(values, np.ndarray) and units_of("values", values):
        raise TypeError(
            f"positions has masked entries, which a {type(values).__name__} cannot show; "
            "pass positions.filled(-1)"
        )
    return result


def _from_array(call: Call, request: TakeRequest, table: Operand, values: Any, fill: Any) -> Array:
    """Take from `table`, which was read from the argument `values`."""
    b = call.b
    (given,) = call.operands
    call.refuse_mask(given)
    call.refuse_mask(table)
    b.check_index(table.shape[0])
    positions = read_positions(call, table.shape[0])
    has_mask = call.gives_numpy and (table.mask is not None or np.ma.isMA(values))

    replacements = Replacements(table, _read_fill(call, fill, table, values))
    if request.dtype is None:
        dtype = replacements.result_dtype(call)
    else:
        dtype = read_dtype(call, request.dtype)
        replacements.check_dtype(dtype, remedy="cast values to a dtype that holds fill too")
    if fill is NO_FILL and positions.may_be_absent:
        if has_null(dtype):
            replacements = replacements.with_null_default(dtype)
        elif not has_mask:
            _refuse_absent(call, positions, dtype)

    if needs_gradient(call, dtype, values, fill):
        places = b.reshape(positions.places, given.shape)
        return take_with_gradient(call, places, replacements, dtype, values=values, default=fill)
    shape = given.shape + replacements.entry_shape
    result = call.result(b.reshape(_entries(call, replacements, dtype, positions), shape))
    if has_mask:
        mask = _mask_of_entries(table, positions, result, is_filled=fill is not NO_FILL)
        result = np.ma.MaskedArray(result, mask)
    if call.masked and call.gives_numpy:  # the positions are a masked array
        result = np.ma.asarray(result)
        if given.mask is not None:
            result[given.mask] = np.ma.masked
    return result


def _read_fill(call: Call, fill: Any, table: Operand, values: Any) -> Operand | None:
    if fill is NO_FILL:
        return None
    check_units([*units_of("values", values), *units_of("fill", fill)])
    entry_shape = table.shape[1:]
    # Beside objects or records, a tuple or a list is one value.
    is_one_object = table.dtype.kind in "OV" and not entry_shape and not has_dtype(fill)
    if fill is None or is_one_object:
        return Operand.of("fill", NUMPY, as_one_object(fill))
    operand = read_rounded(call, "fill", fill, None if table.untyped else table.dtype)
    if operand.shape not in ((), entry_shape):
        wanted = f"a scalar or have the shape {entry_shape} of a row" if entry_shape else "a scalar"
        raise ValueError(f"fill must be {wanted}, got shape {operand.shape}")
    if operand.mask is not None:
        raise TypeError("fill is masked; pass a masked array as values, and leave fill out")
    return operand


def _refuse_absent(call: Call, positions: Positions, dtype: DType) -> None:
    """Raise if a position that is not masked may be -1, for which `dtype` has no null."""
    b = call.b
    if b.traced or b.capturing:
        raise ValueError(
            f"values has dtype {dtype}, which has no null for the position -1, and a tracer "
            "cannot see whether there is one; pass fill="
        )
    mask = call.operands[0].mask
    is_absent = positions.places < 0
    if mask is not None:
        is_absent = is_absent & ~mask.reshape(-1)
    if count := int(b.count(is_absent)):
        raise ValueError(
            f"{count:,} of {is_absent.shape[0]:,} positions are -1, which means no match, and "
            f"values has dtype {dtype}, which has no null to give there; pass fill="
        )


def _entries(call: Call, replacements: Replacements, dtype: DType, positions: Positions) -> Array:
    """Return an entry for each flat position, in `dtype`."""
    b = call.b
    table = replacements.values
    if table.backend is b:  # only what is taken need be converted
        taken = entries_at(b, table.array, table.dtype, positions.places)
        entries = converted(b, table.with_elements(taken, tuple(taken.shape)), dtype)
    else:
        entries = entries_at(b, converted(b, table, dtype), dtype, positions.places)
    if not positions.may_be_absent or replacements.default is None:
        return entries
    return filled(b, entries, positions.places < 0, converted(b, replacements.default, dtype))


def _mask_of_entries(
    table: Operand, positions: Positions, result: np.ndarray, *, is_filled: bool
) -> np.ndarray:
    """Return the mask of what was taken from a masked array, whose null is to be masked."""
    mask = np.ma.make_mask_none((len(positions.places), *table.shape[1:]), result.dtype)
    if table.mask is not None:
        by_field = table.cell_mask is not None and result.dtype.names is not None
        mask[...] = NUMPY.take(table.cell_mask if by_field else table.mask, positions.places)
    if positions.may_be_absent:
        mask[positions.places < 0] = not is_filled
    return mask.reshape(result.shape)
