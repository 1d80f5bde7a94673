"""The oldest release of each optional library that is known to work."""

from __future__ import annotations

import re
import sys

OLDEST = {"torch": "2.4", "jax": "0.4.35", "cupy": "13.6", "dask": "2025.12"}


def check_version(library: str) -> None:
    """Raise `ImportError` if a library, which has been imported, is too old."""
    if library not in OLDEST:
        return
    installed = sys.modules[library].__version__
    oldest = OLDEST[library]
    if _numbers(installed) < _numbers(oldest):
        raise ImportError(
            f"arrayset needs {library} {oldest} or later, but {installed} is installed; "
            "upgrade it, or pass NumPy arrays"
        )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
