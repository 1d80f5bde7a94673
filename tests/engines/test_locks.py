"""ForkSafeLock, under forks and Ctrl-C."""

import gc
import weakref

import pytest

from arrayset._threads import ForkSafeLock
from tests.support.processes import output, posix

SETUP = """
import os, signal, threading, time, warnings
import arrayset as aset
from arrayset._threads import ForkSafeLock, locks, parallel_map
warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
aset.set_num_threads(3)
inside = threading.Event()

def start(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread

def print_in_child(function):
    if not os.fork():
        signal.alarm(20)
        # On a new thread, because the one that forked could re-enter a lock that it still held.
        start(lambda: print(function(), flush=True)).join()
        os._exit(0)
    os.wait()

def read(lock, state):
    try:
        with lock:
            return state
    except RuntimeError as error:
        return str(error)
"""


def test_a_lock_is_re_entrant_and_is_not_kept_alive():
    lock = ForkSafeLock()
    with lock, lock:
        watch = weakref.ref(lock)
    del lock
    gc.collect()
    assert watch() is None


@posix
def test_a_fork_waits_for_the_holder():
    code = """
    lock, state = ForkSafeLock(), []
    def change():
        with lock:
            state.append("begun")
            inside.set()
            time.sleep(0.2)
            import logging
            logging.getLogger("its lock is taken by a fork too")
            state.append("done")
    import logging
    start(change)
    inside.wait()
    print_in_child(lambda: read(lock, state))
    start(lambda: print(read(lock, state))).join()
    """
    assert output(SETUP, code) == "['begun', 'done']\n" * 2


@posix
@pytest.mark.parametrize("order", [1, -1])
def test_a_holder_whose_helpers_take_and_make_other_locks(order):
    code = f"""
    outer, *inner = [ForkSafeLock() for _ in range(6)][::{order}]
    state = []
    def append(lock):
        time.sleep(0.03)
        with lock, ForkSafeLock():
            state.append(1)
    def change():
        with outer:
            inside.set()
            parallel_map(append, inner)
    start(change)
    inside.wait()
    print_in_child(lambda: [len(read(lock, state)) for lock in (outer, *inner)])
    """
    assert output(SETUP, code) == "[5, 5, 5, 5, 5, 5]\n"


@posix
def test_forks_from_two_threads_while_others_never_rest():
    code = """
    shared = ForkSafeLock()
    guarded = [(ForkSafeLock(), [0, 0]) for _ in range(3)]
    def change(lock, pair):
        while True:
            with lock:
                pair[0] += 1
                with shared:
                    time.sleep(0.001)
                pair[1] += 1
            time.sleep(0)
    whole = []
    def fork_often():
        for _ in range(5):
            child = os.fork()
            if not child:
                pairs = [read(lock, pair) for lock, pair in guarded]
                os._exit(any(pair[0] != pair[1] for pair in pairs))
            whole.append(os.waitpid(child, 0)[1] == 0)
    for lock, pair in guarded:
        start(change, lock, pair)
    other = start(fork_often)
    fork_often()
    other.join()
    print(sum(whole))
    """
    assert output(SETUP, code) == "10\n"


@posix
def test_the_holder_itself_may_fork():
    code = """
    lock = ForkSafeLock()
    with lock:
        child = os.fork()
    start(lambda: os.write(1, read(lock, b"free "))).join()
    if child:
        os.wait()
    """
    assert output(SETUP, code) == "free free "


@posix
def test_a_holder_that_waits_for_the_forking_thread_makes_the_child_raise():
    code = """
    locks._FORK_PATIENCE_SECONDS = 0.2
    mine, theirs, idle = ForkSafeLock(), ForkSafeLock(), ForkSafeLock()
    def change():
        with theirs:
            inside.set()
            with mine:
                pass
    with mine:
        start(change)
        inside.wait()
        print_in_child(lambda: (read(theirs, "half")[:23], read(idle, "whole")))
    print(read(theirs, "whole"))
    """
    assert output(SETUP, code) == "('this process was forked', 'whole')\nwhole\n"


@posix
def test_ctrl_c_never_leaves_a_lock_held():
    code = """
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    lock = ForkSafeLock()
    def enter():
        with lock:
            abs(0)
    for step in range(2000):
        try:
            signal.setitimer(signal.ITIMER_REAL, 1e-5 + step * 1e-8)
            while True:
                enter()
        except KeyboardInterrupt:
            pass
    start(lambda: print(lock.acquire(blocking=False))).join()
    """
    assert output(SETUP, code) == "True\n"
