"""The types that a small call can take as they are. An adapter adds its own when it loads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

# NumPy views of two arrays, and what turns a result into their type.
Views = tuple[np.ndarray, np.ndarray, Callable[[np.ndarray], Any]]

# These are never lazy, and need no scope.
PLAIN_TYPES: set[type] = {np.ndarray, list, tuple, set, range, int, float, str}
# These would be plain, but that their library has a thread count, which the function returns.
THREAD_COUNTS: dict[type, Callable[[], int]] = {}
# By the first array's type. None if the pair needs its adapter's full attention.
VIEWERS: dict[type, Callable[[Any, Any], Views | None]] = {}
