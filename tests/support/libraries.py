"""Making and reading arrays of each backend in the support record."""

import contextlib
from importlib import import_module
from unittest import mock

import numpy as np

import arrayset
from arrayset._plan import compiled

from . import cupy_on_cpu
from .matrix import SUPPORT
from .oracle import comparable


class UnavailableError(Exception):
    pass


def need(module):
    try:
        return import_module(module)
    except ImportError as error:
        raise UnavailableError(f"{module} is not installed") from error


class Library:
    """Subclasses override how arrays cross to and from NumPy."""

    def __init__(self, name):
        self.support = SUPPORT[name]

    def __getattr__(self, attribute):
        return getattr(self.support, attribute)

    def mode(self):
        return contextlib.nullcontext()

    def scope(self):
        """The context in which a test may itself compute on this library's arrays."""
        return contextlib.nullcontext()

    def send(self, host):
        return host

    def fetch(self, array):
        return np.asarray(array)

    def to_bfloat16(self, array):
        return array.astype(need("ml_dtypes").bfloat16)

    def device_of(self, array):
        return str(array.device)

    def array(self, values, dtype=None):
        """`values` must be exact in `dtype`; the default is the index dtype."""
        dtype = dtype or self.index
        host = np.array(values, dtype="float32" if dtype == "bfloat16" else dtype)
        return self.to_bfloat16(self.send(host)) if dtype == "bfloat16" else self.send(host)

    def check(self, result, expected, dtype):
        """Assert library, device, dtype, shape and exact values."""
        model = self.array(np.zeros(1), dtype)
        assert type(result) is type(model)
        assert self.device_of(result) == self.device_of(model)
        assert result.dtype == model.dtype
        assert tuple(result.shape) == np.shape(expected)
        found = self.fetch(result).astype("float32" if dtype == "bfloat16" else dtype)
        wanted = np.array(expected, dtype=object).ravel().tolist()
        assert comparable(found.ravel().tolist()) == comparable(wanted)

    def check_flags(self, result, expected):
        self.check(result, expected, "bool")

    def check_indices(self, result, expected):
        self.check(result, expected, self.index)


class Numpy(Library):
    def __init__(self, name):
        super().__init__(name)
        if self.engine == "compiled":
            need("numba")

    @contextlib.contextmanager
    def mode(self):
        before = arrayset.get_engine()
        arrayset.set_engine(self.engine)
        try:
            # The matrix's inputs are mostly small, and would else never reach a compiled loop.
            with mock.patch.object(compiled, "SMALL_CALL_ELEMENTS", 0):
                yield
        finally:
            arrayset.set_engine(before)


class Torch(Library):
    def __init__(self, name):
        super().__init__(name)
        self.torch = need("torch")
        self.device = "cuda" if name == "torch-cuda" else "cpu"
        if self.device == "cuda" and not self.torch.cuda.is_available():
            raise UnavailableError("torch finds no CUDA device")

    @contextlib.contextmanager
    def mode(self):
        adapter = import_module("arrayset._backends.torch")
        with contextlib.ExitStack() as patches:
            if self.name == "torch-device":
                patches.enter_context(
                    mock.patch.object(adapter, "HostTorchBackend", adapter.TorchBackend)
                )
                patches.enter_context(mock.patch.dict(adapter.VIEWERS, clear=True))
            yield

    def send(self, host):
        return self.torch.asarray(host, device=self.device)

    def fetch(self, array):
        return (array.float() if array.dtype == self.torch.bfloat16 else array).cpu().numpy()

    def to_bfloat16(self, array):
        return array.bfloat16()


class Jax(Library):
    def __init__(self, name):
        super().__init__(name)
        self.jax = need("jax")
        self.platform = "gpu" if name == "jax-cuda" else "cpu"
        if self.platform == "gpu" and self.jax.default_backend() != "gpu":
            raise UnavailableError("JAX finds no CUDA device")

    @contextlib.contextmanager
    def mode(self):
        home = self.jax if hasattr(self.jax, "enable_x64") else need("jax.experimental")
        device = self.jax.devices(self.platform)[0]
        with home.enable_x64(self.name == "jax64"), self.jax.default_device(device):
            yield

    def send(self, host):
        return self.jax.device_put(host)

    def to_bfloat16(self, array):
        return self.send(super().to_bfloat16(np.asarray(array)))


