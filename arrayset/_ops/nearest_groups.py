"""The `by` of nearest: groups, read as `join` reads its operands, become numbers."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from typing import Any

from .._core import LOCATE
from .._core.probes.common import or_missing
from .._dtypes import Array
from .._inputs import NULLABLE, Call, Operand, is_frame, require_order
from .._keys import either, missing_elements
from .join_kinds import check_kinds
from .lookup import example_of, kept_indexes, read_pair
from .matching import plan_match
from .requests import PairRequest

X_GROUPS, KEY_GROUPS = "by[0]", "by[1]"  # what messages call them


class Grouping:
    """The groups of a call. Each is numbered by the position of its first key, and none is -1."""

    def __init__(self, call: Call, x_groups: Any, key_groups: Any) -> None:
        """`call` has read the elements and the keys."""
        self._b = call.b
        arguments = {X_GROUPS: x_groups, KEY_GROUPS: key_groups}
        require_order(**arguments)
        has_frame = any(is_frame(example_of(data)) for data in arguments.values())
        self._request = PairRequest(axis=0 if has_frame else None)
        group_call, self._prepared = read_pair(arguments, self._request, needs_members=True)
        pairs = zip(group_call.operands, call.operands, strict=True)
        if not has_frame and any(_has_rows(groups, values) for groups, values in pairs):
            self._request = PairRequest(axis=0)
            group_call, self._prepared = read_pair(arguments, self._request, needs_members=True)

        elements, members = group_call.operands
        check_shape(elements.name, elements.shape, "x", call.operands[0].shape)
        keys = call.operands[1]
        # Keys count in flattened order, so they or their groups may come flat already.
        if members.shape != (keys.size,) and keys.shape != (members.size,):
            check_shape(members.name, members.shape, "keys", keys.shape)
        check_kinds(elements, members, example_of(x_groups), example_of(key_groups))
        self._group_backend = group_call.b
        self._elements, self._members = elements.flattened(), members.flattened()
        # It stands for the keys' groups in what a lookup keeps; None if they may change.
        self.identity = kept_indexes(key_groups, group_call, self._request)

    def of_elements(self) -> Array:
        return self._received(self._first_keys(self._elements))

    def of_keys(self) -> Array:
        members = self._members
        numbers = self._first_keys(members)
        nulls = either(members.result_mask, _flag_nones(members))
        if nulls is not None:
            b = self._group_backend
            numbers = or_missing(b, ~b.receive(nulls, members.backend), numbers)
        return self._received(numbers)

    def _first_keys(self, groups: Operand) -> Array:
        b = self._group_backend
        return plan_match(b, groups, self._members, LOCATE, self._request, self._prepared).run()

    def _received(self, numbers: Array) -> Array:
        holder = self._group_backend
        return self._b.receive(holder.cast(numbers, self._b.index), holder)


def check_shape(name: str, shape: tuple[int, ...], of: str, wanted: tuple[int, ...]) -> None:
    if tuple(shape) != tuple(wanted):
        raise ValueError(
            f"{name} has shape {tuple(shape)} and {of} has shape {tuple(wanted)}; "
            f"pass one for each element of {of}"
        )


def _has_rows(groups: Operand, values: Operand) -> bool:
    return len(groups.shape) == 2 and groups.shape[:1] == values.shape


def _flag_nones(groups: Operand) -> Array:
    """Flag the groups that hold None. Among plain objects it equals itself, but it is no group."""
    of_objects = [part for part in groups.parts or (groups,) if part.dtype.kind == "O"]
    beside_nulls = (replace(part, context=part.context.beside(NULLABLE)) for part in of_objects)
    return reduce(either, (missing_elements(part.backend, part) for part in beside_nulls), None)
