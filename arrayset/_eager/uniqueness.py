"""unique, duplicated and nunique."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._backends import Backend
from .._blocks import Keys, Stream
from .._dtypes import Array, Number
from .._engine import Fields, Groups, count_per_batch, group
from .._keys import join, least_complex_nan, missing_has_no_order, nan_mask, ordering
from .._operands import Call, Operand, require_order
from .results import Selection, Sizer, check_size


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
    call = Call({"ar": ar}, axis)
    b, (operand,) = call.b, call.operands
    check_size(b, size, "unique")
    _refuse_rows_of_objects(operand)
    wanted = Fields(index, inverse, counts)
    found = select_distinct(b, operand, wanted, equal_nan=equal_nan, by_appearance=not sorted)
    sized = Sizer(b, found, size)
    fields = [sized(found.first)] if index else []
    if inverse:
        fields.append(b.reshape(found.inverse, operand.shape))
    if counts:
        fields.append(sized.padded_with(found.counts, 0))
    return _as_subclass(sized.values(call, fill_value, axis), ar), *map(call.indices, fields)


def select_distinct(
    b: Backend,
    operand: Operand,
    wanted: Fields,
    *,
    equal_nan: bool,
    by_appearance: bool = False,
    drop_masked: bool = False,
) -> Selection:
    """With `drop_masked`, what a fixed shape kept under a mask is no value."""
    floats = operand.dtype.kind == "f" and operand.row_shape is None and operand.mask is None
    if floats and not (equal_nan or b.host):  # numbering the NaNs would take six passes
        wanted = wanted._replace(lone=operand.dtype.nan_bits)
    stream, decode = ordering(b, operand, equal_nan=equal_nan or wanted.lone is not None)
    by_position = wanted.first or by_appearance or decode is None
    groups = group(stream, wanted._replace(first=by_position))
    if drop_masked and groups.live is not None and operand.mask is not None:  # it is the last group
        groups = groups._replace(live=groups.live - b.cast(b.any(operand.mask), b.index))
    positions, live = groups.first, groups.live
    if decode is not None and not by_position:
        values = decode(groups.words)
        chosen = operand.holding(values, values.shape)
        return Selection(chosen, None, groups.inverse, groups.counts)
    if by_appearance:
        return _by_appearance(b, operand, groups, wanted)
    plain_complex = operand.dtype.kind == "c" and operand.row_shape is None and operand.mask is None
    if plain_complex and equal_nan and operand.size:
        nans = b.xp.isnan(b.take(operand.flat(), positions))
        positions = b.xp.where(nans, least_complex_nan(b, operand.flat()), positions)
    return Selection(operand.taken(positions), positions, groups.inverse, groups.counts, live)


def _by_appearance(b: Backend, operand: Operand, groups: Groups, wanted: Fields) -> Selection:
    first, places = groups.first, b.arange(groups.first.shape[0])
    order = b.argsort(
        first if groups.live is None else b.where(places < groups.live, first, operand.size)
    )
    places = b.unpermute(places, order)
    first = b.take(first, order)
    return Selection(
        operand.taken(first),
        first,
        b.take(places, groups.inverse) if wanted.inverse else None,
        b.take(groups.counts, order) if wanted.counts else None,
        groups.live,
        places[:1] if operand.size else None,
    )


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


def check_keep(keep: Any) -> None:
    if keep is not False and (not isinstance(keep, str) or keep not in ("first", "last")):
        raise ValueError(f"keep must be 'first', 'last' or False, got {keep!r}")


def duplicated(
    x: Any, *, keep: Any, equal_nan: bool, axis: int | None, batch_dims: int = 0
) -> Array:
    check_keep(keep)
    require_order(x=x)
    call = Call({"x": x}, axis, batch_dims)
    b, (operand,) = call.b, call.operands
    flags = repeats(b, operand, keep, equal_nan, math.prod(operand.shape[:batch_dims]))
    return call.deliver(b.reshape(flags, operand.shape), operand, None)


def repeats(b: Backend, operand: Operand, keep: Any, equal_nan: bool, batches: int = 1) -> Array:
    """Flat flags for the occurrences that `keep` does not keep."""
    if keep == "last":
        backwards = operand.size - 1 - b.arange(operand.size)
        return b.take(repeats(b, operand.taken(backwards), "first", equal_nan, batches), backwards)
    stream = ordering(b, operand, equal_nan=equal_nan, sorts=False).stream
    if batches > 1 and operand.size:
        batch = b.arange(operand.size) // (operand.size // batches)
        stream = Stream.of(b, Keys(join(b, batch, stream.read().words)))
    groups = group(stream, Fields(bool(keep), inverse=not (keep and b.scatters), counts=not keep))
    if not keep:
        return b.take(groups.counts > 1, groups.inverse)
    if not b.scatters:
        return b.take(groups.first, groups.inverse) != b.arange(operand.size)
    flags = b.full(operand.size, True, Number.bool)
    b.scatter(flags, groups.first, False)
    return flags


def nunique(x: Any, *, equal_nan: bool, axis: int | None, batch_dims: int = 0) -> Array:
    call = Call({"x": x}, axis, batch_dims)
    b, (operand,) = call.b, call.operands
    stream = ordering(b, operand, equal_nan=equal_nan, sorts=False).stream
    if batch_dims or not b.host:
        counts = count_per_batch(b, stream, operand.shape[:batch_dims])
        if "ragged" in operand.traits and operand.mask is not None:  # the padding is no value
            counts = counts - b.any(b.reshape(operand.mask, (*counts.shape, -1)), -1)
        return call.indices(counts)
    return call.indices(b.full((), len(group(stream, Fields()).words), b.index))
