"""PyTorch: on the host through a NumPy view, on a device or under a tracer by itself."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from operator import methodcaller
from types import SimpleNamespace
from typing import Any

import array_api_compat.torch as standard_torch
import numpy as np
import torch

from .._dtypes import Array, DType, Number
from .base import Backend, Recipe, ScatterBackend
from .lengths import UNBOUNDED
from .numpy import BFLOAT16, NUMPY, HostViewBackend
from .reachable import reachable_arrays
from .views import THREAD_COUNTS, VIEWERS, Views

_NUMBERS = {getattr(torch, number.name): number for number in Number if hasattr(torch, number.name)}
# torch can do little with these unsigned dtypes, so their bits travel in the signed ones.
_SIGNED_TWINS = {torch.uint16: torch.int16, torch.uint32: torch.int32, torch.uint64: torch.int64}
# The subclasses that stand for tensors under a tracer. torch exports neither.
_PLACEHOLDERS = ("FakeTensor", "FunctionalTensor")
_PROXY_MODE_GETTER = "get_proxy_mode" if torch.__version__ >= (2, 5) else "get_innermost_proxy_mode"
# torch never gives pinned memory back to the system, so large uploads do without it.
_MOST_PINNED_BYTES = 1 << 24
# How to get a plain tensor out of a subclass, by a method that gives the subclass away.
_WAYS_OUT = {"full_tensor": ".full_tensor()", "get_mask": ".get_data()[x.get_mask()]"}


def _where(mask: Array, x: Array, y: Array) -> Array:
    """`where` for every dtype. That of torch 2.11 lacks the wide unsigned ones."""
    signed = _SIGNED_TWINS.get(x.dtype)
    if signed is None:
        return standard_torch.where(mask, x, y)
    return torch.where(mask, x.to(signed), y.to(signed)).to(x.dtype)


xp = SimpleNamespace(**vars(standard_torch) | {"where": _where})


class TorchBackend(ScatterBackend):
    """Tensors on a device, computed by torch itself."""

    block = 1 << 27  # joining blocks is one more pass

    @property
    def capturing(self) -> bool:
        return self.scatters and self._is_cuda() and torch.cuda.is_current_stream_capturing()

    @property
    def flushes_subnormals(self) -> bool:  # type: ignore[override]
        """Only CUDA is known to keep them. Apple's GPUs do not, and a CPU can be told not to."""
        return NUMPY.flushes_subnormals if self.device.type == "cpu" else not self._is_cuda()

    def synchronize(self) -> None:
        if self._is_cuda():
            torch.cuda.current_stream(self.device).synchronize()

    def borrow(self, kept: Any) -> None:
        if self._is_cuda() and not self.traced:
            stream = torch.cuda.current_stream(self.device)
            for tensor in reachable_arrays(kept, torch.Tensor):
                if tensor.device == self.device:
                    tensor.record_stream(stream)

    def _is_cuda(self) -> bool:
        return bool(self.device.type == "cuda")

    def unwrap(self, array: Array) -> Array:
        if type(array) is not torch.Tensor or array.is_nested:
            _check_dense(array)
        if array.layout is not torch.strided:
            raise TypeError(f"got a tensor of layout {array.layout}; call .to_dense() first")
        return array.detach().resolve_conj().resolve_neg()

    def tracks_gradient(self, data: Any) -> bool:
        if not isinstance(data, torch.Tensor):
            return False
        if self.traced:  # a tensor inside vmap or jvp does not show whether it has one
            return data.is_floating_point() or data.is_complex()
        return data.requires_grad and torch.is_grad_enabled()

    def from_host(self, array: np.ndarray) -> Array:
        if array.dtype == BFLOAT16:
            return self.from_host(array.view(np.int16)).view(torch.bfloat16)
        array = array.copy()  # torch takes no read-only memory and no negative strides
        if self.capturing:
            return self._upload_by_fills(array)
        if self._is_cuda() and not self.traced:
            return self._upload_on_stream(array)
        return torch.asarray(array, device=self.device)

    def _upload_on_stream(self, array: np.ndarray) -> Array:
        """Queue the copy behind the stream's work. A plain upload would wait for all of that."""
        host = torch.from_numpy(array)
        if array.nbytes <= _MOST_PINNED_BYTES:
            host = host.pin_memory()  # from other memory, the driver itself may wait
        return host.to(self.device, non_blocking=True)

    def _upload_by_fills(self, array: np.ndarray) -> Array:
        """Fill each element on its own: a CUDA graph records a fill's value, but no upload."""
        host = torch.from_numpy(array)
        host = host.view(_SIGNED_TWINS.get(host.dtype, host.dtype))
        values = host.flatten().tolist()
        fills = [host.new_full((1,), value, device=self.device) for value in values]
        filled = torch.cat([host.new_empty(0, device=self.device), *fills])
        return filled.view(getattr(torch, array.dtype.name)).reshape(array.shape)

    def storable(self, array: Array) -> Any:
        if array.dtype in _SIGNED_TWINS:  # torch pickles these, but cannot load them
            signed = array.view(_SIGNED_TWINS[array.dtype])
            return Recipe(methodcaller("view", array.dtype), signed)
        return array

    def has(self, dtype: DType) -> bool:
        if self.device.type == "mps" and dtype in (Number.float64, Number.complex128):
            return False
        return isinstance(dtype, Number) and hasattr(torch, dtype.name)

    def dtype_of(self, array: Array) -> DType:
        return _NUMBERS.get(array.dtype) or super().dtype_of(array)

    def make_complex(self, real: Array, imag: Array, dtype: Number) -> Array:
        return torch.complex(real, imag)

    def copy(self, x: Array) -> Array:
        return x.clone()

    def take(self, x: Array, indices: Array, axis: int = 0) -> Array:
        along_axis = (slice(None),) * axis + (indices,)
        if x.dtype in _SIGNED_TWINS:  # torch cannot gather these on every device
            return x.view(_SIGNED_TWINS[x.dtype])[along_axis].view(x.dtype)
        return x[along_axis]

    def searchsorted(self, ordered: Array, words: Array) -> Array:
        return torch.searchsorted(ordered.contiguous(), words.contiguous())

    def scatter(self, target: Array, indices: Array, values: Any) -> None:
        if isinstance(values, torch.Tensor):
            target[indices] = values
        else:  # assigning a scalar would be a blocking copy
            target.index_fill_(0, indices, values)

    def scatter_min(self, target: Array, indices: Array, values: Array) -> None:
        target.scatter_reduce_(0, indices, values, "amin")


