"""Eager, jitted and Dask calls agree, for every function, on seeded random operands."""

import random
import zlib
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import objects
from tests.support.functions import FUNCTIONS, Options, arrays_of, described
from tests.support.values import INF, NAN

ROUNDS = 4  # for each function on Dask


def series(values, dtype):
    return pytest.importorskip("pandas").Series(values, dtype=dtype)


# Each form is the values to draw from, and what holds them.
NUMBERS = {
    "int8": ([-1, 0, 1, 2], lambda values: np.array(values, "int8")),
    "int64": ([0, 1, 2, 2**40], lambda values: np.array(values, "int64")),
    "float32": ([NAN, -0.0, 0.1, 1, INF], lambda values: np.array(values, "float32")),
    "float64": ([NAN, 0, 0.1, 1, -INF], lambda values: np.array(values, "float64")),
    "list": ([0, 0.1, 1, NAN], list),
    "column of floats": ([None, 0, 0.1, 1], lambda values: series(values, float)),
}
OBJECTS = {
    "objects": ([None, NAN, 1, 2], lambda values: objects(*values)),
    "column of objects": ([None, 1, 2], lambda values: series(values, object)),
    "masked": ([0, 1, 2], lambda values: np.ma.masked_equal(np.array(values, "int64"), 2)),
}
TEXT = {
    "text": (["", "a", "bb"], lambda values: np.array(values, "U2")),
    "list with None": ([None, "a", "bb"], list),
    "column of text": ([None, "a", "bb"], lambda values: series(values, object)),
}


def random_column(rng, forms, length):
    pool, hold = forms[rng.choice(list(forms))]
    return hold(rng.choices(pool, k=length))


def random_chunks(rng, length):
    """One to three chunks, of which any may be empty."""
    cuts = sorted(rng.choices(range(length + 1), k=rng.randrange(3)))
    return tuple(np.diff([0, *cuts, length]).tolist())


def chunked(column, chunks, *, hides_sizes):
    """A Dask array or column with these chunks. A list stays as it is."""
    if isinstance(column, list):
        return column
    if isinstance(column, np.ndarray):
        da = pytest.importorskip("dask.array")
        array = da.from_array(column, (chunks,), name=False, asarray=False)
        unknown = ((NAN,) * len(chunks),)
        return da.Array(array.dask, array.name, unknown, meta=array._meta) if hides_sizes else array
    edges = np.cumsum([0, *chunks])
    parts = [column.iloc[low:high] for low, high in pairwise(edges)]
    return pytest.importorskip("dask.dataframe").from_map(
        lambda part: part, parts, meta=column.iloc[:0]
    )


def random_operand(rng, families, *, may_stay_in_memory):
    """An operand with a column of each family: in memory, and as Dask is given it."""
    length = rng.choice([0, 1, 2, 5, 8])
    while True:
        columns = [random_column(rng, forms, length) for forms in families]
        if may_stay_in_memory or not isinstance(columns[0], list):
            break
    hides_sizes = rng.random() < 0.3 or not all(
        isinstance(column, (list, np.ndarray)) for column in columns
    )
    chunks = random_chunks(rng, length)
    if hides_sizes and any(isinstance(column, list) for column in columns):
        chunks = (length,)
    lazy = [
        chunked(
            column, chunks if hides_sizes else random_chunks(rng, length), hides_sizes=hides_sizes
        )
        for column in columns
    ]
    if may_stay_in_memory and rng.random() < 0.3:
        lazy = columns
    if len(families) == 1:
        return columns[0], lazy[0]
    return aset.columns(*columns), aset.columns(*lazy)


def seeded(name):
    return random.Random(zlib.crc32(name.encode()))


def outcome(compute, *arguments):
    """The arrays of a result, described; or the type of the refusal."""
    try:
        return [described(array) for array in compute(*arguments)]
    except (TypeError, ValueError) as error:
        return type(error)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if FUNCTIONS[name].can_be_lazy])
def test_dask_agrees(name):
    dask = pytest.importorskip("dask")
    function = FUNCTIONS[name]

    def in_memory(x, y, options):
        return arrays_of(function.call(x, y, options))

    def on_dask(x, y, options):
        lazy = arrays_of(function.call(x, y, options))
        assert all(map(dask.is_dask_collection, lazy))
        return dask.compute(*lazy, scheduler="sync")

    rng = seeded(name)
    families = [NUMBERS] if function.needs_numbers else [NUMBERS, NUMBERS | OBJECTS, TEXT]
    answers = 0
    for _ in range(ROUNDS):
        chosen = rng.choices(families, k=rng.choice([1, 2]) if function.takes_columns else 1)
        options = Options(equal_nan=rng.random() < 0.5, size=rng.choice([None, None, 4]))
        chunk_size = rng.choice(["128MiB", "64B"])  # so the set is shared, or partitioned
        with dask.config.set({"array.chunk-size": chunk_size, "dataframe.convert-string": False}):
            x, lazy_x = random_operand(rng, chosen, may_stay_in_memory=False)
            y, lazy_y = random_operand(rng, chosen, may_stay_in_memory=True)
            expected = outcome(in_memory, x, y, options)
            found = outcome(on_dask, lazy_x, lazy_y, options)
        assert found == expected, (x, y, options)
        answers += isinstance(expected, list)
    assert answers, "every call was refused"


def check_traced(lib, compile, names, *, with_columns):
    """One graph holds all the functions, and runs on several inputs."""
    rng = seeded(lib.name)
    options = Options(equal_nan=with_columns, size=6)
    names = [name for name in names if FUNCTIONS[name].takes_columns or not with_columns]

    def program(x, y, x_ids, y_ids):
        if with_columns:
            x, y = aset.columns(x, x_ids), aset.columns(y, y_ids)
        return {name: arrays_of(FUNCTIONS[name].call(x, y, options)) for name in names}

    compiled = compile(program)
    floats, _ = NUMBERS["float32"]
    for _ in range(10):
        hosts = [np.array(rng.choices(floats, k=length), "float32") for length in (7, 5)]
        hosts += [np.array(rng.choices([-1, 2], k=length), "int32") for length in (7, 5)]
        found = compiled(*(lib.array(host.tolist(), host.dtype.name) for host in hosts))
        for name, expected in program(*hosts).items():
            fetched = [described(np.asarray(lib.fetch(array))) for array in found[name]]
            assert fetched == list(map(described, expected)), (name, hosts)


@pytest.mark.backends("jax32")
@pytest.mark.parametrize("with_columns", [False, True])
def test_jit_agrees(lib, with_columns):
    check_traced(lib, lib.jax.jit, FUNCTIONS, with_columns=with_columns)


@pytest.mark.backends("torch")
def test_torch_compile_agrees(lib):
    lib.torch.compiler.reset()
    compile = partial(lib.torch.compile, fullgraph=True, backend="aot_eager")
    check_traced(lib, compile, ["index_of", "unique", "duplicated"], with_columns=True)
