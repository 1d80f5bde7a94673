from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import arrayset as aset
from arrayset._threads import parallel_map
from tests.support import oracle, values
from tests.support.processes import output, posix

SETUP = """
import os, signal, threading, time
import numpy as np, arrayset as aset
x = np.arange(1_000_000) * 2**20
aset.set_num_threads(3)
"""


@pytest.mark.parametrize("count", [1, 2, 5])
def test_the_thread_count_changes_no_answer(threads, count):
    threads(count)
    elements, members = values.overlapping("int64", 600_000, 300_000)
    first, second = elements.tolist(), members.tolist()
    assert aset.index_of(elements, members).tolist() == oracle.index_of(first, second)
    assert aset.unique(elements).tolist() == sorted(set(first))


def test_many_callers_at_once(threads):
    threads(3)
    elements, members = values.overlapping("int64", 500_000, 1_000)
    expected = oracle.isin(elements.tolist(), members.tolist())
    with ThreadPoolExecutor(8) as callers:
        for found in callers.map(lambda _: aset.isin(elements, members), range(24)):
            assert np.array_equal(found, expected)


def test_an_error_in_any_block_reaches_the_caller(threads):
    threads(4)
    for bad in range(8):
        with pytest.raises(ZeroDivisionError):
            parallel_map(lambda i, bad=bad: 1 / (i - bad), range(8))


@posix
def test_the_default_count():
    ask = "import os, arrayset; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
    ask += "print(arrayset.get_num_threads())"
    assert output(ask) == output(ask, OMP_NUM_THREADS="junk") == "1\n"
    assert output(ask, OMP_NUM_THREADS="7,2") == "7\n"


def test_threads_start_with_the_first_large_call():
    code = """
    print(threading.active_count(), aset.isin(x, x[::9]).sum(), threading.active_count())
    """
    assert output(SETUP, code) == "1 111112 3\n"


@posix
def test_after_a_fork():
    code = """
    aset.isin(x, x[::9])
    if not os.fork():
        print(aset.isin(x, x[::9]).sum(), threading.active_count(), flush=True)
        os._exit(0)
    os.wait()
    """
    assert output(SETUP, code) == "111112 3\n"


def test_after_the_main_thread_has_returned():
    code = """
    aset.isin(x, x[::9])
    def late():
        threading.main_thread().join()
        print(aset.isin(x, x[::9]).sum())
    threading.Thread(target=late).start()
    """
    assert output(SETUP, code) == "111112\n"


@posix
def test_ctrl_c_ends_a_call_that_would_take_many_minutes():
    code = """
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        aset.isin(np.broadcast_to(x, (1000, len(x))), x[:10_000], kind="compare")
    except KeyboardInterrupt:
        print("interrupted", aset.isin(x, x[::9]).sum())
    """
    assert output(SETUP, code) == "interrupted 111112\n"


@pytest.mark.parametrize("earlier", ["", "aset.isin(x, x[::9])\n"], ids=["first", "later"])
def test_a_large_call_from_a_finalizer_at_exit(earlier):
    code = """
    class Report:
        def __del__(self):
            found, distinct = aset.isin(x, x[::9]), aset.unique(x)
            os.write(1, b"%d %d" % (np.count_nonzero(found), len(distinct)))
    report = Report()
    """
    assert output(SETUP, earlier, code) == "111112 1000000"


def test_a_first_large_call_from_an_exit_handler():
    code = """
    import atexit
    atexit.register(lambda: print(aset.isin(x, x[::9]).sum()))
    """
    assert output(SETUP, code) == "111112\n"


@posix
def test_when_no_thread_can_start():
    code = """
    import weakref
    threading.stack_size(2**60)
    y = x.copy()
    print(aset.isin(y, x[::9]).sum(), threading.active_count())
    watch = weakref.ref(y)
    del y
    print(watch() is None)
    threading.stack_size(0)
    print(aset.isin(x, x[::9]).sum(), threading.active_count())
    """
    assert output(SETUP, code) == "111112 1\nTrue\n111112 3\n"


def test_a_large_call_while_the_same_thread_starts_the_pool():
    code = """
    start = threading.Thread.start
    def start_after_a_collection(thread):
        threading.Thread.start = start
        print(aset.isin(x, x[::9]).sum())
        start(thread)
    threading.Thread.start = start_after_a_collection
    print(aset.isin(x, x[::9]).sum())
    """
    assert output(SETUP, code) == "111112\n111112\n"


