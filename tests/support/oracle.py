"""The slow, obvious answers, in plain Python. Elements are numbers, strings or tuples of them."""

from collections import Counter


def has_nan(value):
    return any(map(has_nan, value)) if isinstance(value, tuple) else value != value


def key(value):
    """One hashable stand-in for all NaNs."""
    if isinstance(value, tuple):
        return tuple(map(key, value))
    return "NaN" if value != value else value


def comparable(values):
    return [key(value) for value in values]


def rank(value):
    if isinstance(value, tuple):
        return tuple(map(rank, value))
    if value != value:
        return (1,)
    return (0, value) if isinstance(value, (str, bytes)) else (0, value.real, value.imag)


def index_of(elements, keys, equal_nan=False):
    first = {}
    for position, value in enumerate(keys):
        if equal_nan or not has_nan(value):
            first.setdefault(key(value), position)
    return [first.get(key(value), -1) for value in elements]


def isin(elements, members, equal_nan=False):
    return [position >= 0 for position in index_of(elements, members, equal_nan)]


def unique(elements, equal_nan=True, in_order=True):
    """Values, first positions, inverse and counts."""
    firsts = [p if p >= 0 else i for i, p in enumerate(index_of(elements, elements, equal_nan))]
    counts = Counter(firsts)
    heads = sorted(counts, key=lambda i: (rank(elements[i]), i) if in_order else i)
    codes = {head: code for code, head in enumerate(heads)}
    return (
        [elements[i] for i in heads],
        heads,
        [codes[f] for f in firsts],
        [counts[i] for i in heads],
    )


def duplicated(elements, keep, equal_nan=True):
    if keep == "last":
        return duplicated(elements[::-1], "first", equal_nan)[::-1]
    _, heads, inverse, counts = unique(elements, equal_nan)
    return [heads[code] != i if keep else counts[code] > 1 for i, code in enumerate(inverse)]


def _filtered(first, second, equal_nan, wanted):
    found = isin(first, second, equal_nan)
    return unique([value for value, hit in zip(first, found, strict=True) if hit == wanted])[0]


def intersect1d(first, second, equal_nan=False):
    return _filtered(first, second, equal_nan, wanted=True)


def setdiff1d(first, second, equal_nan=False):
    return _filtered(first, second, equal_nan, wanted=False)


def setxor1d(first, second, equal_nan=False):
    return sorted(
        setdiff1d(first, second, equal_nan) + setdiff1d(second, first, equal_nan), key=rank
    )


def union1d(first, second):
    return unique(first + second)[0]


def fit(values, size, fill):
    return (values + [fill] * size)[:size]


def ascending(items):
    return sorted(items, key=rank)


def by_appearance(items, source):
    return sorted(items, key=lambda item: index_of([item], source, True)[0])
