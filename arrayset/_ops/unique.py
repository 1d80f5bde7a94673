"""unique: the distinct elements, with their first positions, their inverse and their counts."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .._backends import Backend
from .._core import DistinctRequest, Fields, Selection
from .._dtypes import Array
from .._engines import engine_for, host_engine
from .._inputs import Call, Operand, require_order
from .._keys import missing_has_no_order, nan_mask
from .requests import Request, request_class
from .results import Sizer, check_size
from .stored import distinct_by_tiles, is_on_disk
from .subclasses import in_class_of


@request_class
class UniqueRequest(Request):
    return_index: bool = False
    return_inverse: bool = False
    return_counts: bool = False
    equal_nan: bool = True
    sorted: bool = True
    size: int | None = None
    fill_value: Any = None

    @property
    def is_default(self) -> bool:
        """Whether only the sorted values are wanted, which a small call can give."""
        wants_more = self.return_index or self.return_inverse or self.return_counts
        return not wants_more and self.sorted and self.axis is None and self.size is None


class Distinct(NamedTuple):
    """The results of `unique`. Those that were not asked for are None."""

    values: Array
    first: Array = None  # what `return_index` asks for
    inverse: Array = None
    counts: Array = None


def unique(request: UniqueRequest, ar: Any) -> tuple[Array, ...]:
    """Return the values, then whichever of index, inverse and counts were asked for."""
    if request.is_default:
        values = host_engine().small_unique(ar)
        if values is not None:
            return (values,)
    return tuple([result for result in find_distinct(request, ar) if result is not None])


def find_distinct(request: UniqueRequest, ar: Any) -> Distinct:
    """Return the results of `unique` by name."""
    if request.return_index or request.return_inverse or not request.sorted:
        require_order(ar=ar)
    call = Call({"ar": ar}, request.axis)
    call.flag_masked_parts()
    b = call.b
    (operand,) = call.operands
    check_size(b, request.size, "unique")
    _refuse_rows_of_objects(operand)
    selection = _select(b, operand, request)

    sizer = Sizer(b, selection, request.size)
    values = sizer.values(call, request.fill_value, request.axis)
    values = in_class_of(values, ar)
    first = inverse = counts = None
    if request.return_index:
        first = call.indices(sizer.fitted(selection.first))
    if request.return_inverse:
        inverse = call.indices(b.reshape(selection.inverse, operand.shape))
    if request.return_counts:
        counts = call.indices(sizer.padded_with(selection.counts, 0))
    return Distinct(values, first, inverse, counts)


def _select(b: Backend, operand: Operand, request: UniqueRequest) -> Selection:
    wanted = Fields(
        first=request.return_index, inverse=request.return_inverse, counts=request.return_counts
    )
    grouping = DistinctRequest(
        equal_nan=request.equal_nan, wanted=wanted, by_appearance=not request.sorted
    )
    if is_on_disk(operand) and not wanted.inverse:
        return distinct_by_tiles(engine_for(b), operand, grouping)
    return engine_for(b).distinct(operand, grouping)


def _refuse_rows_of_objects(operand: Operand) -> None:
    dtype = operand.dtype
    if operand.row_shape and dtype.kind in "OV" and dtype.hasobject:
        raise TypeError(
            f"the axis argument to unique is not supported for ar of dtype {dtype}; "
            "select the rows where duplicated(ar, axis=axis) is False instead"
        )


def numpy_merges_missing(ar: Any, *, sorted: bool) -> bool:
    """Whether the installed `numpy.unique` merges the missing strings of `ar` without `equal_nan`.

    It concerns string dtypes whose missing value has no order, such as None. Raise if one would
    have to be sorted.
    """
    if not isinstance(ar, np.ndarray) or not missing_has_no_order(ar.dtype):
        return False
    (operand,) = Call({"ar": ar}).operands
    if sorted and nan_mask(operand.backend, operand.flat(), ar.dtype).any():
        raise ValueError(
            f"ar holds the missing value of {ar.dtype}, which has no order; "
            "pass equal_nan=True or sorted=False"
        )
    return np.lib.NumpyVersion(np.__version__) >= "2.5.0"
