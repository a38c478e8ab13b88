"""The public interface and a run's scores as plain data, so that two releases can be compared."""

import dataclasses
import inspect
import re
from importlib import import_module
from importlib.util import find_spec

import gymnasium as gym
import typer

import scout_env
from scout_env.bridges.narrated import CHAT_KEYWORDS
from scout_env.chat.options import ChatOptions
from scout_env.cli import app

CORE = (
    "scout_env",
    "scout_env.agents.mapper",
    "scout_env.scenes",
    "scout_env.wrappers",
    "scout_env.wrappers.vector",
)
BRIDGES = {"scout_env.bridges.inspect": "inspect_ai", "scout_env.bridges.trl": "trl"}
"""Each with the library that it needs."""
OUT_OF_REACH = [] if find_spec("stable_baselines3") else ["SB3VecEnv"]
"""The names that need an extra which is not installed."""
PASSED_TO_CHAT_OPTIONS = {
    "Chat": tuple(inspect.signature(ChatOptions).parameters),
    "ScoutEnvironment": CHAT_KEYWORDS,
}
"""The keywords that each class takes through `**`, and whose defaults `ChatOptions` declares."""


def module_interface(name):
    module = import_module(name)
    names = [each for each in module.__all__ if each not in OUT_OF_REACH]
    return {each: describe(getattr(module, each)) for each in names}


def describe(thing):
    """A function's parameters; a class's too, with those of its methods."""
    if not callable(thing):
        return {}
    if not inspect.isclass(thing):
        return {"()": parameters(thing)}
    methods = {
        name: parameters(member)
        for base in reversed(thing.__mro__)
        for name, member in vars(base).items()
        if inspect.isfunction(member) and not name.startswith("_")
    }
    if issubclass(thing, Exception):
        return methods
    chat = parameters(ChatOptions)
    passed = {name: chat[name] for name in PASSED_TO_CHAT_OPTIONS.get(thing.__name__, ())}
    return {"()": parameters(thing) | passed, **methods}


def parameters(function):
    """Each as its position (None for a keyword alone) and its default (None for none)."""
    found = {}
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
            found[each.name] = {
                "position": None if each.kind == each.KEYWORD_ONLY else position,
                "default": None if each.default is each.empty else _as_text(each.default),
            }
    return found


def _as_text(default):
    return re.sub(r" at 0x\w+", "", repr(default))


def env_ids():
    ours = (spec for spec in gym.registry.values() if spec.id.startswith("SpatialScout"))
    return {spec.id: spec.kwargs for spec in ours}


def env_interface(make):
    """`make` takes an env's arguments."""
    env = make().unwrapped
    arrays = make(action_mode="arrays").unwrapped
    return {
        "arguments": env.config.model_dump(mode="json"),
        "privileged": describe(type(env.privileged)) | {"()": {}},
        "observations": {key: repr(space) for key, space in env.observation_space.items()},
        "array_actions": {key: repr(space) for key, space in arrays.action_space.items()},
    }


def commands(command=None, path="scout"):
    """Each command's arguments and flags, with their defaults."""
    command = command or typer.main.get_command(app)
    if inner := getattr(command, "commands", None):
        return {
            key: flags
            for name, each in inner.items()
            for key, flags in commands(each, f"{path} {name}").items()
        }
    return {
        path: {
            flag: None if each.required else repr(each.default)
            for each in command.params
            for flag in (*each.opts, *each.secondary_opts)
        }
    }


def core_interface():
    return {
        "modules": {name: module_interface(name) for name in CORE},
        "env_ids": env_ids(),
        "env": env_interface(lambda **more: gym.make("SpatialScout-v0", **more)),
        "vector_env": env_interface(lambda **more: gym.make_vec("SpatialScout-v0", 2, **more)),
        "commands": commands(),
        "tools": {each["name"]: {} for each in scout_env.tool_schemas()},
    }


def as_data(value):
    """Scores, with every field by its name."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif hasattr(value, "model_dump"):
        value = value.model_dump()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: as_data(each) for key, each in value.items()}
    return [as_data(each) for each in value] if isinstance(value, list | tuple) else value
