"""Describes users' functions, wrappers and arguments, so that a run folder can tell them apart."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import partial
from inspect import signature
from math import isnan
from pathlib import PurePath
from types import FunctionType
from typing import Any

import gymnasium as gym
import numpy as np

from scout_env.redaction import without_secrets

_PLAIN = str | int | float | None
_DEEPEST = 6


def describe(value: Any) -> str:
    """Returns a short name for a value that is the same in every process."""
    match value:
        case partial():
            return describe_call(describe(value.func), value.args, value.keywords)
        case FunctionType() if value.__closure__ or value.__name__ == "<lambda>":
            return f"{value.__name__.strip('<>')}#{_checksum(value):08x}"
        case list() | tuple():
            return f"[{', '.join(map(describe, value))}]"
    return repr(value) if isinstance(value, _PLAIN) else _name_of(value)


def describe_call(name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> str:
    """Returns a call as Python would spell it, with credentials hidden."""
    named = (f"{key}={describe(value)}" for key, value in without_secrets(keywords).items())
    return f"{name}({', '.join([*map(describe, arguments), *named])})"


def describe_arguments(factory: Callable[[], object], agent: object) -> dict[str, Any]:
    """Returns the arguments that an agent was made with, where its `settings` do not have them.

    A `partial` states them. For another function they are read from the agent, and its own code
    is described too. A class alone has none.
    """
    arguments: dict[str, Any] = {}
    if isinstance(factory, partial):
        arguments = signature(factory.func).bind_partial(*factory.args).arguments | factory.keywords
    elif isinstance(factory, FunctionType):
        arguments = _kept_arguments(agent) | {"made by": describe(factory)}
    settings = getattr(agent, "settings", {})
    # An object has only its name in the settings, so its own arguments are kept here.
    return {
        name: by_value(value)
        for name, value in arguments.items()
        if name not in settings or _kept_arguments(value)
    }


def describe_held(name: str, function: Any) -> dict[str, Any]:
    """Returns the arguments that a partial or a method's object holds, keyed as `name.argument`."""
    held: dict[str, Any] = {}
    if isinstance(function, partial):
        held = signature(function.func).bind_partial(*function.args).arguments | function.keywords
        function = function.func
    held |= _kept_arguments(getattr(function, "__self__", None))
    described = without_secrets({key: by_value(value) for key, value in held.items()})
    return {f"{name}.{key}": value for key, value in described.items()}


def by_value(value: Any, depth: int = _DEEPEST) -> Any:
    """Returns JSON that differs where two values differ, and is the same in every process."""
    if isinstance(value, _PLAIN):
        return "nan" if isinstance(value, float) and isnan(value) else value
    if isinstance(value, np.generic | Enum | PurePath):
        return str(value)
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return f"array#{zlib.crc32(value.tobytes()):08x}"
    if not depth or isinstance(value, type | FunctionType):
        return describe(value)
    if isinstance(value, Mapping):
        return {str(key): by_value(each, depth - 1) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        items = [by_value(each, depth - 1) for each in value]
        return items if isinstance(value, Sequence) else sorted(items, key=str)
    if isinstance(value, partial):
        return by_value([value.func, *value.args, value.keywords], depth - 1)
    return {_name_of(value): by_value(_kept_arguments(value), depth - 1)}


def _kept_arguments(instance: object) -> dict[str, Any]:
    """Returns each argument of the constructor that an object keeps under the same name.

    Lists are left out, since an object is often given one to log into.
    """
    kept = {name.lstrip("_"): value for name, value in getattr(instance, "__dict__", {}).items()}
    names = signature(type(instance).__init__).parameters if kept else {}
    return {name: kept[name] for name in names if name in kept and type(kept[name]) is not list}


def describe_wrapping(wrap: Any, inner: Any, outer: Any) -> str:
    """Describes the wrappers that `wrap` added to `inner` to make `outer`, with their arguments."""
    layers: list[str] = []
    while outer is not inner and isinstance(outer, gym.Wrapper | gym.vector.VectorWrapper):
        keywords = getattr(outer, "_saved_kwargs", {})
        given = {key: value for key, value in keywords.items() if value is not None}
        layers.insert(0, describe_call(type(outer).__name__, (), given))
        outer = outer.env
    return (
        layers[0] if isinstance(wrap, type) and layers else f"{describe(wrap)}: {', '.join(layers)}"
    )


def _name_of(value: Any) -> str:
    return str(getattr(value, "__name__", type(value).__name__))


def _checksum(function: FunctionType) -> int:
    """Returns a checksum of a function's bytecode, and of the plain values that it holds."""
    code, held = function.__code__, [*function.__code__.co_consts, *(function.__defaults__ or ())]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # It is not bound yet.
            held.append(cell.cell_contents)
    words = [repr(each) if isinstance(each, _PLAIN) else _name_of(each) for each in held]
    return zlib.crc32(code.co_code + ascii([code.co_names, words]).encode())
