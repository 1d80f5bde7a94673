"""Holds Ctrl-C back from work that must not be left half done."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")


def call_out_of_reach(function: Callable[[], T]) -> T:
    """Call a function on a thread of its own, so that Ctrl-C ends only the wait for it.

    The function then runs on to its end. It must need no lock that the caller may hold.
    """
    results: list[T] = []
    ended: SimpleQueue[BaseException | None] = SimpleQueue()

    def call() -> None:
        try:
            results.append(function())
        except BaseException as error:
            ended.put(error)
        else:
            ended.put(None)

    # While the interpreter shuts down no other thread runs, and starting one would hang.
    if sys.is_finalizing():
        return function()
    try:
        threading.Thread(target=call, name="arrayset").start()
    except RuntimeError:  # the system has no more threads to give
        return function()
    error = ended.get()
    if error is not None:
        raise error
    return results[0]


@contextmanager
def finishing_first() -> Iterator[None]:
    """Let the block finish in spite of one Ctrl-C, which is delivered when the block ends.

    A second Ctrl-C is delivered at once. The block may call `parallel_map`, and blocks may nest.
    Off the main thread, which alone is interrupted, this does nothing.

    It replaces the handler of SIGINT and puts it back, which takes microseconds and unhooks any
    handler that a library has chained to Python's from C. So put it only around the writes that
    destroy an input, after all that can fail:

        with finishing_first():
            parallel_map(overwrite_block, blocks)
    """
    previous = signal.getsignal(signal.SIGINT)
    is_main_thread = threading.current_thread() is threading.main_thread()
    is_nested = isinstance(previous, _HoldingHandler)
    # None stands for a handler that Python did not install, and could not put back.
    if not is_main_thread or is_nested or previous in (None, signal.SIG_IGN):
        yield
        return
    handler = _HoldingHandler(previous)
    try:
        signal.signal(signal.SIGINT, handler)
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if handler.is_holding:
            handler.deliver(None)


class _HoldingHandler:
    """A handler of SIGINT that keeps the first signal, and steps aside at the second."""

    def __init__(self, previous: Any) -> None:
        self._previous = previous
        self.is_holding = False

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if self.is_holding:
            signal.signal(signal.SIGINT, self._previous)
            self.is_holding = False  # if the second raises, that one exception serves both
            self.deliver(frame)
        self.is_holding = True

    def deliver(self, frame: FrameType | None) -> None:
        """Pass a signal to the previous handler, which must be back in place."""
        if callable(self._previous):
            # Raising the signal again would tell an event loop of it twice.
            self._previous(signal.SIGINT, frame)
        else:
            signal.raise_signal(signal.SIGINT)
