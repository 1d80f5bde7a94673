"""What mypy infers for a user's program, and that the results have those types when it runs."""

import inspect
import os
import runpy
import typing
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray

import arrayset as aset

ROOT = Path(__file__).parents[2]
HEADER = """
from typing import Any, assert_type
import numpy as np
from numpy.typing import NDArray
import arrayset as aset

Bools = NDArray[np.bool_]
Indices = NDArray[np.intp]
Unknown = NDArray[Any]
Shorts = NDArray[np.int16]
shorts: Shorts = np.array([3, 1, 3], np.int16)
"""
HOST = """
unsigned: NDArray[np.uint16] = np.array([1], np.uint16)
floats: NDArray[np.floating[Any]] = np.ones(1, np.float32)
anything: Any = shorts
hidden: object = shorts
flag = bool(len(shorts))

assert_type(aset.isin(1, {1: 2}.keys()), Bools)
assert_type(aset.isin(element="a", test_elements={"a"}, kind="sort"), Bools)
assert_type(aset.isin(np.int8(1), range(3), out=np.empty((), bool)), Bools)
assert_type(aset.isin(np.ma.masked_equal(shorts, 1), {1: 2}.values()), Bools)
assert_type(aset.unique(shorts.reshape(3, 1), axis=0), Shorts)
assert_type(aset.setdiff1d(shorts, floats), Shorts)
assert_type(aset.union1d(shorts, unsigned), Unknown)
assert_type(aset.setxor1d(shorts, [2.5]), Unknown)
assert_type(aset.union1d(floats, np.ones(1)), Unknown)

assert_type(aset.remap(shorts, {1: 2}, default=0), Unknown)
assert_type(aset.remap(shorts, [3, 1], shorts[:2]), Unknown)
assert_type(aset.remap(shorts, [3, 1], 0, default=1, dtype=np.uint8), Unknown)
assert_type(aset.factorize(shorts, first=[0]), aset.FactorizeResult[Indices, Unknown])
assert_type(aset.factorize(shorts, dtype="int8"), aset.FactorizeResult[Unknown, Unknown])
assert_type(aset.factorize(hidden), aset.FactorizeResult[Any, Any])
assert_type(aset.take(shorts, [0], fill=0.5), Unknown)
assert_type(aset.take([1.5], np.array([-1])), Unknown)
assert_type(aset.take((shorts, shorts), [0]), Any)
assert_type(aset.take(aset.columns(shorts, shorts), [0]), Any)
assert_type(aset.union_many([shorts, shorts]), Unknown)
assert_type(aset.intersect_many([[1], [1]], sorted=False), Unknown)

assert_type(aset.unique(shorts, flag), Any)
assert_type(aset.unique([1], return_counts=flag), Any)
assert_type(aset.intersect1d(shorts, shorts, return_indices=flag), Any)
assert_type(aset.isin(anything, shorts), Any)
assert_type(aset.isin(shorts, anything), Any)
assert_type(aset.isin(shorts, hidden), Any)
assert_type(aset.unique(anything), Any)
assert_type(aset.union1d(shorts, anything), Any)

vocabulary: aset.GrowingLookup[None] = aset.GrowingLookup([3])
assert_type(vocabulary.add(shorts), Bools)
assert_type(vocabulary.add([1], return_index=False), Bools)
assert_type(vocabulary.add(shorts, return_index=True), tuple[Bools, Indices])
assert_type(vocabulary.add(shorts, return_index=flag), Any)
assert_type(aset.GrowingLookup().add([1], return_index=True), Any)  # it may come to hold tensors
assert_type(vocabulary.add(hidden, return_index=True), Any)

kind: aset.Kind = aset.explain(shorts, [1]).kind
assert_type(aset.explain(shorts, [1], kind=kind), aset.Plan)

def length(x: NDArray[np.int64] | list[int]) -> None:
    if aset.is_array(x):
        assert_type(x, NDArray[np.int64])
    else:
        assert_type(x, list[int])

def rank(x: object) -> int:
    return x.ndim if aset.is_array(x) else 0

def mistakes() -> None:  # strict mode reports a comment that ignores nothing
    aset.isin(shorts, [1], equal_nans=True)  # type: ignore[call-overload]
    aset.isin(shorts, [1], kind="tree")  # type: ignore[call-overload]
    aset.union1d(shorts, [1], equal_nan=True)  # type: ignore[call-overload]
    values, counts = aset.unique(shorts, True, True)  # type: ignore[misc]
"""
# For an operand `x`: B, I and V are the types of its bools, indices and values, and `taken` is that
# of what is taken from it.
EVERY_FUNCTION = """
assert_type(aset.isin(x, [1], False, True), {B})
assert_type(aset.isin(shorts, x, equal_nan=True), {B})
assert_type(aset.isin(np.array([1]), x), {B})
assert_type(aset.compat.torch_isin(x, x, invert=True), {B})
assert_type(aset.compat.paddle_isin([1], test_x=x), {B})
assert_type(aset.index_of(x, shorts, missing=-2), {I})
assert_type(aset.index_of([1], x), {I})
assert_type(aset.duplicated(x, keep=False), {B})
assert_type(aset.nunique(x), {I})
assert_type(aset.factorize(x, sorted=True), aset.FactorizeResult[{I}, {V}])
assert_type(aset.take(x, [0]), {taken})
if not hasattr(x, "compute"):  # it cannot be lazy
    assert_type(aset.occurrence(x, equal_nan=False), {I})
assert_type((aset.issubset(x, [1]), aset.isdisjoint([1], x)), tuple[{B}, {B}])
assert_type(aset.join(x, [1], how="left"), tuple[{I}, {I}])
assert_type(aset.nearest(x, [1], atol=1), {I})
assert_type(aset.nearest(x, x, direction="forward", allow_equal=False, by=(x, x)), {I})
assert_type(aset.unique_consecutive(x), {V})
assert_type(aset.unique_consecutive(x, return_counts=True), tuple[{V}, {I}])
runs = aset.unique_consecutive(x, return_inverse=True, return_counts=True)
assert_type(runs, tuple[{V}, {I}, {I}])
assert_type(aset.Lookup([1]).contains(x), {B})
assert_type(aset.Lookup(x).index_of([1]), {I})
assert_type((aset.isnan(x), aset.isinf(x), aset.isfinite(x)), tuple[{B}, {B}, {B}])
assert_type((aset.isposinf(x), aset.isneginf(x)), tuple[{B}, {B}])
assert_type((aset.any_nan(x), aset.all_finite(x)), tuple[{B}, {B}])
assert_type(aset.unique(x, equal_nan=False), {V})
assert_type(aset.unique(x, False, False, False, 0), {V})
assert_type(aset.unique(x, True), tuple[{V}, {I}])
assert_type(aset.unique(x, False, True), tuple[{V}, {I}])
assert_type(aset.unique(x, return_inverse=True), tuple[{V}, {I}])
assert_type(aset.unique(x, return_counts=True), tuple[{V}, {I}])
assert_type(aset.unique(x, True, True), tuple[{V}, {I}, {I}])
assert_type(aset.unique(x, True, return_counts=True), tuple[{V}, {I}, {I}])
assert_type(aset.unique(x, return_counts=True, return_inverse=True), tuple[{V}, {I}, {I}])
assert_type(aset.unique(x, True, True, True), tuple[{V}, {I}, {I}, {I}])
assert_type(aset.unique_values(x), {V})
assert_type(aset.unique_counts(x), aset.UniqueCountsResult[{V}, {I}])
assert_type(aset.unique_inverse(x), aset.UniqueInverseResult[{V}, {I}])
assert_type(aset.unique_all(x), aset.UniqueAllResult[{V}, {I}])
assert_type(aset.intersect1d(x, x, True), {V})
assert_type(aset.intersect1d(x, x, False, True), tuple[{V}, {I}, {I}])
assert_type(aset.intersect1d(x, x, return_indices=True), tuple[{V}, {I}, {I}])
assert_type(aset.setdiff1d(x, [1]), {V})
assert_type(aset.setxor1d(x, x), {V})
assert_type(aset.union1d(x, x), {V})
"""
SECOND_OPERAND = """
assert_type(aset.intersect1d(shorts, x), {V})
assert_type(aset.intersect1d([1], x, return_indices=True), tuple[{V}, {I}, {I}])
assert_type(aset.setdiff1d(shorts, x), {V})
assert_type(aset.setxor1d([1], x), {V})
assert_type(aset.union1d(shorts, x), {V})
assert_type(aset.take(shorts, aset.index_of(x, shorts), fill=0), {V})
assert_type(aset.factorize([1], first=x, sorted=True), aset.FactorizeResult[{I}, {V}])

def either(y: {V} | Shorts) -> None:
    assert_type(aset.isin(y, [1]), {B} | Bools)
"""


