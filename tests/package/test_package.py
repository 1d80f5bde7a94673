import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import arrayset
from tests.support.matrix import markdown_table

ROOT = Path(__file__).parents[2]


def test_no_other_array_library_is_loaded():
    code = (
        "import sys, arrayset; arrayset.unique([1]); arrayset.isin([1], {1}); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split())
    assert not loaded & {
        "torch",
        "jax",
        "cupy",
        "dask",
        "paddle",
        "pandas",
        "nanoarrow",
        "ml_dtypes",
    }


def test_only_the_documented_names_are_public():
    public = {name for name in dir(arrayset) if not name.startswith("_")}
    assert public == set(arrayset.__all__) - {"__version__"}
    # A Literal alias cannot carry a docstring.
    assert all(inspect.getdoc(getattr(arrayset, name)) for name in public - {"Kind"})
    assert "`Kind`" in (ROOT / "docs" / "api.md").read_text()


def test_is_array_narrows_types(tmp_path):
    api = pytest.importorskip("mypy.api")
    program = """
from typing import assert_type
import numpy as np
from numpy.typing import NDArray
from arrayset import is_array

def length(x: NDArray[np.int64] | list[int]) -> None:
    if is_array(x):
        assert_type(x, NDArray[np.int64])
    else:
        assert_type(x, list[int])

def rank(x: object) -> int:
    return x.ndim if is_array(x) else 0
"""
    (tmp_path / "user.py").write_text(program)
    options = ["--cache-dir", str(tmp_path), "--config-file", str(ROOT / "pyproject.toml")]
    report, errors, status = api.run([*options, str(tmp_path / "user.py"), str(ROOT / "arrayset")])
    assert status == 0, report + errors


def test_the_manual_shows_the_support_record():
    assert markdown_table() in (ROOT / "docs" / "support.md").read_text()


def test_docstrings_describe_every_argument():
    owners = (arrayset, arrayset.compat)
    for function in (getattr(owner, name) for owner in owners for name in owner.__all__):
        if inspect.isfunction(function):
            described = re.findall(r"^    (\w+): ", inspect.getdoc(function), re.MULTILINE)
            missing = set(inspect.signature(function).parameters) - set(described)
            assert not missing, function.__name__
