"""factorize, occurrence and take, on 2 million rows. Reading the arguments is part of the time."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import arrayset as aset

from .data import MILLION, half_members, sparse
from .harness import Row

N = 2 * MILLION
DISTINCT = (1_000, 100_000, MILLION)


def rows() -> Iterator[Row]:
    for count in DISTINCT:
        ids = half_members(sparse(count), N)[0]
        text = pd.Series(ids).map("{:x}".format).astype("str")
        for name, x in (("integers", ids), ("strings", text)):
            title = f"factorize, {name} drawn from {count:,}"
            yield Row(title, partial(aset.factorize, x), {"pandas": partial(pd.factorize, x)})
        frame = pd.DataFrame({"id": ids})
        theirs = {"pandas": lambda frame=frame: frame.groupby("id", sort=False).cumcount()}
        title = f"occurrence, integers drawn from {count:,}"
        yield Row(title, partial(aset.occurrence, ids), theirs)
    yield from _take()


def _take() -> Iterator[Row]:
    """Each peer starts from the same NumPy positions, in which -1 must become a null."""
    rng = np.random.default_rng(0)
    count = N // 10
    ids = rng.integers(0, 2**40, count)
    cells = {"id": ids, "weight": rng.random(count), "name": [f"{i:x}" for i in ids]}
    frames = pd.DataFrame(cells), pl.DataFrame(cells), pa.table(cells)
    matched = rng.integers(0, count, N)
    some_absent = np.where(rng.random(N) < 0.1, -1, matched)
    for name, positions in (("all matched", matched), ("a tenth unmatched", some_absent)):
        gathers = {"pandas": _by_pandas, "Polars": _by_polars, "PyArrow": _by_arrow}
        for frame, (library, gather) in zip(frames, gathers.items(), strict=True):
            yield Row(
                f"take, a frame of {library}, {name}",
                partial(aset.take, frame, positions),
                {library: partial(gather, frame, positions, positions is some_absent)},
                to_host=_as_comparable,
            )


def _by_pandas(frame: Any, positions: np.ndarray, has_absent: bool) -> Any:
    return frame.reindex(positions) if has_absent else frame.take(positions)


def _by_polars(frame: Any, positions: np.ndarray, has_absent: bool) -> Any:
    return frame[pl.Series(positions).cast(pl.get_index_type(), strict=not has_absent)]


def _by_arrow(table: Any, positions: np.ndarray, has_absent: bool) -> Any:
    return table.take(pa.array(positions, mask=positions < 0 if has_absent else None))


def _as_comparable(frame: Any) -> np.ndarray:
    """Its numbers, and the lengths of its names, with NaN for a null."""
    frame = frame if isinstance(frame, pd.DataFrame) else frame.to_pandas()
    return frame.assign(name=frame["name"].str.len()).astype(float).to_numpy()
