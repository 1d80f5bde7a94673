"""take from a column or a frame, which its own library gathers."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._backends import NUMPY
from .._inputs import Call
from .._inputs.take import Gatherer, gatherer_of
from .membership import IsinRequest, isin
from .results import one_per_column
from .take_positions import read_positions


def take_from_container(gatherer: Gatherer, count: int, positions: Any, fill: Any) -> Any:
    """Take from a column or a frame of `count` rows. A `fill` of None gives nulls."""
    call = Call({"positions": positions})
    if call.b is not NUMPY:
        raise TypeError(
            f"values is a column or a frame, and positions is a {call.b.name} array that NumPy "
            "cannot view; pass the positions as a NumPy array, or the values as such an array"
        )
    shape = call.operands[0].shape
    if len(shape) != 1:
        raise ValueError(
            f"positions must have one axis to take from a column or a frame, got shape {shape}; "
            "flatten them, or pass values.to_numpy()"
        )
    places, has_absent = read_positions(call, count)
    fills = one_per_column("fill", fill, len(gatherer.columns)) if gatherer.is_frame else [fill]
    fillers = [_filler(gatherer, number, value) for number, value in enumerate(fills)]
    result = gatherer.gather(places, fillers, has_absent=has_absent)
    mask = call.operands[0].mask
    return result if mask is None or fill is None else _with_nulls(result, mask)


def _with_nulls(container: Any, mask: np.ndarray) -> Any:
    """Make the rows of masked positions null. They are unknown, and `fill` would say unmatched."""
    gatherer = gatherer_of(container)
    assert gatherer is not None
    places = np.where(mask, -1, np.arange(len(mask)))
    return gatherer.gather(places, [None] * len(gatherer.columns), has_absent=bool(mask.any()))


def _filler(gatherer: Gatherer, number: int, value: Any) -> Any:
    """Return what fills one column, or None for its null. Raise unless its dtype holds `value`."""
    if value is None:
        return None
    column = gatherer.columns[number]
    filler = gatherer.filler(column, value)
    if filler is not None and isin(IsinRequest(equal_nan=True), filler, [value]).all():
        return filler
    if gatherer.is_frame:
        where = f"column {number} of values"
        remedy = "pass a tuple with a value for each column, in which None is a null"
    else:
        where = "values"
        remedy = "pass a value of that dtype, or leave fill out for a null"
    dtype = column.dtype if hasattr(column, "dtype") else column.type
    raise ValueError(f"the dtype {dtype} of {where} cannot hold fill={value!r} exactly; {remedy}")
