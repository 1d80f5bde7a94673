"""python -m benchmarks.gpu: the CUDA part of the test matrix, then the GPU benchmark.

It needs only arrayset's dependencies, pytest, hypothesis, CuPy and torch. With --cpu it runs the
same steps on small NumPy arrays and CPU tensors, which checks this script and measures nothing.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import torch

import arrayset as aset

from . import harness
from .data import MILLION
from .harness import Row

_TESTS_SECONDS, _TOTAL_SECONDS = 240, 440
_SPREAD = 0x2545F4914F6CDD1D


def _rows(xp: Any, elements: int, synchronize: Callable[[], None]) -> Iterator[Row]:
    def timed(function: Callable[..., Any], *arrays: Any, **options: Any) -> Callable[[], Any]:
        def call() -> Any:
            result = function(*arrays, **options)
            synchronize()
            return result

        return call

    def row(
        name: str, module: Any, function: str, target: float, *arrays: Any, **options: Any
    ) -> Row:
        arrays = tuple(map(torch.from_dlpack, arrays)) if module is torch else arrays
        ours, theirs = (timed(getattr(m, function), *arrays, **options) for m in (aset, module))
        copy = timed(torch.clone if module is torch else xp.copy, arrays[0])
        library = module.__name__
        return Row(f"{library}, {name}", ours, {library: theirs}, target, copy, _to_host)

    for count in (8, 1_000, elements // 1_000, elements // 100, elements // 2):
        x = xp.random.randint(0, 2 * count, elements).astype("int64") * _SPREAD
        y = xp.random.permutation(count).astype("int64") * _SPREAD
        yield row(f"isin against {count:,}", xp, "isin", 2 if count >= MILLION else 0.8, x, y)
        yield row(f"isin against {count:,}", torch, "isin", 3, x, y)
        if count in (1_000, elements // 2):
            yield row(f"unique of {2 * count:,} values", xp, "unique", 1, x)
            yield row(f"unique of {2 * count:,} values", torch, "unique", 1, x)
    # Few rows, because CuPy sorts them one comparison at a time.
    yield row(
        "unique of 2,000 rows", xp, "unique", 100, xp.random.randint(0, 20, (2_000, 3)), axis=0
    )


def _to_host(array: Any) -> np.ndarray:
    return torch.from_dlpack(array).cpu().numpy()


def _run_matrix(backends: str, selection: list[str]) -> bool:
    options = ["-q", "--backends", backends, "--require", backends, *selection]
    root = Path(__file__).parents[1]
    try:
        run = subprocess.run(
            [sys.executable, "-m", "pytest", *options], cwd=root, timeout=_TESTS_SECONDS
        )
    except subprocess.TimeoutExpired:
        print(f"the tests did not finish in {_TESTS_SECONDS} s", file=sys.stderr)
        return False
    return run.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("--json", type=Path, default=Path("gpu.json"))
    parser.add_argument("--cpu", action="store_true")
    arguments, start = parser.parse_args(), time.monotonic()
    if arguments.cpu:
        passed = _run_matrix("numpy,torch-device", ["tests/test_errors.py"])
        rows = _rows(np, 50_000, lambda: None)
    elif find_spec("cupy") and import_module("cupy").is_available() and torch.cuda.is_available():
        passed = _run_matrix("cupy,torch-cuda", ["tests"])
        rows = _rows(import_module("cupy"), 100 * MILLION, torch.cuda.synchronize)
    else:
        print("no CUDA device is available to both CuPy and torch", file=sys.stderr)
        return 2
    in_time = takewhile(lambda _: time.monotonic() - start < _TOTAL_SECONDS, rows)
    results = harness.run("gpu", in_time)
    print(harness.table(results))
    device = "cpu" if arguments.cpu else torch.cuda.get_device_name()
    harness.save(arguments.json, {"device": device, "tests passed": passed, "gpu": results})
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
