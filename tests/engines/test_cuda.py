"""Each of CuPy's kernels equals the portable code that defines it, on every real dtype."""

from itertools import product

import numpy as np
import pytest

from arrayset._backends import NUMPY, backend_of
from arrayset._core import Engine, Question
from arrayset._core.probes import hash as hashing
from arrayset._dtypes import Number
from arrayset._engines import engine_for
from arrayset._keys import Coding, Keys, Stream, nan_mask, numbers
from tests.support import values

pytestmark = pytest.mark.backends("cupy-on-cpu", "cupy")


@pytest.fixture
def engine(lib, dtype):
    if "complex" in dtype:
        pytest.skip("complex numbers are rows of real ones")
    with lib.scope():
        yield engine_for(backend_of({"x": lib.array([0])}))


def notable_and_random(dtype):
    """Notable values, their neighbours, small integers and random bit patterns."""
    notable = np.array(values.pool(dtype), dtype)
    if dtype == "bool":
        return notable
    rng, bits = np.random.default_rng(0), f"i{notable.itemsize}"
    near = [(notable.view(bits) + step).view(dtype) for step in (-1, 1)]
    patterns = np.frombuffer(rng.bytes(3_000 * notable.itemsize), dtype)
    short = (patterns.view(bits) & -1 << notable.itemsize * 6).view(dtype)  # few digits
    return np.concatenate([notable, *near, patterns, short, np.arange(-99, 99).astype(dtype)])


def portable_keys(x, coding):
    source, target, ordered, merge_nans, strike_nans = coding
    with np.errstate(all="ignore"):
        y, valid = numbers.convert(NUMPY, x, source, target)
    valid = np.ones(len(x), bool) if valid is None else valid
    nans = nan_mask(NUMPY, y, target)
    nans = np.zeros(len(x), bool) if nans is None else nans
    words = numbers.words(NUMPY, y, target, ordered=ordered, merge_nans=merge_nans)
    # A cast does not promise to keep a NaN's payload.
    defined = valid & (merge_nans or source is target or ~nans)
    return words, valid & ~(nans & strike_nans), defined


def test_encode(lib, dtype, engine):
    host = notable_and_random(dtype)
    x, source = lib.send(host), Number[dtype]
    for target in (Number[name] for name in lib.dtypes if "complex" not in name):
        flags = product([False, True], repeat=3) if target is source else [(False, True, False)]
        for coding in (Coding(source, target, *flag) for flag in flags):
            words, valid = engine.encode(x, coding)
            expected, exact, defined = portable_keys(host, coding)
            assert words.dtype == expected.dtype
            assert exact.all() if valid is None else np.array_equal(lib.fetch(valid), exact), coding
            assert np.array_equal(lib.fetch(words)[defined], expected[defined]), coding


def test_decode_and_run_starts(lib, dtype, engine):
    host, number = notable_and_random(dtype), Number[dtype]
    words = np.sort(portable_keys(host, Coding(number, number, True, True))[0])
    for x in (host, host[::-1].copy()):
        expected = Engine(NUMPY).decode(words, x, number)
        assert (
            lib.fetch(engine.decode(lib.send(words), lib.send(x), number)).tobytes()
            == expected.tobytes()
        )
    assert np.array_equal(lib.fetch(engine.run_starts(lib.send(words))), NUMPY.run_starts(words))
    lone = int(words[-1])
    expected = NUMPY.run_starts(words) | (words == lone)
    assert np.array_equal(lib.fetch(engine.run_starts(lib.send(words), lone)), expected)


QUESTIONS = [Question(), Question(invert=True), Question(True), Question(True, missing=2**40)]


@pytest.mark.parametrize("how", ["compare", "table", "search", "hash", "hash, defeated"])
def test_probe(lib, dtype, engine, how, monkeypatch):
    number, rng = Number[dtype], np.random.default_rng(0)
    coding, host = Coding(number, number, merge_nans=True), notable_and_random(dtype)
    if number.bits >= 32:
        host = np.append(host, np.array([hashing._KEY_MARK], number.signed.name).view(dtype))
    words = portable_keys(host, coding)[0]
    pool = words[abs(words.astype(float)) < 2**14] if how == "table" else words
    members = np.append(rng.choice(pool, 40 if how == "compare" else 3_000), pool[-1])
    if how == "hash, defeated":
        monkeypatch.setattr(hashing, "MULTIPLIERS", (0, 0, 0))
    masks = [None, rng.random(len(members)) < 0.7, np.zeros(len(members), bool)]
    for question, valid in product(QUESTIONS, masks):
        keys = Keys(lib.send(members), None if valid is None else lib.send(valid))
        kind, b = how.split(",")[0], engine.b
        index = engine.index(keys, 1, kind, positions=question.positions)
        fused = engine.ask(index, Stream(b, lib.send(host), host.shape, coding=coding), question)
        index = Engine(b).index(keys, 1, kind, positions=question.positions)
        portable = Engine(b).ask(index, Stream.of(b, Keys(lib.send(words))), question)
        assert fused.is_one_kernel()
        found, expected = lib.fetch(fused.run()), lib.fetch(portable.run())
        assert found.dtype == expected.dtype
        assert np.array_equal(found, expected), (question, valid)
