"""In the manual's tables, each expression under "Example" gives what stands under "Gives"."""

import builtins
import doctest
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

DOCS = Path(__file__).parents[2] / "docs"
# The pages that have such tables, and the optional libraries that their examples use.
PAGES = {
    "equality.md": ("pandas", "polars", "pyarrow"),
    "inputs.md": ("astropy", "pandas", "polars", "pyarrow", "scipy"),
    "dask.md": ("dask",),
    "support.md": ("jax", "torch"),
}


def examples_of(page):
    """Return the last two cells of each row, in the tables that end with those two columns."""
    tables = re.findall(r"\| Example \| Gives \|\n.*\n((?:\|.*\n)+)", (DOCS / page).read_text())
    assert tables, f"{page} has no table of examples"
    rows = [row.split("|") for table in tables for row in table.splitlines()]
    return [(page, row[-3].strip(" `"), row[-2].strip(" `")) for row in rows]


@cache
def names_of(page):
    """Run the page's first block of code, which defines the names that its tables use."""
    block = re.search(r"```pycon\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]
    names = {}
    for example in doctest.DocTestParser().get_examples(block):
        exec(example.source, names)
    return names


def as_lists(result):
    if isinstance(result, tuple):
        return tuple(map(as_lists, result))
    if isinstance(result, np.dtype):
        return str(result)
    return result.tolist() if hasattr(result, "tolist") else result


@pytest.mark.parametrize(
    ("page", "example", "gives"), [row for page in PAGES for row in examples_of(page)]
)
def test_example_gives(page, example, gives):
    for library in PAGES[page]:
        pytest.importorskip(library, exc_type=ImportError)
    names = names_of(page)
    if gives.endswith("Error"):
        with pytest.raises(getattr(builtins, gives, None) or getattr(np.exceptions, gives)):
            eval(example, names)
    else:
        assert repr(as_lists(eval(example, names))) == gives.replace('"', "'")
