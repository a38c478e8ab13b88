"""Users' functions and wrappers in words, so that a run folder can tell variants apart."""

import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from inspect import signature
from types import FunctionType
from typing import Any

import gymnasium as gym

from scout_env.redaction import without_secrets

_PLAIN = str | int | float | None


def describe(value: Any) -> str:
    """The same in every process, so with no address in it."""
    match value:
        case partial():
            return describe_call(describe(value.func), value.args, value.keywords)
        case FunctionType() if value.__closure__ or value.__name__ == "<lambda>":
            return f"{value.__name__.strip('<>')}#{code_checksum(value):08x}"
        case list() | tuple():
            return f"[{', '.join(map(describe, value))}]"
    return repr(value) if isinstance(value, _PLAIN) else _name_of(value)


def describe_call(name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> str:
    named = (f"{key}={describe(value)}" for key, value in without_secrets(keywords).items())
    return f"{name}({', '.join([*map(describe, arguments), *named])})"


def describe_arguments(factory: Callable[[], object], agent: object) -> dict[str, Any]:
    """Returns what an agent was made with, as far as its own `settings` leave that out.

    That is the arguments of a `partial`, the code of a lambda, and each argument of the agent's
    constructor that it keeps as a plain attribute of the same name.
    """
    if hasattr(agent, "settings") and type(agent).__module__.startswith("scout_env."):
        return {}
    kept = {name.lstrip("_"): value for name, value in getattr(agent, "__dict__", {}).items()}
    names = signature(type(agent).__init__).parameters
    arguments = {
        name: kept[name] for name in names if isinstance(kept.get(name), str | int | float)
    }
    if isinstance(factory, partial):
        given = signature(factory.func).bind_partial(*factory.args).arguments | factory.keywords
        arguments |= json.loads(json.dumps(given, default=describe, skipkeys=True))
    elif isinstance(factory, FunctionType):
        arguments["made by"] = describe(factory)
    own = getattr(agent, "settings", {})
    return {name: value for name, value in arguments.items() if name not in own}


def describe_wrapping(wrap: Any, inner: gym.Env[Any, Any], outer: gym.Env[Any, Any]) -> str:
    """`wrap` has made `outer` of `inner`. Gymnasium's wrappers keep their arguments, too."""
    layers: list[str] = []
    while outer is not inner and isinstance(outer, gym.Wrapper):
        keywords = getattr(outer, "_saved_kwargs", {})
        given = {key: value for key, value in keywords.items() if value is not None}
        layers.insert(0, describe_call(type(outer).__name__, (), given))
        outer = outer.env
    return (
        layers[0] if isinstance(wrap, type) and layers else f"{describe(wrap)}: {', '.join(layers)}"
    )


def _name_of(value: Any) -> str:
    return str(getattr(value, "__name__", type(value).__name__))


def code_checksum(function: FunctionType) -> int:
    """Returns a checksum of a function's bytecode, and of the plain values that it holds."""
    code, held = function.__code__, [*function.__code__.co_consts, *(function.__defaults__ or ())]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # It is not bound yet.
            held.append(cell.cell_contents)
    words = [repr(each) if isinstance(each, _PLAIN) else _name_of(each) for each in held]
    return zlib.crc32(code.co_code + ascii([code.co_names, words]).encode())
