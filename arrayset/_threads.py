"""The thread pool that blocks of host arrays spread over."""

from __future__ import annotations

import operator
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_chosen_count: int | None = None
_confined: ContextVar[bool] = ContextVar("confined", default=False)


def set_num_threads(n: int) -> None:
    """Set how many threads a call on large host arrays may use, for the whole process.

    Args:
        n: At least 1. With 1, everything runs on the calling thread.

    Examples:
        >>> before = aset.get_num_threads()
        >>> aset.set_num_threads(1)
        >>> aset.get_num_threads()
        1
        >>> aset.set_num_threads(before)

    Memory:
        Each thread works on its own blocks: 1 to 10 MiB in `isin`.

    See also:
        `get_num_threads`, for the default.
    """
    global _chosen_count
    if isinstance(n, bool) or not hasattr(n, "__index__"):
        raise TypeError(f"n must be an integer, got {n!r}")
    if n < 1:
        raise ValueError(f"n must be at least 1, got {n}; pass 1 to turn threads off")
    _chosen_count = operator.index(n)


def get_num_threads() -> int:
    """Return how many threads a call on large host arrays may use.

    The default is `OMP_NUM_THREADS`, else the number of CPUs that the process may use.

    See also:
        `set_num_threads`.
    """
    if _chosen_count is not None:
        return _chosen_count
    outermost = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if outermost.isdecimal() and int(outermost) > 0:
        return int(outermost)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def available_threads() -> int:
    return 1 if _confined.get() else get_num_threads()


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep this thread's calls on this thread, for callers that are already parallel."""
    token = _confined.set(True)
    try:
        yield
    finally:
        _confined.reset(token)


class _Pool:
    """Daemon threads: ThreadPoolExecutor refuses work once the main thread has returned."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._size = 0
        self._lock = threading.RLock()  # a finalizer may call in while a thread is being started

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


_pool = _Pool()


def _forget_threads() -> None:
    global _pool
    _pool = _Pool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)


class _Batch:
    """The items of one call, which its own thread and the pool's take one by one.

    Ctrl-C can land between any two lines, so only primitive locks are used: one that lands inside
    a Future or a Condition can leave it locked.
    """

    def __init__(self, function: Callable[[Any], Any], items: Sequence[Any], helpers: int) -> None:
        self._function, self._items = function, items
        self._waiting = list(range(len(items)))[::-1]
        self._busy = [threading.Lock() for _ in range(helpers)]  # each held while a helper works
        self._errors: list[BaseException] = []
        self._results: list[Any] = [None] * len(items)

    def run(self) -> list[Any]:
        late: BaseException | None = None
        try:
            _pool.offer([partial(self._help, busy) for busy in self._busy])
            copy_context().run(self._work)
        finally:
            # No helper may outlast the call: it could write to `out`. This loop is not a method,
            # because Ctrl-C could land on the way in.
            while True:
                try:
                    self._stop()
                    break
                except BaseException as interrupt:
                    late = interrupt
            if late is not None:
                raise late
        if self._errors:
            raise self._errors.pop()
        return self._results

    def _work(self) -> None:
        _confined.set(True)
        while True:
            try:
                position = self._waiting.pop()
            except IndexError:
                return
            self._results[position] = self._function(self._items[position])

    def _help(self, busy: threading.Lock) -> None:
        with busy:
            try:
                self._work()
            except BaseException as error:
                self._waiting.clear()
                self._errors.append(error)

    def _stop(self) -> None:
        """Wait for the items in hand. A helper that arrives later finds none left."""
        self._waiting.clear()
        for busy in self._busy:
            with busy:
                pass


def parallel_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Apply `function` on the pool and this thread. An error or Ctrl-C drops what is left."""
    helpers = min(available_threads(), len(items)) - 1 if len(items) > 1 else 0
    # While the interpreter shuts down no other thread runs, and starting one would hang.
    if not helpers or sys.is_finalizing():
        return [function(item) for item in items]
    return _Batch(function, items, helpers).run()
