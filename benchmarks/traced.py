"""JAX on the CPU: 1 million elements against 10,000, then rows and batches against a few."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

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
        # Every call's answer begins alike, so that any two can be checked against each other.
        return lambda: np.asarray(function(jax.device_put(host[: next(lengths)]), y))[:1_000]

    # Its default method compares all pairs, which takes 10 GB here.
    methods = {name: partial(jnp.isin, method=name) for name in ("binary_search", "sort")}
    peers = {f"jnp.isin, {name}": finished(jax.jit(method)) for name, method in methods.items()}
    yield Row("under jit, 1,000,000 against 10,000", finished(jax.jit(aset.isin)), peers)
    yield Row("without jit, 1,000,000 against 10,000", finished(aset.isin), peers)
    first = {"jnp.isin, binary_search": on_new_shapes(methods["binary_search"])}
    yield Row("first call on a new shape, 1,000 elements", on_new_shapes(aset.isin), first)
    yield from _against_small_sets()


def _against_small_sets() -> Iterator[Row]:
    rng = np.random.default_rng(0)

    def draw(high: int, *shape: int) -> Any:
        return jnp.asarray(rng.integers(0, high, shape, "int32"))

    def broadcast(x: Any, y: Any) -> Any:
        return (x[:, None] == y[None]).all(-1).any(-1)

    for width in (2, 8):
        arrays = draw(4, MILLION, width), draw(4, 10, width)
        ours = _jitted(partial(aset.isin, axis=0), *arrays)
        peers = {"broadcast ==": _jitted(broadcast, *arrays)}
        yield Row(f"under jit, 1,000,000 rows of {width} against 10", ours, peers)
    for batches, own, other in ((5_000, 200, 200), (100, 10_000, 200), (100, 10_000, 2_000)):
        arrays = draw(10_000, batches, own), draw(10_000, batches, other)
        ours = _jitted(partial(aset.isin, batch_dims=1), *arrays)
        methods = ("binary_search", "compare_all")[: 2 if other <= 200 else 1]
        peers = {
            f"vmap of jnp.isin, {name}": _jitted(jax.vmap(partial(jnp.isin, method=name)), *arrays)
            for name in methods
        }
        name = f"under jit, {batches:,} batches of {own:,} against {other:,}"
        yield Row(name, ours, peers)


def _jitted(function: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
    compiled = jax.jit(function)
    compiled(*arrays)
    return lambda: compiled(*arrays).block_until_ready()
