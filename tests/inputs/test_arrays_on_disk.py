"""Each chunk of an array on disk is read once, and a result may be written to one."""

import collections
import itertools

import numpy as np
import pytest

import arrayset as aset
from arrayset import _blocks
from arrayset._inputs import stored
from tests.support import oracle
from tests.support.shrinking import shrink

SHAPE = (9, 14, 22)
VALUES = np.random.default_rng(0).integers(0, 90, SHAPE)
KEYS = list(range(0, 90, 7))
IS_KEY = VALUES % 7 == 0
CHUNKS = [(4, 4, 4), (9, 3, 5), (1, 14, 22), (2, 50, 1), SHAPE]


class Counting:
    """An array on disk that counts how often each chunk is decoded and encoded."""

    def __init__(self, values, chunks):
        self.values = values.copy()
        self.chunks = chunks
        self.shape = values.shape
        self.dtype = values.dtype
        self.reads = collections.Counter()
        self.writes = collections.Counter()
        self.largest_read = 0

    def _chunks_in(self, where):
        where = where if isinstance(where, tuple) else (where,)
        spans = itertools.zip_longest(where, self.shape, self.chunks, fillvalue=slice(None))
        return itertools.product(
            *({index // chunk for index in range(length)[span]} for span, length, chunk in spans)
        )

    def __array__(self, dtype=None, copy=None):
        return self[:]

    def __getitem__(self, where):
        self.reads.update(self._chunks_in(where))
        self.largest_read = max(self.largest_read, self.values[where].size)
        return self.values[where].copy()

    def __setitem__(self, where, values):
        self.writes.update(self._chunks_in(where))
        self.values[where] = values


@pytest.fixture(autouse=True, params=["portable", "numpy", "compiled"])
def small_tiles(request, monkeypatch, use_engine):
    shrink(monkeypatch)
    monkeypatch.setattr(stored, "_SMALL", 10)
    monkeypatch.setattr(_blocks, "_TILE_BYTES", 1200)
    use_engine(request.param)


@pytest.mark.parametrize("chunks", CHUNKS)
def test_each_chunk_is_read_once(chunks):
    flat = VALUES.ravel().tolist()
    for call, expected in [
        (lambda x: aset.isin(x, KEYS), IS_KEY),
        (lambda x: aset.isin(x, [7]), VALUES == 7),
        (lambda x: aset.index_of(x, KEYS), np.where(IS_KEY, VALUES // 7, -1)),
        (lambda x: aset.index_of([5, -1, 88], x), oracle.index_of([5, -1, 88], flat)),
        (lambda x: aset.isin([5, -1], x), [True, False]),
        (lambda x: aset.remap(x, KEYS, -1, default=x), np.where(IS_KEY, -1, VALUES)),
        (lambda x: aset.remap(VALUES, KEYS, -1, default=x), np.where(IS_KEY, -1, VALUES)),
        (lambda x: aset.isin(aset.columns(VALUES, x), [(7, 7)]), VALUES == 7),
        (lambda x: aset.issubset(x, range(90)), True),
        (aset.Lookup(KEYS).contains, IS_KEY),
        (aset.unique, sorted(set(flat))),
    ]:
        x = Counting(VALUES, chunks)
        assert np.array_equal(call(x), expected)
        assert set(x.reads.values()) == {1}
    for call, expected in [(aset.isnan, np.zeros(SHAPE, bool)), (aset.all_finite, True)]:
        x = Counting(VALUES / 2, chunks)
        assert np.array_equal(call(x), expected)
        assert set(x.reads.values()) == {1}


def test_remap_into_out_reads_once_without_a_default():
    for out in (np.zeros(SHAPE, int), Counting(np.zeros(SHAPE, int), (4, 4, 4))):
        x = Counting(VALUES, (9, 3, 5))
        with pytest.raises(KeyError):
            aset.remap(Counting(VALUES, (9, 3, 5)), KEYS, 1, out=out)
        assert not np.any(out[:])
        assert aset.remap(x, range(90), range(1, 91), out=out) is out
        assert np.array_equal(out[:], VALUES + 1)
        assert set(x.reads.values()) == {1}


def test_distinct_values_are_found_a_tile_at_a_time():
    x = Counting(VALUES, (9, 3, 5))
    assert aset.nunique(x) == 90
    assert (x.largest_read, set(x.reads.values())) == (9 * 3 * 5, {1})


@pytest.mark.parametrize("ascending", [True, False])
def test_unique_goes_a_tile_at_a_time(ascending):
    values = np.where(VALUES == 5, np.nan, VALUES)
    for options in (
        {},
        {"return_index": True, "return_counts": True, "size": 95},
        {"return_counts": True, "equal_nan": False},
    ):
        x = Counting(values, (9, 7, 11))
        found = aset.unique(x, sorted=ascending, **options)
        np.testing.assert_equal(found, aset.unique(values, sorted=ascending, **options))
        assert (x.largest_read, set(x.reads.values())) == (9 * 7 * 11, {1})


def test_a_layer_of_chunks_is_not_read_at_once():
    x = Counting(VALUES, (9, 3, 5))
    aset.remap(x, KEYS, -1, default=x, out=x)
    assert np.array_equal(x.values, np.where(IS_KEY, -1, VALUES))
    assert x.largest_read == 9 * 3 * 5
    assert set(x.reads.values()) == set(x.writes.values()) == {1}


@pytest.mark.parametrize("chunks", CHUNKS)
@pytest.mark.parametrize(
    "layout", [np.asarray, np.asfortranarray, lambda x: Counting(x, (2, 2, 4))]
)
def test_each_chunk_of_out_is_written_once(chunks, layout):
    pairs = np.where(IS_KEY[..., None], [1, 2], 0)
    per_batch = np.tile(KEYS, (9, 1))
    for call, expected in [
        (lambda x, out: aset.isin(x, KEYS, out=out), IS_KEY),
        (lambda x, out: aset.isin(x, KEYS, kind="sort", out=out), IS_KEY),
        (lambda x, out: aset.isin(x, per_batch, batch_dims=1, out=out), IS_KEY),
        (lambda x, out: aset.isfinite(x, out), np.ones(SHAPE, bool)),
        (lambda x, out: aset.remap(x, KEYS, [[1, 2]] * len(KEYS), default=0, out=out), pairs),
    ]:
        out = Counting(np.zeros_like(expected), (*chunks, 1)[: expected.ndim])
        assert call(layout(VALUES), out) is out
        assert np.array_equal(out.values, expected)
        assert set(out.writes.values()) == {1}
        assert not out.reads


def test_a_refusal_writes_nothing():
    out = Counting(np.zeros(SHAPE, "int8"), (4, 4, 4))
    with pytest.raises(KeyError):
        aset.remap(VALUES, KEYS, 1, out=out)
    with pytest.raises(ValueError, match="cannot hold values"):
        aset.remap(VALUES, KEYS, 300, default=0, out=out)
    with pytest.raises(TypeError, match="masked entries"):
        aset.remap(np.ma.masked_equal(VALUES, 7), KEYS, 1, default=0, out=out)
    with pytest.raises(TypeError, match="dtype bool"):
        aset.isin(VALUES, KEYS, out=out)
    assert not out.writes


def test_zarr(tmp_path):
    zarr = pytest.importorskip("zarr")
    x = zarr.create_array(tmp_path / "x", data=VALUES, chunks=(9, 7, 11))
    out = zarr.create_array({}, shape=SHAPE, dtype=bool, chunks=(3, 7, 11), shards=(9, 7, 22))
    assert aset.isin(x, KEYS, out=out) is out
    assert np.array_equal(out[:], IS_KEY)
    assert aset.remap(x, KEYS, -1, default=x, out=x) is x
    assert np.array_equal(x[:], np.where(IS_KEY, -1, VALUES))


@pytest.mark.parametrize("chunks", [None, (4, 4, 4)])
def test_hdf5(chunks, tmp_path):
    with pytest.importorskip("h5py").File(tmp_path / "x.h5", "w") as file:
        file.create_dataset("x", data=VALUES.astype(">i4"), chunks=chunks)
        out = file.create_dataset("out", SHAPE, bool, chunks=chunks)
        assert aset.isin(file["x"], KEYS, out=out) is out
        assert np.array_equal(out[:], IS_KEY)
        aset.remap(file["x"], KEYS, -1, default=file["x"], out=file["x"])
        assert np.array_equal(file["x"][:], np.where(IS_KEY, -1, VALUES))
        assert aset.isin(7, KEYS, out=file.create_dataset("one", (), bool))[()]
