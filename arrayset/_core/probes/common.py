"""What all algorithms share."""

from __future__ import annotations

from ..._backends import Backend
from ..._dtypes import SIGNED, Array, Number


class Probe:
    """Members, arranged so that words can be found among them. Its attributes are plain data."""

    def find(self, words: Array) -> Array:
        """Flags or, if it was built for positions, the first equal member's place, else -1."""
        raise NotImplementedError

    def __repr__(self) -> str:
        fields = (f"{name}={value!r}" for name, value in vars(self).items() if name != "b")
        return f"{type(self).__name__}({', '.join(fields)})"


def or_missing(b: Backend, found: Array, positions: Array) -> Array:
    """`where(found, positions, -1)`, without a branch for the processor to mispredict."""
    return positions | (b.xp.astype(found, positions.dtype) - 1)


def position_dtype(count: int, least_bits: int = 32) -> Number:
    """The narrowest type that holds `count`: tables of it stay in cache longest."""
    return next(n for bits, n in SIGNED.items() if bits >= least_bits and count <= n.max)
