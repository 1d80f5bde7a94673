"""Timings of arrayset beside its peers, in the same run. See docs/performance.md."""
