"""Other libraries in their fastest forms, each on its own container."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import torch

from .harness import Call


def polars(query: pl.LazyFrame, eager: Call | None = None) -> dict[str, Call]:
    """A Series method uses one core; a lazy query may use all, in either of two engines."""
    forms: dict[str, Call] = {"Polars": eager} if eager else {}
    for engine in ("in-memory", "streaming"):
        forms[f"Polars, {engine}"] = partial(_columns, query, engine)
    return forms


def polars_column(x: Any, compute: Callable[[Any], Any]) -> dict[str, Call]:
    """`compute` takes a Series or an expression."""
    column = pl.Series("x", x)
    return polars(column.to_frame().lazy().select(compute(pl.col("x"))), partial(compute, column))


def _columns(query: pl.LazyFrame, engine: Any) -> Any:
    # Iterating over the frame would reserve a slot for each of its rows, which takes milliseconds.
    columns = tuple(query.collect(engine=engine).get_columns())
    return columns if len(columns) > 1 else columns[0]


def isin(x: np.ndarray, y: np.ndarray) -> dict[str, Call]:
    # torch has no times, and gets their ticks.
    tensors = (torch.from_numpy(a.view("i8") if a.dtype.kind == "M" else a) for a in (x, y))
    return {
        "NumPy": partial(np.isin, x, y),
        "pandas": partial(pd.Series(x).isin, y),
        **polars_isin(x, y),
        "PyArrow": partial(pc.is_in, pa.array(x), value_set=pa.array(y)),
        "torch": partial(torch.isin, *tensors),
    }


def polars_isin(x: Any, y: Any) -> dict[str, Call]:
    wanted = pl.Series(y).implode()
    return polars_column(x, lambda column: column.is_in(wanted))


def polars_positions(x: Any, keys: Any) -> dict[str, Call]:
    table = pl.DataFrame({"x": keys}).with_row_index().lazy()
    joined = pl.LazyFrame({"x": x}).join(table, on="x", how="left", maintain_order="left")
    return polars(joined.select("index"))
