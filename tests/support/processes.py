"""Running code in a process of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

posix = pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
_SETTINGS = ("OMP_NUM_THREADS", "ARRAYSET_ENGINE")


def output(*parts, **environment):
    """What some pieces of code print, under arrayset's default settings."""
    code = "".join(map(textwrap.dedent, parts))
    inherited = {name: value for name, value in os.environ.items() if name not in _SETTINGS}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=inherited | environment, text=True, timeout=120)
