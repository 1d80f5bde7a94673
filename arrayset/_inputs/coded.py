"""Categoricals, dictionaries and runs: a few values, and a code for each row."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .packed import Packed


@dataclass(eq=False)
class Coded(Packed):
    """Values given by their positions in `categories`, where -1 is the last.

    The categories may repeat, may hold nulls, and may be a column. They are never codes.
    """

    codes: np.ndarray
    categories: Any
    are_distinct: bool = False  # no two codes stand for one value

    def __post_init__(self) -> None:
        if isinstance(self.categories, Coded):  # a categorical level, or runs of a dictionary
            self.categories = self.categories.without_codes()
        self.dtype = self.categories.dtype

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, where: Any) -> Coded:
        return Coded(self.codes[where], self.categories, self.are_distinct)

    def without_codes(self) -> Any:
        """Return the category of each row, as a column or an array."""
        return self.categories[self.codes]

    def unpack(self) -> np.ndarray:
        if len(self) < len(self.categories):  # unpack whichever are fewer
            return np.asarray(self.without_codes())
        return np.asarray(self.categories)[self.codes]
