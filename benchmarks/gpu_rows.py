"""The GPU benchmark's rows, most important first."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

import arrayset as aset

from . import data, gpu_targets, harness
from .gpu_targets import Target

Calls = tuple[harness.Call, dict[str, harness.Call], Any]  # ours, the peers', and the input
_CHECK_ONLY = "check"  # a peer that gives the expected answer, and whose time does not count


class Cupy:
    def __init__(self, cpu: bool) -> None:
        if cpu:
            import_module("tests.support.cupy_on_cpu").install()
        self.xp = import_module("cupy")
        self.device = self.xp.cuda.runtime.getDeviceProperties(0)["name"].decode()
        self.upload, self.to_host, self.copy = self.xp.asarray, self.xp.asnumpy, self.xp.copy
        self.wait_for = lambda answer: self.xp.cuda.Device().synchronize()
        self.release = self.xp.get_default_memory_pool().free_all_blocks


class Torch:
    def __init__(self, cpu: bool) -> None:
        self.xp = import_module("torch")
        self.device = "cpu" if cpu else self.xp.cuda.get_device_name()
        self.upload = partial(self.xp.asarray, device="cpu" if cpu else "cuda")
        self.to_host, self.copy = lambda tensor: tensor.cpu().numpy(), self.xp.clone
        self.wait_for = lambda answer: (self.xp.cpu if cpu else self.xp.cuda).synchronize()
        self.release = self.xp.cuda.empty_cache


class Jax:
    def __init__(self, cpu: bool) -> None:
        # By default it takes most of the card, which the other libraries need too.
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        jax = import_module("jax")
        jax.config.update("jax_enable_x64", True)
        device = jax.devices("cpu" if cpu else "cuda")[0]
        self.xp, self.device, self.jit = jax.numpy, device.device_kind, jax.jit
        self.upload = partial(jax.device_put, device=device)
        self.to_host, self.copy = np.asarray, self.xp.copy
        self.wait_for = jax.block_until_ready
        self.release = lambda: None  # it cannot, so its rows come last


Library = Cupy | Torch | Jax
LIBRARIES = {"cupy": Cupy, "torch": Torch, "jax": Jax}


class Case(NamedTuple):
    library: str
    name: str
    build: Callable[[Library], Calls]
    target: Target | None = None
    # How many times our input is the peer's. A sort takes at least so many times as long on it.
    peer_scale: float = 1

    @property
    def title(self) -> str:
        return f"{self.library}, {self.name}"


@cache
def _library(name: str, cpu: bool) -> Library:
    return LIBRARIES[name](cpu)


@cache
def _draws(library: Library, elements: int) -> Any:
    """Drawn once on the host, so that every library gets the same input."""
    return library.upload(np.random.default_rng(0).integers(0, 2**62, elements))


def _operands(library: Library, elements: int, count: int, hits: int, keys: str) -> tuple[Any, Any]:
    """Elements of which `hits` percent are among `count` random test values."""
    strangers = count if keys == "dense int32" else max(count, elements // 10)
    pool = library.upload(_POOLS[keys](count + strangers))
    draws = _draws(library, elements)
    picks = draws // 100
    chosen = library.xp.where(draws % 100 < hits, picks % count, count + picks % strangers)
    return pool[chosen], library.copy(pool[:count])


_POOLS = {
    "int64": data.sparse,
    "float32": data.distinct_floats,
    "dense int32": lambda count: data.dense(count).astype("int32"),
}


def _isin(library: Library, *shape: Any) -> Calls:
    x, y = _operands(library, *shape)
    return lambda: aset.isin(x, y), {"isin": lambda: library.xp.isin(x, y)}, x


def _search(xp: Any, ordered: Any, x: Any) -> tuple[Any, Any]:
    places = xp.searchsorted(ordered[:-1], x)
    return places, ordered[places] == x


def _index_of(library: Library, *shape: Any) -> Calls:
    (x, y), xp = _operands(library, *shape), library.xp

    def by_search() -> Any:
        order = xp.argsort(y)
        places, found = _search(xp, y[order], x)
        return xp.where(found, order[places], -1)

    return lambda: aset.index_of(x, y), {"searchsorted": by_search}, x


def _lookup(library: Library, *shape: Any) -> Calls:
    (x, y), xp = _operands(library, *shape), library.xp
    lookup, ordered = aset.Lookup(y), y[xp.argsort(y)]
    peers = {"isin": lambda: xp.isin(x, y), "searchsorted": lambda: _search(xp, ordered, x)[1]}
    return lambda: lookup.contains(x), peers, x


def _unique(library: Library, *shape: Any) -> Calls:
    x, _ = _operands(library, *shape)
    return lambda: aset.unique(x), {"unique": lambda: library.xp.unique(x)}, x


def _rows(library: Library, count: int) -> Any:
    return library.upload(np.random.default_rng(0).integers(0, 100, (count, 3)))


def _unique_rows(library: Library, count: int) -> Calls:
    x = _rows(library, count)
    return lambda: aset.unique(x, axis=0), {"unique": lambda: library.xp.unique(x, axis=0)}, x


def _unique_many_rows(library: Library, count: int, sample: int) -> Calls:
    """CuPy's `axis=` sees only a sample, so the answer is checked by packing rows into numbers."""
    x, xp = _rows(library, count), library.xp

    def by_packing() -> Any:
        packed = xp.unique((x[:, 0] * 100 + x[:, 1]) * 100 + x[:, 2])
        return xp.stack([packed // 10_000, packed // 100 % 100, packed % 100], axis=1)

    peers = {_CHECK_ONLY: by_packing, "unique": lambda: xp.unique(x[:sample], axis=0)}
    return lambda: aset.unique(x, axis=0), peers, x


def _jitted_isin(library: Jax, *shape: Any) -> Calls:
    x, y = _operands(library, *shape)
    ours, theirs = library.jit(aset.isin), library.jit(library.xp.isin)
    return lambda: ours(x, y), {"isin": lambda: theirs(x, y)}, x


def _jitted_unique(library: Jax, elements: int, count: int, *rest: Any) -> Calls:
    x, _ = _operands(library, elements, count, *rest)
    ours = library.jit(partial(aset.unique, size=count, fill_value=0))
    theirs = library.jit(partial(library.xp.unique, size=count, fill_value=0))
    return lambda: ours(x), {"unique": lambda: theirs(x)}, x


def cases(elements: int) -> Iterator[Case]:
    few, some, many, most = (max(elements // n, 16) for n in (100_000, 1000, 100, 2))
    counts = tuple(dict.fromkeys((many, 8, some, few, most)))

    def case(
        library: str,
        what: str,
        build: Callable[..., Calls],
        count: int,
        hits: int = 50,
        keys: str = "int64",
        size: int = elements,
    ) -> Case:
        target = None
        if size == elements:
            target = gpu_targets.target_of(library, what, has_large_set=count >= some)
        name = f"{what} of {size:,} {keys}, {count:,} values"
        name += f", {hits}% hits" * ("unique" not in what)
        return Case(library, name, lambda lib: build(lib, size, count, hits, keys), target)

    with_targets = ("cupy", "torch")
    for library in with_targets:
        yield from (case(library, "isin", _isin, count) for count in counts)
        yield from (case(library, "unique", _unique, count, 100) for count in (few, most))
    # CuPy sorts rows by one comparison at a time from Python, so it can be given only few.
    rows, all_rows = min(elements // 1000, 1000), elements // 3
    build = partial(_unique_rows, count=rows)
    yield Case("cupy", f"unique of {rows:,} rows of 3", build, gpu_targets.FEW_ROWS)
    name = f"unique of {all_rows:,} rows of 3, CuPy's time scaled up from {rows:,}"
    build = partial(_unique_many_rows, count=all_rows, sample=rows)
    yield Case("cupy", name, build, gpu_targets.ROWS, peer_scale=all_rows / rows)
    for library in with_targets:
        yield from (case(library, "index_of", _index_of, count) for count in (many, few))
        yield from (case(library, "Lookup", _lookup, many, size=n) for n in (elements, few))
    for library in with_targets:
        for hits in (1, 99):
            yield from (case(library, "isin", _isin, count, hits) for count in counts)
        for keys in ("dense int32", "float32"):
            yield from (case(library, "isin", _isin, count, keys=keys) for count in (few, many))
        yield from (case(library, "isin", _isin, count, size=some) for count in (8, few))
    yield from (case("jax", "jitted isin", _jitted_isin, count) for count in (many, 8, few))
    yield case("jax", "jitted unique", _jitted_unique, few, 100)
    yield case("jax", "isin", _isin, many)
    yield case("jax", "unique", _unique, few, 100)
    yield case("jax", "index_of", _index_of, many)
    yield case("jax", "Lookup", _lookup, many)


def describe(name: str, cpu: bool) -> str:
    device = _library(name, cpu).device
    return f"{import_module(name).__version__} on {device}"


def measure(position: int, elements: int, cpu: bool) -> harness.Result:
    case = list(cases(elements))[position]
    library = _library(case.library, cpu)
    ours, peers, x = case.build(library)

    def finished(call: harness.Call) -> harness.Call:
        def run() -> Any:
            answer = call()
            library.wait_for(answer)
            return answer

        run()  # compiles the kernels
        return run

    row = harness.Row(
        case.title,
        finished(ours),
        {name: finished(call) for name, call in peers.items()},
        case.target.ratio if case.target else None,
        finished(lambda: library.copy(x)),
        library.to_host,
    )
    result = harness.measure(row, budget=0.001 if cpu else 0.2, engines=["numpy"])
    result["peers"].pop(_CHECK_ONLY, None)
    result["peers"] = {name: took * case.peer_scale for name, took in result["peers"].items()}
    result["ratio"] = harness.ratio(result, "numpy")
    library.release()  # the other libraries cannot use this one's spare memory
    return result
