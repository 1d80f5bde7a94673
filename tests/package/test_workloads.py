"""The benchmark's workloads agree with their hand-written twins."""

from importlib import import_module

import numpy as np
import pytest

from benchmarks import workloads


@pytest.mark.backends("numpy", "torch", "jax64", "cupy-on-cpu", "cupy", "torch-cuda")
@pytest.mark.parametrize("name", workloads.NAMES)
def test_workload(lib, name):
    for package in ("skimage", "sklearn", "networkx"):
        pytest.importorskip(package)
    workload = import_module(f"{workloads.__name__}.{name}")
    arrays = workload.load()
    with lib.scope():
        found = workload.with_arrayset(*map(lib.send, arrays))
    expected = workload.by_hand(*arrays)
    pairs = zip(found, expected, strict=True) if isinstance(found, tuple) else [(found, expected)]
    for result, wanted in pairs:
        assert type(result) is type(lib.array([0]))
        np.testing.assert_allclose(lib.fetch(result), wanted, rtol=0, atol=1e-6)
