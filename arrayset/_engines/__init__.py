"""Every faster form of the definitions in `_core`, and the choice among them."""

from .choice import EngineName, engine_for, engine_scope, get_engine, host_engine, set_engine

__all__ = ["EngineName", "engine_for", "engine_scope", "get_engine", "host_engine", "set_engine"]
