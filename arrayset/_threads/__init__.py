"""The threads that blocks of host arrays spread over, and what keeps them safe."""

from .count import (
    ThreadLimit,
    available_threads,
    get_num_threads,
    set_num_threads,
    single_threaded,
)
from .interrupts import finishing_first
from .locks import ForkSafeLock
from .pool import parallel_map

__all__ = [
    "ForkSafeLock",
    "ThreadLimit",
    "available_threads",
    "finishing_first",
    "get_num_threads",
    "parallel_map",
    "set_num_threads",
    "single_threaded",
]
