"""New pickles name no private module, and stored ones keep their format."""

import pickle
import typing

import numpy as np
import pytest

import arrayset as aset

RESULTS = [aset.unique_counts, aset.unique_inverse, aset.unique_all, aset.factorize]
# Protocol 0, as format version 1 wrote them.
STORED_LOOKUP = (
    b"ccopy_reg\n_reconstructor\np0\n(carrayset\nLookup\np1\nc__builtin__\nobject\np"
    b"2\nNtp3\nRp4\n(dp5\nVversion\np6\nI1\nsVkeys\np7\n(lp8\nVbb\np9\naVaa\np10\nasVequal"
    b"_nan\np11\nI01\nsVaxis\np12\nNsb."
)
STORED_GROWING = (
    b"ccopy_reg\n_reconstructor\np0\n(carrayset\nGrowingLookup\np1\nc__builtin__\no"
    b"bject\np2\nNtp3\nRp4\n(dp5\nVversion\np6\nI1\nsVkeys\np7\n(lp8\nVbb\np9\naVaa\np10\na"
    b"sVequal_nan\np11\nI01\nsVaxis\np12\nNsVexample\np13\n(lp14\nVbb\np15\nasb."
)


@pytest.mark.parametrize("function", RESULTS)
def test_a_result_tuple_is_pickled_under_its_public_name(function):
    result = function([5, 3, 5])
    stored = pickle.dumps(result, protocol=0)
    assert f"carrayset\n{type(result).__name__}\n".encode() in stored
    assert b"arrayset._" not in stored
    earlier = () if function is aset.factorize else (b"arrayset._unique", b"arrayset._api.unique")
    for module in (b"arrayset", *earlier):
        loaded = pickle.loads(stored.replace(b"carrayset\n", b"c" + module + b"\n"))
        assert type(loaded) is type(result)
        assert all(map(np.array_equal, loaded, result))


@pytest.mark.parametrize("function", RESULTS)
def test_the_type_hints_of_a_result_tuple_resolve(function):
    result = function([5, 3, 5])
    assert tuple(typing.get_type_hints(type(result))) == result._fields


@pytest.mark.parametrize(
    ("cls", "stored"), [(aset.Lookup, STORED_LOOKUP), (aset.GrowingLookup, STORED_GROWING)]
)
def test_a_lookup_is_pickled_in_format_version_1(cls, stored):
    assert pickle.dumps(cls(["bb", "aa"], equal_nan=True), protocol=0) == stored
    assert pickle.loads(stored).index_of(["aa", "cc", "bb"]).tolist() == [1, -1, 0]
