"""nearest: both operands become real numbers, and each element is searched for among the keys."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, Self, get_args

from .._backends import Backend
from .._core import Question
from .._core.nearest import Direction, Elements, NearestMatch, Rules
from .._core.neighbours import Neighbours
from .._dtypes import OBJECT, Array, DType, Number
from .._engines import engine_for
from .._inputs import PLAIN, Call, Operand, require_order
from .._keys import convert, either, nan_mask
from .._keys.number_line import Keep, as_comparable_reals, keep_nothing
from .absences import checked_missing, refuse_absent
from .lookup import example_of, kept_indexes, read_pair
from .matching import IndexCache
from .nearest_groups import KEY_GROUPS, X_GROUPS, Grouping
from .nearest_tolerance import read_tolerance
from .promotion import HALVED, as_dtype, fits, holds
from .requests import PairRequest, request_class
from .sorted_index import SortedIndex


@request_class
class NearestRequest(PairRequest):
    heeds_equal_nan = False  # NaN is near nothing
    direction: Direction = "nearest"
    allow_equal: bool = True
    rtol: Any = None
    missing: int | str = -1

    def beside_lookup(self, *, equal_nan: bool, axis: int | None) -> Self:
        """Refuse a lookup of rows."""
        if axis is not None:
            raise ValueError(
                f"the lookup was made with axis={axis}, but nearest takes no rows; "
                "for groups, pass its .keys"
            )
        return self


def nearest(
    request: NearestRequest,
    x: Any,
    keys: Any,
    atol: Any = None,
    x_groups: Any = None,
    key_groups: Any = None,
) -> Array:
    """Return the position of each element's nearest key, as the public function describes."""
    _check_direction(request.direction)
    require_order(x=x, keys=keys)
    others = {"atol": atol, X_GROUPS: x_groups, KEY_GROUPS: key_groups}
    others = {name: example_of(data) for name, data in others.items() if data is not None}
    call, _ = read_pair({"x": x, "keys": keys}, request, needs_members=True, others=others)
    b = call.b
    given = call.operands[0]
    question = Question(positions=True, missing=checked_missing(call, request.missing))
    cache = kept_indexes(keys, call, request)
    keep: Keep = keep_nothing if cache is None else partial(cache.keep, b)
    elements, members, line = as_comparable_reals(given, call.operands[1], keep)
    real = _real_dtype(b, elements, members)
    are_integers = elements.dtype.kind in "biu" and members.dtype.kind in "biu"
    tolerance = read_tolerance(call, atol, request.rtol, line, real, are_integers=are_integers)
    grouping = None if x_groups is None else Grouping(call, x_groups, key_groups)
    b.check_index(members.size if grouping is None else 2 * members.size)

    if elements.size and members.size:
        keep = partial(_keep_within, keep, (line, real))
        elements = _on_working_backend(call, elements)
        members = keep("on the backend", partial(_on_working_backend, call, members))
        dtype = _search_dtype(b, elements, members, real, keep)
        known_order = None if request.assume_sorted else _known_order(call, cache, members)
        put_in_order = partial(_neighbours, b, members, dtype, grouping, request, known_order)
        if cache is None or (grouping is not None and grouping.identity is None):
            neighbours = put_in_order()  # only a lookup's keys and groups are sure not to change
        else:
            kept_groups = None if grouping is None else grouping.identity
            key = (dtype, request.assume_sorted, kept_groups)
            neighbours = keep(key, lambda: put_in_order().completed())
        groups = None if grouping is None else grouping.of_elements()
        asked = Elements(elements.array, elements.dtype, elements.mask, groups)
        rules = Rules(request.direction, request.allow_equal, tolerance, real)
        positions = NearestMatch(engine_for(b), asked, neighbours, question, rules).run()
    else:
        positions = b.full((elements.size,), question.missing, b.index)

    positions = b.reshape(positions, given.shape)
    if isinstance(request.missing, str):
        refuse_absent(
            call, positions, fault="have no key near enough", remedy="an integer as missing="
        )
    return call.remask(call.indices(positions), given)


def _check_direction(direction: Any) -> None:
    if not isinstance(direction, str) or direction not in get_args(Direction):
        raise ValueError(f"direction must be 'nearest', 'backward' or 'forward', got {direction!r}")


def _keep_within(keep: Keep, scope: Hashable, key: Hashable, build: Callable[[], Any]) -> Any:
    """Keep what is built apart from what other scopes keep under the same key."""
    return keep((scope, key), build)


def _known_order(call: Call, cache: IndexCache | SortedIndex | None, members: Operand) -> Array:
    """Return the order of the keys if a lookup in a graph has sorted them already, else None."""
    are_numbers = all(isinstance(operand.dtype, Number) for operand in call.operands)
    if isinstance(cache, SortedIndex) and are_numbers:
        return cache.order(call.operands[1], members)
    return None


def _on_working_backend(call: Call, operand: Operand) -> Operand:
    """Return the operand as plain numbers of a dtype that the call's backend has."""
    b = call.b
    dtype = Number.int8 if operand.dtype is Number.bool else operand.dtype
    if not b.has(dtype):
        dtype = HALVED.get(dtype, Number.float64)
    converted = as_dtype(call, operand, dtype)
    mask = None if operand.mask is None else b.receive(operand.mask, operand.backend)
    return replace(converted, mask=mask, type=PLAIN, context=PLAIN)


def _real_dtype(b: Backend, elements: Operand, members: Operand) -> DType:
    """Return the widest float that is needed and available, for distances. Objects need none."""
    for dtype in (OBJECT, Number.longdouble):
        if dtype in (elements.dtype, members.dtype) and b.has(dtype):
            return dtype
    return Number.float64 if b.has(Number.float64) else Number.float32


def _search_dtype(
    b: Backend, elements: Operand, members: Operand, real: DType, keep: Keep
) -> DType:
    """Return a dtype that holds all members, and if possible is the one that suits the elements."""

    def widened(dtype: DType) -> DType:
        if dtype.kind in "fO":
            return real
        return b.index if holds(b.index, dtype) else dtype

    wanted = widened(elements.dtype)
    if holds(wanted, members.dtype):
        return wanted
    # Wide integers mostly hold small values.
    if b.reads_are_free and keep(("fits", wanted), partial(fits, members, wanted)):
        return wanted
    return widened(members.dtype)


def _neighbours(
    b: Backend,
    members: Operand,
    dtype: DType,
    grouping: Grouping | None,
    request: NearestRequest,
    known_order: Array,
) -> Neighbours:
    values, _ = convert(b, members.array, members.dtype, dtype)
    nans = nan_mask(b, values, dtype) if dtype.kind == "f" else None
    is_missing = either(nans, members.mask)
    valid = None if is_missing is None or b.surely_none(is_missing) else ~is_missing
    groups = None if grouping is None else grouping.of_keys()
    return Neighbours(
        engine_for(b),
        values,
        dtype,
        valid,
        groups,
        assume_sorted=request.assume_sorted,
        known_order=known_order,
    )
