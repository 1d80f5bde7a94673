"""`finishing_first`, which holds one Ctrl-C back."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from arrayset._threads import finishing_first
from tests.support.processes import output, posix

SETUP = """
import signal
import arrayset as aset
from arrayset._threads import finishing_first, parallel_map
signal.signal(signal.SIGINT, signal.default_int_handler)

def press():
    signal.raise_signal(signal.SIGINT)
"""


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("presses", [1, 2])
def test_the_first_ctrl_c_waits_and_the_second_does_not(depth, presses):
    code = f"""
    from contextlib import ExitStack
    steps = 0
    try:
        with ExitStack() as blocks:
            for _ in range({depth}):
                blocks.enter_context(finishing_first())
            for _ in range({presses}):
                press()
                steps += 1
    except KeyboardInterrupt as error:
        print(steps, error.__context__)
    print(signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    """
    assert output(SETUP, code) == "1 None\nTrue\n"


def test_a_threaded_block_finishes():
    code = """
    aset.set_num_threads(3)
    done = []
    def write(item):
        if item == 5:
            press()
        done.append(item)
    try:
        with finishing_first():
            parallel_map(write, range(1000))
    except KeyboardInterrupt:
        print(len(done))
    """
    assert output(SETUP, code) == "1000\n"


def test_a_handler_that_does_not_raise_gets_every_signal_even_after_an_error():
    code = """
    signal.signal(signal.SIGINT, lambda number, frame: print("handled"))
    try:
        with finishing_first():
            press()
            print("first")
            press()
            print("second")
            raise ValueError
    except ValueError:
        print("raised")
    """
    assert output(SETUP, code).split() == ["first", "handled", "second", "handled", "raised"]


def test_an_ignored_ctrl_c_stays_ignored():
    code = """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with finishing_first():
        press()
        press()
    print(signal.getsignal(signal.SIGINT).name)
    """
    assert output(SETUP, code) == "SIG_IGN\n"


@posix
def test_a_ctrl_c_that_kills_does_so_after_the_block():
    code = """
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with finishing_first():
        press()
        print("finished", flush=True)
    print("survived")
    """
    with pytest.raises(subprocess.CalledProcessError) as killed:
        output(SETUP, code)
    assert (killed.value.returncode, killed.value.output) == (-signal.SIGINT, "finished\n")


def test_the_handler_is_put_back_and_other_threads_leave_it_alone():
    def handler_inside():
        with finishing_first():
            return signal.getsignal(signal.SIGINT)

    before = signal.getsignal(signal.SIGINT)
    handler_inside()
    with ThreadPoolExecutor(1) as other:
        assert other.submit(handler_inside).result() is before
