"""take from columns and frames, and by the codes that factorize gives for them."""

import datetime as dt

import numpy as np
import pytest

import arrayset as aset
from tests.support.columns import KINDS, column, holders_of, pa, pd, pl


def some_holders_of(kind):
    """A quarter of them, so that each holder meets several kinds."""
    return holders_of(kind)[list(KINDS).index(kind) % 4 :: 4] + ["arrow views"] * (kind == "string")


def items(data):
    """Python's values, with None for a null."""
    if hasattr(data, "to_pylist"):
        return data.to_pylist()
    if isinstance(data, pl.Series):
        return data.to_arrow().to_pylist()
    return [None if is_null else item for item, is_null in zip(data, pd.isna(data), strict=True)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_column_keeps_its_type(kind):
    for holder in some_holders_of(kind):
        data = column(kind, holder, [1, None, 0, 1])
        own = items(data)
        model = data.array if isinstance(data, pd.Series) else data
        for positions, options, expected in [
            ([2, 1, 0], {}, [own[2], None, own[0]]),
            ([2, -1], {}, [own[2], None]),
            ([-1, 0, 1], {"fill": KINDS[kind][1][0]}, [own[2], own[0], None]),
        ]:
            found = aset.take(data, positions, **options)
            assert items(found) == expected, holder
            assert type(found) is type(model), holder
            assert type_of(found) == type_of(model), holder


def type_of(data):
    return data.dtype if hasattr(data, "dtype") else data.type


@pytest.mark.parametrize("kind", KINDS)
def test_factorize_and_occurrence_on_every_column(kind):
    for holder in some_holders_of(kind):
        data = column(kind, holder, [1, None, 0, 1, None])
        codes, distinct = aset.factorize(data)
        assert codes.tolist() == [0, -1, 1, 0, -1], holder
        assert aset.index_of(distinct, data).tolist() == [0, 2], holder
        codes, _ = aset.factorize(data, sorted=True, equal_nan=True)
        assert codes.tolist() == [1, 2, 0, 1, 2], holder
        codes, _ = aset.factorize(data, first=[KINDS[kind][1][0]])
        assert codes.tolist() == [1, -1, 0, 1, -1], holder
        assert aset.occurrence(data).tolist() == [0, 0, 0, 1, 1], holder


CELLS = {"id": [2**60 + 1, 7], "ok": [True, False], "tag": ["a", "b"], "weight": [0.5, 1.5]}
FRAMES = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "table": pa.table,
    "batch": pa.record_batch,
}


def rows(frame):
    if isinstance(frame, pd.DataFrame):
        assert frame.index.equals(pd.RangeIndex(len(frame)))
    assert list(getattr(frame, "column_names", frame.columns)) == list(CELLS)
    return list(zip(*(items(frame[name]) for name in CELLS), strict=True))


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_a_frame(make):
    frame = make(CELLS)
    first, second = zip(*CELLS.values(), strict=True)
    nulls = (None,) * 4
    assert type(aset.take(frame, [-1])) is type(frame)
    assert rows(aset.take(frame, [1, 1, 0])) == [second, second, first]
    assert rows(aset.take(frame, [0, -1])) == [first, nulls]
    assert rows(aset.take(frame, [])) == []
    assert rows(aset.take(frame[:0], [-1])) == [nulls]
    fill = (0, None, "unknown", 0)
    assert rows(aset.take(frame, [-1, 1], fill=fill)) == [fill, second]
    with pytest.raises(ValueError, match="of column 0 of values cannot hold fill='none'"):
        aset.take(frame, [0], fill="none")
    with pytest.raises(IndexError, match="-2"):
        aset.take(frame, [-2])
    with pytest.raises(ValueError, match="one axis"):
        aset.take(frame, [[0]])


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_the_rows_of_a_frame_are_numbered(make):
    frame = make({"id": [7, 8, 7, 7], "tag": ["a", "a", "a", None]})
    codes, distinct = aset.factorize(frame, axis=0, first=[(8, "a")])
    assert codes.tolist() == [1, 0, 1, -1]
    assert distinct.tolist() == [[8, "a"], [7, "a"]]
    assert aset.occurrence(frame, axis=0).tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_a_masked_position_gives_a_null_and_not_fill(make):
    positions = aset.index_of(np.ma.masked_equal([7, 0, 9], 0), CELLS["id"])
    fill = (0, True, "unknown", 0)
    found = aset.take(make(CELLS), positions, fill=fill)
    assert rows(found) == [(7, False, "b", 1.5), (None,) * 4, fill]
    assert items(aset.take(make(CELLS)["id"], positions, fill=0)) == [7, None, 0]


