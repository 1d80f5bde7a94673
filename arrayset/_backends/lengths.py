"""Lengths that are symbols: a graph that serves every length must not compare one."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

_KNOWN = (int, np.integer)
UNBOUNDED = sys.maxsize


def upper_bound(length: Any) -> int:
    """The length itself if it is known. A symbol may be added, multiplied and tested for zero."""
    return length if isinstance(length, _KNOWN) else UNBOUNDED  # type: ignore[return-value]
