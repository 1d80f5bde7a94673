"""The compiled reading of text: equal to its definition, and never outside a buffer."""

import ctypes
import mmap
import sys

import numpy as np
import pytest

import arrayset as aset
from arrayset._backends import NUMPY
from arrayset._core import Engine
from arrayset._engines import host_engine
from arrayset._inputs import Call, Text
from tests.support import oracle
from tests.support.memory import result_and_peak

pytest.importorskip("numba", exc_type=ImportError)
pa = pytest.importorskip("pyarrow")
pl = pytest.importorskip("polars")

LENGTHS = [0, 1, 7, 8, 11, 12, 13, 15, 16, 31, 32, 33, 63, 64, 300]
STRINGS = [letter * length for length in LENGTHS for letter in "a\0"] + ["é" * 6, "a" * 11 + "b"]


@pytest.fixture(autouse=True)
def _compiled(use_engine):
    use_engine("compiled")


def in_chunks(items, kind):
    whole = pa.array(items, kind)
    return pa.chunked_array([whole[:5], pa.array(items[5:9], kind), whole[9:9], whole[9:]])


LAYOUTS = {
    "offsets": pa.array,
    "long offsets, sliced": lambda items: pa.array(["pad", *items, "x"], pa.large_string())[1:-1],
    "chunks of offsets": lambda items: in_chunks(items, pa.string()),
    "views": lambda items: pa.array(items, pa.string_view()),
    "chunks of views": lambda items: in_chunks(items, pa.string_view()),
    "Polars, gathered": lambda items: pl.Series(items[::-1]).reverse(),
}


def text_of(column):
    return Call({"x": column}).operands[0].array.values


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_equal_their_definition(layout):
    text = text_of(LAYOUTS[layout](STRINGS))
    assert text.pieces() == [string.encode() for string in STRINGS]
    for where in (slice(None), slice(3, -2), np.array([-1, 4, 4]), np.s_[:2:-3], slice(0)):
        part = text[where]
        assert part.pieces() == np.array(text.pieces(), object)[where].tolist()
        assert part.ends_in_nul().tolist() == [p.endswith(b"\0") for p in part.pieces()]
        for row_bytes in (8, 16, 32, 40, 72, 248):
            found = host_engine().padded_rows(part, row_bytes)
            assert found.tolist() == Engine(NUMPY).padded_rows(part, row_bytes).tolist()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_answers(shrunk, layout):
    items = [*STRINGS, None, *STRINGS[::3], None] * 3
    x, keys = LAYOUTS[layout](items), LAYOUTS[layout](items[10:30])
    assert aset.index_of(x, keys).tolist() == oracle.index_of(items, items[10:30])
    assert aset.duplicated(x).tolist() == [v in items[:i] for i, v in enumerate(items)]
    assert aset.unique(x, sorted=False).tolist() == list(dict.fromkeys(items))


@pytest.fixture
def fenced():
    """Gives two copies of some bytes, which begin and end at memory that cannot be read."""
    if sys.platform != "linux":
        pytest.skip("it needs mprotect")
    page = mmap.PAGESIZE

    def copies(data):
        memory = np.frombuffer(mmap.mmap(-1, 3 * page), np.uint8)
        for fence in (memory[:page], memory[2 * page :]):
            assert not ctypes.CDLL(None).mprotect(ctypes.c_void_p(fence.ctypes.data), page, 0)
        for copy in (memory[page : page + len(data)], memory[2 * page - len(data) : 2 * page]):
            copy[:] = np.frombuffer(data, np.uint8)
            yield copy

    return copies


@pytest.mark.parametrize("kind", ["string", "string_view"])
@pytest.mark.parametrize("items", [["a"], ["abc", ""], STRINGS[::-1], STRINGS[:16]])
@pytest.mark.parametrize("engine", ["numpy", "compiled"])
def test_no_read_passes_the_end_of_a_buffer(fenced, use_engine, engine, kind, items):
    use_engine(engine)
    plain = pa.array(items, kind)
    for buffers in zip(*(fenced(bytes(buffer)) for buffer in plain.buffers()[1:]), strict=True):
        x = pa.Array.from_buffers(plain.type, len(plain), [None, *map(pa.py_buffer, buffers)])
        assert aset.index_of(x, plain).tolist() == oracle.index_of(items, items)
        assert aset.unique(aset.Lookup(x).keys).tolist() == sorted(set(items))


def test_starts_lengths_and_buffer_numbers_that_are_wrong(fenced):
    wild = np.array([-(2**31), -1, 0, 5, 39, 40, 41, 2**31 - 1])
    starts, lengths = (grid.ravel() for grid in np.meshgrid(wild, wild))
    for data in fenced(b"x" * 40):
        rows = host_engine().padded_rows(Text(data, starts, lengths), 48).view(np.uint8)
        assert set(rows[:, :-1].ravel().tolist()) == {0, ord("x")}
        for number in (-1, 0, 1, 2**31 - 1):
            views = np.stack([lengths, 0 * starts, 0 * starts + number, starts], 1).astype("i4")
            buffers = [None, pa.py_buffer(views), pa.py_buffer(data)]
            text = text_of(pa.Array.from_buffers(pa.string_view(), len(views), buffers))
            rows = host_engine().padded_rows(text, 48).view(np.uint8)[lengths > 12]
            assert set(rows[:, :-1].ravel().tolist()) == ({0} if number else {0, ord("x")})


@pytest.mark.parametrize("layout", ["offsets", "chunks of offsets", "views", "chunks of views"])
def test_the_text_is_not_copied(monkeypatch, layout):
    items = [f"{n % 10:200}" for n in range(5_000)]
    x, keys = LAYOUTS[layout](items), pa.array(items[:5])
    monkeypatch.setattr(type(NUMPY), "block", 1_000)
    flags, peak = result_and_peak(lambda: aset.isin(x, keys))
    assert flags.sum() == 2_500
    assert peak < 200 * len(items) // 3


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("odd", ["", "a\0b", "é" * 300])
def test_many_strings_come_back_whole(layout, odd):
    items = [odd, *(f"{n}é" * (n % 9 + 1) for n in range(300))]
    assert aset.unique(LAYOUTS[layout](items), sorted=False).tolist() == items
