"""Compiles the kernels that have run on the CPU for a real GPU too, which needs none."""

import tempfile
from pathlib import Path

from cupy.cuda import compiler, nvrtc

from . import kernels

ARCHITECTURE = "90"


def machine_code(source, options, headers):
    """Compile a source, or raise CuPy's `CompileException` with NVRTC's log.

    NVRTC keeps precompiled headers in the folder `headers`, which halves its time.
    """
    options = (*options, "-ftz=true")  # as CuPy adds

    def build(output):
        precompiling = ("--pch", f"--pch-dir={headers}", "--pch-messages=false")
        code, _ = compiler.compile_using_nvrtc(source, options + precompiling, ARCHITECTURE)
        Path(output).write_bytes(code)

    name = kernels.digest(source, ARCHITECTURE, str(nvrtc.getVersion()), *options)
    return kernels.built(f"{name}.cubin", build).read_bytes()


def compile_recorded(prefix):
    """The name and machine code of each kernel so far whose name starts with `prefix`."""
    with tempfile.TemporaryDirectory() as headers:
        return [
            (name, machine_code(source, options, headers))
            for source, options in kernels.sources.items()
            for name in kernels.KERNEL_NAME.findall(source)
            if name.startswith(prefix)
        ]
