"""Ctrl-C during a `remap` that overwrites its own input leaves all old or all new values."""

import signal

import numpy as np
import pytest

import arrayset as aset
from arrayset._backends import NUMPY, Backend, NumpyBackend

COUNT = 4 * NUMPY.block
OLD = np.arange(COUNT) % 501
NEW = np.where(OLD < 500, OLD + 10, 500)
MAPPING = {key: key + 10 for key in range(500)}


@pytest.fixture
def ctrl_c():
    """Return what presses Ctrl-C, which raises whatever handler the test runner has."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def ctrl_c_between_blocks(ctrl_c, monkeypatch):
    """Press Ctrl-C once, after the first block of a result has been written."""

    def each(self, function, blocks):
        results = []
        for block in blocks:
            results.append(function(block))
            if function.__name__ == "fill" and len(results) == 1 and len(blocks) > 1:
                ctrl_c()
        return results

    monkeypatch.setattr(NumpyBackend, "each", each)


def remap_onto_x(array):
    aset.remap(array, MAPPING, default=500, out=array)


def remap_onto_a_view_of_x(array):
    aset.remap(array, MAPPING, default=array, out=array[:])


def remap_onto_the_default(array):
    aset.remap(OLD, MAPPING, default=array, out=array)


def remap_onto_reversed_x(array):
    aset.remap(array[::-1], MAPPING, default=500, out=array[::-1])


@pytest.mark.usefixtures("ctrl_c_between_blocks")
@pytest.mark.parametrize("dtype", ["<i8", ">i4"])
@pytest.mark.parametrize(
    "remap", [remap_onto_x, remap_onto_a_view_of_x, remap_onto_the_default, remap_onto_reversed_x]
)
def test_blocks_written_over_an_input(remap, dtype):
    array = OLD.astype(dtype)
    with pytest.raises(KeyboardInterrupt):
        remap(array)
    assert np.array_equal(array, NEW) or np.array_equal(array, OLD)


@pytest.mark.backends("numpy", "torch")
def test_a_result_copied_over_an_overlapping_input(lib, ctrl_c, monkeypatch):
    def write_in_two_steps(self, out, values):  # as masked arrays do
        out[:2] = values[:2]
        ctrl_c()
        out[2:] = values[2:]

    monkeypatch.setattr(Backend, "write", write_in_two_steps)
    array = lib.array([0, 1, 0, 1, 0])
    with pytest.raises(KeyboardInterrupt):
        aset.remap(array[1:], MAPPING, out=array[:-1])
    assert lib.fetch(array).tolist() == [11, 10, 11, 10, 0]


@pytest.mark.usefixtures("ctrl_c_between_blocks")
def test_ctrl_c_does_not_wait_where_no_input_is_overwritten():
    out = np.full(COUNT, -1)
    with pytest.raises(KeyboardInterrupt):
        aset.remap(OLD, MAPPING, default=500, out=out)
    assert out[-1] == -1
