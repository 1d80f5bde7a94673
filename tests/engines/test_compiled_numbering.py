"""The compiled steps that number, count and pair keys, each held equal to its definition."""

import numpy as np
import pytest

import arrayset as aset
from arrayset._backends import NUMPY
from arrayset._core import Engine, Fields
from arrayset._core.join import grouped, stretches
from arrayset._engines import choice, host_engine
from arrayset._keys import Keys, Stream

pytest.importorskip("numba", exc_type=ImportError)

from arrayset._engines.compiled import CompiledEngine, buckets, loading, numbering, rows
from arrayset._plan import compiled as plan

DEFINITION = Engine(NUMPY)
EVERYTHING = Fields(first=True, inverse=True, counts=True)


@pytest.fixture(autouse=True)
def _compiled(use_engine, shrunk):
    use_engine("compiled")


def drawn(pool_size, count, dtype="int64", row_shape=()):
    rng, limits = np.random.default_rng(pool_size), np.iinfo(dtype)
    pool = rng.integers(limits.min, limits.max, (pool_size, *row_shape), dtype, endpoint=True)
    if row_shape:  # rows that differ in one place only
        pool[:, 1:] = pool[0, 1:]
        pool[::2] = pool[::2, ::-1]
    return rng.choice(pool, count)


def as_lists(fields):
    return [field.tolist() for field in fields]


def check_numbering(words):
    stream = Stream.of(NUMPY, Keys(words))
    expected = DEFINITION.number(stream, EVERYTHING)
    assert as_lists(host_engine().number(stream, EVERYTHING)) == as_lists(expected)
    assert host_engine().number(stream, Fields()).first.tolist() == expected.first.tolist()
    assert host_engine().first_flags(stream).tolist() == DEFINITION.first_flags(stream).tolist()
    assert host_engine().count_distinct(stream, ()) == len(expected.first)
    found = host_engine().representatives(stream)
    assert found.tolist() == DEFINITION.representatives(stream).tolist()


@pytest.mark.parametrize("of", ["int8", "int32", "int64"])
@pytest.mark.parametrize("row_shape", [(), (2,), (5,)])
def test_numbering_equals_its_definition(of, row_shape):
    for pool_size, count in [(1, 0), (1, 1), (1, 200), (20, 30), (20, 1_900), (3_000, 1_100)]:
        check_numbering(drawn(pool_size, count, of, row_shape))
    check_numbering(drawn(40, 900, of, row_shape)[::-2])


@pytest.mark.parametrize("estimate", [(1.0, False), (70.0, False), (1e9, False), (1e9, True)])
def test_numbering_survives_a_sample_that_misleads(monkeypatch, estimate):
    monkeypatch.setattr(numbering, "_sample", lambda stream: numbering._Sample(*estimate))
    check_numbering(drawn(900, 2_000))
    check_numbering(np.sort(drawn(30, 2_000)))


def test_numbering_of_runs_and_of_keys_that_come_late():
    check_numbering(np.repeat(drawn(9, 60), 70))
    few = drawn(2, 1_500)
    few[[700, 900, 901]] = 5, 6, 5
    check_numbering(np.concatenate([few, drawn(400, 400), few]))


def test_words_that_fill_a_segment_get_another_multiplier(monkeypatch):
    high, low = 5, 3
    multipliers = [(high << 32) + low] * 3
    draw = buckets.random_multiplier
    monkeypatch.setattr(
        buckets, "random_multiplier", lambda: multipliers.pop() if multipliers else draw()
    )
    for count in (512, 513, 1_500):  # their two halves cancel in the hash
        words = np.array([(n * low << 32) + (count - n) * high for n in range(count)])
        table = host_engine().open_table(words, np.asarray)
        assert table.add(words)[1].tolist() == table.find(words).tolist() == list(range(count))
        multipliers += [(high << 32) + low] * 3


def test_rows_that_share_a_hash_stay_apart(monkeypatch):
    words = drawn(50, 200, row_shape=(3,))
    expected = DEFINITION.number(Stream.of(NUMPY, Keys(words)), EVERYTHING)
    draw = rows.random_multiplier
    monkeypatch.setattr(rows, "random_multiplier", lambda: 0)  # every hash is then 0
    table = host_engine().open_table(words, np.asarray)
    index = host_engine().index(Keys(words[:99]), 200, positions=True).build()
    table.add(words[:1])
    assert table.find(words).tolist() == np.where(expected.inverse == 0, 0, -1).tolist()
    monkeypatch.setattr(rows, "random_multiplier", draw)
    assert table.add(words)[1].tolist() == expected.inverse.tolist()
    first = expected.first[expected.inverse]
    assert index.find(Keys(words)).tolist() == np.where(first < 99, first, -1).tolist()


