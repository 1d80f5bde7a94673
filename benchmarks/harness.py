"""Checking, timing and tabulating rows."""

from __future__ import annotations

import json
import math
import os
import platform
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import arrayset as aset

Call = Callable[[], Any]
Result = dict[str, Any]
SHORT = 1e-3  # seconds


@dataclass
class Row:
    name: str
    ours: Call
    # The first one's answer is checked against ours. Of "Polars" and "Polars, lazy", which are
    # forms of one peer, the faster counts.
    peers: dict[str, Call]
    target: float | None = None  # the ratio that a first run on a GPU is judged by
    floor: Call | None = None  # one pass over the input
    to_host: Callable[[Any], Any] = field(default=np.asarray)


def seconds(call: Call, budget: float = 0.4, spent: float | None = None) -> float:
    """The best of as many runs as fit the budget; `spent` is a run already made."""
    times = [] if spent is None else [spent]
    while sum(times) < budget or (len(times) < 3 and sum(times) < 5 * budget):
        times.append(once(call)[1])
    return min(times)


def in_turns(calls: Sequence[Call], spent: float, budget: float) -> list[float]:
    """For short calls, which take about `spent`: in turns, since a shared machine's pace drifts."""
    number = int(5e-4 / spent) or 1  # so that the clock's own cost does not show
    turns = [
        [min(timeit.repeat(call, number=number, repeat=2)) / number for call in calls]
        for _ in range(int(budget / 2 / number / spent) + 2)
    ]
    return list(map(min, zip(*turns, strict=True)))


def once(call: Call) -> tuple[Any, float]:
    start = time.perf_counter()
    answer = call()
    return answer, time.perf_counter() - start


def measure(row: Row, budget: float = 0.4) -> Result:
    answer, _ = once(row.ours)
    firsts = []
    for call in row.peers.values():
        expected, spent = once(call)
        if not firsts:
            pairs = zip(*map(_fields, (answer, expected)), strict=True)
            for found, wanted in pairs:
                np.testing.assert_array_equal(row.to_host(found), row.to_host(wanted), row.name)
        del expected
        firsts.append(spent if spent > 0.01 else once(call)[1])  # a first run is not typical
    if (longest := max(*firsts, once(row.ours)[1])) < SHORT:
        ours, *times = in_turns([row.ours, *row.peers.values()], longest, budget)
    else:
        times = [seconds(c, budget, t) for c, t in zip(row.peers.values(), firsts, strict=True)]
        time.sleep(0.05)  # lets the peers' spinning threads fall asleep
        ours = seconds(row.ours, budget, once(row.ours)[1])
    peers: dict[str, float] = {}
    for name, took in zip(row.peers, times, strict=True):
        peer = name.split(",")[0]
        peers[peer] = min(took, peers.get(peer, took))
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


def table(results: list[Result], extras: tuple[str, ...] = ()) -> str:
    """Markdown: milliseconds, and the ratio of the fastest peer's time to ours."""
    peers = list(dict.fromkeys(name for result in results for name in result["peers"]))
    beside_numpy = len(peers) > 1 and all("NumPy" in result["peers"] for result in results)
    # Where the rows have peers of their own, only the fastest of each is shown.
    wide = len(peers) <= 2 or all(len(result["peers"]) > 2 for result in results)
    ratios = ["ratio", *["to NumPy"] * beside_numpy]
    lines = [["", "arrayset", *(peers if wide else ["fastest peer", ""]), *ratios, *extras]]
    lines.append(["---"] + ["--:"] * (len(lines[0]) - 1))
    for result in results:
        times, fastest = result["peers"], min(result["peers"], key=result["peers"].get)
        shown = [result["arrayset"], *(map(times.get, peers) if wide else [times[fastest]])]
        cells = [figure(None if t is None else t * 1e3) for t in shown] + [fastest] * (not wide)
        cells.append(f"**{figure(result['ratio'])}x**")
        cells += [f"{figure(times['NumPy'] / result['arrayset'])}x"] if beside_numpy else []
        lines.append([result["name"], *cells, *(figure(result[key]) for key in extras)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def grid(results: list[Result]) -> str:
    """A table whose rows are alike enough to be averaged."""
    fastest = geometric_mean(result["ratio"] for result in results)
    numpy = geometric_mean(result["peers"]["NumPy"] / result["arrayset"] for result in results)
    means = f"**{figure(fastest)}x**, and {figure(numpy)}x to NumPy"
    return f"{table(results)}\n\nGeometric mean of the ratios: {means}."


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
