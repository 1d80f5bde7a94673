"""New numbers for distinct elements, when some are left out and others are put before them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .._dtypes import Array, Number
from .._inputs import Operand
from .duplicated import first_equals, keys_within_batches
from .probes.sort import true_positions

if TYPE_CHECKING:
    from .engine import Engine


class Renumbering(NamedTuple):
    kept: Array  # the positions of the candidates that get a number, in their order
    real_count: Array  # where shapes are fixed, how many of those are no padding; else None
    numbers: Array  # for each candidate, its new number or -1


def renumber(
    engine: Engine, candidates: Operand, left_out: Array, *, may_repeat: bool
) -> Renumbering:
    """Number flat candidates in their order, but for those that the flags `left_out` mark.

    With `may_repeat`, one that equals an earlier candidate takes the number of that one.
    """
    b = engine.b
    is_kept = b.full((candidates.size,), True, Number.bool) if left_out is None else ~left_out
    if may_repeat:
        earliest = first_equals(engine, keys_within_batches(engine, candidates, equal_nan=True))
        is_kept = is_kept & (earliest == b.arange(candidates.size))
    numbers = b.running_count(is_kept) - 1
    if may_repeat:
        numbers = b.take(numbers, earliest)
    if left_out is not None:
        numbers = b.replace(numbers, left_out, -1)
    if b.concrete:
        return Renumbering(b.nonzero(is_kept), None, numbers)
    return Renumbering(true_positions(b, is_kept), b.count(is_kept), numbers)
