"""The torch module that `Lookup.as_module` gives. Importing this imports torch."""

from __future__ import annotations

from collections.abc import Callable
from operator import methodcaller
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from .. import _ops
from .._backends import library_of
from .._backends.torch_module import ExactModule, Tensor, as_tensor
from .._core.sorted_keys import SortedKeys
from .._dtypes import Array
from .._inputs import Call, Columns, arrays_in, is_frame
from .._inputs.containers import is_series
from .._ops.sorted_index import sort_members
from .._ops.sorted_store import StoreTensors
from .base_lookup import Missing, run_with_stores
from .lookup import Lookup

R = TypeVar("R")


class LookupModule(ExactModule):
    """A `Lookup` as a part of a torch model. Calling it is `index_of`.

    Its buffers are `keys`, or `keys_0`, `keys_1` and so on for several columns, and two that are
    made of those: `sorted_words` and `order`. A checkpoint needs only the keys.
    """

    def __init__(self, keys: Any, *, equal_nan: bool, axis: int | None) -> None:
        super().__init__()
        self.equal_nan = equal_nan
        self.axis = axis
        columns = arrays_in([keys])
        self._has_columns = isinstance(keys, Columns)
        numbered = tuple(f"keys_{number}" for number in range(len(columns)))
        self._key_names = numbered if self._has_columns else ("keys",)
        given = dict(zip(self._key_names, columns, strict=True))
        for name, tensor in self._completed(given).items():
            self.register_buffer(name, tensor)

    def forward(self, element: Any, *, missing: Missing = -1) -> Tensor:
        """Find each element's first position among the keys, as `Lookup.index_of` does."""
        request = _ops.IndexOfRequest(missing=missing, equal_nan=self.equal_nan, axis=self.axis)
        return self._query(_ops.index_of, request, element)

    def contains(self, element: Any, *, invert: bool = False) -> Tensor:
        """Test whether each element is a key, as `Lookup.contains` does."""
        request = _ops.IsinRequest(invert=invert, equal_nan=self.equal_nan, axis=self.axis)
        return self._query(_ops.isin, request, element)

    if TYPE_CHECKING:  # torch's own gives Any

        def __call__(self, element: Any, *, missing: Missing = -1) -> Tensor: ...

    def _query(self, operation: Callable[..., R], request: _ops.PairRequest, element: Any) -> R:
        """Search the buffers as they are now, since torch may replace them at any time."""
        store = StoreTensors(self._keys(), SortedKeys(self.sorted_words, self.order))
        return run_with_stores(operation, request, [element, store])

    def _keys(self) -> Any:
        return self._joined([getattr(self, name) for name in self._key_names])

    def _joined(self, columns: list[Array]) -> Any:
        return Columns(tuple(columns)) if self._has_columns else columns[0]

    def _completed(self, saved: dict[str, Array]) -> dict[str, Array]:
        for name in self._key_names:
            if library_of(saved[name]) not in ("torch", "numpy"):
                raise ValueError(f"{name} must be a tensor, got {type(saved[name]).__name__}")
        keys = {name: as_tensor(saved[name]) for name in self._key_names}
        words, order = map(as_tensor, sort_members(self._joined([*keys.values()]), self.axis))
        if saved.get("sorted_words", words).dtype != words.dtype:
            raise ValueError(
                "the checkpoint's keys were cast after it was saved, which may have rounded them; "
                "leave them out of the cast, or drop sorted_words to load them as they are"
            )
        return keys | {"sorted_words": words, "order": order}

    def extra_repr(self) -> str:
        columns = arrays_in([self._keys()])
        details = [f"shape={tuple(columns[0].shape)}"]
        details.append(f"dtype={' and '.join(str(column.dtype) for column in columns)}")
        return ", ".join([*details, f"equal_nan={self.equal_nan}", f"axis={self.axis}"])

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as a call of `as_module`, so that no private module is named."""
        lookup = Lookup(self._keys(), equal_nan=self.equal_nan, axis=self.axis)
        state = cast("dict[str, Any]", self.__getstate__())
        state = {name: value for name, value in state.items() if name != "_buffers"}
        return methodcaller("as_module"), (lookup,), state


def tensor_ready(members: Any) -> Any:
    """Return a lookup's keys as arrays that tensors can stand for, with no answer changed."""
    if isinstance(members, Columns):
        return Columns(tuple(map(tensor_ready, members.arrays)))
    if library_of(members) == "torch":
        return members
    if type(members) in (list, tuple):
        values = Call({"keys": members}).operands[0].array
        # Python's floats are rounded to each query's precision, as no tensor would be.
        if type(values) is np.ndarray and (values.dtype.kind in "biu" or not values.size):
            return values
    elif type(members) is np.ndarray and members.dtype.kind in "biufc":
        return members
    got = getattr(members, "dtype", None)
    form = "frame" if is_frame(members) else type(members).__name__
    form = "column" if is_series(members) else form
    raise TypeError(
        "as_module needs keys that are a tensor, a NumPy array of numbers or Python's integers, "
        f"got a {form}{'' if got is None else f' of {got}'}; make the Lookup "
        "of a tensor with the dtype that you mean"
    )
