"""Prepares the manual's API page: a hook of MkDocs, and a Griffe extension for the docstrings."""

import inspect
import re
import textwrap
from typing import Any

import griffe

import arrayset

# What the page shows in the place of a private name. None shows no type at all.
_TYPES = {
    "Any": None,
    "Array": None,
    "Array | None": None,
    "Missing": "int | Literal['raise']",
    "EngineName": "Literal['auto', 'portable', 'numpy', 'compiled']",
    "Lookup[KeyArray]": "Lookup",
    "LookupModule": "torch.nn.Module",
    "_typing.Any": None,
    "tuple[Array, Array]": "tuple",
    "FactorizeResult[Any, Any]": "FactorizeResult",
    "_Values": None,
    "_Indices": None,
}
_DEFAULTS = {"_ops.NO_DEFAULT": "<raise>", "_ops.NO_FILL": "<null>"}  # as `help` shows them
_FUNCTIONS_AND_CLASSES = {
    name
    for name, value in vars(arrayset).items()
    if inspect.isfunction(value) or inspect.isclass(value)
}


def on_page_markdown(markdown: str, **_: Any) -> str:
    """Take the entries out of the comments that hide their markers from a repository browser."""
    return re.sub(r"<!-- entries\n(.*?)-->", r"\1", markdown, flags=re.DOTALL)


class ApiPage(griffe.Extension):
    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        func.returns = _public_type(func.returns)
        if func.docstring and func.returns is None:
            func.docstring.value = _returns_as_text(func.docstring.value)
        for parameter in func.parameters:
            parameter.annotation = _public_type(parameter.annotation)
            parameter.default = _DEFAULTS.get(str(parameter.default), parameter.default)

    def on_attribute_instance(self, *, attr: griffe.Attribute, **_: Any) -> None:
        attr.annotation = _public_type(attr.annotation)

    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        """Show as attributes the properties of a lookup, whose decorator Griffe does not know."""
        for name, member in list(cls.functions.items()):
            if any(str(decorator.value) == "_Computed" for decorator in member.decorators):
                attribute = griffe.Attribute(name, docstring=member.docstring, lineno=member.lineno)
                attribute.labels.add("property")
                cls.set_member(name, attribute)

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        """Link the names under "See also", which the source leaves plain for the sake of `help`."""
        if obj.docstring:
            text, heading, names = obj.docstring.value.partition("See also:")
            obj.docstring.value = text + heading + re.sub(r"`(\w+)`", _link, names)


def _public_type(annotation: Any) -> str | None:
    """Return plain text, since the tooltip of a resolved name would show its private module."""
    return None if annotation is None else _TYPES.get(str(annotation), str(annotation))


def _returns_as_text(docstring: str) -> str:
    """Make a paragraph of "Returns", since as a section without a type it begins with a dash."""
    return re.sub(
        r"^Returns:\n((?: .*\n?|\n)+)",
        lambda section: f"**Returns:**\n\n{textwrap.dedent(section[1])}",
        docstring,
        flags=re.MULTILINE,
    )


def _link(name: re.Match[str]) -> str:
    return f"[{name[0]}][arrayset.{name[1]}]" if name[1] in _FUNCTIONS_AND_CLASSES else name[0]
