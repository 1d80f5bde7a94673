"""The store of a GrowingLookup. Its first batch with a value says how all later ones are read."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .._backends import NUMPY, Backend
from .._dtypes import Array, Number
from .._inputs import Call, Columns, Operand, is_frame, require_order
from .._keys import either, missing_elements
from .._threads import ForkSafeLock
from .growing_contents import Contents, new_storage
from .growing_dtypes import (
    as_stored,
    fitted,
    has_only_nulls,
    in_stored_encoding,
    retyped,
    widened,
    with_none_as_nan,
)
from .growing_meaning import (
    brings_first_null,
    example_for,
    has_masked_parts,
    knowing_nulls,
    python_floats_in,
    unmasked,
    with_meaning,
)
from .growing_storage import Added, IndexedRuns
from .growing_text import TextTable, text_of_list, text_to_store
from .lookup import FixedStore, KeyStore, Snapshot, describe_keys, refuse_tracer
from .membership import IndexOfRequest, index_of
from .requests import PairRequest
from .results import as_result
from .rows_and_columns import as_parts


class GrowingStore(KeyStore):
    """Distinct members that grow by batches.

    A batch that changes their dtype or their example makes new `Contents`, which take the place of
    the old only once the batch is in. So a query needs no lock, and a failure changes nothing.
    """

    def __init__(self, *, equal_nan: bool, axis: int | None) -> None:
        self.equal_nan = equal_nan
        self.axis = axis
        self._contents: Contents | None = None  # None until something is stored
        self._lock = ForkSafeLock()

    def __len__(self) -> int:
        with self._lock:
            return 0 if self._contents is None else len(self._contents.storage)

    @property
    def example(self) -> Any:
        contents = self._contents
        return [] if contents is None else contents.example

    @property
    def members(self) -> Any:
        """A copy, which remembers its nulls and its unit."""
        with self._lock:
            if self._contents is None:
                return []
            (model,) = self._contents.read_example().operands
            return with_meaning(self._contents.plain_members(), model, self.example)

    def plain_members(self) -> Any:
        """Return a copy in a form that loses no value, and that `add` takes back."""
        with self._lock:
            return [] if self._contents is None else self._contents.plain_members()

    def as_array(self) -> Any:
        with self._lock:
            if self._contents is None:
                call = Call({"keys": []})
                members = call.operands[0]
            else:
                call = self._contents.read_example()
                members = self._contents.storage.members(call, call.operands[0])
            return unmasked(as_result(call, members, self.axis))

    def describe(self) -> str:
        with self._lock:
            if self._contents is None:
                return describe_keys(Call({"keys": []}), 0, hide_text_width=False)
            call = self._contents.read_example()
            call.operands = [self._contents.storage.like]
            # One member does not show how wide the text has become.
            return describe_keys(call, len(self), hide_text_width=True)

    def snapshot(self, request: PairRequest) -> Snapshot:
        contents = self._contents
        if contents is None or request.batch_dims:
            return FixedStore(self.members, self.axis)
        return contents

    def add(self, x: Any, example: Any = None, *, return_index: bool = False) -> Any:
        """Insert a batch, and flag its new elements. With `return_index`, also locate them all.

        An `example` says what a first batch means, if the batch comes from a pickle and so lacks
        its original container.
        """
        require_order(x=x)
        with self._lock:
            contents = self._contents
            go_back = None if contents is None else contents.checkpoint()
            try:
                return self._add(x, example, return_index=return_index)
            except BaseException:  # the caller would never learn which elements were new
                self._contents = contents
                if go_back is not None:
                    go_back()
                raise

    def _add(self, x: Any, example: Any, *, return_index: bool) -> Any:
        contents = self._contents
        if contents is not None and isinstance(contents.storage, TextTable):
            text = text_of_list(x) if self.axis is None else None
            if text is not None:
                new, positions = contents.storage.add_text(text)
                is_new = _flags_at(NUMPY, new, len(text))
                return (is_new, positions) if return_index else is_new
        if contents is not None:
            call = self._read_beside(contents, x)
        elif example is not None:
            call = Call({"x": x, "keys": example}, self.axis)
        else:
            call = Call({"x": x}, self.axis if _has_rows(x) else None)
        call.flag_masked_parts()
        b = call.b
        batch = call.operands[0]
        refuse_tracer(call)
        call.refuse_mask(batch)
        if not batch.size or (contents is None and self._skips_all(batch)):
            return _results(call, _none_added(b, batch.size), return_index=return_index)

        if contents is None:
            contents = self._empty_contents(call, x, example)
            call = self._read_beside(contents, x)
        elif contents.holds_only_a_null and not has_only_nulls(batch):
            contents = self._started_anew(x, earlier=[None])
            call = self._read_beside(contents, x)
        elif has_masked_parts(batch) and not has_masked_parts(contents.storage.like):
            contents = self._started_anew(x, earlier=contents.plain_members())
            call = self._read_beside(contents, x)
        if call.result_backend.name != contents.library:
            raise TypeError(
                f"x is a {call.result_backend.name} array, but this GrowingLookup holds "
                f"{contents.library} keys; convert x"
            )
        strips_members = _is_padded(call.operands[0]) and not _is_padded(call.operands[1])
        insert = self._insert_padded if strips_members and call.gives_numpy else self._insert
        self._contents, added = insert(contents, call, x)
        return _results(call, added, return_index=return_index)

    def _read_beside(self, contents: Contents, x: Any) -> Call:
        call = Call({"x": x, "keys": contents.argument}, self.axis)
        call.flag_masked_parts()
        return call

    def _started_anew(self, x: Any, *, earlier: Any) -> Contents:
        """Return contents for which `x` is the first batch, but that hold the earlier members."""
        call = Call({"x": x}, self.axis)
        call.flag_masked_parts()
        contents = self._empty_contents(call, x, example=None)
        contents, _ = self._insert(contents, self._read_beside(contents, earlier), earlier)
        return contents

    def _skips_all(self, batch: Operand) -> bool:
        """Whether a column is all null, so that none of the batch's keys would be stored."""
        return not self.equal_nan and bool(_null_columns(batch))

    def _empty_contents(self, call: Call, x: Any, example: Any) -> Contents:
        """Take the dtype and the example from a first batch."""
        batch = call.operands[0]
        first_element = batch.taken(call.b.arange(1))
        like = replace(as_stored(first_element, equal_nan=self.equal_nan), mask=None)
        if example is None:
            example = example_for(call, x, like, self.axis, equal_nan=self.equal_nan)
        return Contents.of(
            example,
            new_storage(like, self._lock, equal_nan=self.equal_nan),
            self._lock,
            axis=self.axis,
            library=call.result_backend.name,
            null_columns=_null_columns(batch),
        )

    def _insert(self, contents: Contents, call: Call, x: Any) -> tuple[Contents, Added]:
        """Store the batch `x`. Return the contents that hold it, and what became of it."""
        b = call.b
        given = call.operands[0]
        batch, places = self._storable(b, given.flattened(), contents.storage.like)
        if not batch.size:
            return contents, _none_added(b, given.size)
        count = len(contents.storage)
        contents, added = self._store(contents, call, x, batch)
        if places is not None:
            added = _among_all(b, added, places, given.size)
        if contents.python_floats is not None:
            flags = python_floats_in(x, given, self.axis)[np.asarray(added.new)]
            contents.note_python_floats(count, flags)
        return contents, added

    def _insert_padded(self, contents: Contents, call: Call, x: Any) -> tuple[Contents, Added]:
        """Do what `_insert` does for a batch that also equals members with blanks at their end."""
        request = IndexOfRequest(equal_nan=self.equal_nan, axis=self.axis)
        known = np.ma.getdata(index_of(request, x, self)).reshape(-1)
        given = call.operands[0]
        call.operands[0] = replace(given, mask=either(given.mask, known.reshape(given.shape) >= 0))
        contents, added = self._insert(contents, call, x)
        call.operands[0] = given
        return contents, added._replace(positions=np.where(known >= 0, known, added.positions))

    def _store(
        self, contents: Contents, call: Call, x: Any, batch: Operand
    ) -> tuple[Contents, Added]:
        """Store the flat elements of `x` that may be, in a dtype and a storage that hold them."""
        b, model = call.b, call.operands[1]
        like = contents.storage.like
        if isinstance(contents.storage, TextTable):
            text = text_to_store(batch)
            if text is not None:
                return contents, contents.storage.add_text(text)
        # Rows and columns are two forms of one key, and the model must have the stored form.
        if like.parts and not model.parts:
            model = as_parts(model)
        elif model.parts and not like.parts:
            model = replace(like, backend=b)

        batch, model = in_stored_encoding([batch, model], like)
        if like.parts and contents.null_columns:
            contents = self._with_columns_typed(contents, call, x, batch, model)
        try:
            stored = fitted(call, batch, contents.storage.like)
        except ValueError:
            members = widened(call, contents.storage.members(call, model), batch)
            contents = self._holding(contents, call, members, model)
            stored = fitted(call, batch, contents.storage.like)
        if self.equal_nan and brings_first_null(batch, model):
            contents = contents.with_example(knowing_nulls(contents.example, model, batch))

        storage = contents.storage
        if isinstance(storage, TextTable):
            text = text_to_store(stored)
            if text is not None:
                return contents, storage.add_text(text)
            storage = IndexedRuns(storage.like)  # which holds anything
            storage.append(call, contents.storage.members(call, model), model)
            contents = replace(contents, storage=storage)
        return contents, storage.add(call, stored, model, equal_nan=self.equal_nan)

    def _storable(self, b: Backend, batch: Operand, like: Operand) -> tuple[Operand, Array]:
        """Return the elements that may be stored, and their positions unless those are all."""
        holder = batch.backend
        is_skipped = batch.mask
        if not self.equal_nan:
            if batch.dtype.kind == "O" and like.dtype.kind in "biufcMm":
                batch = with_none_as_nan(batch)
            is_skipped = either(is_skipped, missing_elements(holder, batch))
        batch = replace(batch, mask=None)
        if is_skipped is None or not holder.any(is_skipped):
            return batch, None
        positions = holder.nonzero(~is_skipped)
        batch = batch.taken(positions)
        if holder is not b:
            positions = b.from_host(positions.astype(b.index.name))
        return batch, positions

    def _with_columns_typed(
        self, contents: Contents, call: Call, x: Any, batch: Operand, model: Operand
    ) -> Contents:
        """Give the columns that have had only nulls the dtype of their first values, if any."""
        batch = as_parts(batch)
        typed = contents.null_columns - _null_columns(batch)
        if not typed:
            return contents
        members = contents.storage.members(call, model)
        parts = list(members.parts)
        for number in typed:
            parts[number] = retyped(call, parts[number], batch.parts[number])
        members = replace(members, parts=tuple(parts))
        contents = self._holding(contents, call, members, model)
        if is_frame(x) or isinstance(x, Columns):
            example = example_for(call, x, contents.storage.like, self.axis, equal_nan=True)
            contents = contents.with_example(example)
        return replace(contents, null_columns=contents.null_columns - typed)

    def _holding(
        self, contents: Contents, call: Call, members: Operand, model: Operand
    ) -> Contents:
        """Return contents with a new storage, for the same members in another dtype."""
        like = members.taken(call.b.arange(1)) if members.size else members
        storage = new_storage(like, self._lock, equal_nan=self.equal_nan)
        if isinstance(storage, TextTable):  # the other members may be anything
            storage = IndexedRuns(like)
        if members.size:
            storage.add(call, members, model, equal_nan=self.equal_nan)
        return replace(contents, storage=storage, rounded={})


