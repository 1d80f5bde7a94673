"""Graphs as stages: numbered tasks, which a Bag holds whatever their values are."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.bag import Bag
from dask.bag.core import groupby_tasks
from dask.base import tokenize
from dask.core import flatten
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Alias, DataNode, List, Task, TaskRef
from dask.utils import funcname

from .._backends import device_scope
from .._dtypes import Array
from .._threads import single_threaded

Stage = Any  # a Bag, or a Dask array, whose chunks count in row-major order
# Fan-out of one round of the shuffle: a few rounds keep the task count near c log c.
_BRANCHES = 16


class All(NamedTuple):
    """An argument that gives a task the values of a whole stage, as a list."""

    stage: Stage


class _Number:
    pass


NUMBER = _Number()  # an argument that gives each task its own number


class _Pickled:
    def __init__(self, value: Any) -> None:
        self.value = value


def exact_token(data: Any) -> Any:
    """What to name a task after. Dask joins an array's strings, so that different ones collide."""
    plain_array = type(data) in (np.ndarray, np.memmap) and not data.dtype.hasobject
    return data if plain_array or isinstance(data, (Bag, da.Array, All)) else _Pickled(data)


def _task_names(stage: Stage) -> list[Any]:
    return list(flatten(stage.__dask_keys__()))


def _run(function: Callable[..., Any], *arguments: Any) -> Any:
    # One thread, because the scheduler already fills the cores.
    with single_threaded(), device_scope(_leaves(arguments)):
        return function(*arguments)


def _leaves(data: Any) -> Iterator[Any]:
    if isinstance(data, (list, tuple)):
        for item in data:
            yield from _leaves(item)
    else:
        yield data


def each(function: Callable[..., Any], *arguments: Any) -> Stage:
    """One task for each task of the stages among the arguments; a lone task is shared by all."""
    zipped = [argument for argument in arguments if isinstance(argument, (Bag, da.Array))]
    count = max((stage.npartitions for stage in zipped), default=1)

    def column(argument: Any) -> list[Any]:
        if isinstance(argument, All):
            return [List(*map(TaskRef, _task_names(argument.stage)))] * count
        if isinstance(argument, (Bag, da.Array)):
            return [TaskRef(key) for key in _task_names(argument)] * (count // argument.npartitions)
        return list(range(count)) if argument is NUMBER else [DataNode(None, argument)] * count

    name = f"{funcname(function).strip('_')}-{tokenize(function, *map(exact_token, arguments))}"
    rows = zip(*map(column, arguments), strict=True)
    tasks = {(name, i): Task((name, i), _run, function, *row) for i, row in enumerate(rows)}
    inputs = zipped + [argument.stage for argument in arguments if isinstance(argument, All)]
    return Bag(HighLevelGraph.from_collections(name, tasks, inputs), name, count)


def field(stage: Stage, position: int) -> Stage:
    """One item of each task's tuple, so that the scheduler can release the others."""
    return each(itemgetter(position), stage)


def _renamed(name: str, keys: list[Any], stages: list[Stage]) -> HighLevelGraph:
    sources = [key for stage in stages for key in _task_names(stage)]
    aliases = {key: Alias(key, source) for key, source in zip(keys, sources, strict=False)}
    return HighLevelGraph.from_collections(name, aliases, stages)


def chained(*stages: Stage, limit: int | None = None) -> Stage:
    """The tasks of several stages as one, or only the first `limit` of them."""
    name, count = f"chain-{tokenize(*stages, limit)}", limit or sum(s.npartitions for s in stages)
    return Bag(_renamed(name, [(name, i) for i in range(count)], list(stages)), name, count)


def as_array(stage: Stage, chunks: tuple[tuple[Any, ...], ...], meta: Array) -> da.Array:
    name = f"arrayset-{tokenize(stage, chunks)}"
    keys = [(name, *index) for index in product(*(range(len(axis)) for axis in chunks))]
    return da.Array(_renamed(name, keys, [stage]), name, chunks, meta=meta)


def deliver(letters: Stage, addresses: int) -> Stage:
    """Shuffle lists of (address, sender, content): task i gets its (sender, content), in order."""
    # With the identity as its hash, Dask's staged shuffle sends address i to partition i.
    shuffled = groupby_tasks(letters, itemgetter(0), hash=int, max_branch=_BRANCHES)
    return each(_opened, chained(shuffled, limit=addresses))


def _opened(groups: list[tuple[int, list[tuple[int, int, Any]]]]) -> list[tuple[int, Any]]:
    return sorted((letter[1:] for _, letters in groups for letter in letters), key=itemgetter(0))
