"""Text that is stored as bytes or padded compares as its container has it."""

import io
import pickle

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import F, T, objects
from tests.support.columns import pd, pl

tables = pytest.importorskip("astropy.table")
fits = pytest.importorskip("astropy.io.fits")
pytestmark = pytest.mark.filterwarnings("ignore:.*chararray:DeprecationWarning")


def as_file():
    file = io.BytesIO()
    z = np.ma.array([1, 2, 0.3], mask=[T, T, F])
    counts = np.array([1, 65535, 2], "u2")
    tables.Table({"n": counts, "z": z, "name": ["a", "bb", "a"], "ok": [T, F, T]}).write(
        file, format="fits"
    )
    file.seek(0)
    return file


def lazy(array):
    return pytest.importorskip("dask.array").from_array(array, 1)


def test_a_fits_table_keeps_its_rows():
    table = tables.Table.read(as_file(), format="fits")
    assert aset.nunique(table) == 3
    assert len(table[~aset.duplicated(table)]) == 3
    assert aset.isin(table["name"], list(table["name"])).all()
    assert aset.isin(table, table[0]).data.tolist() == [T, F, F]
    for name in ("a", b"a"):
        assert aset.isin(table, [(2, 0.3, name, T)]).data.tolist() == [F, F, T]
    assert aset.isin(table["n", "name"], aset.columns([65535], ["bb"])).tolist() == [F, T, F]
    as_text = tables.Table({"name": ["bb"], "n": [65535]})
    assert aset.isin(table["n", "name"], as_text).tolist() == [F, T, F]


def test_the_records_of_a_fits_file_are_their_values():
    data = fits.getdata(as_file())
    assert aset.isin(data, [(2, 0.3, "a ", T)]).tolist() == [F, F, T]
    assert aset.isin(data, list(data), equal_nan=True).all()
    distinct = aset.unique(data)
    assert type(distinct) is type(data)
    assert distinct["n"].tolist() == [1, 2, 65535]
    assert distinct["ok"].tolist() == [T, T, F]
    assert aset.Lookup(data).contains([(2, 0.3, "a", T)]).tolist() == [T]


@pytest.mark.parametrize(
    "make",
    [
        list,
        np.array,
        pd.Series,
        pl.Series,
        lambda x: objects(*x),
        lambda x: lazy(np.array(x)),
        lambda x: lazy(objects(*x)),
    ],
)
def test_a_column_of_bytes_is_bytes_beside_bytes_and_text_beside_text(make):
    column = tables.Column([b"a", "é".encode(), b"\xff", b"\xfe"])
    for other in (["é", "z"], ["é".encode(), b"z"]):
        assert np.asarray(aset.isin(column, make(other))).tolist() == [F, T, F, F]
        assert np.asarray(aset.index_of(make(other), column)).tolist() == [1, -1]
        assert len(np.asarray(aset.union1d(column, make(other)))) == 5


def test_bytes_and_text_in_one_list():
    assert aset.isin(tables.Column([b"a", b"b", b"c"]), ["a", b"b"]).tolist() == [T, T, F]
    assert aset.unique(tables.Column([b"a"])).dtype == "S1"
    assert not aset.isin(np.array([b"a"]), ["a"]).any()


@pytest.mark.parametrize("kind", [aset.Lookup, aset.GrowingLookup])
def test_lookups_of_stored_text(kind):
    lookup = kind(tables.Column([b"a", b"b"]))
    for held in (lookup, pickle.loads(pickle.dumps(lookup))):
        for query in (objects("b"), objects(b"b"), ["b"], [b"b"], np.array(["b"])):
            assert held.index_of(query).tolist() == [1]
    for keys in (["a", "b"], [b"a", b"b"]):
        assert kind(keys).index_of(tables.Column([b"b"])).tolist() == [1]
    padded = kind(["a ", "b"])
    assert padded.contains(np.array(["a"])).tolist() == [F]
    assert padded.contains(np.char.array(["a"])).tolist() == [T]
    assert kind(np.char.array(["a "])).contains(["a", "a  "]).all()


@pytest.mark.parametrize("text", [str, str.encode])
def test_a_chararray_ignores_whitespace_at_the_end(text):
    padded = np.char.array(list(map(text, ["a ", "a", " a", "b\t"])))
    assert aset.isin(padded, list(padded)).all()
    assert aset.isin(padded, [text("a  ")]).tolist() == (padded == text("a  ")).tolist()
    assert aset.duplicated(padded).tolist() == [F, T, F, F]
    assert list(aset.unique(padded)) == list(map(text, [" a", "a", "b"]))
    assert aset.isin(padded, lazy(np.array([text("b ")]))).compute().tolist() == [F, F, F, T]
    assert aset.isin(aset.columns(padded), aset.columns(lazy(np.array([text("b")])))).compute()[3]
