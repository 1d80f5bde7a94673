"""Runs of equal neighbours: the duplicate mask, without the sort."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._dtypes import Array, Number
from .._inputs import Operand, Packed
from .._keys import ordering
from .grouping import find_runs
from .groups import Fields
from .unique import Selection

if TYPE_CHECKING:
    from .engine import Engine


def run_heads(engine: Engine, operand: Operand, wanted: Fields, *, equal_nan: bool) -> Selection:
    """The first element of each run."""
    b, flat = engine.b, operand.flattened()
    if not flat.size:
        none = b.arange(0)
        return Selection(flat.taken(none), none, b.copy(none), b.copy(none))
    starts = _run_starts(engine, flat, equal_nan=equal_nan)
    inverse = b.running_count(starts) - 1 if wanted.inverse else None
    if b.concrete and not (wanted.first or wanted.counts):
        return Selection(compressed(engine, flat, starts), inverse=inverse)
    runs = find_runs(b, starts, with_lengths=wanted.counts)
    return Selection(flat.taken(runs.heads), runs.heads, inverse, runs.lengths, runs.real_count)


def compressed(engine: Engine, flat: Operand, keep: Array) -> Operand:
    """The elements of a flat operand that are to be kept."""
    is_one_array = not (flat.parts or isinstance(flat.array, Packed))
    if not is_one_array or flat.mask is not None or flat.row_shape is not None:
        return flat.taken(engine.b.nonzero(keep))
    values = engine.compress(flat.array, keep)
    return flat.with_elements(values, tuple(values.shape))


def _run_starts(engine: Engine, flat: Operand, *, equal_nan: bool) -> Array:
    b = engine.b
    words = ordering(engine, flat, equal_nan=equal_nan, sorts=False).stream.read().words
    if words.ndim == 1:
        return engine.run_starts(words)
    differs = b.any(words[1:, ...] != words[:-1, ...], 1)
    return b.xp.concat([b.full((1,), True, Number.bool), differs])
