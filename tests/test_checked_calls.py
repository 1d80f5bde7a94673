"""mypy catches a misspelt option or backend method inside the package."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arrayset

FAULTS = [
    ("_membership.py", "invert=invert,", "inverse=invert,", 'keyword argument "inverse"'),
    ("_repeats.py", "keep=keep, ", "", 'Missing named argument "keep"'),
    ("_engine/batches.py", "b.sort(", "b.sorted(", 'no attribute "sorted"'),
    ("_eager/uniqueness.py", "b.reshape(", "b.reshaped(", 'no attribute "reshaped"'),
    ("_algorithms/table.py", "b.scatter_min(", "b.scatter_add(", 'no attribute "scatter_add"'),
    ("_eager/membership.py", "Question(invert=", "Question(inverted=", 'argument "inverted"'),
]


def test_planted_faults_are_caught(tmp_path):
    pytest.importorskip("mypy")
    package = shutil.copytree(Path(arrayset.__file__).parent, tmp_path / "arrayset")
    shutil.copy(Path(__file__).parents[1] / "pyproject.toml", tmp_path)
    for name, right, wrong, _ in FAULTS:
        source = (package / name).read_text()
        assert right in source, name
        (package / name).write_text(source.replace(right, wrong, 1))
    run = subprocess.run(
        [sys.executable, "-m", "mypy"], cwd=tmp_path, capture_output=True, text=True
    )
    for name, _, _, message in FAULTS:
        assert any(name in line and message in line for line in run.stdout.splitlines()), run.stdout
