"""What a Dask task holds: a name of its own, the data as it was at the call, and the engine."""

import itertools
import threading
from decimal import Decimal

import numpy as np
import pytest

import arrayset as aset
from arrayset._engines import host_engine
from tests.support.checks import F, T, objects
from tests.support.functions import FUNCTIONS, Options, arrays_of

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
pd = pytest.importorskip("pandas")
pa = pytest.importorskip("pyarrow")


class Token:
    """An object that equals only itself, though all have the same state."""


TOKENS = Token(), Token()


def mapped(path, dtype, shape):
    path.write_bytes(np.array([1, 2, 3, 4], "i4").tobytes())
    return np.memmap(path, dtype, "r", shape=shape)


def lookalikes(folder):
    """Operands that differ, though their memory, their text or their pickles are the same."""
    square = np.array([[1, 2], [3, 4]])
    numbers = pa.array([1, 2, 3, 4])
    return [
        square,
        square.T,
        square.view("m8[s]"),
        square.view("m8[ms]"),
        square.byteswap().view(square.dtype.newbyteorder()).T,
        np.ma.masked_equal(square, 1),
        np.ma.masked_equal(square, 2),
        mapped(folder / "a", "i4", (4,)),
        mapped(folder / "b", "f4", (4,)),
        mapped(folder / "c", "i4", (2, 2)).T,
        numbers[:2],
        numbers[2:],
        objects("p-q", "r"),
        objects("p", "q-r"),
        objects(1, None),
        pd.Series([1, None], dtype=object),
        pd.Series([2**60, None], dtype="Int64"),
        pd.Series([2**60 + 1, None], dtype="Int64"),
        objects(TOKENS[0]),
        objects(TOKENS[1]),
        [TOKENS[1], 1],
        [TOKENS[0], 1],
        [1, 2],
        [1.0, 2.0],
        ["1", "2"],
        [Decimal("0.1")],
        [0.1],
    ]


def lazy_results(call, variants):
    """Each variant's arrays, built twice to show that equal calls share their names."""
    results = []
    for variant in variants:
        try:
            first, again = (arrays_of(call(variant)) for _ in range(2))
        except TypeError:  # no one function takes every kind of value
            continue
        assert [array.name for array in first] == [array.name for array in again], variant
        results.append(first)
    return results


def check_names_differ(call, variants):
    results = lazy_results(call, variants)
    assert len(results) > 1
    for first, second in itertools.combinations(results, 2):
        assert first[0].name != second[0].name


@pytest.mark.parametrize("name", ["index_of", "remap", "join", "nearest", "setdiff1d"])
def test_operands_that_look_alike_get_their_own_tasks(name, tmp_path):
    x = da.from_array(np.array([1, 2, 3]))
    # A set operation reads its operands first, and these are then the same as others.
    variants = [v for v in lookalikes(tmp_path) if name != "setdiff1d" or not isinstance(v, list)]
    check_names_differ(lambda y: FUNCTIONS[name].call(x, y, Options()), variants)


def test_lookalikes_computed_together_get_their_own_answers(tmp_path):
    host = objects(1, 2, 3, 2**60, "p", "r", None, *TOKENS)
    x = da.from_array(host, 5, name=False)
    sets = lookalikes(tmp_path)
    found = dask.compute(*(aset.index_of(x, y) for y in sets), scheduler="sync")
    assert [each.tolist() for each in found] == [aset.index_of(host, y).tolist() for y in sets]

    rows = np.array([[1, 2], [3, 4]])
    lazy = da.from_array(rows, 1)
    found = dask.compute(*(aset.isin(lazy, y, axis=0) for y in (rows, rows.T)), scheduler="sync")
    assert [flags.tolist() for flags in found] == [[T, T], [F, F]]


