"""nearest: unsorted elements, sorted ones, and an as-of join within groups."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

import arrayset as aset

from .data import MILLION, sparse
from .harness import Call, Row
from .peers import polars

GROUPS = 1_000
_TITLES = {"nearest": "nearest", "backward": "as-of"}


def rows(elements: int = 2 * MILLION, keys: int = 100_000) -> Iterator[Row]:
    yield from _unsorted(elements, keys)
    yield from _sorted(elements, keys)
    for count in (keys, elements):
        yield _by_groups(elements, count)


def _unsorted(elements: int, count: int) -> Iterator[Row]:
    for dtype in ("float64", "int64"):
        x, keys = sparse(elements, dtype), np.sort(sparse(count, dtype))
        peers = {"pandas": partial(pd.Index(keys).get_indexer, x, method="nearest")}
        name = f"nearest, {elements:,} {dtype} against {count:,}"
        yield Row(name, partial(aset.nearest, x, keys), peers)


def _sorted(elements: int, count: int) -> Iterator[Row]:
    for dtype, direction in (("float64", "nearest"), ("int64", "nearest"), ("int64", "backward")):
        x, keys = np.sort(sparse(elements, dtype)), np.sort(sparse(count, dtype))
        left = pl.DataFrame({"t": x}).set_sorted("t")
        right = pl.DataFrame({"t": keys}).with_row_index("key").set_sorted("t")
        options: dict[str, Any] = {"on": "t", "strategy": direction, "check_sortedness": False}
        query = left.lazy().join_asof(right.lazy(), **options).select("key")
        peers = polars(query, partial(_joined_keys, left, right, options))
        ours = partial(aset.nearest, x, keys, direction=direction, assume_sorted=True)
        name = f"{_TITLES[direction]}, {elements:,} sorted {dtype} against {count:,}"
        yield Row(name, ours, peers, to_host=_as_positions)


def _joined_keys(left: pl.DataFrame, right: pl.DataFrame, options: dict[str, Any]) -> pl.Series:
    return left.join_asof(right, **options)["key"]


def _as_positions(answer: Any) -> np.ndarray:
    """A peer's null is our -1."""
    return np.nan_to_num(np.asarray(answer), nan=-1).astype("int64")


def _by_groups(elements: int, count: int) -> Row:
    """The peers sort both sides, and put their answers back in the order of the elements."""
    rng = np.random.default_rng(0)
    times = rng.permutation(elements + count).astype("M8[ms]")
    groups = rng.integers(0, GROUPS, elements + count)
    x = {"t": times[:elements], "group": groups[:elements]}
    keys = {"t": times[elements:], "group": groups[elements:]}
    sides = x | {"row": np.arange(elements)}, keys | {"key": np.arange(count)}

    def in_order(join: Call) -> np.ndarray:
        row, key = map(np.asarray, join())
        positions = np.empty_like(key)
        positions[row] = key
        return positions

    frames = [pd.DataFrame(side) for side in sides]

    def pandas() -> tuple[Any, Any]:
        merged = pd.merge_asof(*(frame.sort_values("t") for frame in frames), on="t", by="group")
        return merged["row"], merged["key"]

    left, right = (pl.LazyFrame(side).sort("t") for side in sides)
    query = left.join_asof(right, on="t", by="group", check_sortedness=False)
    joins = {"pandas": pandas, **polars(query.select("row", pl.col("key").fill_null(-1)))}
    by = x["group"], keys["group"]
    return Row(
        f"as-of, {elements:,} unsorted times against {count:,}, by {GROUPS:,} groups",
        partial(aset.nearest, x["t"], keys["t"], direction="backward", by=by),
        {name: partial(in_order, join) for name, join in joins.items()},
        to_host=_as_positions,
    )
