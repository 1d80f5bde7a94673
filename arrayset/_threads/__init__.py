"""The threads that blocks of host arrays spread over, and what keeps them safe."""

from .count import (
    available_threads,
    call_limited,
    get_num_threads,
    set_num_threads,
    single_threaded,
    thread_limit,
)
from .interrupts import call_out_of_reach, finishing_first
from .locks import ForkSafeLock
from .pool import parallel_map

__all__ = [
    "ForkSafeLock",
    "available_threads",
    "call_limited",
    "call_out_of_reach",
    "finishing_first",
    "get_num_threads",
    "parallel_map",
    "set_num_threads",
    "single_threaded",
    "thread_limit",
]
