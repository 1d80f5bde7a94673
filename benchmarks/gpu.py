"""python -m benchmarks.gpu: the GPU benchmark, then the CUDA part of the test matrix.

It ends within 8 minutes, and saves each row as it ends. It needs NumPy, array-api-compat and one
of CuPy, torch and JAX; the tests need pytest and hypothesis too. With --cpu it takes the same steps
on small inputs, with CuPy's kernels built for the CPU. That only checks this script.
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

from . import gpu_rows, gpu_targets, harness
from .data import MILLION

_ROW_SECONDS, _ROWS_SECONDS, _TOTAL_SECONDS = 60, 280, 465
_BACKENDS = {  # of the test matrix: on a GPU, and with --cpu
    "cupy": ("cupy", "cupy-on-cpu"),
    "torch": ("torch-cuda", "torch-device"),
    "jax": ("jax-cuda", "jax32"),
}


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


def _run_matrix(library: str, cpu: bool, seconds: float) -> str:
    if missing := [name for name in ("pytest", "hypothesis") if not find_spec(name)]:
        return f"not run: install {' and '.join(missing)}"
    backend = _BACKENDS[library][cpu]
    options = ["-q", "--tb=short", "--continue-on-collection-errors"]
    options += ["--backends", backend, "--require", backend]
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
    parser.add_argument("--tests", action="store_true", help="spend all the time on the tests")
    arguments, start = parser.parse_args(), time.monotonic()
    elements = arguments.elements or (20_000 if arguments.cpu else 100 * MILLION)
    # In one process, each library would have to make do with the CUDA libraries of the first.
    workers = {library: Worker() for library in gpu_rows.LIBRARIES}

    def call(library: str, function: Callable[..., Any], *values: Any) -> Any:
        seconds = min(_ROW_SECONDS, start + _ROWS_SECONDS - time.monotonic())
        return workers[library].call(seconds, function, *values, arguments.cpu)

    libraries, results, failures, tests = {}, [], {}, {}

    def save() -> None:
        notes = {"libraries": libraries, "failures": failures, "tests": tests}
        harness.save(arguments.json, {"gpu": results}, **notes)

    for library in gpu_rows.LIBRARIES:
        try:
            libraries[library] = call(library, gpu_rows.describe, library)
            _say(f"{library} {libraries[library]}")
        except WorkerError as error:
            _say(f"{library} is left out: {str(error).splitlines()[-1]}")
    if not libraries:
        _say("no CUDA device is available to CuPy, torch or JAX")
        return 2
    save()

    cases = [] if arguments.tests else list(gpu_rows.cases(elements))
    for position, case in enumerate(cases):
        if case.library in libraries and arguments.only in case.title:
            try:
                results.append(call(case.library, gpu_rows.measure, position, elements))
                _say(f"{case.title}: {results[-1]['ratio']:.2f}x")
            except WorkerError as error:
                failures[case.title] = str(error)
                _say(f"{case.title}: {error}")
            save()
    for worker in workers.values():
        worker.stop()
    if results:
        print(harness.table(results, ("target", "passes")))
        where = "a CPU, so they mean nothing" if arguments.cpu else "a GPU"
        print(f"\nThe peer's time over ours, for {elements:,} elements on {where}:\n")
        print(gpu_targets.table({case.title: case.target for case in cases}, results), flush=True)

    for done, library in enumerate(() if arguments.only else libraries):
        share = (start + _TOTAL_SECONDS - time.monotonic()) / (len(libraries) - done)
        tests[library] = _run_matrix(library, arguments.cpu, share)
        _say(f"tests on {library}: {tests[library]}")
        save()
    _say(f"{len(results)} rows measured and {len(failures)} not")
    tests_hold = all(outcome.startswith(("passed", "not run")) for outcome in tests.values())
    return 0 if (results or tests) and not failures and tests_hold else 1


if __name__ == "__main__":
    sys.exit(main())
