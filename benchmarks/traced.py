"""JAX on the CPU: 1 million elements against 10,000."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any

import jax
import jax.numpy as jnp

import arrayset as aset

from .data import MILLION, half_members, sparse
from .harness import Row


def rows() -> Iterator[Row]:
    host, members = half_members(sparse(20_000, "int32"), MILLION)
    x, y = jnp.asarray(host), jnp.asarray(members)

    def finished(function: Callable[..., Any]) -> Callable[[], Any]:
        function(x, y)  # compiles
        return lambda: function(x, y).block_until_ready()

    def on_new_shapes(function: Callable[..., Any]) -> Callable[[], Any]:
        lengths = count(1_000)
        return lambda: function(jax.device_put(host[: next(lengths)]), y).block_until_ready()

    # Its default method compares all pairs, which takes 10 GB here.
    methods = {name: partial(jnp.isin, method=name) for name in ("binary_search", "sort")}
    peers = {f"jnp.isin, {name}": finished(jax.jit(method)) for name, method in methods.items()}
    yield Row("jitted", finished(jax.jit(aset.isin)), peers, 0.95)
    yield Row("not jitted", finished(aset.isin), peers, 3)
    first = {"jnp.isin, binary_search": on_new_shapes(methods["binary_search"])}
    yield Row("first call on a new shape, 1,000 elements", on_new_shapes(aset.isin), first, 0.5)
