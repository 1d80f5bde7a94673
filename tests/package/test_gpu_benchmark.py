"""`python -m benchmarks.gpu` must work the first time that it meets a GPU."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from benchmarks import gpu, gpu_rows, gpu_targets


def gpu_script(*options, **variables):
    command = [sys.executable, "-m", "benchmarks.gpu", *options]
    root, environment = Path(__file__).parents[2], os.environ | variables
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)


@pytest.mark.backends("cupy-on-cpu")
def test_every_row_runs_on_the_cpu(lib, tmp_path):
    pytest.importorskip("torch")
    pytest.importorskip("jax")
    run = gpu_script("--cpu", "--json", tmp_path / "gpu.json")
    assert run.returncode == 0, run.stdout + run.stderr
    saved = json.loads((tmp_path / "gpu.json").read_text())
    names = [case.title for case in gpu_rows.cases(20_000)]
    assert [row["name"] for row in saved["suites"]["gpu"]] == names
    assert saved["failures"] == {}
    assert saved["tests"] == dict.fromkeys(["cupy", "torch", "jax"], "passed")
    assert all(target.title in run.stdout for target in gpu_targets.ALL)
    assert "not known" not in run.stdout


@pytest.mark.parametrize(
    ("ratios", "ending"),
    [
        ([4, 3], "| 3x | 3x | 4x | 2 of 2 | met |"),
        ([4, 2.5], "| 3x | 2.5x | 4x | 2 of 2 | **missed** |"),
        ([4], "| 3x | 4x | 4x | 1 of 2 | not known |"),
        ([], "| 3x |  |  | 0 of 2 | not known |"),
    ],
)
def test_a_target_is_met_only_if_all_its_rows_meet_it(ratios, ending):
    results = [{"name": name, "ratio": ratio} for name, ratio in zip("ab", ratios, strict=False)]
    table = gpu_targets.table(dict.fromkeys("ab", gpu_targets.TORCH_ISIN), results)
    assert f"{gpu_targets.TORCH_ISIN.title} {ending}" in table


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
