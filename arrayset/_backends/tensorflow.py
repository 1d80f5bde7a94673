"""TensorFlow's symbolic tensors, which have neither values nor a namespace."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NoReturn

from .._dtypes import Array


def device_of(array: Array) -> None:
    return None


def backend_for(arrays: Sequence[Array], device: Any) -> NoReturn:
    raise TypeError(
        "this call cannot run on a symbolic tensorflow tensor: tensorflow lacks an array API "
        "namespace; call arrayset through tf.numpy_function, or outside tf.function"
    )
