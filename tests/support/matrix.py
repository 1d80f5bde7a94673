"""The support record: it parametrizes the tests and generates the manual's support table."""

from dataclasses import dataclass

SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
FLOATS = ("float16", "bfloat16", "float32", "float64")
COMPLEX = ("complex64", "complex128")
DTYPES = ("bool", *SIGNED, *UNSIGNED, *FLOATS, *COMPLEX)
KINDS = ("compare", "table", "hash", "search", "sort")


@dataclass(frozen=True)
class Support:
    name: str
    title: str
    status: str = "tested in CI"
    lacks: tuple[str, ...] = ()  # dtypes
    scatter: bool = True  # runs "table" and "hash"
    dynamic: bool = True  # results may be unsized
    mutable: bool = True  # takes out=
    fast: bool = True  # quick enough for many examples, and for a large input
    # Runs every test of large inputs. The others share their code with a backend that does.
    large: bool = True
    index: str = "int64"
    engine: str = "numpy"  # for arrays in host memory

    @property
    def family(self):
        """The name that `pytest.mark.backends` knows it by: the rows of NumPy are one."""
        return "numpy" if self.name.startswith("numpy") else self.name

    @property
    def dtypes(self):
        return tuple(dtype for dtype in DTYPES if dtype not in self.lacks)

    @property
    def kinds(self):
        return tuple(kind for kind in KINDS if self.scatter or kind not in ("table", "hash"))


_HALF = ("float16", "bfloat16")
_WIDE = ("int64", "uint64", "float64", "complex128")
_BY_HAND = "tried by hand"
_NOT_RUN = "**not yet run on hardware**"

SUPPORT = {
    record.name: record
    for record in (
        Support("numpy", "NumPy, on the `numpy` engine"),
        Support("numpy-compiled", "NumPy, on the `compiled` engine", engine="compiled"),
        Support("numpy-portable", "NumPy, on the `portable` engine", engine="portable"),
        Support("torch", "torch, CPU", large=False),
        Support(
            "jax32", "JAX, CPU, 32-bit mode", lacks=_WIDE, mutable=False, large=False, index="int32"
        ),
        Support("jax64", "JAX, CPU, 64-bit mode", mutable=False, large=False),
        Support("paddle", "Paddle, CPU", lacks=UNSIGNED[1:], large=False),
        Support("mlx", "MLX, CPU", lacks=("complex128",), large=False),
        Support("dpnp", "dpnp, on a CPU device", lacks=("bfloat16",)),
        Support("strict", "array-api-strict, second device", lacks=_HALF, scatter=False),
        Support(
            "strict-fixed",
            "array-api-strict, fixed shapes only",
            lacks=_HALF,
            scatter=False,
            dynamic=False,
            large=False,
        ),
        Support(
            "ndonnx",
            "ndonnx",
            lacks=tuple(dtype for dtype in DTYPES if dtype not in SIGNED),
            scatter=False,
            fast=False,
            large=False,
        ),
        Support("torch-device", "torch's CUDA code path, on CPU tensors"),
        Support("cupy-on-cpu", "CuPy, its kernels built for the CPU", lacks=("bfloat16",)),
        Support("cupy", "CuPy", status=_NOT_RUN, lacks=("bfloat16",)),
        Support("torch-cuda", "torch, CUDA", status=_NOT_RUN),
        Support(
            "jax-cuda",
            "JAX, CUDA, 32-bit mode",
            status=_NOT_RUN,
            lacks=_WIDE,
            scatter=False,
            mutable=False,
            large=False,
            index="int32",
        ),
    )
}


@dataclass(frozen=True)
class Outside:
    """A library that the matrix does not run on; tests/backends/test_other_libraries.py does."""

    title: str
    treatment: str
    status: str = "tested in CI"
    refuses: bool = False  # whatever sorts or gathers


_REFUSED = "refused, as tested in CI"
_ELEMENTWISE = "only the predicates, and `isin` against up to 16 values, in its own type"
OUTSIDE = {
    "blosc2": Outside("blosc2", "decompressed and computed through NumPy; results are its own"),
    "ragged": Outside("ragged", "through NumPy if it is rectangular, else refused"),
    "tensorflow": Outside("TensorFlow, eager", "through NumPy; results are NumPy's", _BY_HAND),
    "cubed": Outside("cubed", _ELEMENTWISE, _REFUSED, refuses=True),
    "sparse": Outside("sparse", _ELEMENTWISE, _REFUSED, refuses=True),
    "subclasses": Outside("torch's `DTensor`, `MaskedTensor`, nested tensors", "nothing", _REFUSED),
}


def markdown_table():
    rows = ["| Library | Status | Numeric dtypes | `kind=` | `out=` |", "|---|---|---|---|---|"]
    for record in SUPPORT.values():
        dtypes = f"all but {', '.join(record.lacks)}" if record.lacks else "all"
        dtypes = "signed integers" if record.dtypes == SIGNED else dtypes
        kinds = "all" if record.scatter else ", ".join(record.kinds)
        out = "yes" if record.mutable else "no"
        rows.append(f"| {record.title} | {record.status} | {dtypes} | {kinds} | {out} |")
    rows += ["", "| Library | Status | What runs |", "|---|---|---|"]
    rows += [
        f"| {other.title} | {other.status} | {other.treatment} |" for other in OUTSIDE.values()
    ]
    return "\n".join(rows)
