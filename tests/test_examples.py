"""The manual's examples agree with their hand-written twins, and the GPU script still runs."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.backends("numpy", "torch", "jax64", "cupy-on-cpu", "cupy", "torch-cuda")
@pytest.mark.parametrize(
    "path", sorted((ROOT / "docs/examples").glob("*.py")), ids=lambda p: p.stem
)
def test_example(lib, path):
    for package in ("skimage", "sklearn", "networkx"):
        pytest.importorskip(package)
    example = runpy.run_path(str(path))
    arrays = example["load"]()
    with lib.scope():
        found = example["with_arrayset"](*map(lib.send, arrays))
    expected = example["by_hand"](*arrays)
    pairs = zip(found, expected, strict=True) if isinstance(found, tuple) else [(found, expected)]
    for result, wanted in pairs:
        assert type(result) is type(lib.array([0]))
        np.testing.assert_allclose(lib.fetch(result), wanted, rtol=0, atol=1e-6)


def gpu_script(*options):
    command = [sys.executable, "-m", "benchmarks.gpu", *options]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_the_gpu_script_in_cpu_mode(tmp_path):
    pytest.importorskip("torch")
    run = gpu_script("--cpu", "--json", tmp_path / "gpu.json")
    assert run.returncode == 0, run.stdout + run.stderr
    assert len(json.loads((tmp_path / "gpu.json").read_text())["suites"]["gpu"]) == 15


def test_the_gpu_script_without_a_gpu():
    if pytest.importorskip("torch").cuda.is_available():
        pytest.skip("there is a GPU")
    run = gpu_script()
    assert run.returncode
    assert "no CUDA device" in run.stderr
