"""Lengths that are symbols: a graph that serves every length must not compare one."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

_KNOWN = (int, np.integer)
UNBOUNDED = sys.maxsize


def upper_bound(length: Any) -> int:
    """Return the length if it is known, and `UNBOUNDED` if it is a symbol.

    Compare this in place of a length. A symbol may only be added, multiplied and tested for zero.
    """
    return length if isinstance(length, _KNOWN) else UNBOUNDED  # type: ignore[return-value]
