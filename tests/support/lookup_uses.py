"""The ways in which a call reads what a lookup keeps."""

import arrayset as aset

from .checks import F, T

KEYS = list(range(3000, 0, -3))
QUERY = [3, 4, 3000]
# How a lookup of KEYS may be asked about QUERY, and the answer.
USES = {
    "contains": (lambda x, lookup: lookup.contains(x), [T, F, T]),
    "index_of": (lambda x, lookup: lookup.index_of(x), [999, -1, 0]),
    "forced kind": (lambda x, lookup: aset.isin(x, lookup, kind="search"), [T, F, T]),
    "as elements": (lambda x, lookup: aset.isin(lookup, x, kind="search")[:2], [T, F]),
    "as values": (lambda x, lookup: aset.remap(x, lookup, lookup, default=0), [3, 0, 3000]),
    "nearest": (lambda x, lookup: aset.nearest(x, lookup), [999, 999, 0]),
    "one of many": (lambda x, lookup: aset.union_many([x, x, lookup], size=3), [3, 4, 6]),
    "keys": (lambda x, lookup: lookup.keys, KEYS),
}
