"""Tells what kind of container an argument is, without importing the library that made it."""

from __future__ import annotations

import array
import sys
from typing import Any

import numpy as np

from .held import HeldColumn


def has_dtype(data: Any) -> bool:
    """Whether the data is an array or gives one. Python's own scalars and collections do not."""
    gives_array = hasattr(data, "__array__") or hasattr(data, "__array_interface__")
    return gives_array or isinstance(data, (array.array, memoryview))


def is_pandas(data: Any, *class_names: str) -> bool:
    """Whether the data is of one of these classes of pandas."""
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return False
    for name in class_names:  # noqa: SIM110, small calls would notice a generator
        if isinstance(data, getattr(pandas, name)):
            return True
    return False


def is_polars(data: Any) -> bool:
    """Whether the data is of Polars, which gives NumPy other types than Arrow does.

    Results keep to the types of each library.
    """
    return type(data).__module__.startswith("polars.")


def exports_arrow(data: Any) -> bool:
    return hasattr(type(data), "__arrow_c_stream__") or hasattr(type(data), "__arrow_c_array__")


def is_series(data: Any) -> bool:
    """Whether the data is a column of pandas or of a library that exports Arrow memory.

    A frame passes this test too, so callers rule frames out first.
    """
    if exports_arrow(data) or is_pandas(data, "Series", "Index") or isinstance(data, HeldColumn):
        return has_dtype(data)
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.api.extensions.ExtensionArray)


def is_plain_series(data: Any) -> bool:
    """Whether it is pandas' or Polars' own `Series`, about which little else need be asked."""
    cls = type(data)
    return cls.__name__ == "Series" and cls.__module__.partition(".")[0] in ("pandas", "polars")


def is_masked_array(data: Any) -> bool:
    # The first test spares other data the import of `numpy.ma`.
    return isinstance(data, np.ndarray) and isinstance(data, np.ma.MaskedArray)


def is_astropy_table(data: Any) -> bool:
    """Whether the data is a table of astropy, or one row of a table."""
    return hasattr(type(data), "colnames")


def is_astropy_column(data: Any) -> bool:
    return hasattr(type(data), "parent_table")


def is_fits_table(data: Any) -> bool:
    """Whether the data is a table as `astropy.io.fits` gives it, whose fields are converted."""
    return isinstance(data, np.ndarray) and hasattr(type(data), "from_columns")


def is_fits_row(item: Any) -> bool:
    """Whether the item is one row of such a table, which is neither a tuple nor a NumPy record."""
    return hasattr(type(item), "setfield") and not has_dtype(item)


def is_chararray(data: Any) -> bool:
    # NumPy warns of the class's name from version 2.5 on.
    return isinstance(data, np.ndarray) and hasattr(type(data), "rstrip")


def unlabelled(data: Any) -> Any:
    """Return the array inside a container that only labels it, as xarray's does, or the data."""
    return data.data if hasattr(type(data), "dims") and hasattr(type(data), "data") else data


def refuse_foreign_mask(name: str, data: Any) -> None:
    """Raise for an array with a mask that is neither NumPy's nor astropy's."""
    in_class = getattr(type(data), "mask", None)
    is_property = in_class is not None and not callable(in_class)  # data frames have a method
    is_attribute = "mask" in getattr(data, "__dict__", ())
    if (is_attribute or is_property) and data.mask is not None:
        raise TypeError(
            f"{name} is a {type(data).__name__}, whose mask would be lost; "
            "pass a numpy.ma array, or the values that are not masked"
        )


def refuse_sparse(name: str, data: Any) -> None:
    if isinstance(getattr(type(data), "nnz", None), property):  # dense Paddle tensors have a method
        raise TypeError(
            f"{name} is a sparse matrix, whose zeros may or may not be meant; pass "
            f"{name}.toarray() for every cell, or {name}.data for the stored values"
        )
