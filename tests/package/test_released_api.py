"""A call that was valid at commit 39ada20 stays valid. Add to the records; never change one."""

import inspect
import pickle
from inspect import Parameter
from operator import attrgetter
from pathlib import Path

import pytest

import arrayset as aset

RECORDS = Path(__file__).with_name("released_signatures.txt").read_text().splitlines()
SIGNATURES = dict(record.removesuffix(")").split("(", 1) for record in RECORDS)
FIELDS = {
    "unique_counts": ("values", "counts"),
    "unique_inverse": ("values", "inverse_indices"),
    "unique_all": ("values", "indices", "inverse_indices", "counts"),
}
PICKLED_TUPLE = (
    "ccopy_reg\n_reconstructor\n(carrayset._unique\n{name}\nc__builtin__\ntuple\n({items}ttR."
)
PICKLED_PLAN = (
    b"ccopy_reg\n_reconstructor\np0\n(carrayset._plan\nPlan\np1\nc__builtin__\nobject\np2\nNtp3\n"
    b"Rp4\n(lp5\nVhash\np6\naVwhy\np7\nab."
)
BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
BY_KEYWORD = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def parse(parameters):
    return inspect.signature(eval(f"lambda {parameters}: None"))


def keeps_default(old, new):
    if old.name == "equal_nan" and old.default is False and new.default is None:
        return True  # None is False, unless a lookup says otherwise
    return repr(new.default) == repr(old.default)  # by repr, since 0 == False


def breaks(released, current):
    """How calls that `released` accepts would fail, or change meaning, with `current`."""
    positional = [p for p in current.parameters.values() if p.kind in BY_POSITION]
    named = {p.name: p for p in current.parameters.values() if p.kind in BY_KEYWORD}
    found, kept = [], set()
    for position, old in enumerate(released.parameters.values()):
        ways = {}
        if old.kind in BY_POSITION:
            ways["position"] = positional[position] if position < len(positional) else None
        if old.kind in BY_KEYWORD:
            ways["keyword"] = named.get(old.name)
        found += [f"{old.name}: not taken by {way}" for way, new in ways.items() if new is None]
        heirs = {new.name: new for new in ways.values() if new is not None}
        kept |= set(heirs)
        if len(heirs) > 1:
            found.append(f"{old.name}: moved")
        elif old.default is not old.empty and any(
            not keeps_default(old, new) for new in heirs.values()
        ):
            found.append(f"{old.name}: default changed")
    added = [p for p in (*positional, *named.values()) if p.name not in kept]
    return found + sorted({f"{p.name}: newly required" for p in added if p.default is p.empty})


@pytest.mark.parametrize("name", SIGNATURES)
def test_released_calls_stay_valid(name):
    assert breaks(parse(SIGNATURES[name]), inspect.signature(attrgetter(name)(aset))) == []


def test_released_names_stay_exported():
    released = {name.split(".")[0] for name in SIGNATURES} | {"__version__"}
    assert released <= set(aset.__all__)
    assert {"paddle_isin", "torch_isin"} <= set(aset.compat.__all__)


@pytest.mark.parametrize("name", FIELDS)
def test_result_tuples_keep_their_fields_and_pickles(name):
    result, fields = getattr(aset, name)([5, 3, 5]), FIELDS[name]
    assert result._fields == fields  # one more would break unpacking
    class_name = name.title().replace("_", "") + "Result"
    stored = PICKLED_TUPLE.format(name=class_name, items="I7\n" * len(fields))
    loaded = pickle.loads(stored.encode())
    assert type(loaded) is type(result)
    assert loaded._asdict() == dict.fromkeys(fields, 7)


def test_a_plan_keeps_its_attributes_and_pickles():
    plan, loaded = aset.explain([1], [1], kind="sort"), pickle.loads(PICKLED_PLAN)
    assert (plan.kind, type(plan.reason)) == ("sort", str)
    assert (type(loaded), loaded.kind, loaded.reason) == (type(plan), "hash", "why")


@pytest.mark.parametrize(
    ("current", "expected"),
    [
        ("x, /, a, b=0, *, c=None", []),
        ("renamed, /, a, b=0, *, c=None", []),
        ("x, a=1, b=0, c=None, d=1, *rest, e=2, **more", []),
        ("x, /, a, b=0", ["c: not taken by keyword"]),
        ("x, /, a, b=0, *, renamed=None", ["c: not taken by keyword"]),
        ("x, /, renamed, b=0, *, c=None", ["a: not taken by keyword"]),
        ("x, /, b=0, a=0, *, c=None", ["a: moved", "b: moved"]),
        ("x, /, a, new=0, b=0, *, c=None", ["b: moved"]),
        ("x, /, a, b=False, *, c=None", ["b: default changed"]),
        ("x, /, a, b=0, *, c", ["c: default changed"]),
        ("x, /, a, b=0, *, c=None, d", ["d: newly required"]),
        ("x, /, a, *, b=0, c=None", ["b: not taken by position"]),
        ("x, a, /, b=0, *, c=None", ["a: not taken by keyword"]),
    ],
)
def test_the_checker_finds_planted_breaks(current, expected):
    assert breaks(parse("x, /, a, b=0, *, c=None"), parse(current)) == expected
