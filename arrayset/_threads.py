"""The thread pool that blocks of host arrays spread over."""

from __future__ import annotations

import operator
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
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
        Each thread works on its own blocks: about 4 MiB in `isin`.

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
        self._jobs: SimpleQueue[tuple[Callable[[], None], Future[None]]] = SimpleQueue()
        self._size = 0
        self._lock = threading.RLock()  # a finalizer may call in while a thread is being started

    def submit(self, job: Callable[[], None], copies: int) -> list[Future[None]]:
        with self._lock, suppress(RuntimeError):  # the system has no more threads to give
            while self._size < copies:
                threading.Thread(target=self._serve, name="arrayset", daemon=True).start()
                self._size += 1
        futures: list[Future[None]] = [Future() for _ in range(min(copies, self._size))]
        for future in futures:
            self._jobs.put((job, future))
        return futures

    def _serve(self) -> None:
        _confined.set(True)
        while True:
            self._run(*self._jobs.get())  # a call, so that an idle thread holds no arrays

    @staticmethod
    def _run(job: Callable[[], None], future: Future[None]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                job()
                future.set_result(None)
            except BaseException as error:
                future.set_exception(error)


_pool = _Pool()


def _forget_threads() -> None:
    global _pool
    _pool = _Pool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)


def parallel_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Apply `function` on the pool and this thread. An error or Ctrl-C drops what is left."""
    helpers = min(available_threads(), len(items)) - 1 if len(items) > 1 else 0
    # While the interpreter shuts down no other thread runs, and starting one would hang.
    if not helpers or sys.is_finalizing():
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting = list(range(len(items)))[::-1]

    def work() -> None:
        try:
            while True:
                try:
                    position = waiting.pop()
                except IndexError:
                    return
                results[position] = function(items[position])
        finally:
            waiting.clear()

    futures = _pool.submit(work, helpers)
    try:
        with single_threaded():
            work()
    finally:
        # A helper that is busy with another caller's blocks is not waited for.
        for future in futures:
            if not future.cancel():
                future.result()
    return results
