"""The planner: plain facts in, choices out.

Its modules hold the thresholds that choose among the algorithms for matching and grouping. The
host's come from `python -m benchmarks sweep` on two cores of an AMD EPYC and an Intel Xeon.
Constants that only tune one method, such as the size of a block, stand beside that method.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

Kind = Literal["compare", "table", "hash", "search", "sort"]
KINDS = get_args(Kind)
# What an engine's work costs:
# - host: reading a value is free, and blocks fit the cache.
# - device: reading a value stalls, and every operation is a pass through memory.
# - cuda: a device on which a whole match is one kernel.
# - fixed: no value can be read, and nothing can be scattered.
Profile = Literal["host", "device", "cuda", "fixed"]

MAX_TABLE_SPAN = 1 << 30


@dataclass(frozen=True)
class Plan:
    """The algorithm that a call runs, where, and why.

    Attributes:
        kind: One of the values of `kind=`.
        reason: A sentence for people; its wording may change.
        engine: `"portable"`, `"numpy"` or `"compiled"`, or `"cuda"` for CuPy's kernels.
    """

    kind: Kind
    reason: str
    engine: str = "portable"

    def __reduce__(self) -> tuple[type[Plan], tuple[str, ...]]:
        return Plan, (self.kind, self.reason, self.engine)

    def __setstate__(self, state: list[str]) -> None:
        """Load a plan that was stored as a list of its kind and reason, without an engine."""
        vars(self).update(kind=state[0], reason=state[1], engine="portable")


Plan.__module__ = "arrayset"  # pickles name the class, and must not depend on a private module


class Facts(NamedTuple):
    """What is known of a match before any value is read."""

    profile: Profile
    elements: int
    members: int
    word_bits: int
    positions: bool  # the first match is wanted, not only whether there is one
    swapped: bool = False  # the elements will mark the members that they match
    capturing: bool = False  # a graph is being recorded, so nothing can be read back


HANDFUL = Plan("compare", "a handful of test values")
NARROW = Plan("table", "the test values lie in a narrow range")
GENERAL = Plan("hash", "many test values, over a wide range")
