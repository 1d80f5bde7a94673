"""How many programs JAX compiles for a first eager call on a device, ours and jax.numpy's."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np

import arrayset as aset
from arrayset._backends import jax as adapter

from .harness import Result

Call = Callable[[Any, Any, Any], Any]  # of a namespace and two operands

CALLS: dict[str, Call] = {
    "isin": lambda xp, x, y: xp.isin(x, y),
    "unique": lambda xp, x, y: xp.unique(x),
    "unique_all": lambda xp, x, y: xp.unique_all(x),
    "unique, with size": lambda xp, x, y: xp.unique(x, size=50),
    "unique, of rows": lambda xp, x, y: xp.unique(x.reshape(-1, 2), axis=0),
    "intersect1d": lambda xp, x, y: xp.intersect1d(x, y),
    "setdiff1d": lambda xp, x, y: xp.setdiff1d(x, y),
    "setxor1d": lambda xp, x, y: xp.setxor1d(x, y),
    "union1d": lambda xp, x, y: xp.union1d(x, y),
}
_COMPILATION = "/jax/core/compile/backend_compile_duration"


@contextmanager
def as_on_a_device() -> Iterator[None]:
    """Have JAX itself compute on CPU arrays, which else are viewed by NumPy."""
    with mock.patch.object(adapter, "_is_on_host", return_value=False):
        yield


def compilations(call: Callable[[], Any]) -> int:
    """Return how many programs a call compiles."""
    events = []

    def listen(event: str, seconds: float, **details: Any) -> None:
        events.append(event)

    jax.monitoring.register_event_duration_secs_listener(listen)
    try:
        jax.block_until_ready(call())
    finally:
        jax.monitoring.unregister_event_duration_listener(listen)
    return events.count(_COMPILATION)


def of_first_call(name: str, xp: Any, dtype: str) -> int:
    """Return how many programs one of `CALLS` compiles when nothing has been compiled before."""
    rng = np.random.default_rng(0)
    x, y = (jax.device_put(rng.integers(0, 300, count).astype(dtype)) for count in (1_000, 100))
    jax.clear_caches()
    with as_on_a_device():
        return compilations(partial(CALLS[name], xp, x, y))


def run() -> list[Result]:
    return [
        {
            "name": f"{name}, {dtype}",
            "arrayset": of_first_call(name, aset, dtype),
            "jax.numpy": of_first_call(name, jnp, dtype),
        }
        for name in CALLS
        for dtype in ("int32", "float32")
    ]


def summary(results: list[Result]) -> str:
    lines = ["| Compilations | arrayset | jax.numpy |", "|---|--:|--:|"]
    lines += [f"| {r['name']} | {r['arrayset']} | {r['jax.numpy']} |" for r in results]
    return "\n".join(lines)
