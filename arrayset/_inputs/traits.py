"""The former spelling of a logical type's rules, for the modules that have yet to drop it."""
# mypy: ignore-errors

from dataclasses import replace

from .logical_type import NULLABLE, PLAIN, LogicalType
from .marked import type_in
from .operand import Operand

_RULES = {"nulls": "nullable", "S": "has_fixed_bytes", "U": "has_fixed_strings"}
Traits = LogicalType
NO_TRAITS = PLAIN
traits_in = type_in
Operand.traits = property(lambda self: self.type, lambda self, value: None)
LogicalType.__bool__ = lambda self: self is not PLAIN
LogicalType.__contains__ = lambda self, trait: getattr(self, _RULES.get(trait, trait))
LogicalType.__or__ = lambda self, nulls: self.beside(NULLABLE)
LogicalType.__sub__ = lambda self, nulls: replace(self, nullable=False)
LogicalType.isdisjoint = lambda self, traits: not any(trait in self for trait in traits)
