"""The threads that blocks of host arrays spread over, and what keeps them safe."""

from .count import available_threads, get_num_threads, set_num_threads, single_threaded
from .pool import parallel_map

__all__ = [
    "available_threads",
    "get_num_threads",
    "parallel_map",
    "set_num_threads",
    "single_threaded",
]
