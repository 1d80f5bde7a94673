"""nearest in plain Python, with exact fractions."""

import math
from fractions import Fraction

DIRECTIONS = ("nearest", "backward", "forward")


def gap(x, key):
    if x == key:
        return 0
    return math.inf if math.inf in (abs(x), abs(key)) else abs(Fraction(x) - Fraction(key))


def as_of(x, keys, *, direction="nearest", allow_equal=True, by=None, atol=math.inf):
    """For flat lists, in which None is a null. `atol` is a number, or one for each element."""
    x_groups, key_groups = by or ([0] * len(x), [0] * len(keys))
    bounds = atol if hasattr(atol, "__len__") else [atol] * len(x)
    answers = []
    for value, group, bound in zip(x, x_groups, bounds, strict=True):
        rivals = [
            (key, position)
            for position, key in enumerate(keys)
            if None not in (key, value) and key_groups[position] == group
            if allow_equal or key != value
        ]
        found = _winner(value, rivals, direction)
        answers.append(found if found >= 0 and gap(value, keys[found]) <= bound else -1)
    return answers


def _winner(value, rivals, direction):
    below = max((rival for rival in rivals if rival[0] <= value), default=(None, -1))
    above = min((rival for rival in rivals if rival[0] >= value), default=(None, -1))
    if direction != "nearest":
        return (below if direction == "backward" else above)[1]
    # Only the two neighbours compete, since every finite key is as far from an infinity.
    sides = (below[0], above[0])
    ranked = [(gap(value, key), position) for key, position in rivals if key in sides]
    return min(ranked, default=(None, -1))[1]
