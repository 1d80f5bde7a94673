"""A column contains its own items, whatever its dtype and library."""

import gc
import pickle

import numpy as np
import pytest

import arrayset as aset
from tests.support.columns import HOLDERS, KINDS, column, holders_of, pa, pl

CASES = [(kind, holder) for kind in KINDS for holder in holders_of(kind)]


def draw(rng, kind, count, nulls):
    choices = [*range(len(KINDS[kind][1]))] + [None] * nulls
    return [choices[i] for i in rng.integers(len(choices), size=count)]


def positions(codes, others, nulls_match):
    def position(code):
        return others.index(code) if code in others and (nulls_match or code is not None) else -1

    return list(map(position, codes))


def check(kind, holder, other_holder, codes, other_codes):
    c, other = column(kind, holder, codes), column(kind, other_holder, other_codes)
    pool = KINDS[kind][1]
    present = [code is not None for code in codes]
    items = [None if code is None else pool[code] for code in other_codes]

    assert aset.isnan(c).tolist() == [not flag for flag in present]
    assert aset.isin(c, c).tolist() == present
    if kind != "nanoseconds" or "polars" not in holder:  # its lists drop them
        assert aset.isin(c, list(c))[present].all()
    assert aset.index_of(c, items).tolist() == positions(codes, other_codes, True)
    assert aset.index_of(items, c).tolist() == positions(other_codes, codes, True)
    for equal_nan in (False, True):
        expected = positions(codes, other_codes, equal_nan)
        assert aset.index_of(c, other, equal_nan=equal_nan).tolist() == expected
        lookup = pickle.loads(pickle.dumps(aset.Lookup(other, equal_nan=equal_nan)))
        assert lookup.index_of(c).tolist() == expected
    assert lookup.index_of(items).tolist() == positions(other_codes, other_codes, True)

    order = sorted(set(codes), key=lambda code: len(pool) if code is None else code)
    values, inverse = aset.unique(c, return_inverse=True)
    assert inverse.tolist() == list(map(order.index, codes))
    assert aset.index_of(c, values, equal_nan=True).tolist() == inverse.tolist()
    assert aset.isin(c, aset.unique(c))[present].all()
    assert aset.duplicated(c).tolist() == [code in codes[:i] for i, code in enumerate(codes)]
    assert aset.nunique(c, equal_nan=False) == len(set(codes) - {None}) + codes.count(None)

    first, second = set(codes), set(other_codes)
    assert len(aset.union1d(c, other)) == len(aset.union1d(c, items)) == len(first | second)
    assert len(aset.intersect1d(c, other)) == len(first & second - {None})
    assert len(aset.setdiff1d(c, items)) == len(first - second)
    assert len(aset.setxor1d(c, other, equal_nan=True)) == len(first ^ second)


@pytest.mark.parametrize(("kind", "holder"), CASES)
def test_a_column_contains_its_own_items(kind, holder):
    rng = np.random.default_rng(CASES.index((kind, holder)))
    for counts, nulls in (((11, 4), 0), ((12, 5), 1), ((3, 19), 2)):
        codes, other_codes = (draw(rng, kind, count, nulls) for count in counts)
        check(kind, holder, rng.choice(holders_of(kind)), codes, other_codes)


@pytest.mark.parametrize(("kind", "holder"), CASES)
def test_columns_that_are_empty_or_all_null(kind, holder):
    full = column(kind, holder, [0, 1])
    for codes in ([], [None, None]):
        c = column(kind, holder, codes)
        assert aset.isin(c, full).tolist() == [False] * len(codes)
        assert aset.isin(full, c, equal_nan=True).tolist() == [False, False]
        assert aset.isin(c, [None]).all()
        assert len(aset.unique(c)) == aset.nunique(c) == len(set(codes))


@pytest.mark.parametrize("kind", ["large string", "large ids", "zoned us", "int16"])
@pytest.mark.parametrize("holder", ["arrow chunks", "arrow dictionaries", "polars slice", "pandas"])
def test_large_columns(kind, holder):
    count = len(KINDS[kind][1])
    pattern = [*range(count), None]
    picks = np.random.default_rng(0).integers(count + 1, size=140_000)
    array = column(kind, "arrow", pattern).take(picks)
    c, few = HOLDERS[holder](array), column(kind, "arrow", [None, 2, 0])
    expected = np.array(positions(pattern, [None, 2, 0], True))[picks]
    assert np.array_equal(aset.index_of(c, few, equal_nan=True), expected)
    assert np.array_equal(aset.isin(c, few), expected > 0)
    assert aset.index_of(few, c).tolist() == [-1, (picks == 2).argmax(), (picks == 0).argmax()]
    assert np.array_equal(aset.unique(c, return_inverse=True)[1], picks)
    assert np.array_equal(aset.duplicated(c), aset.duplicated(picks))


def test_many_strings_of_many_lengths():
    rng = np.random.default_rng(1)
    lengths = rng.choice([0, 1, 7, 8, 12, 13, 30, 31, 32, 250, 900], 6_000, p=[0.098] * 10 + [0.02])
    pool = ["".join(rng.choice(["a", "b"], 10))[:n].rjust(n, "a") for n in lengths]
    elements, members = [pool[i] for i in rng.integers(6_000, size=70_000)], pool[:2_000]
    wanted = set(members)
    for held in (pa.array, pl.Series):
        assert aset.isin(held(elements), held(members)).tolist() == [e in wanted for e in elements]
        assert aset.unique(held(elements)).tolist() == sorted(set(elements))
        assert aset.nunique(held(elements)) == len(set(elements))


def test_exported_memory_outlives_the_export():
    lookup = aset.Lookup(pl.Series(["b", "a", None], dtype=pl.Categorical))
    gc.collect()
    litter = [pl.Series(["x", "y", None], dtype=pl.Categorical).to_arrow() for _ in range(50)]
    assert lookup.index_of(["a", "x", "b", None]).tolist() == [1, -1, 0, 2]
    assert len(litter) == 50
