"""A child that is forked while another thread works on a lookup finds that lookup whole."""

import pytest

from tests.support.processes import output, posix

pytestmark = posix

SETUP = """
import os, signal, threading, time, warnings
import numpy as np
import arrayset as aset
from arrayset._core.probes.open_table import OpenTable
from arrayset._ops import growing_storage, matching
warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads

def fork_inside(owner, method, work, ask):
    "Fork while `work` is paused in a method on another thread, and print what the child sees."
    inside, original = threading.Event(), getattr(owner, method)

    def paused(*arguments, **options):
        result = original(*arguments, **options)
        inside.set()
        time.sleep(0.2)
        return result

    setattr(owner, method, paused)
    threading.Thread(target=work).start()
    assert inside.wait(60)
    if not os.fork():
        signal.alarm(10)
        print(*ask(), flush=True)
        os._exit(0)
    os.wait()
"""


@pytest.mark.parametrize("earlier", [0, 2])
@pytest.mark.parametrize("dtype", ["int64", "complex128"])  # in one table, and in runs
def test_during_add(dtype, earlier):
    paused = 'OpenTable, "_walk"' if dtype == "int64" else 'growing_storage, "keys_within_batches"'
    code = f"""
    keys = np.arange(5).astype("{dtype}")
    seen = aset.GrowingLookup(keys[:{earlier}])
    ask = lambda: (len(seen), *seen.index_of(keys), *seen.add(keys + 1))
    fork_inside({paused}, lambda: seen.add(keys), ask)
    """
    assert output(SETUP, code) == "5 0 1 2 3 4 False False False False True\n"


def test_during_a_query_of_a_growing_lookup():
    code = """
    seen = aset.GrowingLookup([7, 8])
    ask = lambda: (*seen.add([8, 9]), *seen.index_of([9, 7]))
    fork_inside(OpenTable, "find", lambda: seen.contains([7]), ask)
    """
    assert output(SETUP, code) == "False True 2 0\n"


def test_while_a_lookup_builds_its_index():
    code = """
    lookup = aset.Lookup(np.arange(1000) * 2**40)
    locate = lambda: lookup.index_of(np.array([2**41, 1]))
    fork_inside(matching, "_build", locate, locate)
    """
    assert output(SETUP, code) == "2 -1\n"
