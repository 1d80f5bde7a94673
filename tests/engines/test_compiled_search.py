"""The loops of nearest: equal to their definitions, and safe whatever they are given."""

import numpy as np
import pytest

import arrayset as aset
from arrayset._backends import NUMPY
from arrayset._core import Engine
from arrayset._core.neighbours import Contest
from arrayset._core.search import Ranges
from arrayset._engines import host_engine

pytest.importorskip("numba", exc_type=ImportError)

DEFINITION = Engine(NUMPY)
LIMITS = [-(2**63), 2**63 - 1]


@pytest.fixture(autouse=True)
def _compiled(use_engine):
    use_engine("compiled")


@pytest.mark.parametrize("members", [1, 2, 3, 64, 1_000])
def test_search_equals_the_definition(members):
    rng = np.random.default_rng(members)
    ordered = np.sort(rng.choice(np.append(rng.integers(-500, 500, members), LIMITS), members))
    words = np.append(LIMITS, rng.integers(-600, 600, 8_300))
    partly_sorted = np.append(np.sort(words[:5_000]), words[5_000:])
    for all_words in (words, np.sort(words), partly_sorted, np.sort(words)[::-1]):
        for count in (0, 1, 64, 65, 4_096, 4_097, len(words)):  # around a batch and a stretch
            some = all_words[:count]
            ranges = Ranges(*np.sort(rng.integers(0, members + 1, (2, count)), axis=0))
            for within in (None, ranges):
                found = host_engine().search(ordered, some, within)
                np.testing.assert_array_equal(found, DEFINITION.search(ordered, some, within))


def test_no_disorder_sends_a_search_astray():
    rng = np.random.default_rng(0)
    disordered, words = rng.integers(0, 99, 50), np.sort(rng.integers(0, 99, 5_000))
    for within in (None, Ranges(*rng.choice([*LIMITS, -1, 0, 7, 50, 51], (2, 5_000)))):
        places = host_engine().search(disordered, words, within)
        assert 0 <= places.min() <= places.max() <= 50
    found = aset.nearest(words / 2, np.append(disordered, np.nan), assume_sorted=True)
    assert 0 <= found.min() <= found.max() < 50


@pytest.mark.parametrize(
    "pool", [[*LIMITS, -3, -1, 0, 1, 2], [-np.inf, np.inf, np.nan, -1e308, 1e308, 1e20, 0, 1, 2]]
)
def test_closer_equals_the_definition(pool):
    rng = np.random.default_rng(0)
    values, positions = rng.choice(pool, 21), np.append(rng.permutation(20), -1)
    contest = Contest(rng.choice(pool, 2_000), *rng.integers(-1, 21, (2, 2_000)))
    with np.errstate(all="ignore"):
        expected = DEFINITION.closer(values, positions, contest)
    np.testing.assert_equal(host_engine().closer(values, positions, contest), expected)
