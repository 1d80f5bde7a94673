"""The five algorithms: flat signed-integer keys in, arrays out.

Each has `contains` and `locate`, which take a backend and the members (at least one) and return
a probe. A probe maps keys to flags, or to the position of the first equal member, else -1.
"""
