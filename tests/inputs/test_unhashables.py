"""Objects that compare by `==`, since they have no hash."""

import datetime
from collections import OrderedDict, UserDict, UserList
from dataclasses import dataclass, field

import numpy as np
import pytest

import arrayset as aset


@dataclass
class Record:
    number: int
    content: object


@dataclass(frozen=True)
class Frozen:
    content: object


class Flags(set):
    pass


class Scalar:
    """Like a tensor of one element: compared by value, hashed by identity."""

    dtype = "int64"
    __hash__ = object.__hash__

    def __init__(self, value):
        self.value = value

    def __eq__(self, other):
        return self.value == getattr(other, "value", other)


def objects(*items):
    return np.fromiter(items, object)


EQUAL_CONTAINERS = [
    (bytearray(b"ab"), b"ab"),
    (UserList([1]), [1]),
    (UserDict(a=1), {"a": 1}),
    (OrderedDict(a=1), {"a": 1}),
    (Flags({1}), {1}),
    ({1: 2}.keys(), frozenset({1})),
    (Frozen([1]), Frozen([1])),
    (memoryview(bytearray(b"ab")), memoryview(bytearray(b"ab"))),
]
EQUAL_WITH_OTHER_HASHES = [
    (Scalar(1), Scalar(1)),
    (Scalar(1), 1),
    ([Scalar(1)], [1]),
    (Frozen(Scalar(1)), Frozen(1)),
    (np.float32(0.1), 0.1),
    (np.datetime64("2020-01-01"), datetime.date(2020, 1, 1)),
    (np.array([1]), 1),
]


@pytest.mark.parametrize("pair", EQUAL_CONTAINERS + EQUAL_WITH_OTHER_HASHES)
@pytest.mark.parametrize("step", [1, -1])
def test_dataclasses_with_equal_fields_are_equal(pair, step):
    one, other = pair[::step]
    assert Record(1, one) == Record(1, other)
    x = objects(Record(0, 5), Record(1, one), Record(2, one), Record(1, other), Record(0, 5))
    assert aset.duplicated(x).tolist() == [False, False, False, True, True]
    assert aset.index_of(x, x[3:]).tolist() == [1, 0, -1, 0, 1]
    assert aset.Lookup(x[:2]).index_of(x[2:]).tolist() == [-1, 1, 0]


@pytest.mark.parametrize(("one", "other"), EQUAL_CONTAINERS)
def test_lists_of_equal_containers_are_equal(one, other):
    assert aset.duplicated(objects([one], [7], [other])).tolist() == [False, False, True]


def test_frozen_dataclasses_that_hold_lists():
    assert aset.nunique(objects(Frozen([1]), Frozen([2]), Frozen([1]), Frozen(1))) == 3


def test_dataclasses_that_refer_to_each_other():
    nodes = [Record(0, [])]
    for number in range(1, 600):
        nodes.append(Record(number, [nodes[-1]]))
        nodes[-2].content.append(nodes[-1])
    assert aset.isin(objects(*nodes), objects(nodes[1])).nonzero()[0].tolist() == [1]


@pytest.mark.parametrize("extra", [0, np.float32(0.5)])
def test_dataclasses_are_not_compared_in_pairs(extra):
    calls = []

    class Counted(int):
        __hash__ = int.__hash__

        def __eq__(self, other):
            calls.append(1)
            return int(self) == int(other)

    @dataclass(order=True)
    class Version:
        major: int
        minor: float
        note: str = field(compare=False)

    x = np.fromiter((Version(Counted(i % 500), extra, str(i)) for i in range(1_000)), object)
    assert not aset.duplicated(x)[:500].any()
    assert aset.nunique(x) == 500
    assert len(calls) < 10_000
