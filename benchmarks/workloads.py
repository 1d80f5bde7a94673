"""The manual's examples, beside the usual hand-written NumPy."""

from __future__ import annotations

import runpy
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .harness import Row


def rows() -> Iterator[Row]:
    for path in sorted((Path(__file__).parents[1] / "docs" / "examples").glob("*.py")):
        example = runpy.run_path(str(path))
        arrays = example["load"]()
        peers = {"by hand": partial(example["by_hand"], *arrays)}
        yield Row(path.stem.replace("_", " "), partial(example["with_arrayset"], *arrays), peers)
