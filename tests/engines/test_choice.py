"""Choosing an engine, and what happens where Numba is absent, broken or has no cache."""

import os
import pickle

import numpy as np
import pytest

import arrayset as aset
from arrayset._engines import host_engine
from tests.support.processes import output, posix

SETUP = """
import os, signal, sys, threading, time
import numpy as np, arrayset as aset
from arrayset._plan import compiled as plan
x = np.arange(200_000) << 20

def ask():
    engine = aset.explain(x, x[:3]).engine
    return f"{engine} {aset.isin(x, x[:3]).sum()}"
"""
# The third call is the first on which "auto" may load Numba.
THREE_CALLS = """
plan.WORDS_THAT_REPAY_LOADING = 300_000
print(ask(), ask(), ask(), ask())
"""
STAYS_ON_NUMPY = " ".join(["numpy 3"] * 4)


@pytest.fixture
def numba():
    pytest.importorskip("numba", exc_type=ImportError)


@pytest.mark.parametrize("name", ["portable", "numpy", "compiled"])
def test_the_plan_names_the_chosen_engine(use_engine, name):
    use_engine(name)
    x = np.arange(100_000) << 20
    assert aset.get_engine() == name
    for members in (x[:3], x[:999], aset.Lookup(x)):
        plan = aset.explain(x, members)
        assert plan.engine == name
        assert pickle.loads(pickle.dumps(plan)) == plan
        assert b"arrayset._" not in pickle.dumps(plan)


@pytest.mark.parametrize("name", ["Numba", "", None, ["numpy"]])
def test_an_unknown_name_is_refused(name):
    before = aset.get_engine()
    with pytest.raises(ValueError, match="name must be one of 'auto', 'portable'"):
        aset.set_engine(name)
    assert aset.get_engine() == before


def test_the_variable():
    code = """
    try:
        print(aset.get_engine(), ask())
    except ValueError as error:
        print(error)
    """
    assert output(SETUP, code, ARRAYSET_ENGINE="portable") == "portable portable 3\n"
    assert output(SETUP, code, ARRAYSET_ENGINE="quick").startswith("ARRAYSET_ENGINE must be one")


def test_a_short_script_never_imports_numba():
    code = """
    for _ in range(20):
        aset.isin(x, x), aset.unique(x)
    print(aset.get_engine(), ask(), "numba" in sys.modules)
    """
    assert output(SETUP, code) == "auto numpy 3 False\n"


def test_auto_turns_to_numba_after_enough_work(numba):
    code = """
    lookup = aset.Lookup(x[:999])
    print(aset.explain(x, lookup).engine, lookup.contains(x).sum(), aset.get_engine())
    """
    found = output(SETUP, THREE_CALLS, code)
    assert found == "numpy 3 numpy 3 compiled 3 compiled 3\ncompiled 999 auto\n"


WORK = {
    "numbering few": lambda x: aset.factorize(x % 7),
    "numbering many": lambda x: aset.unique(x, sorted=False, return_inverse=True),
    "duplicates": aset.duplicated,
    "a join": lambda x: aset.join(x, x),
    "a search": lambda x: aset.nearest(x, x),
    "growing": aset.GrowingLookup,
    "a vocabulary": lambda x: aset.GrowingLookup(list(map(str, x.tolist()))),
    "asking a growing set": lambda x: aset.GrowingLookup([1]).contains(x),
}


@pytest.mark.parametrize("work", WORK)
def test_all_work_that_loops_would_speed_up_counts_towards_loading_them(use_engine, work):
    use_engine("numpy")
    x, before = np.arange(40_000) << 20, host_engine().words_matched
    WORK[work](x)
    assert host_engine().words_matched - before >= len(x)


@pytest.mark.parametrize("holder", [aset.Lookup, aset.GrowingLookup])
@pytest.mark.parametrize("dtype", ["int64", "complex128", "U12"])
def test_a_lookup_follows_a_change_of_engine(use_engine, holder, dtype):
    x = (np.arange(5_000) << 20).astype(dtype)
    lookup = holder(x[::2])
    for name in ("numpy", "compiled", "portable"):
        use_engine(name)
        assert aset.explain(x, lookup).engine == name
        assert lookup.index_of(x[:5]).tolist() == [0, -1, 1, -1, 2]