def test_pandas_becomes_nullable_only_where_it_must():
    frame = pd.DataFrame({"a": np.array([1], "uint8"), "b": [True], "c": np.ones(1, "float32")})
    frame["d"] = pd.Series(["text"], dtype=object)
    frame.columns = ["a", "a", 3, "d"]
    assert aset.take(frame, [0]).dtypes.equals(frame.dtypes)
    assert aset.take(frame, [-1], fill=(0, False, 0.1, "")).dtypes.equals(frame.dtypes)
    found = aset.take(frame, [0, -1])
    assert found.columns.equals(frame.columns)
    assert list(map(str, found.dtypes)) == ["UInt8", "boolean", "float32", "object"]
    assert found["d"].tolist() == ["text", None]


def test_integers_that_pandas_cannot_make_nullable_need_fill():
    sparse = pd.arrays.SparseArray([2**60 + 1])
    assert list(aset.take(sparse, [0, -1], fill=0)) == [2**60 + 1, 0]
    with pytest.raises(ValueError, match="no null"):
        aset.take(sparse, [0, -1])


def test_assigning_to_a_filtered_frame_misplaces_no_row():
    flights = pd.DataFrame({"plane": ["x", "b", "z", "a"]}).iloc[1:].copy()
    planes = pd.DataFrame({"plane": ["a", "b"], "seats": [55, 180]}, index=[3, 1])
    flights["seats"] = aset.take(planes["seats"], aset.index_of(flights["plane"], planes["plane"]))
    assert items(flights["seats"]) == [180, None, 55]


def test_a_multi_index():
    index = pd.MultiIndex.from_tuples([(2**60 + 1, "a"), (2, "b")], names=["id", "tag"])
    found = aset.take(index, [-1, 0])
    assert found.names == index.names
    assert found.levels[0][found.codes[0][1]] == 2**60 + 1
    assert [codes[0] for codes in found.codes] == [-1, -1]
    assert aset.take(index, [1, -1], fill=(0, "z")).tolist() == [(2, "b"), (0, "z")]


def test_arrow_runs_stay_runs():
    runs = pa.array([4, 4, 5], pa.run_end_encoded(pa.int16(), pa.int8()))
    for options, last in [({}, None), ({"fill": 0}, 0)]:
        found = aset.take(runs, [2, 0, -1], **options)
        assert (found.type, found.to_pylist()) == (runs.type, [5, 4, last])


VIEW = pa.string_view()
LONG = "too long to lie within its view"


@pytest.mark.parametrize(
    ("own_type", "first", "second"),
    [
        (pa.list_(VIEW), ["a", None], [LONG]),
        (pa.large_list(pa.list_(pa.binary_view(), 1)), [[b"a"]], []),
        (pa.struct([pa.field("tag", VIEW, nullable=False)]), {"tag": "a"}, {"tag": LONG}),
        (pa.map_(VIEW, pa.list_(VIEW)), [("a", [LONG])], [("b", None)]),
    ],
    ids=str,
)
def test_arrow_views_within_other_types(own_type, first, second):
    array = pa.array([second, first, second], own_type)[1:]
    for data in (array, pa.chunked_array([array[:1], array[1:]])):
        for fill in (None, first):
            found = aset.take(data, [1, -1, 0], fill=fill)
            assert (found.type, found.to_pylist()) == (own_type, [second, fill, first])


def test_fill_must_be_a_category_of_pandas():
    with pytest.raises(ValueError, match="cannot hold fill='z'"):
        aset.take(pd.Categorical(["a"]), [-1], fill="z")


def test_an_arrow_field_without_nulls_becomes_nullable():
    schema = pa.schema([pa.field("id", pa.int8(), nullable=False)], {"source": "test"})
    found = aset.take(pa.table({"id": [1]}, schema), [-1])
    assert found.schema.field("id").nullable
    assert found.schema.metadata == schema.metadata


@pytest.mark.parametrize("make", [pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize(
    ("item", "fill"),
    [
        (1, 1.5),
        (1, "1"),
        (1, [1]),
        (1, 2**70),
        (0.5, 2**53 + 1),
        ("a", 0),
        (dt.datetime(2020, 1, 1), 0),
        (dt.datetime(2020, 1, 1, tzinfo=dt.UTC), dt.datetime(2020, 1, 1)),
    ],
)
def test_a_column_never_changes_fill(make, item, fill):
    with pytest.raises(ValueError, match="cannot hold fill"):
        aset.take(make([item]), [-1], fill=fill)


@pytest.mark.parametrize("holder", holders_of("int8"))
def test_a_null_position_is_no_match(holder):
    positions = column("int8", holder, [1, None, 1])
    assert aset.take([5, 6], positions, fill=0).tolist() == [6, 0, 6]