class TracedTorchBackend(TorchBackend):
    """Tensors whose values cannot be read: compiled, exported, transformed or meta."""

    traced = True
    concrete = False
    scatters = False
    flushes_subnormals = True  # a graph does not know where it will run
    skips_rounding = True  # Inductor computes float16 as float32, and merges casts
    block = UNBOUNDED

    def searchsorted(self, ordered: Array, words: Array) -> Array:
        if not _is_transformed(_new_tensor()):
            return super().searchsorted(ordered, words)
        # torch warns unless vmap's hidden batch is contiguous too, so each is copied into one.
        # The members take no batch from the words, since that would copy them once for each.
        zero = ordered.new_zeros(())
        return super().searchsorted(ordered + zero, words + (zero + words.new_zeros(())))

    def unpermute(self, values: Array, order: Array) -> Array:
        return torch.empty_like(values).scatter(0, order, values)


class ViewlessTorchBackend(TracedTorchBackend):
    """Views no tensor as another dtype, which vmap cannot do before torch 2.13."""

    to_bits = Backend.to_bits
    from_bits = Backend.from_bits
    as_signed = Backend.as_signed

    def take(self, x: Array, indices: Array, axis: int = 0) -> Array:
        signed = x.to(_SIGNED_TWINS.get(x.dtype, x.dtype))
        return super().take(signed, indices, axis).to(x.dtype)


class HostTorchBackend(TorchBackend, HostViewBackend):
    """CPU tensors, viewed by NumPy: it sorts int64 ten times as fast, and calls cost a third."""

    def unwrap(self, array: Array) -> Array:
        array = super().unwrap(array)
        if self.dtype_of(array) is Number.bfloat16:
            return array.view(torch.int16).numpy().view(BFLOAT16)
        return array.numpy()

    def wrap(self, array: Array) -> Array:
        if array.dtype == BFLOAT16:
            return self.wrap(array.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(np.asarray(array))


def _check_dense(array: Array) -> None:
    """Refuse a tensor that is not the block of memory that it seems to be."""
    kind = type(array)
    if array.is_nested:
        raise TypeError("got a nested torch tensor, which has no one shape; pass its .values()")
    redefines_operations = kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    has_own_conversion = kind.numpy is not torch.Tensor.numpy
    if redefines_operations and not (has_own_conversion or _is_placeholder(array)):
        ways = (f"x{way}" for method, way in _WAYS_OUT.items() if hasattr(kind, method))
        raise TypeError(
            f"got a {kind.__name__}, a torch subclass that lacks memory of its own to read; "
            f"pass {next(ways, 'a plain tensor')}"
        )


def _is_placeholder(array: Array) -> bool:
    kind = type(array)
    return kind is not torch.Tensor and any(base.__name__ in _PLACEHOLDERS for base in kind.__mro__)


def _is_tracing() -> bool:
    """Return whether some tracer is at work. Every call asks, so only public names are used.

    The operands do not show it: make_fx runs on real ones, whose values must not reach the graph.
    """
    if torch.compiler.is_compiling() or torch.jit.is_tracing() or _is_inside_make_fx():
        return True
    probe = _new_tensor()
    return _is_placeholder(probe) or _is_transformed(probe)


def _is_inside_make_fx() -> bool:
    module = sys.modules.get("torch.fx.experimental.proxy_tensor")  # importing it takes seconds
    proxy_mode = getattr(module, _PROXY_MODE_GETTER, None)
    return proxy_mode is not None and proxy_mode() is not None


def _new_tensor() -> Array:
    return torch.empty(0, device="cpu")


def _is_transformed(probe: Array) -> bool:
    """Return whether this code runs inside vmap, grad or their kin, which all forbid this call."""
    try:
        probe.requires_grad_(False)
    except RuntimeError:
        return True
    return False


def _plain_views(first: Array, second: Any) -> Views | None:
    """Return NumPy views of two tensors for a small call, or None if they need more care."""
    if type(second) is not torch.Tensor or _is_tracing():
        return None
    try:
        return first.numpy(), second.numpy(), torch.from_numpy
    except (TypeError, RuntimeError):  # a gradient, or a dtype, layout or device that NumPy lacks
        return None


THREAD_COUNTS[torch.Tensor] = torch.get_num_threads
VIEWERS[torch.Tensor] = _plain_views


def device_of(array: Array) -> Any:
    return array.device


def backend_for(arrays: Sequence[Array], device: Any) -> Backend:
    if device.type == "meta" or _is_tracing() or any(map(_is_placeholder, arrays)):
        if torch.__version__ < (2, 13) and _is_transformed(_new_tensor()):
            return ViewlessTorchBackend(xp, device, "torch")
        return TracedTorchBackend(xp, device, "torch")
    if device.type == "cpu":
        return HostTorchBackend(xp, device, "torch")
    return TorchBackend(xp, device, "torch")
