"""A value that is computed on first use, even if that use is in code that torch.compile reads."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache
from typing import Any


class Deferred:
    """`value` is the result of a function, which is called when it is first read.

    torch.compile follows a Python getter into the graph, where its work would be repeated at each
    run. A built-in getter it really calls, and takes the arrays that come of it as inputs.
    """

    __slots__ = ("__call__",)

    value = property(operator.call)

    def __init__(self, compute: Callable[[], Any]) -> None:
        self.__call__ = cache(compute)
