"""Compiles the kernels that have run on the CPU for a real GPU too, which needs none."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cupy.cuda import compiler, nvrtc

from . import kernels

ARCHITECTURE = "90"


def machine_code(source, options):
    """Raises CuPy's `CompileException` with NVRTC's log."""
    options = (*options, "-ftz=true")  # as CuPy adds

    def build(output):
        code, _ = compiler.compile_using_nvrtc(source, options, ARCHITECTURE)
        Path(output).write_bytes(code)

    name = kernels.digest(source, ARCHITECTURE, str(nvrtc.getVersion()), *options)
    return kernels.built(f"{name}.cubin", build).read_bytes()


def compile_recorded(prefix):
    """The name and machine code of each kernel so far whose name starts with `prefix`."""
    chosen = [
        (name, source, options)
        for source, options in kernels.sources.items()
        for name in kernels.KERNEL_NAME.findall(source)
        if name.startswith(prefix)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda found: (found[0], machine_code(*found[1:])), chosen))
