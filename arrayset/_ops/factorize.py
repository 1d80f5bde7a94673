"""factorize: number the distinct elements, and give each element its number."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .._backends import Backend
from .._core import DistinctRequest, Fields, Selection
from .._core.factorize import renumber
from .._dtypes import Array, DType, Number
from .._engines import engine_for
from .._inputs import Call, Operand, require_order
from .._keys import either, missing_elements
from .promotion import as_dtype, concat, fits, read_dtype, result_dtype
from .requests import Request, request_class
from .results import Sizer, check_size, place_of_smallest
from .subclasses import in_class_of


@request_class
class FactorizeRequest(Request):
    sorted: bool = False
    equal_nan: bool = False
    dtype: Any = None  # of the codes, as the user named it
    size: int | None = None


def factorize(request: FactorizeRequest, x: Any, first: Any = None) -> tuple[Array, Any]:
    """Return the codes and the values.

    The elements are grouped once, with all NaNs as one value. What `first` and the NaNs change is
    then worked out on the distinct values, and costs the elements one gather.
    """
    arguments = {"x": x} if first is None else {"x": x, "first": first}
    require_order(**arguments)
    call = Call(arguments, request.axis)
    call.flag_masked_parts()
    b = call.b
    elements = call.operands[0]
    check_size(b, request.size, "factorize")
    code_dtype = None if request.dtype is None else _read_code_dtype(call, request.dtype)
    leading = None
    if first is not None:
        call.refuse_mask(elements)
        leading, value_dtype = _leading_values(call)
        if elements.backend is not b:  # plain data, beside a `first` on a device
            elements = as_dtype(call, elements, value_dtype)

    grouping = DistinctRequest(
        equal_nan=True, wanted=Fields(inverse=True), by_appearance=not request.sorted
    )
    selection = engine_for(b).distinct(elements, grouping)
    has_no_code = _without_code(b, selection.chosen, equal_nan=request.equal_nan)
    if leading is not None:
        selection.chosen = as_dtype(call, selection.chosen, value_dtype)
    codes, new_codes = selection.inverse, None
    if leading is not None or has_no_code is not None:
        selection, new_codes = _renumbered(b, selection, leading, has_no_code, request)

    if code_dtype is not None:
        _check_codes(b, code_dtype, selection, has_no_code, request.size)
        if new_codes is None:
            codes = _narrowed(b, codes, code_dtype)
        else:
            new_codes = _narrowed(b, new_codes, code_dtype)
    if new_codes is not None:
        codes = engine_for(b).take(new_codes, codes, overwrites_places=True)
    codes = b.reshape(codes, elements.shape)
    codes = call.indices(codes) if code_dtype is None else call.result(codes)
    values = Sizer(b, selection, request.size).values(call, fill_value=None, axis=request.axis)
    return call.remask(codes, elements), in_class_of(values, x)


def _leading_values(call: Call) -> tuple[Operand, DType]:
    """Return `first`, flat and in the dtype of the values, and that dtype.

    It is the dtype of `x` if that holds `first`, and else that of their union.
    """
    elements, first = call.operands
    if first.result_mask is not None:
        raise TypeError("first has masked entries; pass first.compressed()")
    own = result_dtype(call, elements, first, of_first=True)
    common = result_dtype(call, elements, first)
    dtype: DType
    if first.parts:
        columns = zip(first.parts, own, common, strict=True)
        dtype = tuple(narrow if fits(part, narrow) else wide for part, narrow, wide in columns)
    else:
        dtype = own if fits(first, own) else common
    return as_dtype(call, first.flattened(), dtype), dtype


def _without_code(b: Backend, distinct: Operand, *, equal_nan: bool) -> Array:
    """Flag the distinct elements whose code is -1. The result is None if there are surely none."""
    flags = either(distinct.mask, None if equal_nan else missing_elements(b, distinct))
    return None if flags is None or b.surely_none(flags) else flags


def _renumbered(
    b: Backend,
    selection: Selection,
    leading: Operand | None,
    has_no_code: Array,
    request: FactorizeRequest,
) -> tuple[Selection, Array]:
    """Put the `leading` values before the chosen ones, and drop those that have no code.

    Also return the new code of each chosen value, unless there is none.
    """
    candidates = selection.chosen
    left_out = has_no_code
    if selection.real_count is not None:
        left_out = either(left_out, b.arange(candidates.size) >= selection.real_count)
    leading_count = 0
    if leading is not None:
        leading_count = leading.size
        candidates = concat(b, leading, candidates)
        if left_out is not None:
            left_out = b.xp.concat([b.full((leading_count,), False, Number.bool), left_out])
    if not candidates.size:
        return Selection(candidates), None

    new = renumber(engine_for(b), candidates, left_out, may_repeat=leading is not None)
    result = Selection(candidates.taken(new.kept), real_count=new.real_count)
    ascends = request.sorted and leading is None
    if request.size is not None and not ascends:  # the smallest value pads the others
        smallest = place_of_smallest(b, replace(candidates, mask=left_out))
        result.smallest = b.take(new.numbers, smallest)
    return result, new.numbers[leading_count:] if selection.chosen.size else None


def _read_code_dtype(call: Call, given: Any) -> Number:
    dtype = read_dtype(call, given)
    if not isinstance(dtype, Number) or dtype.kind not in "iu":
        raise TypeError(f"dtype is that of the codes, and must be an integer type, got {dtype}")
    return dtype


def _check_codes(
    b: Backend, dtype: Number, selection: Selection, has_no_code: Array, size: int | None
) -> None:
    """Raise unless a dtype holds every code. A tracer knows only `size`, and whether -1 can be."""
    if dtype.kind == "u" and has_no_code is not None and (b.traced or b.any(has_no_code)):
        raise OverflowError(
            f"dtype {dtype} cannot hold the code -1, which NaN, nulls and masked entries get; "
            "pass a signed dtype, or equal_nan=True to number NaN and nulls"
        )
    if b.traced:
        if size is not None and size > dtype.max:
            raise OverflowError(f"dtype {dtype} cannot hold size={size:,}; pass a wider one")
        return
    count = selection.chosen.size if selection.real_count is None else int(selection.real_count)
    if count - 1 > dtype.max:
        raise OverflowError(
            f"dtype {dtype} cannot hold the codes of {count:,} values; pass a wider one"
        )


def _narrowed(b: Backend, codes: Array, dtype: Number) -> Array:
    if b.traced and dtype.max < b.index.max:
        # A code beyond `size` must not wrap around, and so become that of another value.
        codes = b.where(codes < dtype.max, codes, dtype.max)
    return b.cast(codes, dtype)
