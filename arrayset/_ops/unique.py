"""unique."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._core import (
    DistinctRequest,
    Fields,
)
from .._core.unique import first_occurrences
from .._dtypes import Array
from .._engines import engine_for, host_engine
from .._inputs import Call, Operand, require_order
from .._keys import missing_has_no_order, nan_mask
from .results import Sizer, check_size


def unique(
    ar: Any,
    *,
    index: bool = False,
    inverse: bool = False,
    counts: bool = False,
    axis: int | None = None,
    equal_nan: bool = True,
    sorted: bool = True,
    size: int | None = None,
    fill_value: Any = None,
) -> tuple[Array, ...]:
    """The values, then whichever of index, inverse and counts were asked for."""
    if index or inverse or not sorted:
        require_order(ar=ar)
    elif (
        not counts
        and axis is size is None
        and (values := host_engine().small_unique(ar)) is not None
    ):
        return (values,)
    call = Call({"ar": ar}, axis)
    b, (operand,) = call.b, call.operands
    check_size(b, size, "unique")
    _refuse_rows_of_objects(operand)
    wanted = Fields(index, inverse, counts)
    if sorted or inverse or counts or size is not None:
        found = engine_for(b).distinct(
            operand, DistinctRequest(equal_nan=equal_nan, wanted=wanted, by_appearance=not sorted)
        )
    else:
        found = first_occurrences(engine_for(b), operand, equal_nan=equal_nan)
    sized = Sizer(b, found, size)
    fields = [sized(found.first)] if index else []
    if inverse:
        fields.append(b.reshape(found.inverse, operand.shape))
    if counts:
        fields.append(sized.padded_with(found.counts, 0))
    return _as_subclass(sized.values(call, fill_value, axis), ar), *map(call.indices, fields)


def _refuse_rows_of_objects(operand: Operand) -> None:
    dtype = operand.dtype
    if operand.row_shape and dtype.kind in "OV" and dtype.hasobject:
        raise TypeError(
            f"the axis argument to unique is not supported for ar of dtype {dtype}; "
            "select the rows where duplicated(ar, axis=axis) is False instead"
        )


def numpy_merges_missing(ar: Any, *, sorted: bool) -> bool:
    """How the installed `numpy.unique` takes equal_nan=False on strings with, say, None missing."""
    if not isinstance(ar, np.ndarray) or not missing_has_no_order(ar.dtype):
        return False
    (operand,) = Call({"ar": ar}, None).operands
    if sorted and nan_mask(operand.backend, operand.flat(), ar.dtype).any():
        raise ValueError(
            f"ar holds the missing value of {ar.dtype}, which has no order; "
            "pass equal_nan=True or sorted=False"
        )
    return np.lib.NumpyVersion(np.__version__) >= "2.5.0"


def _as_subclass(values: Array, ar: Any) -> Array:
    if hasattr(type(ar), "from_unmasked") and np.ma.isMA(values):  # astropy's masked arrays
        return ar.from_unmasked(_as_subclass(values.data, ar.unmasked), values.mask)
    if type(ar) is np.ndarray or not isinstance(ar, np.ndarray):
        return values
    if isinstance(ar, np.ma.MaskedArray):
        with np.errstate(over="ignore"):  # the default fill value is too large for float16
            values.fill_value = ar.fill_value
        return values
    return values if isinstance(ar, np.matrix) else ar.__array_wrap__(values, None, False)
