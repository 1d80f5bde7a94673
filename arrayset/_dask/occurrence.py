"""occurrence has no lazy form."""

from __future__ import annotations

from typing import Any, NoReturn

from .._ops import CountRequest


def occurrence(request: CountRequest, x: Any) -> NoReturn:
    raise ValueError(
        "occurrence cannot be lazy, since each count depends on all the elements before it; "
        "call compute() on x first, or use duplicated to tell first occurrences from repeats"
    )
