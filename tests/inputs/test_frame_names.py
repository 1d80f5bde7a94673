"""Frames pair by position, unless their names make that ambiguous."""

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import F, T
from tests.support.columns import pd, pl

pa = pytest.importorskip("pyarrow")
EDGES = {"src": [1, 2, 3], "dst": [2, 1, 4]}
MIXED = {"src": [1, 2, 3], "dst": [2.0, 1.0, 4.5]}
PAIRWISE = [aset.isin, aset.index_of, aset.join, aset.union1d, aset.setdiff1d, aset.issubset]


def swapped(columns):
    return dict(reversed(columns.items()))


def multi_index(columns):
    return pd.MultiIndex.from_frame(pd.DataFrame(columns))


def records(columns):
    return np.rec.fromarrays(list(columns.values()), names=list(columns))


def struct(columns):
    return pa.StructArray.from_arrays(list(columns.values()), list(columns))


def lazy(columns):
    return pytest.importorskip("dask.dataframe").from_pandas(pd.DataFrame(columns), 2)


FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]


@pytest.mark.parametrize("data", [EDGES, MIXED])
@pytest.mark.parametrize("first", [*FRAMES, multi_index, records, struct, lazy])
@pytest.mark.parametrize("second", [*FRAMES, multi_index])
def test_names_in_different_places_are_refused(data, first, second):
    x, y = first(data), second(swapped(data))
    remedies = r"'(src|dst)' stands in different places.*reorder.*pass columns\("
    for function in PAIRWISE:
        for operands in ((x, y), (y, x)):
            with pytest.raises(ValueError, match=remedies):
                function(*operands, axis=0)
    with pytest.raises(ValueError, match=remedies):
        aset.remap(x, y, [1, 2, 3], default=0, axis=0)
    for kind in (aset.Lookup, aset.GrowingLookup):
        with pytest.raises(ValueError, match=remedies):
            kind(y, axis=0).contains(x)


def test_the_remedies():
    edges = pd.DataFrame(EDGES)
    back = edges[["dst", "src"]]
    with pytest.raises(ValueError, match=r"test_elements\[\['src', 'dst'\]\].*columns\(test_el"):
        aset.isin(edges, back, axis=0)
    assert aset.isin(edges, back[["src", "dst"]], axis=0).all()
    assert aset.isin(edges, aset.columns(back), axis=0).tolist() == [T, T, F]
    with pytest.raises(ValueError, match=r"reorder_levels\(\['src', 'dst'\]\)"):
        aset.isin(multi_index(EDGES), multi_index(back))
    assert aset.isin(multi_index(EDGES), aset.columns(multi_index(back).to_frame())).sum() == 2
    with pytest.raises(ValueError, match="different places"):
        aset.intersect_many([edges, edges.to_numpy(), back], axis=0)


def test_a_growing_lookup_keeps_its_names_among_many_sets():
    edges = pd.DataFrame(EDGES)
    back = aset.GrowingLookup(edges[["dst", "src"]], axis=0)
    for arrays in ([edges, back], [edges, edges, back]):
        with pytest.raises(ValueError, match="different places"):
            aset.union_many(arrays, axis=0)


def test_other_names_pair_by_position():
    edges = pd.DataFrame(EDGES)
    unnamed = pd.DataFrame(edges.to_numpy())
    assert aset.isin(unnamed, unnamed[[1, 0]], axis=0).tolist() == [T, T, F]
    assert aset.isin(edges, edges.rename(columns={"dst": "to"}), axis=0).all()
    assert aset.isin(edges, records(EDGES), axis=0).all()
    assert aset.isin(multi_index(EDGES), multi_index(EDGES).set_names([None, None])).all()
    assert aset.isin(edges, edges[["dst", "src"]]).all()  # cells have no place


def test_records_and_astropy_tables_match_by_name():
    table = pytest.importorskip("astropy.table").Table
    for make in (records, table):
        assert aset.isin(make(EDGES), make(swapped(EDGES))).all()
        assert aset.duplicated(make(EDGES)).tolist() == [F, F, F]
    assert aset.isin(table(EDGES), pd.DataFrame(EDGES), axis=0).all()
    with pytest.raises(ValueError, match="different places"):
        aset.isin(table(EDGES), pd.DataFrame(swapped(EDGES)), axis=0)


@pytest.mark.parametrize("make", [*FRAMES, lazy])
def test_join_and_duplicated_need_an_axis(make):
    frame = make(EDGES)
    for call in (
        lambda: aset.duplicated(frame),
        lambda: aset.join(frame, [1]),
        lambda: aset.join([1], frame),
        lambda: aset.join([1], aset.Lookup(frame)),
    ):
        with pytest.raises(ValueError, match=r"axis=0.*\.to_numpy\(\)"):
            call()
    assert np.asarray(aset.duplicated(frame, axis=0)).tolist() == [F, F, F]
    assert np.asarray(aset.duplicated(make({"a": [1, 1]}))).tolist() == [[F], [T]]
    assert int(aset.nunique(frame)) == 4


@pytest.mark.parametrize("make", [*FRAMES, lazy])
def test_columns_of_a_frame(make):
    keys = aset.columns(make(MIXED))
    assert np.asarray(aset.isin(keys, [(3, 4.5), (1, 1)])).tolist() == [F, F, T]
    assert np.asarray(aset.isin(keys, make(MIXED))).all()


def test_nulls_in_the_object_columns_of_a_frame():
    frame = pd.DataFrame({"a": ["x", None, pd.NA], "b": ["y", "y", "y"]}, dtype=object)
    assert aset.isnan(frame).tolist() == [[F, F], [T, F], [T, F]]
    assert aset.isin(frame, frame).tolist() == [[T, T], [F, T], [F, T]]
    assert aset.nunique(frame) == 3
