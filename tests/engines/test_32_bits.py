"""NumPy where `intp` has 32 bits, as far as a 64-bit machine can stand in for it."""

import numpy as np
import pytest

import arrayset as aset
from arrayset._backends import NUMPY
from arrayset._backends.numpy import Numpy32Backend
from tests.support import oracle
from tests.support.checks import check_every_function


class Simulated(Numpy32Backend):
    """Gives the positions that NumPy finds in 32 bits, as they come there."""

    def nonzero(self, mask):
        return super().nonzero(mask).astype(np.int32)

    def searchsorted(self, ordered, words):
        return super().searchsorted(ordered, words).astype(np.int32)

    def first_true(self, mask):
        return super().first_true(mask).astype(np.int32)


class TakesOnlyInt32(np.ndarray):
    """Casts indices as a 32-bit NumPy 2.0 does."""

    def take(self, indices, *arguments, **options):
        return np.asarray(self).take(
            indices.astype(np.int32, casting="safe"), *arguments, **options
        )


@pytest.fixture
def narrow(monkeypatch):
    monkeypatch.setattr(NUMPY, "__class__", Simulated)


@pytest.mark.usefixtures("narrow", "shrunk")
@pytest.mark.parametrize("engine", ["portable", "numpy"])
@pytest.mark.parametrize("step", [1, 2**33 + 1, 2**55])
@pytest.mark.parametrize("run_length", [1, 100])
def test_positions_of_32_bits_among_words_of_64(use_engine, engine, step, run_length):
    use_engine(engine)
    rng = np.random.default_rng(0)
    x = (rng.integers(-200, 200, 2_500 // run_length) * step + 2**40).repeat(run_length)
    y = np.sort(rng.choice(x, 60) + rng.integers(0, 2, 60))
    check_every_function(x, y, x.tolist(), y.tolist())
    expected = oracle.index_of(x[:5].tolist(), y.tolist())
    found = aset.index_of(x[:5], y, assume_sorted=True, missing=2**40)
    assert found.tolist() == [place if place >= 0 else 2**40 for place in expected]


@pytest.mark.usefixtures("narrow")
@pytest.mark.parametrize("method", ["take", "take_over", "take_or_last", "take_or_any"])
def test_taking_by_indices_of_64_bits(method):
    x = np.array([10, 20, 30], np.int64).view(TakesOnlyInt32)
    assert getattr(NUMPY, method)(x, np.array([2, 0], np.int64)).tolist() == [30, 10]


def test_repeating_by_counts_that_intp_cannot_always_hold():
    assert NUMPY.repeat(np.array([7, 8]), np.array([1, 2], np.uint64)).tolist() == [7, 8, 8]


@pytest.mark.usefixtures("narrow")
def test_results_beyond_the_address_space():
    x = np.zeros(12_000, np.int8)
    with pytest.raises(MemoryError, match="144,000,000 pairs"):
        aset.join(x, x)
    with pytest.raises(MemoryError, match="1,099,511,627,776 elements"):
        aset.unique(x, size=2**40)
