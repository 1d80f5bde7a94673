"""The GPU benchmark's rows, most important first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

import arrayset as aset

from . import data, harness

Calls = tuple[harness.Call, dict[str, harness.Call], Any]  # ours, the peers', and the input


class Cupy:
    def __init__(self, cpu: bool) -> None:
        if cpu:
            import_module("tests.support.cupy_on_cpu").install()
        self.xp = import_module("cupy")
        self.device = self.xp.cuda.runtime.getDeviceProperties(0)["name"].decode()
        self.upload, self.to_host, self.copy = self.xp.asarray, self.xp.asnumpy, self.xp.copy
        self.synchronize = self.xp.cuda.Device().synchronize
        self.release = self.xp.get_default_memory_pool().free_all_blocks


class Torch:
    def __init__(self, cpu: bool) -> None:
        self.xp = import_module("torch")
        self.device = "cpu" if cpu else self.xp.cuda.get_device_name()
        self.upload = partial(self.xp.asarray, device="cpu" if cpu else "cuda")
        self.to_host, self.copy = lambda tensor: tensor.cpu().numpy(), self.xp.clone
        self.synchronize = (self.xp.cpu if cpu else self.xp.cuda).synchronize
        self.release = self.xp.cuda.empty_cache


Library = Cupy | Torch
LIBRARIES = {"cupy": Cupy, "torch": Torch}


class Case(NamedTuple):
    library: str
    name: str
    build: Callable[[Library], Calls]
    target: float | None = None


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


def _unique_rows(library: Library, count: int) -> Calls:
    x = library.upload(np.random.default_rng(0).integers(0, 20, (count, 3)))
    return lambda: aset.unique(x, axis=0), {"unique": lambda: library.xp.unique(x, axis=0)}, x


def cases(elements: int) -> Iterator[Case]:
    few, some, many, most = (max(elements // n, 16) for n in (100_000, 1000, 100, 2))
    counts = (many, 8, some, few, most)

    def case(
        library: str,
        what: str,
        build: Callable[..., Calls],
        count: int,
        hits: int = 50,
        keys: str = "int64",
        size: int = elements,
        target: float | None = None,
    ) -> Case:
        if build is _isin and size == elements:
            target = 3 if library == "torch" else 2 if count >= some else 0.9
        name = f"{what} of {size:,} {keys}, {count:,} values"
        name += f", {hits}% hits" * (build is not _unique)
        return Case(library, name, lambda lib: build(lib, size, count, hits, keys), target)

    for library in LIBRARIES:
        target = 1 if library == "cupy" else None
        yield from (case(library, "isin", _isin, count) for count in counts)
        yield from (case(library, "unique", _unique, n, 100, target=target) for n in (few, most))
    rows = min(elements // 1000, 2000)  # few, because CuPy sorts them one comparison at a time
    yield Case("cupy", f"unique of {rows:,} rows", partial(_unique_rows, count=rows), 100)
    for library in LIBRARIES:
        yield from (case(library, "index_of", _index_of, count) for count in (many, few))
        yield from (case(library, "Lookup", _lookup, many, size=n) for n in (elements, few))
    for library in LIBRARIES:
        for hits in (1, 99):
            yield from (case(library, "isin", _isin, count, hits) for count in counts)
        for keys in ("dense int32", "float32"):
            yield from (case(library, "isin", _isin, count, keys=keys) for count in (few, many))
        yield from (case(library, "isin", _isin, count, size=some) for count in (8, few))


def describe(name: str, cpu: bool) -> str:
    library = _library(name, cpu)
    return f"{library.xp.__version__} on {library.device}"


def measure(position: int, elements: int, cpu: bool) -> harness.Result:
    case = list(cases(elements))[position]
    library = _library(case.library, cpu)
    ours, peers, x = case.build(library)

    def finished(call: harness.Call) -> harness.Call:
        def run() -> Any:
            answer = call()
            library.synchronize()
            return answer

        run()  # compiles the kernels
        return run

    row = harness.Row(
        f"{case.library}, {case.name}",
        finished(ours),
        {name: finished(call) for name, call in peers.items()},
        case.target,
        finished(lambda: library.copy(x)),
        library.to_host,
    )
    result = harness.measure(row, budget=0.001 if cpu else 0.2, engines=["numpy"])
    library.release()  # the other library cannot use this one's spare memory
    return result
