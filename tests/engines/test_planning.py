"""The planner, and the algorithms' worst cases."""

import numpy as np
import pytest

import arrayset as aset
from arrayset._backends import NUMPY
from arrayset._core.probes import hash as hashing
from arrayset._core.probes import hashed_rows
from arrayset._core.probes.common import Probe
from arrayset._plan import Facts
from arrayset._plan.membership import choose
from tests.support import oracle

SPARSE = np.arange(200_000, dtype=np.int64) * 2**32
KIND_OF_PROBE = {
    "Comparison": "compare",
    "Intervals": "search",
    "WordTable": "hash",
    "OwnSlots": "hash",
    "Buckets": "hash",
}


def probe_classes(base):
    return [found for kind in base.__subclasses__() for found in (kind, *probe_classes(kind))]


@pytest.mark.parametrize(
    ("elements", "members", "expected"),
    [
        (SPARSE[:100], SPARSE[:10], "compare"),
        (SPARSE, SPARSE[:3], "compare"),
        (SPARSE[:3], SPARSE, "compare"),
        (SPARSE[:300], SPARSE[:300], "search"),
        (SPARSE, np.arange(1000), "table"),
        (SPARSE, SPARSE[:1000], "hash"),
        (SPARSE[:1000], SPARSE, "hash"),
        (np.arange(1000), SPARSE, "table"),
        (np.arange(20), SPARSE, "hash"),
        (np.arange(20_000) * 70, SPARSE, "table"),
        (np.arange(20_000) * 90, SPARSE, "hash"),
        (np.arange(9, dtype="int8"), SPARSE.astype("int8"), "table"),
    ],
)
def test_choices(use_engine, elements, members, expected):
    use_engine("numpy")
    plan = aset.explain(elements, members)
    assert plan.kind == expected
    assert plan.reason


@pytest.mark.parametrize("engine", ["numpy", "compiled", "portable"])
@pytest.mark.parametrize("count", [20, 5_000, 100_000])
@pytest.mark.parametrize("held", [np.asarray, list, aset.Lookup])
def test_the_plan_is_what_runs(use_engine, monkeypatch, engine, count, held):
    use_engine(engine)
    x, members, ran = SPARSE[:count], held((np.arange(50, dtype=np.int64) * 2**40).tolist()), set()
    for probe in probe_classes(Probe):
        for name in {"find", "find_into"} & set(vars(probe)):
            method = getattr(probe, name)
            monkeypatch.setattr(probe, name, lambda *a, m=method: ran.add(type(a[0])) or m(*a))
    plan = aset.explain(x, members)
    assert not ran
    aset.isin(x, members)
    assert {KIND_OF_PROBE[probe.__name__] for probe in ran} == {plan.kind}
    assert {"compiled" in probe.__module__ for probe in ran} == {plan.engine == "compiled"}


def test_a_forced_kind_is_reported(lib, kind):
    assert aset.explain(lib.array([1, 2]), [2], kind=kind).kind == (kind or "compare")


@pytest.mark.parametrize(("profile", "members"), [("fixed", 10**7), ("device", 1000), ("host", 2)])
def test_the_range_is_read_only_if_it_can_decide(profile, members):
    facts = Facts(profile, 10**6, members, 64, positions=False)
    assert choose(facts, None, span=pytest.fail).kind in ("compare", "search")


def colliding(multiplier, count):
    """Keys whose products with `multiplier` are 0, 1, 2, ...: all in one slot."""
    inverse = pow(multiplier, -1, 2**64)
    return np.array([i * inverse % 2**64 for i in range(count)], "u8").view("i8")


@pytest.mark.needs("scatter", "int64")
@pytest.mark.parametrize("constants", ["as shipped", "all defeated"])
def test_keys_chosen_to_collide(lib, constants, monkeypatch):
    if constants == "all defeated":
        monkeypatch.setattr(hashing, "MULTIPLIERS", hashing.MULTIPLIERS[:1] * 3)
    pool = np.concatenate([colliding(m, 3_000) for m in hashing.MULTIPLIERS] + [SPARSE[:9_000]])
    rng = np.random.default_rng(0)
    elements, members = rng.choice(pool, 30_000), rng.choice(pool, 20_000)
    expected = oracle.index_of(elements.tolist(), members.tolist())
    x, y = lib.array(elements, "int64"), lib.array(members, "int64")
    lib.check_flags(aset.isin(x, y, kind="hash"), [position >= 0 for position in expected])
    lib.check_indices(aset.index_of(x, y), expected)


def test_the_mark_is_an_ordinary_value():
    elements = np.append(SPARSE, hashing._KEY_MARK)
    assert aset.isin(elements, elements[::-2], kind="hash")[-1]
    assert aset.isin(elements, elements[-1:], kind="hash").nonzero()[0].tolist() == [len(SPARSE)]
    assert not aset.isin(elements, SPARSE, kind="hash")[-1]


@pytest.mark.parametrize("heeded", [(0, 0), (1, 0), (1, 1)])
def test_a_row_hash_is_never_trusted(monkeypatch, heeded):
    salt = hashed_rows.column_salt
    monkeypatch.setattr(hashed_rows, "column_salt", lambda width: salt(width) * np.c_[list(heeded)])
    rows = np.array([[1, 1], [1, 2], [2, 1]]) << 40  # too wide to pack
    assert aset.index_of(rows, rows[[2, 0]], axis=0).tolist() == [1, -1, 0]
    assert aset.index_of(rows, rows[::-1], axis=0).tolist() == [2, 1, 0]


@pytest.mark.needs("scatter", "int64")
def test_rows_that_all_collide(lib, monkeypatch):
    monkeypatch.setattr(hashed_rows, "column_salt", lambda width: np.zeros((width, 1), "int64"))
    elements, members = np.random.default_rng(0).integers(-20, 20, (2, 40_000, 3)) << 40
    expected = oracle.index_of(*(list(map(tuple, side.tolist())) for side in (elements, members)))
    x, y = lib.array(elements, "int64"), lib.array(members, "int64")
    lib.check_flags(aset.isin(x, y, axis=0, kind="hash"), [place >= 0 for place in expected])
    lib.check_indices(aset.Lookup(y, axis=0).index_of(x), expected)


def test_rows_that_differ_only_in_signs():
    x = np.random.default_rng(0).choice([-1.0, 1.0], (300_000, 32))
    assert aset.isin(x, x, axis=0).all()
    hashes = hashed_rows.hash_columns(NUMPY, x.view("int64").T, hashed_rows.column_salt(32))
    assert len(set(hashes.tolist())) == len(set(map(bytes, x)))
