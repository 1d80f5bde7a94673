"""Every faster form of the definitions in `_core`, and the choice among them."""

from .choice import engine_for, get_engine, host_engine, set_engine

__all__ = ["engine_for", "get_engine", "host_engine", "set_engine"]
