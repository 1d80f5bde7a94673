"""torch's pool reuses a tensor's memory unless it is told of each other stream that reads it."""

from contextlib import ExitStack
from unittest import mock

import pytest

import arrayset as aset
from tests.support.lookup_uses import KEYS, QUERY, USES

torch = pytest.importorskip("torch")
adapter = pytest.importorskip("arrayset._backends.torch")
dispatching = pytest.importorskip("torch.utils._python_dispatch")
trees = pytest.importorskip("torch.utils._pytree")

EACH_LOOKUP = pytest.mark.parametrize("make", [aset.Lookup, aset.GrowingLookup])


def addresses(tree):
    tensors = (leaf for leaf in trees.tree_leaves(tree) if isinstance(leaf, torch.Tensor))
    return {tensor.untyped_storage().data_ptr() for tensor in tensors if tensor.numel()}


class OlderMemory(dispatching.TorchDispatchMode):
    """Collects the memory that operations read, and that no operation in the block has made."""

    def __init__(self):
        super().__init__()
        self.read, self.results = set(), []

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        if not function.is_view:
            self.read |= addresses((arguments, options)) - addresses(self.results)
            self.results.append(result)
        return result


def uploaded(backend, array):
    """Return the array in a tensor that an operation has made, as an upload does."""
    tensor = torch.empty(array.shape, dtype=getattr(torch, array.dtype.name))
    tensor.numpy()[...] = array
    return tensor


@pytest.fixture
def recorded():
    """Lets CPU tensors pass for CUDA's, and collects the memory that `record_stream` is told of."""
    told = set()
    with ExitStack() as stack:
        for owner, name, replacement in [
            (adapter.TorchBackend, "_is_cuda", lambda backend: True),
            (adapter.TorchBackend, "from_host", uploaded),
            (torch.cuda, "is_current_stream_capturing", lambda: False),
            (torch.cuda, "current_stream", mock.Mock()),
            (torch.Tensor, "record_stream", lambda tensor, stream: told.update(addresses(tensor))),
        ]:
            stack.enter_context(mock.patch.object(owner, name, replacement))
        yield told


@pytest.mark.backends("torch-device")
@EACH_LOOKUP
@pytest.mark.parametrize("use", USES)
def test_a_call_records_its_stream_on_all_that_it_reads_of_a_lookup(lib, recorded, make, use):
    (ask, expected), x, lookup = USES[use], lib.array(QUERY), make(lib.array(KEYS))
    ask(x, lookup)  # builds
    recorded.clear()
    with OlderMemory() as older:
        found = ask(x, lookup)
    assert found.tolist() == expected
    assert set() < older.read - addresses(x) <= recorded


@pytest.mark.backends("torch-cuda")
@EACH_LOOKUP
@pytest.mark.parametrize("use", USES)
def test_a_lookup_may_be_deleted_while_another_stream_reads_it(lib, make, use):
    (ask, expected), x, lookup = USES[use], lib.array(QUERY), make(lib.array(KEYS))
    ask(x, lookup)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)  # clock cycles
        found = ask(x, lookup)
    del lookup
    bystanders = [torch.full((512,), 77, dtype=torch.uint8, device="cuda") for _ in range(1000)]
    torch.cuda.synchronize()
    del bystanders
    assert found.tolist() == expected
