"""torch may rename its private parts, and tracers must be noticed without them."""

import pytest

import arrayset as aset
from tests.support.processes import output

torch = pytest.importorskip("torch")


def test_eager_calls_need_no_private_name():
    # torch's own modules keep the real one, since a rename would be made in them too.
    code = """
    import sys, types
    import array_api_compat.torch, torch

    public = types.ModuleType("torch")
    vars(public).update(
        (name, value)
        for name, value in vars(torch).items()
        if not name.startswith("_") or name == "__version__"
    )
    hidden = {name: None for name in sys.modules if name.startswith("torch._")}
    sys.modules.update(hidden, torch=public)

    import arrayset as aset
    x = torch.tensor([3.0, 1.0, 3.0])
    for data in (x, x, torch.nn.Parameter(x)):  # the second call is a small one
        found = aset.isin(data, x[:1]), aset.unique(data), aset.Lookup(data).index_of(x)
        print(*(result.tolist() for result in found))
    print(hasattr(public, "_C"))
    """
    lines = ["[True, False, True] [1.0, 3.0] [0, 1, 0]"] * 3 + ["False"]
    assert output(code).splitlines() == lines


@pytest.mark.parametrize("transform", ["vmap", "grad", "functionalize"])
def test_captured_tensors_inside_a_transform(transform):
    x = torch.tensor([3, 1, 3])

    def function(weight):
        return (weight * aset.isin(x, x[:1])).sum()

    found = getattr(torch.func, transform)(function)(torch.ones(3))
    assert found.tolist() == {"vmap": [2, 2, 2], "grad": [1, 0, 1], "functionalize": 2}[transform]


def test_fake_tensors_and_real_ones_in_their_mode():
    x = torch.tensor([3, 1, 3])
    with torch._subclasses.FakeTensorMode(allow_non_fake_inputs=True) as mode:
        of_real = aset.isin(x, x)
    of_fake = aset.isin(mode.from_tensor(x), mode.from_tensor(x))
    for found in (of_real, of_fake):
        assert (type(found).__name__, found.shape) == ("FakeTensor", (3,))
