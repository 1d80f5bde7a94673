"""unique_consecutive: each chunk collapses its own runs, and one task mends those that span two."""

from __future__ import annotations

from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from array_api_compat import array_namespace

from .. import _ops
from .._dtypes import Array
from .._ops import ConsecutiveRequest
from . import pieces
from .graph import NUMBER, All, each, field
from .operands import Side, as_dask
from .results import gathered


class _Runs(NamedTuple):
    values: Array
    inverse: Array
    counts: Array


class _Edge(NamedTuple):
    """What a chunk tells the others."""

    ends: Array  # its first and last values
    run_count: int
    first_run_length: int


class _Seam(NamedTuple):
    """What a chunk is told."""

    continued_runs: int  # 1 if its first run belongs to an earlier chunk, else 0
    offset: int  # the number of its first run
    carried: int = 0  # the elements of later chunks that belong to its last run


def unique_consecutive(request: ConsecutiveRequest, x: Any) -> tuple[da.Array, ...]:
    side = Side.of("x", as_dask(x), request.axis, in_flat_order=True)
    in_task = ConsecutiveRequest(
        axis=side.axis, equal_nan=request.equal_nan, return_inverse=True, return_counts=True
    )
    meta = _runs(in_task, side.empty)
    runs = each(_runs, in_task, side.array)
    seams = each(_seams, in_task, All(each(_edge, runs)))
    mended = each(_mend, runs, seams, NUMBER)

    size = request.size
    values = field(mended, "values")
    results = [gathered(values, meta.values, size, request.fill_value, request.axis)]
    if request.return_inverse:
        results.append(side.elementwise(field(mended, "inverse"), meta.inverse))
    if request.return_counts:
        results.append(gathered(field(mended, "counts"), meta.inverse, size, fill_value=0))
    return tuple(results)


def _runs(request: ConsecutiveRequest, chunk: Array) -> _Runs:
    return _Runs(*_ops.unique_consecutive(request, chunk))


def _edge(runs: _Runs) -> _Edge | None:
    count = runs.values.shape[0]
    if not count:
        return None
    ends = pieces.take(runs.values, np.array([0, count - 1]))
    return _Edge(ends, run_count=count, first_run_length=int(runs.counts[0]))


def _seams(request: ConsecutiveRequest, edges: list[_Edge | None]) -> dict[int, _Seam]:
    """Return a seam for each chunk that has elements, by the chunk's number."""
    filled = {number: edge for number, edge in enumerate(edges) if edge is not None}
    if not filled:
        return {}
    run_of_end = _runs(request, pieces.concat([edge.ends for edge in filled.values()])).inverse
    seams: dict[int, _Seam] = {}
    runs_so_far = 0
    owner = 0  # the chunk in which the latest run began
    for place, (number, edge) in enumerate(filled.items()):
        continued_runs = 0
        if place > 0 and run_of_end[2 * place] == run_of_end[2 * place - 1]:
            continued_runs = 1
            carried = seams[owner].carried + edge.first_run_length
            seams[owner] = seams[owner]._replace(carried=carried)
        seams[number] = _Seam(continued_runs, offset=runs_so_far - continued_runs)
        runs_so_far += edge.run_count - continued_runs
        if edge.run_count > continued_runs:
            owner = number
    return seams


def _mend(runs: _Runs, seams: dict[int, _Seam], number: int) -> _Runs:
    if number not in seams:
        return runs
    seam = seams[number]
    xp = array_namespace(runs.counts)
    counts = xp.concat([runs.counts[:-1], runs.counts[-1:] + seam.carried])
    return _Runs(
        values=runs.values[seam.continued_runs :, ...],
        inverse=runs.inverse + seam.offset,
        counts=counts[seam.continued_runs :],
    )
