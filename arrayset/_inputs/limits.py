"""Refusing what cannot be allocated, before memory grows."""

from __future__ import annotations

import numpy as np

_SURELY_FITS = 1 << 24  # values, for which memory is not checked


def check_fits_memory(name: str, count: int) -> None:
    """Raise if so many values cannot be allocated.

    Growing a list of them would go on until the process is killed.
    """
    if count > _SURELY_FITS:
        try:
            np.empty(count, np.int64)
        except (MemoryError, ValueError, OverflowError):
            raise MemoryError(
                f"{name} has {count:,} values, and their {8 * count:,} bytes cannot be "
                "allocated; compare with its bounds instead, or pass it in parts"
            ) from None
