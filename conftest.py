"""The test matrix: `lib` runs a test on every backend, `kind` and `dtype` on all it offers."""

import os
import re
from itertools import filterfalse, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import arrayset
from tests.support import cupy_on_cpu, libraries, shrinking
from tests.support.matrix import SUPPORT
from tests.support.passed import PassedTests

# Importing these for doctests would import the libraries that they adapt.
collect_ignore = [
    "arrayset/_api/lookup_module.py",
    "arrayset/_backends",
    "arrayset/_dask",
    "arrayset/_engines",
    "tests/support/cupy_on_cpu",
]

os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")  # for sharded arrays
# Else the first test process takes most of a GPU's memory.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
# Idle threads of torch would spin on the cores that the other test processes need.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--backends", help="run only the matrix, on these backends (comma-separated)")
    parser.addoption("--engine", help="run only the tests outside the matrix, on this engine")
    parser.addoption("--require", default="", help="fail, not skip, if one of these is missing")
    parser.addoption(
        "--passed",
        type=Path,
        metavar="FILE",
        help="leave out the tests that this file lists, and add to it those that pass",
    )


def pytest_configure(config):
    if path := config.getoption("--passed"):
        config.pluginmanager.register(PassedTests(path))


def _names(config, option):
    names = [name for name in (config.getoption(option) or "").split(",") if name]
    if unknown := set(names) - set(SUPPORT):
        raise pytest.UsageError(f"{option}: unknown backends {sorted(unknown)}")
    return names


def pytest_sessionstart(session):
    chosen = _names(session.config, "--backends") or SUPPORT
    if "cupy-on-cpu" in chosen and not cupy_on_cpu.obstacle():
        cupy_on_cpu.install()  # before collection imports Dask, which imports CuPy
    for name in _names(session.config, "--require"):
        try:
            libraries.load(name)
        except libraries.UnavailableError as error:
            raise pytest.UsageError(f"required backend {name}: {error}") from error


def pytest_generate_tests(metafunc):
    if "lib" not in metafunc.fixturenames:
        return
    records = [SUPPORT[name] for name in _names(metafunc.config, "--backends") or SUPPORT]
    for mark in metafunc.definition.iter_markers("backends"):
        records = [record for record in records if record.family in mark.args]
    for mark in metafunc.definition.iter_markers("needs"):
        records = [
            record
            for record in records
            if all(need in record.dtypes or getattr(record, need, False) for need in mark.args)
        ]
    axes = {"lib": lambda record: [record.name]}
    if "kind" in metafunc.fixturenames:
        axes["kind"] = lambda record: [None, *record.kinds]
    if "dtype" in metafunc.fixturenames:
        axes["dtype"] = lambda record: record.dtypes
    cases = [case for r in records for case in product(*(values(r) for values in axes.values()))]
    metafunc.parametrize(tuple(axes), cases, indirect=["lib"])


def pytest_collection_modifyitems(config, items):
    if config.getoption("--backends"):
        items[:] = filter(_is_in_matrix, items)
    if config.getoption("--engine"):
        items[:] = filterfalse(_is_in_matrix, items)
    for item in items:
        if isinstance(item, pytest.DoctestItem):
            _guard_imports(item.dtest)


def _is_in_matrix(item):
    return "lib" in getattr(item, "fixturenames", ())


def _guard_imports(doctest):
    """Lets a page run up to the import of a library that is missing, and skips it from there."""
    for example in doctest.examples:
        if found := re.match(r"import (torch|jax|cupy)\b", example.source):
            example.source = f"_skip_without({found[1]!r}); {example.source}"


def _skip_without(module):
    pytest.importorskip(module, exc_type=ImportError)
    if module == "cupy" and not cupy_on_cpu.installed():
        _load_or_skip("cupy")  # which needs a GPU


def _load_or_skip(name):
    try:
        return libraries.load(name)
    except libraries.UnavailableError as error:
        pytest.skip(str(error))


@pytest.fixture(autouse=True, scope="session")
def _default_engine(pytestconfig):
    """Under "auto", a test's engine would depend on the tests that ran before it."""
    arrayset.set_engine(pytestconfig.getoption("--engine") or "numpy")


@pytest.fixture
def use_engine():
    """Sets the engine for one test, or skips the test if that needs Numba and there is none."""

    def use(name):
        if name == "compiled":
            pytest.importorskip("numba", exc_type=ImportError)
        arrayset.set_engine(name)

    before = arrayset.get_engine()
    yield use
    arrayset.set_engine(before)


@pytest.fixture
def lib(request):
    library = _load_or_skip(request.param)
    with library.mode():
        yield library


@pytest.fixture
def threads():
    """Sets the thread count for one test."""
    before = arrayset.get_num_threads()
    yield arrayset.set_num_threads
    arrayset.set_num_threads(before)


@pytest.fixture
def shrunk(monkeypatch, threads):
    """Blocks and thresholds so small that a few hundred elements reach every method, on threads."""
    shrinking.shrink(monkeypatch)
    threads(3)


@pytest.fixture
def fixed_engine(request, use_engine):
    """For a test of what one engine promises, such as its memory, whatever `--engine` says.

    It is "numpy", unless the test is marked with `tests.support.memory.on_each_fast_engine`.
    """
    use_engine(getattr(request, "param", "numpy"))


@pytest.fixture(autouse=True, scope="session")
def _docstring_names(doctest_namespace):
    doctest_namespace.update(aset=arrayset, np=np, _skip_without=_skip_without)
