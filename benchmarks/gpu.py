"""python -m benchmarks.gpu: the GPU benchmark, then the CUDA part of the test matrix.

It ends within 8 minutes, and saves each row as it ends. It needs arrayset's dependencies and CuPy
or torch; the tests need pytest and hypothesis too. With --cpu it takes the same steps on small
inputs, with CuPy's kernels built for the CPU, which checks this script and measures nothing.
"""

from __future__ import annotations

import argparse
import multiprocessing
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from . import gpu_rows, harness
from .data import MILLION

_ROW_SECONDS, _ROWS_SECONDS, _TOTAL_SECONDS = 60, 280, 465
_BACKENDS = {"cupy": ("cupy", "cupy-on-cpu"), "torch": ("torch-cuda", "torch-device")}


class WorkerError(Exception):
    pass


class Worker:
    """Makes calls in another process, and replaces that process when one fails.

    A fault in a kernel spoils every later CUDA call of its process, and a hung one never returns.
    """

    def __init__(self) -> None:
        self._process: Any = None

    def call(self, seconds: float, function: Callable[..., Any], *arguments: Any) -> Any:
        if seconds <= 0:
            raise WorkerError("no time was left")
        if self._process is None:
            context = multiprocessing.get_context("spawn")
            self._pipe, far_end = context.Pipe()
            self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
            self._process.start()
            far_end.close()
        try:
            self._pipe.send((function, arguments))
            late = None, f"no answer in {seconds:.0f} s"
            answer, error = self._pipe.recv() if self._pipe.poll(seconds) else late
        except (EOFError, OSError):
            answer, error = None, "the process died"
        if error:
            self.stop()
            raise WorkerError(error)
        return answer

    def stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


def _serve(pipe: Connection) -> None:
    while True:
        function, arguments = pipe.recv()
        try:
            pipe.send((function(*arguments), None))
        except Exception:
            pipe.send((None, traceback.format_exc().strip()))


def _run_matrix(libraries: list[str], cpu: bool, seconds: float) -> str:
    if missing := [name for name in ("pytest", "hypothesis") if not find_spec(name)]:
        return f"not run: install {' and '.join(missing)}"
    backends = ",".join(_BACKENDS[library][cpu] for library in libraries)
    options = ["-q", "--tb=short", "--continue-on-collection-errors"]
    options += ["--backends", backends, "--require", backends]
    options += ["tests/ops/test_errors.py"] if cpu else ["tests"]
    if find_spec("xdist") and not cpu:  # most of the time goes to compiling kernels
        options += ["-n", "auto", "--maxprocesses", "8"]
    command = [sys.executable, "-m", "pytest", *options]
    try:
        run = subprocess.run(command, cwd=Path(__file__).parents[1], timeout=seconds)
    except subprocess.TimeoutExpired:
        return f"unfinished after {seconds:.0f} s"
    return "failed" if run.returncode else "passed"


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("--json", type=Path, default=Path("gpu.json"))
    parser.add_argument("--elements", type=int, help="default: 100 million, or 20,000 with --cpu")
    parser.add_argument("--only", default="", help="run the rows whose names hold this; no tests")
    parser.add_argument("--cpu", action="store_true")
    arguments, start, worker = parser.parse_args(), time.monotonic(), Worker()
    elements = arguments.elements or (20_000 if arguments.cpu else 100 * MILLION)

    def call(function: Callable[..., Any], *values: Any) -> Any:
        seconds = min(_ROW_SECONDS, start + _ROWS_SECONDS - time.monotonic())
        return worker.call(seconds, function, *values, arguments.cpu)

    libraries, results, failures = {}, [], {}

    def save(tests: str = "not run") -> None:
        notes = {"libraries": libraries, "failures": failures, "tests": tests}
        harness.save(arguments.json, {"gpu": results}, **notes)

    for library in gpu_rows.LIBRARIES:
        try:
            libraries[library] = call(gpu_rows.describe, library)
        except WorkerError as error:
            _say(f"{library} is left out: {str(error).splitlines()[-1]}")
    if not libraries:
        _say("no CUDA device is available to CuPy or torch")
        return 2
    save()
    for position, case in enumerate(gpu_rows.cases(elements)):
        name = f"{case.library}, {case.name}"
        if case.library in libraries and arguments.only in name:
            try:
                results.append(call(gpu_rows.measure, position, elements))
                _say(f"{name}: {results[-1]['ratio']:.2f}x")
            except WorkerError as error:
                failures[name] = str(error)
                _say(f"{name}: {error}")
            save()
    worker.stop()
    if results:
        print(harness.table(results, ("target", "passes")), flush=True)
    tests = "not run"
    if not arguments.only:
        seconds = start + _TOTAL_SECONDS - time.monotonic()
        save(tests := _run_matrix(list(libraries), arguments.cpu, seconds))
    _say(f"{len(results)} rows measured and {len(failures)} not; tests {tests}")
    return 0 if results and not failures and tests.startswith(("passed", "not run")) else 1


if __name__ == "__main__":
    sys.exit(main())
