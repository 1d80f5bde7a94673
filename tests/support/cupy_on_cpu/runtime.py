"""What stands in for CUDA's runtime and driver and for Thrust, under CuPy's names for them."""

import ctypes
import math
import sys
import traceback

import numpy as np
from cupy_backends.cuda.api import runtime as cuda

from . import kernels, streams
from .costs import Work, charge
from .streams import current, find, objects, register

_GARBAGE = 0xA5
_UPLOAD, _READ_BACK, _ON_DEVICE = 1, 2, 3  # cudaMemcpyKind
_ATTRIBUTES = {10: 32, 16: 132, 38: 50 << 20, 75: 9}  # an H100's warp, processors, L2, version
_ATTRIBUTES[cuda.cudaDevAttrMemoryPoolsSupported] = 1
_buffers = {}  # address -> (device, the array that owns it)


def _nothing(*args):
    pass


def _allocate(size, flags=0):
    buffer = np.empty(size + 512, np.uint8)
    address = -(-buffer.ctypes.data // 512) * 512
    _buffers[address] = current.device, buffer
    return address


def _free(address):
    device, _buffer = _buffers.pop(address)
    for stream in streams.on_device(device):
        stream.run()


def _free_in_order(address, stream):
    """A graph keeps what is freed while it is captured, since each launch allocates that again."""
    buffer = _buffers.pop(address)
    find(stream).enqueue(lambda: buffer)


def spoil(address, size, stream):
    """Fill an allocation with garbage, once the stream has finished with its last owner."""
    charge("allocations", size)
    if find(stream).graph:
        ctypes.memset(address, _GARBAGE, size)
    else:
        find(stream).enqueue(lambda: ctypes.memset(address, _GARBAGE, size))


def _copy(target, source, size, kind, stream=0):
    if kind == _READ_BACK:
        charge("read_backs", size)
        find(stream).synchronize()
        ctypes.memmove(target, source, size)
        return
    if kind == _UPLOAD:
        charge("uploads", size)
        find(stream).refuse_capture()
        source = ctypes.string_at(source, size)
    else:
        charge("launches", Work("memcpy", size))
    find(stream).submit(lambda: ctypes.memmove(target, source, size))


def _copy_between_devices(target, target_device, source, source_device, size, stream=0):
    _copy(target, source, size, _ON_DEVICE, stream)


def _fill(target, value, size, stream=0):
    charge("launches", Work("memset", size))
    find(stream).submit(lambda: ctypes.memset(target, value, size))


def _launch(kernel, gx, gy, gz, bx, by, bz, shared, stream, arguments, extra):
    if (gy, gz, by, bz) != (1, 1, 1, 1):
        raise NotImplementedError("cupy-on-cpu runs only one-dimensional grids")
    work, elements = objects[kernel].bind(gx, bx, arguments)
    charge("launches", Work(objects[kernel].name, elements))
    find(stream).submit(work)


def _synchronize_device():
    charge("waits", "device")
    for stream in streams.on_device(current.device):
        stream.synchronize()


def _synchronize_stream(stream):
    charge("waits", "stream")
    find(stream).synchronize()


def _synchronize_event(event):
    charge("waits", "event")
    objects[event].synchronize()


def _query_stream(stream):
    find(stream).refuse_capture()
    return streams.NOT_READY if find(stream).pending else 0


def _launch_graph(graph, stream):
    for work in objects[graph].work:
        find(stream).submit(work)


def _set_device(device):
    if not 0 <= device < streams.DEVICES:
        raise cuda.CUDARuntimeError(streams.INVALID_VALUE)
    current.device = device


def _forget(handle):
    del objects[handle]


RUNTIME = {
    "_ensure_context": _nothing,
    "driverGetVersion": lambda: 12090,
    "runtimeGetVersion": lambda: 12090,
    "getDeviceCount": lambda: streams.DEVICES,
    "getDevice": lambda: current.device,
    "setDevice": _set_device,
    "getDeviceProperties": lambda device: {"name": b"cupy-on-cpu", "warpSize": 32},
    "deviceGetAttribute": lambda attribute, device: _ATTRIBUTES.get(attribute, 0),
    "deviceCanAccessPeer": lambda device, peer: 0,
    "deviceSynchronize": _synchronize_device,
    "memGetInfo": lambda: (1 << 36, 1 << 36),
    "malloc": _allocate,
    "hostAlloc": _allocate,
    "mallocAsync": lambda size, stream: _allocate(size),
    "free": _free,
    "freeAsync": _free_in_order,
    "freeHost": _free,
    "pointerGetMemoryType": lambda address: 0,
    "pointerGetAttributes": lambda address: cuda.PointerAttributes(0, address, address, 0),
    "memcpy": _copy,
    "memcpyAsync": _copy,
    "memcpyPeer": _copy_between_devices,
    "memcpyPeerAsync": _copy_between_devices,
    "memset": _fill,
    "memsetAsync": _fill,
    "streamCreate": lambda: streams.create(blocking=True),
    "streamCreateWithFlags": lambda flags: streams.create(blocking=not flags),
    "streamCreateWithPriority": lambda flags, priority: streams.create(blocking=not flags),
    "streamDestroy": lambda stream: streams.created.pop(stream).run(),
    "streamQuery": _query_stream,
    "streamSynchronize": _synchronize_stream,
    "streamWaitEvent": lambda stream, event, flags=0: find(stream).wait(objects[event], flags),
    "streamBeginCapture": lambda stream, mode=0: setattr(find(stream), "graph", streams.Graph()),
    "streamIsCapturing": lambda stream: find(stream).graph is not None,
    "streamEndCapture": lambda stream: register(find(stream).end_capture()),
    "graphInstantiate": lambda graph: register(objects[graph]),
    "graphUpload": _nothing,
    "graphLaunch": _launch_graph,
    "graphDestroy": _forget,
    "graphExecDestroy": _forget,
    "eventCreate": lambda: register(streams.Event()),
    "eventCreateWithFlags": lambda flags: register(streams.Event()),
    "eventRecord": lambda event, stream: objects[event].record(find(stream)),
    "eventQuery": lambda event: 0 if objects[event].done() else streams.NOT_READY,
    "eventSynchronize": _synchronize_event,
    "eventDestroy": _forget,
}
DRIVER = {
    "moduleLoadData": lambda source: register(kernels.Module(source.decode())),
    "moduleUnload": _forget,
    "moduleGetFunction": lambda module, name: register(kernels.Kernel(objects[module], name)),
    "launchKernel": _launch,
}


def _view(address, dtype, shape):
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(address), dtype).reshape(shape)


def _submit_sort(name, dtype, shape, work):
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    if np.dtype(dtype).kind in "fc" and any(c.startswith("arrayset.") for c in callers):
        raise AssertionError("floats were sorted: on a GPU a negative NaN would come first")
    charge("sorts", Work(f"{name} {np.dtype(dtype)}", math.prod(shape)))
    if math.prod(shape):
        find(sys.modules["cupy"].cuda.get_current_stream().ptr).submit(work)


def _sort(dtype, data, segments, shape):
    _submit_sort("sort", dtype, shape, lambda: _view(data, dtype, shape).sort(kind="stable"))


def _argsort(dtype, order, data, segments, shape):
    def work():
        _view(order, np.int64, shape)[...] = _view(data, dtype, shape).argsort(kind="stable")

    _submit_sort("argsort", dtype, shape, work)


THRUST = {"sort": _sort, "argsort": _argsort}