def _null_columns(batch: Operand) -> frozenset[int]:
    """Return the numbers of the columns that are all null. Plain values are one column."""
    columns = batch.parts or (batch,)
    return frozenset(number for number, column in enumerate(columns) if has_only_nulls(column))


def _is_padded(keys: Operand) -> bool:
    return any(column.type.padded for column in keys.parts or (keys,))


def _has_rows(x: Any) -> bool:
    """Whether `x` can have an axis for rows to lie along, which an empty list has not."""
    return not isinstance(x, (list, tuple)) or bool(x)


def _results(call: Call, added: Added, *, return_index: bool) -> Any:
    b, batch = call.b, call.operands[0]
    is_new = b.reshape(_flags_at(b, added.new, batch.size), batch.shape)
    is_new = call.deliver(is_new, batch, out=None)
    if not return_index:
        return is_new
    return is_new, call.remask(call.indices(b.reshape(added.positions, batch.shape)), batch)


def _none_added(b: Backend, count: int) -> Added:
    return Added(b.arange(0), b.full((count,), -1, b.index))


def _among_all(b: Backend, added: Added, places: Array, count: int) -> Added:
    """Widen what became of the elements at some places to all `count`. The others get -1."""
    was_stored = _flags_at(b, places, count)
    turns = b.where(was_stored, b.running_count(was_stored) - 1, 0)
    positions = b.where(was_stored, b.take(added.positions, turns), -1)
    return Added(b.take(places, added.new), positions)


def _flags_at(b: Backend, positions: Array, count: int) -> Array:
    """Return `count` flags, of which those at the ascending positions are True."""
    if b.scatters:
        flags = b.full(count, False, Number.bool)
        b.scatter(flags, positions, True)
        return flags
    if not positions.shape[0]:
        return b.full((count,), False, Number.bool)
    everywhere = b.arange(count)
    return b.searchsorted(positions, everywhere + 1) > b.searchsorted(positions, everywhere)
