"""Algorithms: signed-integer keys in, arrays out.

Each of the five kinds has `contains` and `locate`, which take a backend and the members (at least
one) and return a probe. A probe maps keys to flags, or to the first equal member's place, else -1.
"""
