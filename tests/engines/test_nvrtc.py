"""g++ accepts much that NVRTC does not, so arrayset's kernels are compiled for a GPU as well."""

from importlib import import_module
from itertools import product

import pytest

import arrayset as aset
from tests.support import values

pytestmark = pytest.mark.backends("cupy-on-cpu")
KERNELS = {"compare", "table", "search", "hash"}
KERNELS |= {"encode", "decode", "first_zero", "run_starts", "write"}


@pytest.fixture
def nvrtc(lib):
    return import_module("tests.support.cupy_on_cpu.nvrtc")


def test_every_kernel_compiles_for_a_gpu(lib, nvrtc):
    arrays = [lib.array([0, 1, 1], dtype) for dtype in lib.dtypes]
    for x, kind in product(arrays, [None, *lib.kinds]):
        if kind == "table" and x.dtype.kind in "fc":
            continue
        aset.isin(x, x, kind=kind)
        aset.isin(x, x, kind=kind, invert=True)
    spread = [lib.array(values.overlapping(dtype, 3000, 3000)[0], dtype) for dtype in lib.dtypes]
    for x in arrays + spread:  # without `kind=`, the values choose the method
        aset.index_of(x, x)
        lookup = aset.Lookup(x)
        lookup.contains(x)
        lookup.index_of(x)
        aset.unique(x)
        aset.unique_all(x)
    for x, y in product(arrays, arrays):  # each pair has its own conversion
        aset.isin(x, y)
    aset.isin(arrays[0], [1])
    for of in ("int32", "int64", "float32"):  # many rounds of hashing, and a table of positions
        wide = lib.array(values.overlapping(of, 50_000, 50_000)[0], of)
        for keys in (wide, lib.array(range(2_000), of)):
            aset.Lookup(keys).index_of(wide)
    compiled = nvrtc.compile_recorded("arrayset_")
    assert {name.removeprefix("arrayset_") for name, _ in compiled} == KERNELS
    for name, code in compiled:
        assert code.startswith(b"\x7fELF")
        assert name.encode() in code


def test_code_that_only_the_cpu_accepts_is_caught(lib, nvrtc):
    with lib.scope():
        for name, operation in (("portable", "__popc(x)"), ("host_only", "lrand48() + x")):
            kernel = lib.cupy.ElementwiseKernel("int64 x", "int64 y", f"y = {operation}", name)
            kernel(lib.array([1]))
    assert [name for name, _ in nvrtc.compile_recorded("portable")] == ["portable"]
    with pytest.raises(lib.cupy.cuda.compiler.CompileException, match="lrand48"):
        nvrtc.compile_recorded("host_only")