def on_host(setup, values, taken=None):
    return f"{setup}\n" + EVERY_FUNCTION.format(
        B="Bools", I="Indices", V=values, taken=taken or values
    )


def in_library(setup, own):
    return f"{setup}\n" + (EVERY_FUNCTION + SECOND_OPERAND).format(B=own, I=own, V=own, taken=own)


# Name: (the module that it needs, the program)
PROGRAMS = {
    "host": ("numpy", HOST),
    "typed_array": ("numpy", on_host("x = shorts", "Shorts")),
    "untyped_array": ("numpy", on_host("x: Unknown = shorts", "Unknown")),
    "a_list": ("numpy", on_host("x = [3, 1, 3]", "Unknown")),
    "polars_column": (
        "polars",
        on_host("import polars; x = polars.Series([3, 1])", "Unknown", "polars.Series"),
    ),
    "polars_frame": (
        "polars",
        "import polars; x = polars.DataFrame([[3, 1]])\n"
        "assert_type(aset.take(x, [-1]), polars.DataFrame)",
    ),
    "torch_tensor": ("torch", in_library("import torch; x = torch.ones(2)", "torch.Tensor")),
    "torch_parameter": (
        "torch",
        "import torch; x = torch.nn.Parameter(torch.ones(2))\n"
        "assert_type(aset.isin(x, [1]), torch.Tensor)\n"
        "added = aset.GrowingLookup().add(x, return_index=True)\n"
        "assert_type(added, tuple[torch.Tensor, torch.Tensor])\n"
        "lookup = aset.Lookup(x).to('cpu'); assert_type(lookup.contains([1]), torch.Tensor)\n"
        "module = lookup.as_module(); model: torch.nn.Module = module\n"
        "assert_type((module(x), module.contains(x)), tuple[torch.Tensor, torch.Tensor])",
    ),
    "jax_array": ("jax", in_library("import jax; x = jax.numpy.ones(2)", "jax.Array")),
    "dask_array": (
        "dask",
        in_library(
            "from dask.array.core import Array, from_array\n"
            "x: Array = from_array(shorts)  # type: ignore[no-untyped-call, unused-ignore]",
            "Array",
        ),
    ),
    "xarray_of_any_library": (
        "xarray",
        "import xarray; x = xarray.DataArray(shorts)\n"
        "assert_type(aset.isin(x, [1]), Any); assert_type(aset.union1d([1], x), Any)",
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    for name, (_, program) in PROGRAMS.items():
        (folder / f"{name}.py").write_text(HEADER + program)
    return folder


@pytest.mark.parametrize(
    "modules", [("numpy", "polars", "dask", "xarray"), ("torch", "jax")], ids="-".join
)
def test_mypy_infers_the_asserted_types(folder, tmp_path, monkeypatch, modules):
    """With a user's settings, since the project's own skip the other libraries' annotations.

    Only the libraries that the programs use are read, which takes a fraction of the time.
    """
    api = pytest.importorskip("mypy.api")
    for module in modules:
        pytest.importorskip(module)
    paths = [str(folder / f"{name}.py") for name in PROGRAMS if PROGRAMS[name][0] in modules]
    monkeypatch.setenv("MYPYPATH", str(ROOT))
    read = ",".join(f"{module}.*" for module in {"arrayset", "numpy", *modules})
    settings = tmp_path / "mypy.ini"
    settings.write_text(f"[mypy]\nfollow_imports = skip\n[mypy-{read}]\nfollow_imports = silent\n")
    options = ["--strict", f"--config-file={settings}", f"--cache-dir={os.devnull}"]
    report, errors, status = api.run([*options, *paths])
    assert status == 0, report + errors


def assert_instance(value, hint):
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    origin = np.ndarray if origin is NDArray else origin  # newer NumPy leaves the alias unexpanded
    if hint is typing.Any:
        return
    assert isinstance(value, origin)
    if origin is tuple:
        for item, item_hint in zip(value, arguments, strict=True):
            assert_instance(item, item_hint)
    elif origin is aset.FactorizeResult:
        assert_instance(tuple(value), tuple[arguments])
    elif issubclass(origin, tuple):
        values, indices = arguments
        assert_instance(tuple(value), tuple[values, *[indices] * (len(value) - 1)])
    elif arguments and (scalar := typing.get_args(arguments[-1]) or arguments) != (typing.Any,):
        assert value.dtype == np.dtype(*scalar)


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_asserted_types_are_true(folder, monkeypatch, name):
    pytest.importorskip(PROGRAMS[name][0])
    monkeypatch.setattr(typing, "assert_type", assert_instance)
    runpy.run_path(str(folder / f"{name}.py"))


def test_every_overload_takes_every_argument():
    """mypy notices an option that only the overloads have, but not the reverse."""
    owners = (aset, aset.compat, aset.Lookup, aset.GrowingLookup)
    functions = [f for owner in owners for f in vars(owner).values() if inspect.isfunction(f)]
    forms = [(function, form) for function in functions for form in typing.get_overloads(function)]
    assert forms
    for function, form in forms:
        names = list(inspect.signature(form).parameters)
        if names[-1] == "options":
            options = eval(form.__annotations__[names.pop()], form.__globals__)
            names += typing.get_args(options)[0].__annotations__
        assert set(names) == set(inspect.signature(function).parameters), function.__name__
