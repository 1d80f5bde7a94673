"""PyTorch: on the host through a NumPy view, on a device or under a tracer by itself."""

from __future__ import annotations

from collections.abc import Sequence
from operator import methodcaller
from typing import Any

import array_api_compat.torch as xp
import numpy as np
import torch
from torch._subclasses.fake_tensor import FakeTensor, is_fake
from torch._subclasses.functional_tensor import FunctionalTensor

from .._dtypes import Array, DType, Number
from .base import Backend, Recipe, ScatterBackend
from .lengths import UNBOUNDED
from .numpy import BFLOAT16, HostViewBackend
from .views import THREAD_COUNTS, VIEWERS, Views

_NUMBERS = {getattr(torch, number.name): number for number in Number if hasattr(torch, number.name)}
# torch can do little with these unsigned dtypes, so their bits travel in the signed ones.
_SIGNED_TWINS = {torch.uint16: torch.int16, torch.uint32: torch.int32, torch.uint64: torch.int64}
_PROXY_MODE = torch._C._TorchDispatchModeKey.PROXY
_FAKE_MODE = torch._C._TorchDispatchModeKey.FAKE
# How to get a plain tensor out of a subclass, by a method that gives the subclass away.
_WAYS_OUT = {"full_tensor": ".full_tensor()", "get_mask": ".get_data()[x.get_mask()]"}


class TorchBackend(ScatterBackend):
    """Tensors on a device, computed by torch itself."""

    block = 1 << 27  # joining blocks is one more pass

    @property
    def capturing(self) -> bool:
        return self.scatters and self._is_cuda() and torch.cuda.is_current_stream_capturing()

    def synchronize(self) -> None:
        if self._is_cuda():
            torch.cuda.current_stream(self.device).synchronize()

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
        return torch.asarray(array, device=self.device)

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
    block = UNBOUNDED

    def searchsorted(self, ordered: Array, words: Array) -> Array:
        # torch warns unless vmap's hidden batch is contiguous too, so both are copied into one.
        zero = ordered.new_zeros(()) + words.new_zeros(())
        return super().searchsorted(ordered + zero, words + zero)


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
    is_placeholder = issubclass(kind, (FakeTensor, FunctionalTensor))
    if redefines_operations and not (has_own_conversion or is_placeholder):
        ways = (f"x{way}" for method, way in _WAYS_OUT.items() if hasattr(kind, method))
        raise TypeError(
            f"got a {kind.__name__}, a torch subclass that lacks memory of its own to read; "
            f"pass {next(ways, 'a plain tensor')}"
        )


def _is_transformed() -> bool:
    """Return whether this code runs inside vmap or grad."""
    return torch._C._functorch.peek_interpreter_stack() is not None


def _is_recording() -> bool:
    """Return whether a graph is being recorded.

    The tensors do not show it: make_fx runs on real ones, whose values must not reach the graph.
    """
    mode = (
        torch._C._get_dispatch_mode(_PROXY_MODE)
        or torch._C._get_dispatch_mode(_FAKE_MODE)
        or torch._ops._get_dispatch_mode_pre_dispatch(_PROXY_MODE)
    )
    return mode is not None or torch.compiler.is_compiling() or torch.jit.is_tracing()


def _plain_views(first: Array, second: Any) -> Views | None:
    """Return NumPy views of two tensors for a small call, or None if they need more care."""
    if type(second) is not torch.Tensor or _is_transformed() or _is_recording():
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
    if _is_transformed():
        if torch.__version__ < (2, 13):
            return ViewlessTorchBackend(xp, device, "torch")
        return TracedTorchBackend(xp, device, "torch")
    if device.type == "meta" or _is_recording() or any(map(_is_fake, arrays)):
        return TracedTorchBackend(xp, device, "torch")
    if device.type == "cpu":
        return HostTorchBackend(xp, device, "torch")
    return TorchBackend(xp, device, "torch")


def _is_fake(array: Array) -> bool:
    return type(array) is not torch.Tensor and is_fake(array)
