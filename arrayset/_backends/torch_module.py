"""A torch module whose buffers are data that must stay exact, and may change in size."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

import torch
from torch import Tensor

from .._dtypes import Array

__all__ = ["ExactModule", "Tensor", "as_tensor"]


def as_tensor(array: Array) -> Array:
    """Return a contiguous tensor with a copy of a tensor's or a NumPy array's values."""
    if isinstance(array, Tensor):
        return array.detach().clone(memory_format=torch.contiguous_format)
    return torch.from_numpy(array.astype(array.dtype.name, order="C"))


class ExactModule(torch.nn.Module):  # type: ignore[misc]
    """Its buffers move between devices, but are never cast, and take a checkpoint's shapes."""

    def _completed(self, saved: dict[str, Array]) -> dict[str, Array]:
        """Return all buffers by name, given those of a checkpoint.

        A `KeyError` says that one is missing, and a `ValueError` that they cannot be used.
        """
        raise NotImplementedError

    def _apply(self, fn: Callable[[Array], Array], recurse: bool = True) -> Self:
        """Do what `to`, `half` and their like ask, to bytes, which most of them leave alone."""
        for name, buffer in self._buffers.items():
            flat = buffer.contiguous().as_strided((buffer.numel(),), (1,))  # also if it is empty
            applied = fn(flat.view(torch.uint8))
            if applied.dtype is torch.uint8:
                self._buffers[name] = applied.view(buffer.dtype).reshape(buffer.shape)
            else:  # `type` casts even integers
                self._buffers[name] = buffer.to(applied.device)
        return self

    def _load_from_state_dict(
        self,
        state_dict: dict[str, Any],
        prefix: str,
        local_metadata: dict[str, Any],
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        """Make room for a checkpoint's tensors, and let torch copy them from its own dict."""
        saved = {
            name: state_dict.pop(prefix + name)
            for name in self._buffers
            if prefix + name in state_dict
        }
        try:
            loaded = self._completed(saved)
        except KeyError:  # torch reports them as missing, and none is changed
            loaded = {}
        except ValueError as error:
            error_msgs.append(f"{prefix.rstrip('.') or 'the lookup'}: {error}")
            return
        for name, tensor in loaded.items():
            state_dict[prefix + name] = tensor
            own = self._buffers[name]
            if (own.shape, own.dtype) != (tensor.shape, tensor.dtype):
                self._buffers[name] = own.new_empty(tensor.shape, dtype=tensor.dtype)
        super()._load_from_state_dict(
            state_dict, prefix, local_metadata, strict, missing_keys, unexpected_keys, error_msgs
        )