def test_options_that_differ_get_their_own_tasks():
    square = np.array([[1, 2], [3, 4]])
    x = da.from_array(square, 1)
    cube = da.zeros((1, 2, 2), dtype=int)
    for call, variants in [
        (lambda values: aset.remap(x, square, values, default=0), [square, square.T, 1, 1.0, T]),
        (lambda default: aset.remap(x, [1], [5], default=default), [square, square.T, 0.0, -0.0]),
        (lambda default: aset.remap(x, [1], objects(5), default=default), TOKENS),
        (lambda dtype: aset.remap(x, [1], [5], default=0, dtype=dtype), [None, "i1", "f4"]),
        (lambda fill: aset.unique(cube, axis=0, size=2, fill_value=fill), [square, square.T, 1]),
        (lambda missing: aset.index_of(x, [1], missing=missing), [-1, -2]),
        (lambda atol: aset.nearest(x, [1], atol=atol), [0.1, np.float32(0.1), 1]),
        (lambda keep: aset.duplicated(x, keep=keep), ["first", "last", F]),
        (lambda how: aset.join(x, [1], how=how), ["inner", "left", "outer"]),
        (lambda axis: aset.isin(x, square, axis=axis), [None, 0, 1]),
        (lambda depth: aset.isin(x, square, batch_dims=depth), [0, 1]),
    ]:
        check_names_differ(call, variants)


def test_equal_data_shares_a_name_whatever_its_layout():
    x = da.arange(4, chunks=2)
    square = np.array([[1, 2], [3, 4]])
    assert aset.isin(x, square).name == aset.isin(x, np.asfortranarray(square)).name
    word = "".join(["a", "b"])
    assert aset.isin(x, [word, word]).name == aset.isin(x, [word, "ab"]).name


def overwrite(data):
    if isinstance(data, list):
        data[:] = [9] * len(data)
    else:
        data[...] = 9


HOLDERS = {
    "array": lambda memory: memory,
    "masked": np.ma.MaskedArray,
    "series": lambda memory: pd.Series(memory, copy=False),
    "arrow": pa.array,
    "memoryview": memoryview,
    "list": lambda memory: memory,
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_data_is_taken_at_the_call(holder):
    memory = [2, 1, 0] if holder == "list" else np.array([2, 1, 0])
    data = HOLDERS[holder](memory)
    host = np.array([0, 1, 5])

    def calls(x):
        return [
            aset.isin(x, data),
            aset.index_of(data, x),
            aset.union1d(x, data),
            aset.isin(aset.columns(x, data), [(1, 1)]),
            aset.remap(x, data, data, default=-1),
            aset.remap(x, [0], [7], default=data),
            aset.remap(x, x, data, default=-1),
            aset.remap(x, [0], [[7, 7, 7]], default=np.asarray(data)),
            aset.unique(x[None], axis=0, size=2, fill_value=data),
        ]

    expected = [result.tolist() for result in calls(host)]
    lazy = calls(da.from_array(host, 2))
    overwrite(memory)
    assert [result.tolist() for result in dask.compute(*lazy, scheduler="sync")] == expected


def test_lists_among_objects_are_taken_at_the_call():
    cell = [1, 2]
    x = da.from_array(objects([1, 2], [9, 9]), 1)
    lazy = [aset.isin(x, objects(cell)), aset.index_of(objects(cell), x), aset.isin(x, [cell])]
    overwrite(cell)
    found = dask.compute(*lazy, scheduler="sync")
    assert [result.tolist() for result in found] == [[T, F], [0], [T, F]]


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless += [endless, endless]
    with pytest.raises(ValueError, match="holds itself"):
        aset.isin(da.arange(2), endless)


@pytest.mark.filterwarnings("ignore")
def test_workers_run_on_the_callers_engine(use_engine):
    distributed = pytest.importorskip("distributed")
    from arrayset._dask.graph import as_array, each

    def engines(_):
        """The engine of a task, and that of another thread of its worker meanwhile."""
        found = [type(host_engine()).__name__]
        thread = threading.Thread(target=lambda: found.append(type(host_engine()).__name__))
        thread.start()
        thread.join()
        return np.array(found, "U20")

    x = da.arange(4, chunks=4)
    graphs = {}
    for name in ("portable", "numpy", "auto"):
        use_engine(name)
        graphs[name] = as_array(each(engines, x), ((2,),), np.empty(0, "U20")), aset.isin(x, [1])

    options = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 1, "silence_logs": 60}
    use_engine("portable")  # this is the worker's own setting, as it lives in this process
    with (
        distributed.LocalCluster(processes=False, protocol="tcp", **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        (found,) = dask.compute(graphs, scheduler=client)
    assert {name: seen.tolist() for name, (seen, _) in found.items()} == {
        "portable": ["Engine", "Engine"],
        "numpy": ["NumpyEngine", "Engine"],
        "auto": ["Engine", "Engine"],
    }
    assert all(flags.tolist() == [F, T, F, F] for _, flags in found.values())
    assert aset.get_engine() == "portable"
