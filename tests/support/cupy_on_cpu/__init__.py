"""The unmodified CuPy wheel without a GPU: its kernels are built with g++ and run on the CPU.

CuPy's own promotion, indexing, device checks, memory pool and kernel sources all run. What stands
in for CUDA has two devices without peer access, and the hazards of the real thing:

- Fresh memory holds garbage, and threads run in a changing order, so any writer may win.
- Float32 arithmetic flushes subnormals, and a float saturates when cast to int32 or int64.
- arrayset may not sort floats, since a negative NaN would come first.
- Captured work runs only when its graph is launched, and `hold` delays a stream's work.

It cannot show speed, races between threads, or faults in CUB (switched off) and Thrust (NumPy's
stable sort stands in). There is no cuRAND, cuBLAS or bfloat16.

    hooks.py     replaces the functions through which CuPy reaches CUDA
    runtime.py   what they do instead: devices, memory, launches and sorts
    streams.py   when work runs: streams, events and graph capture
    kernels.py   builds and runs kernels, with the sources in native/
    costs.py     counts what a call would pay on a GPU
    nvrtc.py     compiles the same kernels for a real GPU
"""

import functools
import platform
import shutil
import subprocess
import sys
from importlib import import_module, metadata

CUPY_VERSION = "14.2.0"  # later ones reach the driver another way
_WHEELS = {  # CuPy's, and those that it needs
    "cupy-cuda12x": ("nvidia-cuda-nvrtc-cu12", "nvidia-cuda-runtime-cu12"),
    "cupy-cuda13x": ("nvidia-cuda-nvrtc", "nvidia-cuda-runtime"),
}


@functools.cache
def obstacle():
    """Why CuPy cannot run on the CPU in this process, or None."""
    wheel = next((name for name in _WHEELS if any(metadata.distributions(name=name))), None)
    if wheel is None:
        return f"{' or '.join(_WHEELS)} is not installed"
    try:
        cupy, _, _ = map(metadata.version, (wheel, *_WHEELS[wheel]))
    except metadata.PackageNotFoundError as error:
        return f"{error.name} is not installed"
    if cupy != CUPY_VERSION:
        return f"it needs CuPy {CUPY_VERSION}, not {cupy}"
    if (sys.platform, platform.machine()) != ("linux", "x86_64") or _compiler_version() < 12:
        return "it needs g++ 12 or later on x86-64 Linux"
    if _has_gpu():
        return "CuPy is left to the GPU; set CUDA_VISIBLE_DEVICES= to hide that"
    if "cupy" in sys.modules:
        return "CuPy was imported too early to be redirected"
    return None


def _compiler_version():
    if not shutil.which("g++"):
        return 0
    return int(subprocess.check_output(["g++", "-dumpversion"]).split(b".")[0])


def _has_gpu():
    runtime = import_module("cupy_backends.cuda.api.runtime")
    try:
        return runtime.getDeviceCount() > 0
    except runtime.CUDARuntimeError:
        return False


@functools.cache
def install():
    """Redirect CuPy for the rest of the process. Call it before anything imports CuPy."""
    if obstacle():
        raise RuntimeError(f"cupy-on-cpu: {obstacle()}")
    import_module(f"{__name__}.hooks").redirect()


def installed():
    return install.cache_info().currsize > 0
