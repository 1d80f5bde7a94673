"""NumPy's own tests of its set routines, loaded from its installation and run on arrayset."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import arrayset

REPLACED = ["isin", "intersect1d", "setdiff1d", "setxor1d", "union1d", "unique"]
REPLACED += ["unique_all", "unique_counts", "unique_inverse", "unique_values"]


def pytest_configure():
    """Runs in the child process, which loads this file as a plugin."""
    for name in REPLACED:
        setattr(np, name, getattr(arrayset, name))


def test_numpy_suite_passes(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)  # our options mean nothing to that suite
    suite = Path(np.__file__).parent / "lib" / "tests" / "test_arraysetops.py"
    report = tmp_path / "report.xml"
    options = ["-p", __name__, "-p", "no:cacheprovider", "--noconftest", f"--junitxml={report}"]
    (tmp_path / "pytest.ini").touch()
    options += ["-c", tmp_path / "pytest.ini", "-k", "not ediff1d"]
    command = [sys.executable, "-m", "pytest", suite, *options]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    cases = list(ElementTree.parse(report).iter("testcase"))
    names = [case.get("name") for case in cases]
    failed = [case.get("name") for case in cases if len(case)]
    assert len(cases) > 60
    # NumPy's table overflows on the range of int8 test values, and its test expects that.
    expects_overflow = "test_isin_mixed_dtype[table-int16-int8]"
    # NumPy 2.6 has tests that expect the input's byte order, where arrayset gives the machine's.
    expect_byte_order = [n for n in names if n.startswith("test_unique_complex_byteswapped[")]
    assert failed == [expects_overflow, *expect_byte_order], run.stdout
