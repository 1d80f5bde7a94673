"""take: gather by the positions that a match has given."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

from .. import _ops
from .._backends import tracing
from .._inputs import Columns
from .._inputs.containers import exports_arrow
from .._ops.results import one_per_column
from .dispatch import dispatch

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .._ops.take import NoFill
    from .types import A, D, Foreign, Host, Host2, NumPy, Other, Other2, Shape, Values

    class _PolarsColumn(Protocol):
        def gather(self, indices: Any) -> Any: ...
        def to_list(self) -> object: ...

    class _PolarsFrame(Protocol):
        def to_dicts(self) -> object: ...

    class _Pandas(Protocol):
        def isna(self) -> object: ...

    _Polars = TypeVar("_Polars", bound=_PolarsColumn | _PolarsFrame)
    _Unknown = TypeVar("_Unknown", bound=_Pandas | tuple[Any, ...])


# fmt: off
@overload
def take(values: Foreign[A], positions: Other, *, fill: Any = ...) -> A: ...
@overload
def take(values: _Polars, positions: Host2, *, fill: Any = ...) -> _Polars: ...
@overload
def take(values: _Unknown, positions: Other, *, fill: Any = ...) -> Any: ...
@overload
def take(values: Other, positions: Foreign[A], *, fill: Any = ...) -> A: ...
@overload
def take(values: NumPy[Shape, D], positions: Host2, *, fill: NoFill = ...) -> Values[D]: ...
@overload
def take(values: Host, positions: Host2, *, fill: Any = ...) -> NDArray[Any]: ...
@overload
def take(values: Other, positions: Other2, *, fill: Any = ...) -> Any: ...
# fmt: on
@tracing.not_to_static  # Paddle's rewritten copy could not find the marker in the signature
def take(values: Any, positions: Any, *, fill: Any = _ops.NO_FILL) -> Any:
    """Gather along the first axis, where the position -1 means "no match" and not "the last".

    It is the step after `index_of`, `join`, `nearest` and `factorize`.

    Args:
        values: An array, a list, or a column or frame of pandas, Polars or Arrow. Of `columns(...)`
            or a tuple of arrays, each is taken from. On Dask, one worker holds all the values.
        positions: Integers, in an array of any shape; of one axis, for a column or a frame. A null
            counts as -1. Where a position is masked, so is the result, or it is a null.
        fill: What -1 gives: a scalar, a row, or a tuple with a value for each column. By default
            the null of the values: NaN, NaT, `None`, a column's null or a masked entry. An array of
            integers, bools or fixed-width text has none, so under a tracer it needs `fill`.

    Returns:
        An array of the shape of `positions`, followed by that of a row. It has the dtype of
        `values` if that holds `fill`, else the next that holds both. Gradients reach `values`.

        A column or a frame comes back as the same type, and keeps its dtypes. In pandas, NumPy's
        integers and bools become nullable if they get a null. A Series comes back as a pandas
        array and a frame with a fresh index, so that assigning the result aligns no old labels.

        On Dask the result is an array. A column's integers, bools and text become objects there,
        unless `fill` is given and they have no nulls. For a frame, pass `columns(frame)`.

    Raises:
        IndexError: If a position is below -1 or past the end. Under a tracer it counts as -1.
        ValueError: If a position is -1 and there is neither a null nor `fill`, or if a column's
            dtype cannot hold `fill` exactly.

    Examples:
        >>> planes, seats = ["N14", "N27"], np.array([180, 55])
        >>> found = aset.index_of(["N27", "N99", "N14"], planes)
        >>> aset.take(seats, found, fill=0)
        array([ 55,   0, 180])
        >>> aset.take(seats / 10, found)
        array([ 5.5,  nan, 18. ])
        >>> aset.take(aset.columns(planes, seats), found, fill=("none", 0))
        (array(['N27', 'none', 'N14'], dtype='<U4'), array([ 55,   0, 180]))

    Memory:
        Up to twice the result.

    See also:
        `remap`, which matches and takes in one step.
    """
    columns = _columns_of(values)
    if columns is None:
        return _take_from_one(values, positions, fill)
    fills = one_per_column("fill", fill, len(columns))
    return tuple([_take_from_one(columns[i], positions, fills[i]) for i in range(len(columns))])


def _take_from_one(values: Any, positions: Any, fill: Any) -> Any:
    if fill is _ops.NO_FILL:  # this marker cannot cross into a traced graph
        return dispatch(_ops.take, _ops.TakeRequest(), values, positions)
    return dispatch(_ops.take, _ops.TakeRequest(), values, positions, fill)


def _columns_of(values: Any) -> tuple[Any, ...] | None:
    """Return the arrays of `columns(...)`, or of the tuple that other functions give for it."""
    if isinstance(values, Columns):
        return values.arrays
    if isinstance(values, tuple) and len(values) > 0 and all(map(_is_array_or_column, values)):
        return tuple(values)
    return None


def _is_array_or_column(data: Any) -> bool:
    return getattr(data, "ndim", 0) > 0 or exports_arrow(data)
