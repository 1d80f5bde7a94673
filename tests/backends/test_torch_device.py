"""What torch's devices and older releases do otherwise than its CPU code of today."""

from unittest import mock

import numpy as np
import pytest

import arrayset as aset
from tests.support.checks import F, T

torch = pytest.importorskip("torch")
adapter = pytest.importorskip("arrayset._backends.torch")


@pytest.mark.backends("torch-device")
@pytest.mark.parametrize("of", ["uint16", "uint32", "uint64"])
def test_where_lacks_wide_unsigned_dtypes(lib, of):
    class OlderTorch(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), options=None):
            result = function(*arguments, **options or {})
            assert function is not torch.where or result.dtype != getattr(torch, of)
            return result

    largest = int(np.iinfo(of).max)
    x = lib.array([1, largest, 3], of)
    with OlderTorch():
        remapped = aset.remap(x, x[:1], x[1:2], default=x)
    lib.check(remapped, [largest, largest, 3], of)


@pytest.mark.parametrize(("device", "flushes"), [("mps", True), ("xpu", True), ("cuda", False)])
def test_which_devices_are_taken_to_flush_subnormals(device, flushes):
    assert adapter.backend_for([], torch.device(device)).flushes_subnormals is flushes


def test_an_upload_to_cuda_is_queued_from_pinned_memory():
    backend = adapter.backend_for([], torch.device("cuda"))
    with (
        mock.patch.object(torch.cuda, "is_current_stream_capturing", return_value=False),
        mock.patch.object(torch.Tensor, "pin_memory") as pin,
    ):
        uploaded = backend.from_host(np.array([1, 2]))
    pinned = pin.return_value
    pinned.to.assert_called_once_with(torch.device("cuda"), non_blocking=True)
    assert uploaded is pinned.to.return_value


@pytest.mark.backends("torch-cuda")
@pytest.mark.filterwarnings("ignore:Synchronization debug mode is a prototype")
def test_a_list_beside_a_cuda_tensor_does_not_stall_the_stream(lib):
    x = lib.array([1, 5, 2])
    torch.cuda.set_sync_debug_mode("error")
    try:
        results = [aset.isin(x, members) for members in ([1, 2], [1, 2, 0.5], {1, 2})]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    for found in results:
        lib.check_flags(found, [T, F, T])
