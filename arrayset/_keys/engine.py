"""What the making of keys asks of an engine. `_core.Engine` holds the definitions."""

from __future__ import annotations

from typing import Protocol

from .._backends import Backend
from .._dtypes import Array, Number
from .._inputs import Text
from .stream import Coding, Keys, Stream


class KeyEngine(Protocol):
    """The part of an engine that this package calls, since it may not import `_core`."""

    b: Backend
    converts_while_matching: bool

    def encode(self, x: Array, coding: Coding) -> Keys: ...

    def decode(self, words: Array, x: Array, dtype: Number) -> Array: ...

    def padded_rows(self, text: Text, row_bytes: int) -> Array: ...

    def representatives(self, stream: Stream) -> Array: ...