CHOOSE_COMPILED = """
try:
    aset.set_engine("compiled")
except ImportError as error:
    print("extra 'fast'" in str(error), aset.get_engine())
"""


def test_without_numba():
    found = output(SETUP, "sys.modules['numba'] = None\n", THREE_CALLS, CHOOSE_COMPILED)
    assert found == f"{STAYS_ON_NUMPY}\nTrue auto\n"


def test_with_a_numba_that_fails_to_import(tmp_path):
    (tmp_path / "numba.py").write_text("raise OSError('no LLVM')")
    found = output(SETUP, f"sys.path.insert(0, {str(tmp_path)!r})\n", THREE_CALLS, CHOOSE_COMPILED)
    assert found == f"{STAYS_ON_NUMPY}\nTrue auto\n"


def test_with_numba_switched_off(numba):
    found = output(SETUP, THREE_CALLS, CHOOSE_COMPILED, NUMBA_DISABLE_JIT="1")
    assert found == f"{STAYS_ON_NUMPY}\nTrue auto\n"


def test_with_a_numba_that_fails_to_compile(numba):
    breakage = """
    from numba.core.dispatcher import Dispatcher
    Dispatcher.compile = None
    """
    by_name = """
    aset.set_engine("compiled")
    try:
        ask()
    except RuntimeError as error:
        print(error)
    """
    found = output(SETUP, breakage, THREE_CALLS, by_name)
    assert found.startswith(f"{STAYS_ON_NUMPY}\nNumba cannot compile")


def test_with_no_place_for_the_cache(numba):
    """Numba is left with one place to try, and that is no directory."""
    variables = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": os.path.join(os.devnull, "cache"),
    }
    assert output(SETUP, "print(ask())", ARRAYSET_ENGINE="compiled", **variables) == "compiled 3\n"


def test_with_a_damaged_cache(numba, tmp_path):
    variables = {"ARRAYSET_ENGINE": "compiled", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert output(SETUP, "print(ask())", **variables) == "compiled 3\n"
    files = list(tmp_path.rglob("*.nb[ic]"))
    assert files
    for path in files:
        path.write_bytes(path.read_bytes()[:20])
    assert output(SETUP, "print(ask())", **variables) == "compiled 3\n"


@posix
def test_a_fork_while_another_thread_compiles(numba, tmp_path):
    code = """
    from numba.core.compiler_lock import global_compiler_lock
    compiling = threading.Event()
    acquire = global_compiler_lock.acquire
    global_compiler_lock.acquire = lambda: (acquire(), compiling.set())
    threading.Thread(target=ask).start()
    compiling.wait()
    if not os.fork():
        signal.alarm(100)
        print(aset.isin(x, x[::9]).sum(), flush=True)
        os._exit(0)
    os.wait()
    """
    variables = {"ARRAYSET_ENGINE": "compiled", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert output(SETUP, code, **variables) == "22223\n"


@posix
def test_ctrl_c_ends_a_long_compiled_call(numba):
    code = """
    aset.isin(x, x[::9])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        aset.issubset(np.broadcast_to(x, (10**6, len(x))), x)
    except KeyboardInterrupt:
        print("interrupted", ask())
    """
    assert output(SETUP, code, ARRAYSET_ENGINE="compiled") == "interrupted compiled 3\n"


@posix
def test_ctrl_c_while_numba_is_imported_leaves_it_usable(numba):
    code = """
    class InterruptHalfway:
        def find_spec(self, name, path, target=None):
            if name == "numba.core.decorators" and not sent:
                sent.append(name)
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    sent = []
    sys.meta_path.insert(0, InterruptHalfway())
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        aset.set_engine("compiled")
    except KeyboardInterrupt:
        print("interrupted", aset.get_engine())
    aset.set_engine("compiled")
    print(ask())
    """
    assert output(SETUP, code) == "interrupted auto\ncompiled 3\n"
