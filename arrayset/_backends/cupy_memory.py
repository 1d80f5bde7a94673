"""Keeps CuPy's pool from handing out memory that a graph or another stream still uses.

The pool gives a freed block straight back to the stream that allocated it. That is safe only if
all work on the block is on that stream, and runs once.
"""

from __future__ import annotations

import gc
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import cupy

from .._dtypes import Array

User = tuple[int, int]  # a stream and a thread, since all per-thread streams have one handle

_borrowed: ContextVar[list[Array]] = ContextVar("borrowed")  # by the call in progress
_last_uses: dict[int, dict[User, Any]] = {}  # events, by the id of an array that was borrowed
_noting = threading.Lock()
_kept_for_unknown_graphs: list[Any] = []


def is_capturing() -> bool:
    return not cupy.cuda.runtime.is_hip and cupy.cuda.get_current_stream().is_capturing()


def borrow(arrays: Iterable[Array]) -> None:
    """Keep the arrays' memory until the work of the call in progress is done with it."""
    _borrowed.get([]).extend(arrays)


@contextmanager
def guarding_memory() -> Iterator[None]:
    """Enclose a call, so that what it allocates and borrows lasts for as long as it is used."""
    borrowed: list[Array] = []
    token = _borrowed.set(borrowed)
    try:
        with _kept_by_graph(borrowed) if is_capturing() else _kept_until_done(borrowed):
            yield
    finally:
        _borrowed.reset(token)


@contextmanager
def _kept_until_done(borrowed: list[Array]) -> Iterator[None]:
    """Record where the call ends in its stream, and make the borrowed arrays wait for that."""
    try:
        yield
    finally:
        if borrowed:
            stream = cupy.cuda.get_current_stream()
            done = stream.record(cupy.cuda.Event(disable_timing=True))
            user = (stream.ptr, threading.get_ident())
            with _noting:
                for array in borrowed:
                    _note_use(array if array.base is None else array.base, user, done)


def _note_use(array: Array, user: User, done: Any) -> None:
    if id(array) not in _last_uses:
        _last_uses[id(array)] = {}
        weakref.finalize(array, _wait_for_uses, id(array), array.data).atexit = False
    events = _last_uses[id(array)]
    if user not in events:  # streams and threads come and go, so forget those that are idle
        events = {other: event for other, event in events.items() if not event.done}
        _last_uses[id(array)] = events
    events[user] = done


def _wait_for_uses(array_id: int, memory: Any) -> None:
    """Run when an array is deleted. Being an argument keeps its `memory` allocated meanwhile."""
    for event in _last_uses.pop(array_id).values():
        event.synchronize()


@contextmanager
def _kept_by_graph(borrowed: list[Array]) -> Iterator[None]:
    """Give the graph all that the call allocates or borrows, since every replay uses it again."""
    allocate = cupy.cuda.get_allocator()
    blocks: list[Any] = []

    def allocate_and_keep(size: int) -> Any:
        block = allocate(size)
        # Under `malloc_async` the graph itself allocates, and must record the release too.
        if not isinstance(block.mem, cupy.cuda.MemoryAsync):
            blocks.append(block)
        return block

    for belongings in _belongings_of_graph():
        belongings += [blocks, borrowed]
    with cupy.cuda.using_allocator(allocate_and_keep):
        yield


def _belongings_of_graph() -> list[list[Any]]:
    """Return lists of which one at least lives as long as the graph that is being captured.

    The stream that begins a capture has a list, which `end_capture` hands to the graph. The public
    way into it, `launch_host_func`, would make every replay call back into Python.
    """
    own = _belongings(cupy.cuda.get_current_stream())
    if own is not None:
        return [own]
    # This stream has joined another's capture through an event, and CuPy does not say whose.
    streams = (x for x in gc.get_referrers(cupy.cuda.Stream) if isinstance(x, cupy.cuda.Stream))
    candidates = [found for found in map(_belongings, streams) if found is not None]
    # If another library captures, nothing tells when its graph ends.
    return candidates or [_kept_for_unknown_graphs]


def _belongings(stream: Any) -> list[Any] | None:
    return getattr(stream, "_graph_host_funcargs", None)  # since CuPy 14
