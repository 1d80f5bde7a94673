"""The thread pool that blocks of host arrays spread over."""

from __future__ import annotations

import operator
import os
import struct
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from .count import available_threads, confined
from .locks import InterruptSafeLock

T = TypeVar("T")
R = TypeVar("R")

# Made from its bits, because a literal would be zero if it were parsed while flushing.
(_SUBNORMAL,) = struct.unpack("d", struct.pack("q", 1))
_LEAST_NORMAL = sys.float_info.min


def parallel_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Apply `function` to each item, on the pool and on this thread.

    An error or Ctrl-C drops the items that are left. Those in hand are finished first.
    """
    if len(items) > 1:
        helpers = min(available_threads(), len(items)) - 1
        # While the interpreter shuts down no other thread runs, and starting one would hang.
        if helpers and not sys.is_finalizing():
            return _Batch(function, items, helpers).run()
    return [function(item) for item in items]


def _flushing_mode() -> bytes:
    """Return a value that tells whether this thread reads, and writes, subnormals as zero."""
    return struct.pack("2d", _SUBNORMAL * 2.0**60, _LEAST_NORMAL / 2)


class _Pool:
    """Daemon threads: ThreadPoolExecutor refuses work once the main thread has returned."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._size = 0
        # It is re-entrant, because a finalizer may call in while a thread is being started.
        self._lock = InterruptSafeLock()

    def offer(self, jobs: Sequence[Callable[[], None]]) -> None:
        """Queue as many of the jobs as there can be threads. Jobs must not raise."""
        with self._lock, suppress(RuntimeError):  # the system has no more threads to give
            while self._size < len(jobs):
                threading.Thread(target=self._serve, name="arrayset", daemon=True).start()
                self._size += 1
        for job in jobs[: self._size]:
            self._jobs.put(job)

    def _serve(self) -> None:
        while True:
            self._jobs.get()()  # not named, so that an idle thread holds no arrays


# A caller decides from its own flushing mode whether floats can be compared as they are. A thread
# keeps the mode of the one that started it, so each mode has a pool of its own.
_pools: dict[bytes, _Pool] = {}

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pools.clear)


class _Batch:
    """The items of one call, which its own thread and the pool's take one by one.

    Ctrl-C can land between any two lines, so only primitive locks are used: one that lands inside
    a Future or a Condition can leave it locked.
    """

    def __init__(self, function: Callable[[Any], Any], items: Sequence[Any], helpers: int) -> None:
        self._function = function
        self._items = items
        self._mode = _flushing_mode()
        self._waiting = list(reversed(range(len(items))))
        self._seats = [threading.RLock() for _ in range(helpers)]  # a helper holds one to work
        self._errors: list[BaseException] = []
        self._results: list[Any] = [None] * len(items)

    def run(self) -> list[Any]:
        pool = _pools.get(self._mode) or _pools.setdefault(self._mode, _Pool())
        stopping = self._steps_to_stop()
        try:
            pool.offer([partial(self._help, seat) for seat in self._seats])
            copy_context().run(self._work)
        finally:
            # No helper may outlast the call: it could write to `out`. This one call runs no
            # Python code, so no number of Ctrl-Cs can cut it short.
            list(stopping)
        if self._errors:
            raise self._errors.pop()
        return self._results

    def _steps_to_stop(self) -> Iterator[None]:
        """Return an iterator that drops the waiting items, and then takes every seat for good."""
        steps = [self._waiting.clear, *map(_uninterruptible_acquire, self._seats)]
        return map(operator.call, steps)

    def _work(self) -> None:
        confined.set(True)
        while True:
            try:
                position = self._waiting.pop()
            except IndexError:
                return
            self._results[position] = self._function(self._items[position])

    def _help(self, seat: threading.RLock) -> None:
        if _flushing_mode() != self._mode:  # code that ran on this thread has changed its mode
            return
        if not seat.acquire(blocking=False):  # the call is over
            return
        try:
            self._work()
        except BaseException as error:
            self._waiting.clear()
            self._errors.append(error)
        finally:
            seat.release()


def _uninterruptible_acquire(free_lock: Any) -> Callable[[], None]:
    """Return a built-in function that takes an RLock for this thread, whatever signals arrive.

    A signal ends the wait in `acquire`. These two methods are how `threading.Condition` gets its
    lock back in spite of one.
    """
    free_lock.acquire()
    return partial(free_lock._acquire_restore, free_lock._release_save())
