"""remap, join, nearest and their relatives inside jit, vmap and torch.compile."""

import pytest

import arrayset as aset
from tests.backends.test_tracing import TRACERS, check_compiled_and_mapped, transforms


def jobs(x, y):
    return [
        aset.remap(x, y, y * 2, default=x),
        aset.remap(x, {3: 1, 4: 2}, default=-1),
        aset.remap(x, aset.Lookup(y), y, default=0),
        *aset.join(x, y, how="outer", size=30),
        aset.nearest(x, y, atol=1),
        aset.issubset(x, y),
        aset.isdisjoint(x, [4], assume_sorted=True),
        aset.index_of(x, y[3:], assume_sorted=True),
        aset.intersect_many([x, y, [0, 2, 3]], size=3, sorted=False),
        aset.union_many([x, y[:3], x], size=9, sorted=False),
        *aset.unique_consecutive(x, return_inverse=True, return_counts=True, size=9),
        aset.duplicated(x.reshape(2, -1), batch_dims=1),
    ]


@TRACERS
def test_compiled_and_mapped(lib):
    check_compiled_and_mapped(lib, jobs)


@TRACERS
def test_what_a_tracer_cannot_do(lib):
    for function, message in [
        (lambda x: aset.remap(x, x, x), "pass default="),
        (lambda x: aset.join(x, x), "pass size="),
        (aset.unique_consecutive, "pass size="),
        (lambda x: aset.nearest(x, x, missing="raise"), "pass an integer"),
    ]:
        with pytest.raises(ValueError, match=message):
            transforms(lib)[1](function)(lib.array([[1, 2]]))
