"""Blocks and thresholds so small that a few hundred elements reach every method of the host."""

from arrayset._backends import NumpyBackend
from arrayset._plan import batches, compiled, device, encoding, grouping, host, presorted, tables

BLOCK = 48
THRESHOLDS = {
    host: {
        "TINY_PAIRS": 12,
        "COMPARE_MEMBERS": dict.fromkeys((8, 16, 32, 64), 3),
        "TABLE_NANOSECONDS": 0,
        "SEARCH_ELEMENTS": 8,
        "SWAP_MARGIN": 8,
        "CONTESTED_SPAN": 32,
        "ROWS_AT_A_GLANCE": 2,
        "PREDICATE_ELEMENTS": 8,
    },
    compiled: {
        "SMALL_CALL_ELEMENTS": 0,
        "BYTE_TABLE_SPAN": 64,
        "OWN_SLOT_BITS": 5,
        "CACHE_BYTES": 2048,
        "MEMBERS_PER_BUILDER": 16,
        "SAMPLED_NUMBERING": 64,
        "SHARED_TABLE_WORDS": 64,
        "LEAST_ROOM": 4,
        "RUN_SAMPLE": 8,
    },
    grouping: {
        "SAMPLING_SIZE": 32,
        "ARGSORT_SIZE": 8,
        "PARALLEL_SORT_SIZE": 16,
        "FLOAT_SORT_SIZE": 8,
        "FEWEST_DRAWS": 2,
        "FIRST_PART": 8,
    },
    presorted: {"INDEX_OVERHEAD": 0},
    tables: {"FREE_TABLE_BYTES": 16},
    batches: {"COMPARE_MEMBERS": 3, "LARGE_BATCH": 64},
    device: {"READ_BACK_ELEMENTS": 64},
    encoding: {"MANY_OBJECTS": 32, "OBJECT_SAMPLE": 16},
}


def shrink(monkeypatch):
    monkeypatch.setattr(NumpyBackend, "block", BLOCK)
    for module, values in THRESHOLDS.items():
        for name, value in values.items():
            monkeypatch.setattr(module, name, value)
