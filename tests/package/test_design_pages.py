"""The files and names that the pages for contributors mention exist."""

import re
from pathlib import Path

import pytest

import arrayset

ROOT = Path(__file__).parents[2]
PACKAGE = Path(arrayset.__file__).parent
PAGES = ("architecture.md", "methods.md", "contributing.md")


def quoted(page, pattern):
    """Return what the page has between backticks, where that matches the pattern."""
    return set(re.findall(f"`({pattern})`", (ROOT / "docs" / page).read_text(encoding="utf-8")))


@pytest.mark.parametrize("page", PAGES)
def test_every_path_exists(page):
    paths = [PACKAGE / path for path in quoted(page, r"_\w+(?:/[\w/.]+|\.py)")]
    paths += [PACKAGE.parent / path for path in quoted(page, r"arrayset/[\w/.]*")]
    paths += [ROOT / path for path in quoted(page, r"(?:tests|benchmarks|docs)/[\w/.]*")]
    assert paths
    assert [path for path in paths if not path.exists()] == []


@pytest.mark.parametrize("page", ["architecture.md", "methods.md"])
def test_every_name_occurs_in_the_package(page):
    source = "\n".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    names = {part for name in quoted(page, r"[\w.]+(?<!\.py)") for part in name.split(".")}
    assert names
    assert names - set(re.findall(r"\w+", source)) == set()
