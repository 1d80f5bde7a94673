"""The thread pool that blocks of host arrays spread over."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from .count import available_threads, confined

T = TypeVar("T")
R = TypeVar("R")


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
        confined.set(True)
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
