"""Measuring the memory of a call. Tests that do so use the fixture `fixed_engine`."""

import tracemalloc

import pytest

import arrayset as aset

on_each_fast_engine = pytest.mark.parametrize("fixed_engine", ["numpy", "compiled"], indirect=True)


def result_and_peak(call):
    """Return what `call` returns, and the most bytes that it held at once."""
    if aset.get_engine() == "compiled":
        call()  # loading or compiling a loop takes memory too, but only once
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
