"""unique_consecutive: each chunk collapses its own runs, and one task mends those that span two."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from . import partition, pieces
from .graph import NUMBER, All, each, field
from .operands import Side, as_dask


class _Edge(NamedTuple):
    """What a chunk tells the others."""

    ends: Array  # its first and last values
    runs: int
    first_count: int


class _Seam(NamedTuple):
    """What a chunk is told."""

    continues: bool  # its first run belongs to an earlier chunk
    offset: int  # the number of its first run
    carried: int  # the elements of later chunks that belong to its last run


def unique_consecutive(
    x: Any,
    *,
    inverse: bool = False,
    counts: bool = False,
    axis: int | None = None,
    equal_nan: bool = True,
    size: int | None = None,
    fill_value: Any = None,
) -> tuple[da.Array, ...]:
    side = Side.of("x", as_dask(x), axis, in_order=True)
    eager = partial(_ops.unique_consecutive, axis=side.axis, equal_nan=equal_nan, inverse=True)
    empty, indices = eager(side.empty)
    runs = each(partial(eager, counts=True), side.array)
    seams = each(_seams, All(each(_edge, runs)), eager)
    mended = each(_mend, runs, seams, NUMBER)
    results = [partition.gathered(field(mended, 0), empty, size, fill_value, axis)]
    results += [side.elementwise(field(mended, 1), indices)] if inverse else []
    results += [partition.gathered(field(mended, 2), indices, size, 0)] if counts else []
    return tuple(results)


def _edge(runs: tuple[Array, Array, Array]) -> _Edge:
    values, _, counts = runs
    if not (count := values.shape[0]):
        return _Edge(None, 0, 0)
    return _Edge(pieces.take(values, np.array([0, count - 1])), count, int(counts[0]))


def _seams(edges: list[_Edge], eager: partial[Any]) -> dict[int, _Seam]:
    filled = [(number, edge) for number, edge in enumerate(edges) if edge.runs]
    codes = eager(pieces.concat([edge.ends for _, edge in filled]))[1] if filled else ()
    seams, offset, owner = dict[int, _Seam](), 0, 0
    for place, (number, edge) in enumerate(filled):
        continues = place > 0 and bool(codes[2 * place] == codes[2 * place - 1])
        if continues:
            seams[owner] = seams[owner]._replace(carried=seams[owner].carried + edge.first_count)
        seams[number] = _Seam(continues, offset - continues, 0)
        offset += edge.runs - continues
        owner = number if edge.runs > continues else owner
    return seams


def _mend(
    runs: tuple[Array, Array, Array], seams: dict[int, _Seam], number: int
) -> tuple[Array, Array, Array]:
    if number not in seams:
        return runs
    (values, inverse, counts), (continues, offset, carried) = runs, seams[number]
    counts = array_namespace(counts).concat([counts[:-1], counts[-1:] + carried])
    return values[int(continues) :, ...], inverse + offset, counts[int(continues) :]