# Helpers are slow, so that the caller has to wait for them.
SLOW_HELPERS = """
import _thread, itertools, sys
from arrayset._threads import available_threads, parallel_map
signal.signal(signal.SIGINT, signal.default_int_handler)
caller, writes, arrived = threading.get_ident(), [], threading.Event()

def write(item):
    if threading.get_ident() != caller:
        arrived.set()
        while_writing()
    writes.append(item)

def writes_afterwards(pause):
    before = len(writes)
    time.sleep(pause)
    return len(writes) - before
"""


def test_no_helper_outlasts_a_call_wherever_ctrl_c_lands():
    """Python runs signal handlers where a function starts and where a built-in one returns."""
    code = """
    def while_writing():
        time.sleep(0.01)

    def interrupt(frame, event, argument):
        if event in ("call", "c_return") and next(steps) == target:
            time.sleep(0.003)  # helpers take an item meanwhile
            raise KeyboardInterrupt

    def item(number):
        write(number)
        time.sleep(0.001)

    parallel_map(item, range(4))
    late = 0
    for target in itertools.count():
        steps = itertools.count()
        try:
            sys.setprofile(interrupt)
            parallel_map(item, range(4))
            sys.setprofile(None)
            break
        except KeyboardInterrupt:
            late += writes_afterwards(0.02)
    print(target > 15, next(steps) <= target, late, available_threads())
    """
    assert output(SETUP, SLOW_HELPERS, code) == "True True 0 3\n"


@posix
@pytest.mark.parametrize("presses", [1, 2, 5])
def test_ctrl_c_while_waiting_for_helpers(presses):
    code = f"""
    def while_writing():
        for _ in range({presses}):
            time.sleep(0.05)
            signal.pthread_kill(caller, signal.SIGINT)
        time.sleep(0.05)

    try:
        parallel_map(lambda item: (write(item), arrived.wait()), range(2))
    except KeyboardInterrupt:
        print(sorted(writes))
    """
    assert output(SETUP, SLOW_HELPERS, code) == "[0, 1]\n"


@posix
@pytest.mark.parametrize("count", [2, 3, 4])
def test_no_helper_outlasts_interrupts_that_arrive_back_to_back(count):
    """Each signal that is pending is handled at the very next chance after the one before."""
    code = f"""
    numbers = [signal.SIGINT, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM][:{count}]
    is_calling = True

    def interrupt(number, frame):
        if is_calling and frame.f_globals["__name__"].startswith("arrayset"):
            raise KeyboardInterrupt

    def while_writing():
        time.sleep(0.05)
        list(map(_thread.interrupt_main, numbers[1:]))
        signal.pthread_kill(caller, numbers[0])
        time.sleep(0.1)

    for number in numbers:
        signal.signal(number, interrupt)
    try:
        parallel_map(lambda item: (write(item), arrived.wait()), range(2))
    except KeyboardInterrupt:
        is_calling = False
        print(sorted(writes))
    """
    assert output(SETUP, SLOW_HELPERS, code) == "[0, 1]\n"


@posix
def test_calls_go_on_after_many_ctrl_cs():
    """Python 3.14 can raise between taking a lock and entering the block that releases it."""
    code = """
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    parallel_map(abs, range(3))
    for delay in np.linspace(1e-5, 3e-4, 2000):
        try:
            signal.setitimer(signal.ITIMER_REAL, delay)
            while True:
                parallel_map(abs, range(3))
        except KeyboardInterrupt:
            pass
    other = threading.Thread(target=lambda: print(parallel_map(abs, [-1, -2, -3])))
    other.start()
    other.join()
    """
    assert output(SETUP, SLOW_HELPERS, code) == "[1, 2, 3]\n"


@posix
def test_out_is_not_written_after_ctrl_c():
    code = """
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    aset.isin(x, x[::9])
    elements, out = np.broadcast_to(x, (20, len(x))), np.empty((20, len(x)), bool)
    late = interrupted = 0
    for delay in np.linspace(0.0002, 0.01, 40):
        out[...] = False
        try:
            signal.setitimer(signal.ITIMER_REAL, delay)
            aset.isin(elements, x[:200], invert=True, kind="compare", out=out)
            time.sleep(1)
        except KeyboardInterrupt:
            written = np.count_nonzero(out)
            time.sleep(0.02)
            late += np.count_nonzero(out) != written
            interrupted += written < out.size // 2
    print(late, interrupted > 0)
    """
    assert output(SETUP, code) == "0 True\n"
