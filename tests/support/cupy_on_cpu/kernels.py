"""Builds CUDA sources with g++, keeps the results in the user's cache, and runs them."""

import ctypes
import fcntl
import functools
import hashlib
import os
import random
import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from . import CUPY_VERSION

sources = {}  # every source that CuPy has compiled in this process -> its NVRTC options
order = random.Random(0)  # decides which threads run first

_NATIVE = Path(__file__).parent / "native"
_INCLUDE = Path(find_spec("cupy").origin).parent / "_core/include"
# Unoptimised: most kernels run on a few elements, and `_with_cuda_arithmetic` clobbers the flags.
_COMPILE = ["g++", "-std=c++17", "-O0", "-w", "-fPIC", "-fpermissive", "-fwrapv", "-ffixed-xmm15"]
_COMPILE += ["-fno-exceptions", "-fno-rtti", "-fno-asynchronous-unwind-tables"]
_COMPILE += ["-fvisibility=hidden", f"-I{_NATIVE}", f"-I{_INCLUDE}"]
_LINKER = shutil.which("ld.gold") or "ld"
KERNEL_NAME = re.compile(r"__global__\s+void\s+(\w+)\s*\(")


def digest(*texts):
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]


def _run(*command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr[:4000]}")
    return done.stdout


@functools.cache
def _cache():
    recipe = [path.read_text() for path in (Path(__file__), *sorted(_NATIVE.rglob("*.*")))]
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = root / "arrayset-cupy-on-cpu" / digest(CUPY_VERSION, _run("g++", "--version"), *recipe)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def built(name, build):
    """A file of the cache. One process builds it while the others wait, and it appears whole."""
    path = _cache() / name
    if not path.exists():
        with open(f"{path}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                build(f"{path}.partial")
                os.replace(f"{path}.partial", path)
    return path


@functools.cache
def native():
    """The thread scheduler and the trampolines. Calls into it keep the GIL."""
    command = ["g++", "-std=c++17", "-O1", "-U_FORTIFY_SOURCE", "-shared", "-fPIC"]
    command += ["-Wl,--no-as-needed", *_NATIVE.glob("*.cpp")]  # kernels use its libm and libgcc
    path = built("native.so", lambda output: _run(*command, "-o", output))
    return ctypes.PyDLL(path, ctypes.RTLD_GLOBAL)


def _with_cuda_arithmetic(assembly):
    """Float32 instructions flush subnormals, float64 ones do not, and casts saturate."""
    assembly = re.sub(
        r"^\t((?:add|sub|mul|div|min|max|sqrt|u?comi|cmp\w+)ss|cvtss2sd|cvtsd2ss)\t.*",
        r"ldmxcsr .Lflush(%rip); \g<0>; ldmxcsr .Lkeep(%rip)",
        assembly,
        flags=re.MULTILINE,
    )
    # x86 gives the least integer for all that is out of range; above zero, take its complement.
    assembly = re.sub(
        r"^\tcvtt(s[sd])2si[lq]?\t(.*), (%\w+)$",
        r"mov\1 \2, %xmm15; \g<0>; cmp $1, \3; jno 1f;"
        r"ucomi\1 .Lzero(%rip), %xmm15; jbe 1f; not \3; 1:",
        assembly,
        flags=re.MULTILINE,
    )
    constants = ".Lzero: .quad 0; .Lflush: .long 0x9fc0; .Lkeep: .long 0x1f80"
    return f"{assembly}.section .rodata; {constants}\n"


def _build(source, output):
    header = _NATIVE / "prelude.h"
    precompiled = built("prelude.h.gch", lambda path: _run(*_COMPILE, header, "-o", path))
    for include in re.findall(r"#include <(cupy/.*)>", header.read_text()):
        source = re.sub(f'#include [<"]{include}[>"]', "", source)
    source = re.sub(r"extern __shared__ (.+?)\[\]", r"__shared__ \1[49152]", source)
    source += "".join(f"\nEXPORT_KERNEL({name})" for name in KERNEL_NAME.findall(source))
    options = ["-include", precompiled.with_suffix(""), "-S", "-x", "c++", "-", "-o", "-"]
    assembly = _with_cuda_arithmetic(_run(*_COMPILE, *options, text=source))
    _run("as", "-o", f"{output}.o", text=assembly)
    _run(_LINKER, "-shared", f"{output}.o", "-o", output)
    os.remove(f"{output}.o")


class Module:
    def __init__(self, source):
        path = built(f"{digest(source)}.so", functools.partial(_build, source))
        self.library = ctypes.CDLL(path)
        self.has_barriers = b"wait_at" in path.read_bytes()


class _Signature(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int), ("parameters", ctypes.c_int * 2 * 64))


class Kernel:
    def __init__(self, module, name):
        self.name, self.has_barriers = name, module.has_barriers
        self.entry = module.library[f"run_{name}"]
        signature = _Signature.in_dll(module.library, f"signature_{name}")
        self.parameters = [tuple(pair) for pair in signature.parameters[: signature.count]]

    def bind(self, blocks, threads, arguments):
        """A launch with its own copy of the arguments, and the number of elements it covers."""
        pointers = (ctypes.c_void_p * len(self.parameters)).from_address(arguments)
        copies, extents = [], []
        for pointer, (size, is_indexer) in zip(pointers, self.parameters, strict=True):
            copies.append(ctypes.string_at(pointer, size))
            if is_indexer:
                extents.append(ctypes.c_ssize_t.from_address(pointer).value)

        def work():
            values = (ctypes.c_char_p * len(copies))(*copies)
            seed = order.getrandbits(31)
            native().launch(self.entry, values, blocks, threads, self.has_barriers, seed)

        return work, max(extents, default=blocks * threads)
