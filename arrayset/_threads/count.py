"""How many threads a call may use."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_chosen_count: int | None = None
confined: ContextVar[bool] = ContextVar("confined", default=False)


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
    return 1 if confined.get() else get_num_threads()


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep this thread's calls on this thread, for callers that are already parallel."""
    token = confined.set(True)
    try:
        yield
    finally:
        confined.reset(token)