@pytest.mark.parametrize("row_shape", [(), (3,)])
def test_a_growing_table_equals_its_definition(row_shape):
    words = drawn(700, 1_500, row_shape=row_shape)
    table, definition = (e.open_table(words, np.asarray) for e in (host_engine(), DEFINITION))
    for batch in np.split(words, [1, 2, 40, 41, 600]):
        assert table.find(words).tolist() == definition.find(words).tolist()
        assert as_lists(table.add(batch)) == as_lists(definition.add(batch))
    assert table.values[: table.count].tolist() == definition.values[: definition.count].tolist()


@pytest.mark.parametrize("of", ["int32", "int64"])
@pytest.mark.parametrize("positions", [False, True])
def test_an_index_of_rows_equals_its_definition(of, positions):
    words = drawn(300, 900, of, (4,))
    members = Keys(words[:200], np.arange(200) % 5 > 0)
    index, definition = (
        engine.index(members, 900, positions=positions).build()
        for engine in (host_engine(), DEFINITION)
    )
    assert index.find(Keys(words)).tolist() == definition.find(Keys(words)).tolist()


@pytest.mark.parametrize(("count", "size"), [(0, 0), (0, 5), (1, 9), (40, 2_000), (900, 100)])
def test_counting_equals_its_definition(count, size):
    groups = np.random.default_rng(0).integers(0, count, size, endpoint=True)
    found, expected = (e.order_by_group(groups, count) for e in (host_engine(), DEFINITION))
    assert as_lists(found) == as_lists(expected)
    found, expected = (e.occurrences(groups, count + 1) for e in (host_engine(), DEFINITION))
    assert found.tolist() == expected.tolist()


@pytest.mark.parametrize("how", ["inner", "left", "outer"])
@pytest.mark.parametrize(("pool_size", "right_size"), [(1, 90), (9, 0), (30, 60), (900, 300)])
def test_pairs_equal_their_definition(how, pool_size, right_size):
    words = drawn(pool_size, 600)
    right = Keys(words[:right_size], np.arange(right_size) % 7 > 0)
    index = DEFINITION.index(right, 600, positions=True).build()
    groups = grouped(DEFINITION, index.find(right).astype(np.int64))
    located = index.find(Keys(words[300:])).astype(np.int64)
    partners = stretches(DEFINITION, located, groups, how)
    found, expected = (e.pairs(partners, None) for e in (host_engine(), DEFINITION))
    assert as_lists(found) == as_lists(expected)


def grown(x):
    growing = aset.GrowingLookup(x[:9])
    return [*growing.add(x, return_index=True), growing.index_of(x)]


def remapped_in_place(x):
    runs = np.repeat(x, 20)
    return [aset.remap(runs, x[:9], x[9:18], default=runs, out=runs)]


CALLS = {
    "numbering": lambda x: aset.unique(x, sorted=False, return_inverse=True, return_counts=True),
    "rows": lambda x: [aset.occurrence(x.reshape(-1, 2), axis=0)],
    "join": lambda x: aset.join(x, x[:50], how="outer"),
    "nearest": lambda x: [aset.nearest(x, x[:50])],
    "remap": remapped_in_place,
    "growing": grown,
    "vocabulary": lambda x: grown(list(map(str, x.tolist()))),
}


@pytest.mark.parametrize("name", CALLS)
def test_auto_survives_whichever_loop_fails_to_compile(monkeypatch, use_engine, name):
    x = drawn(100, 200)
    expected = as_lists(CALLS[name](x))
    use_engine("auto")
    monkeypatch.setattr(plan, "WORDS_THAT_REPAY_LOADING", 0)
    monkeypatch.setattr(choice, "_compiled_if_possible", lambda: engine)
    load, loops, failures = loading.Kernel.load, {}, []

    def load_or_fail(kernel, *dtypes):
        if loops.setdefault((kernel, dtypes), len(loops)) == failing:
            failures.append(failing)
            raise loading.CompilingError
        return load(kernel, *dtypes)

    monkeypatch.setattr(loading.Kernel, "load", load_or_fail)
    engine, failing = CompiledEngine(falls_back=True), None
    CALLS[name](x)  # which lists its loops
    assert loops
    for failing in range(len(loops)):
        engine = CompiledEngine(falls_back=True)
        assert as_lists(CALLS[name](x)) == expected
        assert failing in failures
        assert engine.is_broken
