"""How many threads a call may use."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

R = TypeVar("R")

_chosen_count: int | None = None
# True inside work that is already spread over threads, whose own calls must not spread further.
confined: ContextVar[bool] = ContextVar("confined", default=False)
_library_count: ContextVar[Callable[[], int] | None] = ContextVar("library_count", default=None)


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

    The default is `OMP_NUM_THREADS`, else the number of CPUs that the process may use. Until
    `set_num_threads` is called, a call on torch tensors also uses no more than
    `torch.get_num_threads()`, which is 1 in a DataLoader's worker.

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
    """Return how many threads the call in progress may use."""
    if confined.get():
        return 1
    library_count = _library_count.get()
    if library_count is None or _chosen_count is not None:
        return get_num_threads()
    return min(get_num_threads(), library_count())


@contextmanager
def thread_limit(library_count: Callable[[], int]) -> Iterator[None]:
    """Make the default count at most `library_count()`."""
    token = _library_count.set(library_count)
    try:
        yield
    finally:
        _library_count.reset(token)


def call_limited(
    library_count: Callable[[], int], function: Callable[..., R], *arguments: Any
) -> R:
    """Call a function within `thread_limit`, without the microseconds that a context costs."""
    token = _library_count.set(library_count)
    try:
        return function(*arguments)
    finally:
        _library_count.reset(token)


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep this thread's calls on this thread, for callers that are already parallel."""
    token = confined.set(True)
    try:
        yield
    finally:
        confined.reset(token)