class Paddle(Library):
    def __init__(self, name):
        super().__init__(name)
        self.paddle = need("paddle")

    def send(self, host):
        return self.paddle.to_tensor(host)

    def fetch(self, array):
        return (array.astype("float32") if array.dtype == self.paddle.bfloat16 else array).numpy()

    def to_bfloat16(self, array):
        return array.astype("bfloat16")

    def device_of(self, array):
        return str(array.place)


class Mlx(Library):
    def __init__(self, name):
        super().__init__(name)
        self.mx = need("mlx.core")

    def send(self, host):
        return self.mx.array(host, dtype=self.mx.float64 if host.dtype == "float64" else None)

    def fetch(self, array):
        return np.array(array.astype(self.mx.float32) if array.dtype == self.mx.bfloat16 else array)

    def to_bfloat16(self, array):
        halves = np.asarray(np.array(array).view("int32") >> 16, "int16")  # a cast would flush
        return self.send(halves).view(self.mx.bfloat16)

    def device_of(self, array):
        return "unified memory"


class Dpnp(Library):
    def __init__(self, name):
        super().__init__(name)
        self.xp = need("dpnp")
        if not need("dpctl").get_num_devices():
            raise UnavailableError("dpnp finds no SYCL device")

    def send(self, host):
        return self.xp.asarray(host)

    def fetch(self, array):
        return array.asnumpy()


class Strict(Library):
    def __init__(self, name):
        super().__init__(name)
        self.xp = need("array_api_strict")

    def mode(self):
        return self.xp.ArrayAPIStrictFlags(
            boolean_indexing=self.dynamic, data_dependent_shapes=self.dynamic
        )

    def send(self, host):
        return self.xp.asarray(host, device=self.xp.Device("device1"))

    def fetch(self, array):
        return np.from_dlpack(array)


class Ndonnx(Library):
    def __init__(self, name):
        super().__init__(name)
        self.xp = need("ndonnx")
        need("onnxruntime")

    def send(self, host):
        return self.xp.asarray(host)

    def fetch(self, array):
        return array.unwrap_numpy()


class Cupy(Library):
    def __init__(self, name):
        super().__init__(name)
        self.cupy = need("cupy")
        self.device = self.find_device()

    def find_device(self):
        if cupy_on_cpu.installed() or not self.cupy.is_available():  # it imports without a GPU
            raise UnavailableError("CuPy finds no CUDA device")
        return self.cupy.cuda.Device(self.cupy.cuda.runtime.getDeviceCount() - 1)

    def scope(self):
        return self.cupy.cuda.Device(self.device.id)

    def send(self, host):
        with self.scope():
            return self.cupy.asarray(host)

    def fetch(self, array):
        return array.get()


class CupyOnCpu(Cupy):
    """The data is on device 1 while device 0 is current, so that a forgotten scope fails."""

    def __init__(self, name):
        if obstacle := cupy_on_cpu.obstacle():
            raise UnavailableError(obstacle)
        cupy_on_cpu.install()
        super().__init__(name)
        self.kernels = import_module("tests.support.cupy_on_cpu.kernels")
        self.meter = import_module("tests.support.cupy_on_cpu.costs").meter
        self.streams = import_module("tests.support.cupy_on_cpu.streams")
        self.hold = self.streams.hold

    def find_device(self):
        return self.cupy.cuda.Device(1)

    def mode(self):
        self.kernels.order.seed(0)
        self.streams.abandon_captures()
        return self.cupy.cuda.Device(0)


_CLASSES = {
    "numpy": Numpy,
    "torch": Torch,
    "jax": Jax,
    "paddle": Paddle,
    "mlx": Mlx,
    "dpnp": Dpnp,
    "strict": Strict,
    "ndonnx": Ndonnx,
    "cupy-on-cpu": CupyOnCpu,
    "cupy": Cupy,
}


def load(name):
    return next(cls for prefix, cls in _CLASSES.items() if name.startswith(prefix))(name)
