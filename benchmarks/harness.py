"""Checking, timing and tabulating rows."""

from __future__ import annotations

import json
import math
import os
import platform
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import arrayset as aset

Call = Callable[[], Any]
Result = dict[str, Any]


@dataclass
class Row:
    name: str
    ours: Call
    peers: dict[str, Call]  # the first one's answer is checked against ours
    target: float | None = None  # the least acceptable ratio to the fastest peer
    floor: Call | None = None  # one pass over the input
    to_host: Callable[[Any], Any] = field(default=np.asarray)


def seconds(call: Call, budget: float = 0.4, spent: float | None = None) -> float:
    """The best of as many runs as fit the budget; `spent` is a run already made."""
    times = [] if spent is None else [spent]
    while sum(times) < budget or (len(times) < 3 and sum(times) < 5 * budget):
        times.append(once(call)[1])
    return min(times)


def once(call: Call) -> tuple[Any, float]:
    start = time.perf_counter()
    answer = call()
    return answer, time.perf_counter() - start


def measure(row: Row, budget: float = 0.4) -> Result:
    answer, _ = once(row.ours)
    peers = {}
    for name, call in row.peers.items():
        expected, spent = once(call)
        if not peers:
            pairs = zip(*map(_fields, (answer, expected)), strict=True)
            for found, wanted in pairs:
                np.testing.assert_array_equal(row.to_host(found), row.to_host(wanted), row.name)
        del expected
        peers[name] = seconds(call, budget, spent)
    time.sleep(0.05)  # lets the peers' spinning threads fall asleep
    ours = seconds(row.ours, budget)
    return {
        "name": row.name,
        "arrayset": ours,
        "peers": peers,
        "ratio": min(peers.values()) / ours,
        "target": row.target,
        "passes": ours / seconds(row.floor, budget / 4) if row.floor else None,
    }


def _fields(answer: Any) -> tuple[Any, ...]:
    return answer if isinstance(answer, tuple) else (answer,)


def run(title: str, rows: Iterable[Row]) -> list[Result]:
    results = []
    for row in rows:
        print(f"{title}: {row.name} ...", end=" ", file=sys.stderr, flush=True)
        results.append(measure(row))
        print(f"{results[-1]['ratio']:.2f}x", file=sys.stderr)
    return results


def geometric_mean(values: Iterable[float]) -> float:
    logs = [math.log(value) for value in values]
    return math.exp(sum(logs) / len(logs))


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 1 else f"{value:.2g}"


def table(results: list[Result]) -> str:
    """Markdown: milliseconds, and the ratio of the fastest peer's time to ours."""
    peers = list(dict.fromkeys(name for result in results for name in result["peers"]))
    extras = [key for key in ("target", "passes") if any(result[key] for result in results)]
    lines = [
        ["", "arrayset", *peers, "ratio", *extras],
        ["---"] + ["--:"] * (len(peers) + len(extras) + 2),
    ]
    for result in results:
        times = [result["arrayset"], *(result["peers"].get(name) for name in peers)]
        short = result["ratio"] < (result["target"] or 0)
        ratio = f"**{figure(result['ratio'])}x**" + " (short)" * short
        cells = [figure(None if t is None else t * 1e3) for t in times]
        lines.append([result["name"], *cells, ratio, *(figure(result[key]) for key in extras)])
    mean = geometric_mean(result["ratio"] for result in results)
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"{body}\n\nGeometric mean of the ratios: **{figure(mean)}x**."


def save(path: Path, suites: dict[str, Any], **notes: Any) -> None:
    loaded = ("numpy", "torch", "jax", "cupy", "dask", "pandas", "polars", "pyarrow")
    machine = {
        "platform": platform.platform(),
        "cpus": os.cpu_count(),
        "threads": aset.get_num_threads(),
        "python": platform.python_version(),
        **{name: sys.modules[name].__version__ for name in loaded if name in sys.modules},
    }
    path.write_text(json.dumps({"machine": machine, **notes, "suites": suites}, indent=1))
