"""When work runs. It runs at once, unless its stream is held back or is being captured."""

import contextlib
import itertools
import threading
from collections import deque
from dataclasses import dataclass, field

from cupy_backends.cuda.api.runtime import CUDARuntimeError

# CUDA's status codes.
INVALID_VALUE, INVALID_HANDLE, NOT_READY = 1, 400, 600
UNSUPPORTED, INVALIDATED, ISOLATION, IMPLICIT, CAPTURED_EVENT = 900, 901, 905, 906, 907

objects = {}  # events and graphs, by the handle that CuPy holds
_handles = itertools.count(16)  # the lowest name default streams


class _Current(threading.local):
    device = 0


current = _Current()


def register(thing):
    objects[handle := next(_handles)] = thing
    return handle


@dataclass
class Graph:
    work: list = field(default_factory=list)
    valid: bool = True

    def refuse(self, status):
        self.valid = False
        raise CUDARuntimeError(status)


class Stream:
    def __init__(self, device, blocking=True):
        self.device, self.blocking = device, blocking
        self.held, self.graph = False, None
        self.pending, self.finished = deque(), 0

    def submit(self, work):
        if self.device != current.device:
            raise CUDARuntimeError(INVALID_HANDLE)
        self._follow_implicit_peers()
        self.enqueue(work)

    def enqueue(self, work):
        if self.graph:
            self.graph.work.append(work)
        elif self.held:
            self.pending.append(work)
        else:
            work()

    def run(self, until=None):
        while self.pending and (until is None or self.finished < until):
            self.finished += 1
            self.pending.popleft()()

    def refuse_capture(self):
        if self.graph:
            self.graph.refuse(UNSUPPORTED)

    def synchronize(self):
        self.refuse_capture()
        self._follow_implicit_peers()
        self.run()

    def _follow_implicit_peers(self):
        """A device's default stream and its blocking streams wait for each other."""
        default = _defaults[self.device]
        if self is not default:
            if self.blocking:
                default.run()
            return
        for other in on_device(self.device):
            if other.blocking and other is not self:
                if other.graph:
                    other.graph.refuse(IMPLICIT)
                other.run()

    def end_capture(self):
        graph = self.graph
        for joined in on_device(self.device):
            if joined.graph is graph:
                joined.graph = None
        if not (graph and graph.valid):
            raise CUDARuntimeError(INVALIDATED)
        return graph

    def wait(self, event, external):
        if event.graph:
            if event.stream.graph is not event.graph:  # its capture has ended
                raise CUDARuntimeError(INVALID_VALUE)
            self.graph = event.graph
        elif self.graph and event.stream and not external:
            self.graph.refuse(ISOLATION)
        else:
            stream, position = event.stream, event.position
            self.enqueue(lambda: stream and stream.run(position))


class Event:
    stream = graph = None
    position = 0

    def record(self, stream):
        self.stream, self.graph = stream, stream.graph
        self.position = stream.finished + len(stream.pending)

    def done(self):
        if self.graph:
            self.graph.refuse(CAPTURED_EVENT)
        return not self.stream or self.stream.finished >= self.position

    def synchronize(self):
        if not self.done():
            self.stream.run(self.position)


_defaults = [Stream(0), Stream(1)]
created = {}  # the streams that CuPy has made and not destroyed
DEVICES = len(_defaults)


def find(handle):
    return created[handle] if handle >= 16 else _defaults[current.device]


def create(blocking):
    created[handle := next(_handles)] = Stream(current.device, blocking)
    return handle


def on_device(device):
    return [_defaults[device], *(s for s in list(created.values()) if s.device == device)]


@contextlib.contextmanager
def hold(stream):
    """Inside the block, a CuPy stream's work runs only once something waits for it."""
    held = find(stream.ptr)
    held.held = True
    try:
        yield
    finally:
        held.held = False
        held.run()


def abandon_captures():
    """A test that stops in mid-capture must not fail the next one."""
    for stream in list(created.values()):
        stream.graph = None
