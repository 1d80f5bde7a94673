"""`python -m benchmarks.gpu` must work the first time that it meets a GPU."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from benchmarks import gpu, gpu_rows


def gpu_script(*options, **variables):
    command = [sys.executable, "-m", "benchmarks.gpu", *options]
    root, environment = Path(__file__).parents[2], os.environ | variables
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)


@pytest.mark.backends("cupy-on-cpu")
def test_every_row_runs_on_the_cpu(lib, tmp_path):
    pytest.importorskip("torch")
    run = gpu_script("--cpu", "--json", tmp_path / "gpu.json")
    assert run.returncode == 0, run.stdout + run.stderr
    saved = json.loads((tmp_path / "gpu.json").read_text())
    names = [f"{case.library}, {case.name}" for case in gpu_rows.cases(20_000)]
    assert [row["name"] for row in saved["suites"]["gpu"]] == names
    assert (saved["failures"], saved["tests"]) == ({}, "passed")


def test_without_a_gpu():
    run = gpu_script(CUDA_VISIBLE_DEVICES="")
    assert run.returncode
    assert "no CUDA device" in run.stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ((60, int, "x"), "ValueError"),
        ((60, os._exit, 1), "died"),
        ((0.1, time.sleep, 60), "no answer"),
    ],
)
def test_a_failure_does_not_stop_the_rest(call, message):
    worker = gpu.Worker()
    first = worker.call(60, os.getpid)
    with pytest.raises(gpu.WorkerError, match=message):
        worker.call(*call)
    assert worker.call(60, os.getpid) != first
    worker.stop()
