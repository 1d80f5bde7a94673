"""Replaces the functions through which CuPy reaches CUDA.

CuPy's modules are compiled by Cython. When imported, they take the C functions of the runtime and
driver modules from a table, `__pyx_capi__`, so that table is changed before they are.
"""

import ctypes
import re
from importlib import import_module

from cupy_backends.cuda.api import driver, runtime

from . import kernels
from .runtime import DRIVER, RUNTIME, THRUST, spoil

_FORMATS = {"PyObject *": "O", "int": "i", "unsigned int": "I"}  # the rest fill a register


def _replace(module, name, function):
    capsule = module.__pyx_capi__[name]
    result, parameters = re.search(r'"(.*?)\((.*)\)"', repr(capsule)).groups()
    declared = re.split("int __pyx_skip_dispatch|^void$", parameters)[0].split(", ")
    formats = "".join(_FORMATS.get(parameter, "l") for parameter in declared if parameter)
    kernels.native().redirect(
        ctypes.py_object(capsule),
        ctypes.py_object(function),
        f"({formats})".encode(),
        "*" in result,
    )
    setattr(module, name, function)


def redirect():
    for module, functions in ((runtime, RUNTIME), (driver, DRIVER)):
        for name, function in functions.items():
            _replace(module, name, function)
    cupy = import_module("cupy")

    def compile_module(source, options=(), **ignored):
        kernels.sources[source] = tuple(options)
        module = cupy.cuda.function.Module()
        module.load(source.encode())
        return module

    def allocate(size):
        memory = cupy.get_default_memory_pool().malloc(size)
        spoil(memory.ptr, size, cupy.cuda.get_current_stream().ptr)
        return memory

    cupy.cuda.compiler._compile_module_with_cache = compile_module
    cupy.cuda.set_allocator(allocate)
    vars(cupy.cuda.thrust).update(THRUST)
    cupy._core.set_routine_accelerators([])  # CUB comes compiled for GPUs
    cupy._core.set_reduction_accelerators([])
