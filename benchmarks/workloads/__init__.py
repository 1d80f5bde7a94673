"""Whole jobs, beside the usual hand-written NumPy.

Each module has `load`, which gives the inputs, and two solutions: `with_arrayset` and `by_hand`.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Iterator
from functools import partial
from importlib import import_module

from ..harness import Row

NAMES = [module.name for module in pkgutil.iter_modules(__path__)]


def rows() -> Iterator[Row]:
    for name in NAMES:
        workload = import_module(f"{__name__}.{name}")
        arrays = workload.load()
        peers = {"by hand": partial(workload.by_hand, *arrays)}
        yield Row(name.replace("_", " "), partial(workload.with_arrayset, *arrays), peers)
