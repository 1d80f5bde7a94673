"""The manual's examples agree with their hand-written twins."""

import runpy
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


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
