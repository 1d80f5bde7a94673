"""Graphs as stages. A stage is a row of numbered tasks, held by a Bag whatever their values are."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import dask.array as da
from dask.bag import Bag
from dask.bag.core import groupby_tasks
from dask.base import tokenize
from dask.core import flatten
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Alias, DataNode, List, Task, TaskRef
from dask.utils import funcname

from .._backends import device_scope
from .._dtypes import Array
from .._engines import EngineName, engine_scope, get_engine
from .._threads import single_threaded
from .snapshots import snapshot
from .tokens import token_of

Stage = Any  # a Bag, or a Dask array, whose chunks count in row-major order
Chunks = tuple[tuple[Any, ...], ...]  # for each axis, the lengths of its chunks; NaN if unknown

# Fan-out of one round of the shuffle: a few rounds keep the task count near c log c.
_BRANCHES = 16


class All(NamedTuple):
    """An argument that gives a task the values of a whole stage, as a list."""

    stage: Stage


class _Number:
    """The type of `NUMBER`."""


NUMBER = _Number()  # an argument that gives each task its own number


def each(function: Callable[..., Any], *arguments: Any) -> Stage:
    """Return a stage that calls a function once for each task of the stages among the arguments.

    A stage of one task is shared by all calls, and so is any other argument, as it is now.
    """
    stages = [argument for argument in arguments if isinstance(argument, (Bag, da.Array))]
    count = max((stage.npartitions for stage in stages), default=1)
    arguments = tuple(given if _is_of_graph(given) else snapshot(given) for given in arguments)
    engine = get_engine()  # it is part of the name, since a scheduler wants one task for each
    token = tokenize(engine, token_of(function), *map(_token_of_argument, arguments))
    name = f"{funcname(function).strip('_')}-{token}"
    rows = zip(*(_for_each_task(argument, count) for argument in arguments), strict=True)
    run = partial(_run, engine, function)
    tasks = {(name, i): Task((name, i), run, *row) for i, row in enumerate(rows)}
    inputs = stages + [argument.stage for argument in arguments if isinstance(argument, All)]
    return Bag(HighLevelGraph.from_collections(name, tasks, inputs), name, count)


def _is_of_graph(argument: Any) -> bool:
    """Whether an argument of `each` stands for something in the graph, and is no data itself."""
    return isinstance(argument, (Bag, da.Array, All, _Number))


def _token_of_argument(argument: Any) -> str:
    return tokenize(argument) if _is_of_graph(argument) else token_of(argument)


def _for_each_task(argument: Any, count: int) -> list[Any]:
    """Return what each of `count` tasks gets for an argument."""
    if isinstance(argument, All):
        return [List(*map(TaskRef, _task_keys(argument.stage)))] * count
    if isinstance(argument, (Bag, da.Array)):
        references = [TaskRef(key) for key in _task_keys(argument)]
        return references * count if len(references) == 1 else references
    if argument is NUMBER:
        return list(range(count))
    return [DataNode(None, argument)] * count


def _task_keys(stage: Stage) -> list[Any]:
    return list(flatten(stage.__dask_keys__()))


def _run(engine: EngineName, function: Callable[..., Any], *arguments: Any) -> Any:
    # One thread, because the scheduler already fills the cores.
    with single_threaded(), engine_scope(engine), device_scope(_unnested(arguments)):
        return function(*arguments)


def _unnested(data: Any) -> Iterator[Any]:
    if isinstance(data, (list, tuple)):
        for item in data:
            yield from _unnested(item)
    else:
        yield data


def field(stage: Stage, name: str) -> Stage:
    """Take one field of each task's named tuple, so that the scheduler can release the others."""
    return each(attrgetter(name), stage)


def chained(*stages: Stage, limit: int | None = None) -> Stage:
    """Return the tasks of several stages as one, or only the first `limit` of them."""
    name = f"chain-{tokenize(*stages, limit)}"
    count = limit or sum(stage.npartitions for stage in stages)
    return Bag(_renamed(name, [(name, i) for i in range(count)], list(stages)), name, count)


def as_array(stage: Stage, chunks: Chunks, meta: Array) -> da.Array:
    """Return the array whose chunks, in row-major order, are the values of a stage."""
    name = f"arrayset-{tokenize(stage, chunks)}"
    keys = [(name, *index) for index in product(*(range(len(axis)) for axis in chunks))]
    return da.Array(_renamed(name, keys, [stage]), name, chunks, meta=meta)


def _renamed(name: str, keys: list[Any], stages: list[Stage]) -> HighLevelGraph:
    sources = [key for stage in stages for key in _task_keys(stage)]
    aliases = {key: Alias(key, source) for key, source in zip(keys, sources, strict=False)}
    return HighLevelGraph.from_collections(name, aliases, stages)


class Message(NamedTuple):
    """What a task of one stage sends to a task of another. Both are given by their numbers."""

    receiver: int
    sender: int
    content: Any


def shuffle(messages: Stage, receivers: int) -> Stage:
    """Deliver lists of messages. Each receiver gets pairs of sender and content, by sender."""
    # With the identity as its hash, Dask's staged shuffle sends receiver i's to partition i.
    shuffled = groupby_tasks(messages, _receiver_of, hash=int, max_branch=_BRANCHES)
    return each(_as_inbox, chained(shuffled, limit=receivers))


def _receiver_of(message: Message) -> int:
    return message.receiver


def _as_inbox(groups: list[tuple[int, list[Message]]]) -> list[tuple[int, Any]]:
    inbox = [(message.sender, message.content) for _, group in groups for message in group]
    return sorted(inbox, key=itemgetter(0))
