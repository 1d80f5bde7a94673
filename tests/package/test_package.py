import inspect
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import arrayset
from tests.support.matrix import markdown_table

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def loaded_by_small_calls():
    code = (
        "import sys, arrayset; arrayset.unique([1]); arrayset.isin([1], {1}); print(*sys.modules)"
    )
    return subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()


@pytest.mark.parametrize(
    "library",
    ["torch", "jax", "cupy", "dask", "paddle", "pandas", "nanoarrow", "ml_dtypes", "numba"],
)
def test_no_other_library_is_loaded(loaded_by_small_calls, library):
    if not find_spec(library):
        pytest.skip(f"{library} is not installed")
    assert library not in loaded_by_small_calls


def test_only_the_documented_names_are_public():
    public = {name for name in dir(arrayset) if not name.startswith("_")}
    assert public == set(arrayset.__all__) - {"__version__"}
    # A Literal alias cannot carry a docstring.
    assert all(inspect.getdoc(getattr(arrayset, name)) for name in public - {"Kind"})
    assert "`Kind`" in (ROOT / "docs" / "api.md").read_text()


def test_the_manual_shows_the_support_record():
    assert markdown_table() in (ROOT / "docs" / "support.md").read_text()


def test_docstrings_describe_every_argument():
    owners = (arrayset, arrayset.compat)
    for function in (getattr(owner, name) for owner in owners for name in owner.__all__):
        if inspect.isfunction(function):
            described = re.findall(r"^    (\w+): ", inspect.getdoc(function), re.MULTILINE)
            missing = set(inspect.signature(function).parameters) - set(described)
            assert not missing, function.__name__
