from __future__ import annotations

from collections.abc import Callable

from .._backends import Backend
from .._dtypes import SIGNED, Array, Number

Probe = Callable[[Array], Array]


def or_missing(b: Backend, found: Array, positions: Array) -> Array:
    """`where(found, positions, -1)`, without a branch for the processor to mispredict."""
    return positions | (b.xp.astype(found, positions.dtype) - 1)


def position_dtype(count: int, least_bits: int = 32) -> Number:
    """The narrowest type that holds `count`: tables of it stay in cache longest."""
    return next(n for bits, n in SIGNED.items() if bits >= least_bits and count <= n.max)
