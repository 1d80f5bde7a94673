"""Calls on CPU tensors keep to torch's thread count, unless arrayset was given its own."""

import os

import pytest

from tests.support.processes import output

pytest.importorskip("torch")

# A pool's threads never end, so their number shows the most that any call has used.
SETUP = """
import threading
import numpy as np, torch, arrayset as aset
array = np.arange(600_000) * 2**20
x = torch.from_numpy(array)

def threads_used():
    return 1 + sum(thread.name == "arrayset" for thread in threading.enumerate())
"""


def output_with_four_threads(code):
    return output(SETUP, code, OMP_NUM_THREADS="4")


def test_every_call_on_tensors_keeps_to_the_count():
    code = """
    torch.set_num_threads(1)
    of_array, of_tensor = aset.Lookup(array[:99]), aset.Lookup(x[:99])
    growing = aset.GrowingLookup()
    parameter = torch.nn.Parameter(x.double())
    calls = [
        "aset.isin(x, x[::9])", "aset.isin(x, x[:3])", "aset.isin(x, [1, 2])",
        "aset.isin(array, x[:99])", "aset.isin(x[:9], array)", "aset.isin(parameter, x[::9])",
        "aset.isin(aset.columns(x, x), aset.columns(x[:99], x[:99]))",
        "aset.index_of(x, x)", "aset.unique(x)", "aset.unique_all(x)", "aset.duplicated(x)",
        "aset.union1d(x, x)", "aset.intersect_many([x, x, x])", "aset.join(x, x)",
        "aset.remap(x, x, x)", "aset.nearest(x, x)", "aset.isnan(parameter)",
        "of_array.contains(x)", "of_tensor.contains(x)", "of_tensor.index_of(array)",
        "of_tensor.contains(parameter)", "aset.isin(x, of_array)", "aset.isin(array, of_tensor)",
        "growing.add(x)", "growing.contains(x)", "growing.keys", "aset.join(x, growing)",
        "aset.Lookup(x)",
    ]
    for call in calls:
        eval(call)
        assert threads_used() == 1, call
    torch.set_num_threads(2)
    print(int(aset.isin(x, x[::9]).sum()), threads_used())
    print(aset.isin(array, array[::9]).sum(), threads_used())
    """
    assert output_with_four_threads(code) == "66667 2\n66667 4\n"


def test_the_lower_default_holds_and_a_chosen_count_overrides_both():
    code = """
    torch.set_num_threads(3)
    aset.isin(x, x[::9])
    print(threads_used())
    aset.set_num_threads(4)
    aset.isin(x, x[::9])
    print(threads_used())
    """
    assert output(SETUP, code, OMP_NUM_THREADS="2") == "2\n4\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_in_the_worker_of_a_data_loader():
    code = """
    def collate(batch):
        return int(aset.isin(x, x[::9]).sum()), threads_used()
    options = {"num_workers": 1, "multiprocessing_context": "fork", "collate_fn": collate}
    print(*next(iter(torch.utils.data.DataLoader([0], **options))))
    """
    assert output_with_four_threads(code) == "66667 1\n"
