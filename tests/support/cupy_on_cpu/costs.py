"""What a call would pay on a GPU."""

import contextlib
from dataclasses import dataclass, field
from typing import NamedTuple


class Work(NamedTuple):
    name: str
    size: int  # elements, or bytes for "memset" and "memcpy"


@dataclass
class Cost:
    launches: list[Work] = field(default_factory=list)  # kernels, fills and device copies
    sorts: list[Work] = field(default_factory=list)
    read_backs: list[int] = field(default_factory=list)  # bytes
    uploads: list[int] = field(default_factory=list)  # bytes
    allocations: list[int] = field(default_factory=list)  # bytes asked of CuPy's pool
    waits: list[str] = field(default_factory=list)  # the host synchronises; read-backs do too

    def passes(self, elements):
        """The launches and sorts that cover so many elements. A scan's thread takes two."""
        return [work for work in self.launches + self.sorts if 2 * work.size >= elements]


_open = {}


@contextlib.contextmanager
def meter():
    """Collect the cost of the work that any thread issues inside the block."""
    cost = Cost()
    _open[id(cost)] = cost
    try:
        yield cost
    finally:
        del _open[id(cost)]


def charge(item, entry):
    for cost in list(_open.values()):
        getattr(cost, item).append(entry)
