"""Re-entrant locks that Ctrl-C and forks do not leave locked."""

from __future__ import annotations

# Its fork handler takes a lock that the holder of one of ours may need. Handlers run latest first,
# so ours must be registered after it.
import logging  # noqa: F401
import os
import threading
import time
from _thread import RLock
from collections.abc import Iterator
from weakref import WeakSet

_FIRST_WAIT_SECONDS = 0.02
_FORK_PATIENCE_SECONDS = 60.0


class InterruptSafeLock(RLock):  # type: ignore[misc]
    """An RLock whose `with` statement always releases it.

    Python 3.14 runs signal handlers when a built-in `__enter__` returns, before the block is
    protected. `__exit__` stays the built-in one, because a Python function can be interrupted
    before its first line.
    """

    def __enter__(self) -> bool:  # type: ignore[override]
        # Signal handlers run after a call of a built-in, but not after unpacking an iterator.
        [acquired] = map(RLock.acquire, [self])
        return acquired


class ForkSafeLock(InterruptSafeLock):  # type: ignore[misc]
    """A re-entrant lock that a fork waits for, so that the child finds its state whole.

    Make one for each piece of state, and change that state only inside `with lock:`. Locks may nest
    in any order as far as forks are concerned, and a holder may call `parallel_map`. Every fork
    takes every lock that exists, so let a lock die with its state.

    A fork gives up after a minute, since the holder may be waiting for the very thread that forks.
    In that child, entering a lock that was still held raises `RuntimeError`.
    """

    _is_abandoned = False

    def __init__(self) -> None:
        with _registry_lock:
            _registry.add(self)

    def __enter__(self) -> bool:  # type: ignore[override]
        if self._is_abandoned:
            raise RuntimeError(
                "this process was forked while another thread was changing arrayset's state, and "
                "the fork could not wait for it; fork earlier, or use the 'spawn' start method"
            )
        return super().__enter__()


class _Fork(threading.local):
    """The locks that this thread has taken in order to fork."""

    def __init__(self) -> None:
        self._taken: list[RLock] = []

    def take_all(self) -> None:
        """Take every lock, learning on the way in which order they nest.

        A lock that does not come free may have a holder who needs one that is already taken. So
        all are given back, and the next try starts with that lock and waits longer.
        """
        deadline = time.monotonic() + _FORK_PATIENCE_SECONDS
        outermost: list[RLock] = []
        wait = _FIRST_WAIT_SECONDS
        while time.monotonic() < deadline:
            busy = self._try_to_take_all(outermost, wait)
            if busy is None:
                return
            self.release_all()
            outermost.insert(0, busy)
            wait *= 1.5

    def _try_to_take_all(self, outermost: list[RLock], wait: float) -> RLock | None:
        """Return the first lock that does not come free within `wait` seconds, if any."""
        for lock in _every_lock(outermost):
            if not lock.acquire(timeout=wait):
                return lock
            self._taken.append(lock)
        return None

    def release_all(self) -> None:
        while self._taken:
            self._taken.pop().release()

    def recover_in_child(self) -> None:
        """Release what was taken. Any other holder is a thread that the child does not have."""
        global _registry_lock
        self.release_all()
        _registry_lock = InterruptSafeLock()
        for lock in list(_registry):
            if lock.acquire(blocking=False):
                lock.release()
            else:
                lock._is_abandoned = True


def _every_lock(outermost: list[RLock]) -> Iterator[RLock]:
    yield from outermost
    # The rest are listed only once this one is taken, after which no lock can be made.
    yield _registry_lock
    yield from list(_registry)


_registry: WeakSet[ForkSafeLock] = WeakSet()
_registry_lock = InterruptSafeLock()
_fork = _Fork()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_fork.take_all,
        after_in_parent=_fork.release_all,
        after_in_child=_fork.recover_in_child,
    )
