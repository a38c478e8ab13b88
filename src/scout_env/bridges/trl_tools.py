"""Turns tools' schemas into methods, since TRL reads a tool from a signature and a docstring."""

import json
from collections.abc import Callable
from functools import cache, reduce, wraps
from inspect import Parameter, Signature, signature
from operator import or_
from types import GenericAlias
from typing import Any, TypeAlias

from scout_env.chat.compact import shape_of
from scout_env.errors import InputError
from scout_env.task.tools import TOOLS

Blocks: TypeAlias = list[dict[str, Any]]

_TYPES = {"string": str, "number": float, "integer": int, "boolean": bool, "object": dict}


@cache  # TRL needs all instances to share one class.
def with_tools(full: type[Any], ours: type[Any], schemas: str) -> type[Any]:
    """Makes a subclass whose methods are exactly these tools, since TRL looks on the class.

    Args:
        full: `ScoutEnvironment`, or a user's subclass of it.
        ours: `ScoutEnvironment`.
        schemas: The tools, as JSON.
    """
    tools = {schema["name"]: schema for schema in json.loads(schemas)}
    members: dict[str, Any] = {name: property() for name in TOOLS if name not in tools}
    for name, schema in tools.items():
        method = getattr(full, name, None)
        if name not in TOOLS and method:
            raise InputError(f"Under TRL, no extra tool can be called {name}. Rename it.")
        # A subclass's own docstring is kept. Ours is for the reference, and not for the model.
        if method is getattr(ours, name, None) or not method.__doc__:
            members[name] = _described(method or _method_for(schema), schema)
    return type(full.__name__, (full,), members)


def _method_for(schema: dict[str, Any]) -> Callable[..., Blocks]:
    """Returns a method that calls an extra tool, with the signature that its schema describes."""

    def method(self: Any, /, **arguments: Any) -> Any:
        return self._call(schema["name"], **arguments)

    required = schema["parameters"].get("required", ())
    types = {name: _type_of(each) for name, each in schema["parameters"]["properties"].items()}
    defaults = {name: Parameter.empty if name in required else None for name in types}
    parameters = [Parameter("self", Parameter.POSITIONAL_ONLY)] + [
        Parameter(name, Parameter.KEYWORD_ONLY, default=defaults[name], annotation=types[name])
        for name in types
    ]
    method.__name__, method.__annotations__ = schema["name"], types
    vars(method)["__signature__"] = Signature(parameters)
    return method


def _type_of(schema: dict[str, Any]) -> Any:
    if options := [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]:
        return reduce(or_, map(_type_of, options))
    if schema.get("type") == "array":
        return GenericAlias(list, _type_of(schema.get("items", {})))
    return _TYPES.get(schema.get("type", ""), Any)


def _described(method: Callable[..., Blocks], schema: dict[str, Any]) -> Callable[..., Blocks]:
    """Returns a copy of the method whose docstring is made from the tool's schema."""

    @wraps(method)
    def tool(*arguments: Any, **keywords: Any) -> Blocks:
        return method(*arguments, **keywords)

    properties = schema["parameters"].get("properties", {})
    _, *names = signature(method).parameters
    lines = [f"    {name}: {_in_words(properties.get(name, {})) or name}" for name in names]
    tool.__doc__ = "\n".join([schema["description"], *(["", "Args:", *lines] if lines else [])])
    return tool


def _in_words(argument: dict[str, Any]) -> str:
    """Describes an argument with its fields and its choices, which its annotation does not show."""
    inner = argument.get("items", argument).get("properties", {}).items()
    fields = [f"{name} - {each['description']}" for name, each in inner if "description" in each]
    shape = (
        f"(choices: {json.dumps(argument['enum'])})" if "enum" in argument else shape_of(argument)
    )
    return " ".join(filter(None, [argument.get("description"), shape, *fields]))
