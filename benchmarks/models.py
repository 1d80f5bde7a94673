"""Inside compiled models on the CPU: a Lookup of 1 million keys, and n-grams in a decode loop."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch
from torch._inductor.utils import fresh_cache

import arrayset as aset

from .data import MILLION
from .harness import Row

ENGINES = ("numpy",)  # a graph runs on none of them
Compile = Callable[..., Callable[[], Any]]


def rows(keys: int = MILLION, elements: int = 4_096, history: int = 4_096) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    ids = rng.permutation(4 * keys)[:keys].astype("int32")
    asked = rng.integers(0, 4 * keys, elements, "int32")
    yield from _in_torch(ids, asked)
    yield from _in_jax(ids, asked)
    yield from _banned_ngrams(rng, history)


def _in_torch(ids: np.ndarray, asked: np.ndarray) -> Iterator[Row]:
    x, keys = torch.from_numpy(asked), torch.from_numpy(ids)
    ordered, order = keys.sort()

    def bare(x: Any) -> Any:
        places = torch.searchsorted(ordered, x).clamp(max=len(ordered) - 1)
        return torch.where(ordered[places] == x, order[places], -1)

    lookup = aset.Lookup(keys)
    forms = {"a Lookup": lambda x: lookup.index_of(x), "as_module()": lookup.as_module()}
    for name, ours in forms.items():
        peers = {"searchsorted": _torch_compiled(bare, x)}
        yield Row(f"torch.compile, {name}", _torch_compiled(ours, x), peers)
    for name, call in {"compiling": _first_torch_call, "tracing again": _traced_again}.items():
        peers = {"searchsorted": partial(call, bare, x)}
        yield Row(f"torch.compile, {name}", partial(call, forms["a Lookup"], x), peers)


def _in_jax(ids: np.ndarray, asked: np.ndarray) -> Iterator[Row]:
    x, keys = jnp.asarray(asked), jnp.asarray(ids)
    presorted = jnp.asarray(np.sort(ids)), jnp.asarray(np.argsort(ids).astype("int32"))

    def bare(x: Any, presorted: Any) -> Any:
        ordered, order = presorted
        places = jnp.searchsorted(ordered, x)
        return jnp.where(ordered[places] == x, order[places], -1)

    lookup = aset.Lookup(keys)
    forms = {
        "captured": ((lambda x: lookup.index_of(x), x), (lambda x: bare(x, presorted), x)),
        "as an argument": ((aset.index_of, x, lookup), (bare, x, presorted)),
    }
    for name, (ours, theirs) in forms.items():
        yield Row(f"jax.jit, a Lookup {name}", _jitted(*ours), {"searchsorted": _jitted(*theirs)})
        peers = {"searchsorted": lambda theirs=theirs: _first_jax_call(*theirs)}
        yield Row(f"jax.jit, compiling, {name}", lambda ours=ours: _first_jax_call(*ours), peers)


def _banned_ngrams(rng: np.random.Generator, length: int) -> Iterator[Row]:
    """For each of 32 sequences, which of its 8 candidate trigrams it has had before."""
    history = rng.integers(0, 20, (32, length, 3), "int32")
    candidates = rng.integers(0, 20, (32, 8, 3), "int32")

    def ask(candidates: Any, history: Any) -> Any:
        return aset.isin(candidates, history, axis=1, batch_dims=1)

    libraries: dict[str, tuple[Any, Compile]] = {
        "torch.compile": (torch.from_numpy, _torch_compiled),
        "jax.jit": (jnp.asarray, _jitted),
    }
    for name, (send, compiled) in libraries.items():
        arrays = send(candidates), send(history)
        peers = {"not compiled": lambda arrays=arrays: ask(*arrays)}
        yield Row(f"{name}, 8 trigrams against {length:,}, 32 times", compiled(ask, *arrays), peers)


def _torch_compiled(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    compiled = torch.compile(function, fullgraph=True)
    compiled(*arguments)
    return lambda: compiled(*arguments)


def _first_torch_call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Trace, compile and run, with nothing in Inductor's cache on disk."""
    with fresh_cache():
        return _traced_again(function, *arguments)


def _traced_again(function: Callable[..., Any], *arguments: Any) -> Any:
    """Trace and run. Inductor's cache on disk spares all runs but the first its C++ compiler."""
    torch.compiler.reset()
    return torch.compile(function, fullgraph=True)(*arguments)


def _jitted(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
    compiled = jax.jit(function)
    compiled(*arguments)
    return lambda: compiled(*arguments).block_until_ready()


def _first_jax_call(function: Callable[..., Any], *arguments: Any) -> Any:
    jax.clear_caches()
    return jax.jit(function)(*arguments).block_until_ready()
