"""What a strict torch.export marks must not stop a later torch.compile."""

import pytest

import arrayset as aset


@pytest.mark.backends("torch")
def test_compiling_after_a_strict_export(lib):
    class Contains(lib.torch.nn.Module):
        def forward(self, x, y):
            return aset.isin(x, y)

    operands = lib.array([1, 2, 3]), lib.array([2, 5])
    exported = lib.torch.export.export(Contains(), operands, strict=True).module()
    compiled = lib.torch.compile(Contains(), backend="eager", fullgraph=True)
    lib.check_flags(exported(*operands), [False, True, False])
    lib.check_flags(compiled(*operands), [False, True, False])
