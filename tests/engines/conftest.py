import pytest

import arrayset as aset
from tests.support import shrinking


@pytest.fixture
def use_engine():
    """Sets the engine for one test, or skips the test if that needs Numba and there is none."""

    def use(name):
        if name == "compiled":
            pytest.importorskip("numba")
        aset.set_engine(name)

    before = aset.get_engine()
    yield use
    aset.set_engine(before)


@pytest.fixture
def shrunk(monkeypatch, threads):
    """Tiny blocks and thresholds, on three threads."""
    shrinking.shrink(monkeypatch)
    threads(3)
