"""What a growing set holds, and how a call reads it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._dtypes import Number
from .._inputs import Call, Operand
from .._inputs.masked_parts import with_flags, without_flags
from .._inputs.reading import ReadingHints
from .._inputs.stored_text import TextRule
from .._threads import ForkSafeLock
from .growing_dtypes import as_integer_column
from .growing_meaning import as_argument, has_masked_parts, holds_python_data, values_per_key
from .growing_storage import IndexedRuns, OneTable
from .growing_text import TextTable
from .lookup import fast_to_read
from .matching import PreparedIndex
from .requests import PairRequest
from .rows_and_columns import as_parts

Storage = OneTable | TextTable | IndexedRuns
# Under these, Python's floats keep their values.
_EXACT_HINTS = (ReadingHints(), ReadingHints(precision=Number.float64))


def new_storage(like: Operand, lock: ForkSafeLock, *, equal_nan: bool) -> Storage:
    if OneTable.suits(like):
        return OneTable(like, lock, equal_nan=equal_nan)
    return TextTable(like, lock) if TextTable.suits(like) else IndexedRuns(like)


@dataclass(frozen=True, kw_only=True)
class Contents:
    """The members of a growing set, with their meaning. It is the set's `Snapshot`.

    A call reads the example, which means what the first batch meant. The members themselves lie in
    the storage, which is also their index.
    """

    example: Any
    argument: Any  # the example, in the form that a `Call` reads fastest
    storage: Storage
    lock: ForkSafeLock  # the store's, which is held during `add`
    axis: int | None
    library: str
    null_columns: frozenset[int]  # those that have had only nulls, and so have no dtype yet
    # If the first batch was Python's own data: which stored values were Python floats.
    python_floats: bytearray | None
    # The members as queries read them that give those floats other values, by how they read them.
    rounded: dict[tuple[Any, ...], IndexedRuns] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        example: Any,
        storage: Storage,
        lock: ForkSafeLock,
        *,
        axis: int | None,
        library: str,
        null_columns: frozenset[int],
    ) -> Contents:
        is_python_data = (
            library == "numpy" and not has_masked_parts(storage.like) and holds_python_data(example)
        )
        return cls(
            example=example,
            argument=fast_to_read(example),
            storage=storage,
            lock=lock,
            axis=axis,
            library=library,
            null_columns=null_columns,
            python_floats=bytearray() if is_python_data else None,
        )

    @property
    def holds_only_a_null(self) -> bool:
        return bool(self.null_columns) and not self.storage.like.parts

    def with_example(self, example: Any) -> Contents:
        return replace(self, example=example, argument=fast_to_read(example))

    def read_example(self) -> Call:
        call = Call({"keys": self.argument}, self.axis)
        call.flag_masked_parts()
        return call

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that forgets the members that are added from now on."""
        forget_members = self.storage.checkpoint()
        noted = len(self.python_floats or ())

        def go_back() -> None:
            forget_members()
            if self.python_floats is not None:
                del self.python_floats[noted:]

        return go_back

    def note_python_floats(self, start: int, flags: np.ndarray) -> None:
        """Record which values of the members from `start` on were Python's floats."""
        assert self.python_floats is not None
        # Lists of strings are stored without flags.
        self.python_floats.extend(bytes(start * flags.shape[1] - len(self.python_floats)))
        self.python_floats.extend(flags.tobytes())

    def plain_members(self, start: int = 0) -> Any:
        """Return a copy of the members from `start` on, as plain data. The lock must be held."""
        call = self.read_example()
        members = self.storage.members(call, call.operands[0])
        if start:
            members = members.taken(np.arange(start, members.size))
        if self.python_floats is None:
            return as_argument(call, members, self.axis)
        width = values_per_key(members)
        noted = self.python_floats[start * width :].ljust(members.size * width, b"\0")
        flags = np.frombuffer(noted, bool).reshape(members.size, width)
        return as_argument(call, members, self.axis, flags)

    def complete(
        self,
        call: Call,
        arguments: dict[str, Any],
        place: int,
        request: PairRequest,
        *,
        needs_members: bool,
    ) -> PreparedIndex | None:
        storage = self.storage
        if has_masked_parts(call.operands[place]) and not has_masked_parts(storage.like):
            with self.lock:
                members = storage.members(call, without_flags(call.operands[place]))
            (call.operands[place],) = with_flags([members])
            return None
        joining_call = call
        if self.python_floats and _rounds_python_floats(call):
            storage = self._as_read_by(call, arguments, place)
            joining_call = Call({})  # plain data stays on the host
        if storage.like.parts:
            call.operands = [as_parts(operand) for operand in call.operands]
        respells_text = _stores_text_unalike(*call.operands)
        if not (needs_members or request.kind or respells_text):
            return storage
        model = call.operands[place]
        with self.lock:
            members = storage.members(joining_call, model)
        call.operands[place] = as_integer_column(members, model)
        if respells_text:
            call.operands[place] = _respelled(call.operands[place], call.operands[1 - place])
        return None

    def _as_read_by(self, call: Call, arguments: dict[str, Any], place: int) -> Storage:
        """Return the members as a list of them would be read in this call.

        Only those that came since the last such call are read.
        """
        key = (place, *call.readings)
        with self.lock:
            runs = self.rounded.get(key)
            start = 0 if runs is None else len(runs)
            if start < len(self.storage):
                name = list(arguments)[place]
                newest = Call({**arguments, name: self.plain_members(start)}, self.axis)
                members = newest.operands[place].flattened()
                if runs is None:
                    runs = IndexedRuns(members)
                runs.append(Call({}), members, members)
                self.rounded[key] = runs
            return self.storage if runs is None else runs


def _stores_text_unalike(first: Operand, second: Operand) -> bool:
    """Whether the text of one operand is encoded or padded, and that of the other is not."""
    if first.parts:
        return any(map(_stores_text_unalike, first.parts, second.parts))
    return (first.type.encoded, first.type.padded) != (second.type.encoded, second.type.padded)


def _respelled(members: Operand, other: Operand) -> Operand:
    """Do to the members' text what the call has done to that of their example."""
    if members.parts:
        return replace(members, parts=tuple(map(_respelled, members.parts, other.parts)))
    if not _stores_text_unalike(members, other):
        return members
    return TextRule.of([members, other]).applied(members)


def _rounds_python_floats(call: Call) -> bool:
    hints = [reading for reading in call.readings if isinstance(reading, ReadingHints)]
    return any(found not in _EXACT_HINTS for found in hints)
