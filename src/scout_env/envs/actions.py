"""Checks an action's form. A wrong form is the program's mistake and raises; a wrong value is the
agent's, and is left to the tools.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from scout_env.arrays import to_numpy
from scout_env.envs.call_space import CallSpace
from scout_env.envs.config import EnvConfig
from scout_env.envs.spaces import array_action_space
from scout_env.errors import InputError
from scout_env.task.array_turns import ArrayTurn
from scout_env.task.parsing import quote
from scout_env.task.rules import Rules


def action_space(config: EnvConfig, rules: Rules) -> spaces.Space[Any]:
    if config.action_mode == "calls":
        return CallSpace(rules.pixel_grid, names=config.tools)
    return array_action_space(rules, config.max_views)


def as_calls(action: object) -> Sequence[Any]:
    if isinstance(action, Mapping):
        return [action]
    if isinstance(action, list | tuple):
        return action
    raise InputError(
        f'An action is a list of calls, such as [{{"name": "capture_image"}}], not {quote(action)}.'
    )


def as_array_turn(action: object, space: spaces.Dict) -> ArrayTurn:
    """`action` with the shapes of `space`, in the dtypes that the rules compute with."""
    if not isinstance(action, Mapping):
        raise InputError(f"In arrays mode an action is a dict of arrays, not {quote(action)}.")
    if wrong_keys := sorted(map(quote, action.keys() ^ space.spaces.keys())):
        raise InputError(
            f"The action lacks, or should not have, {', '.join(wrong_keys)}. "
            f"Its keys are: {', '.join(ArrayTurn._fields)}."
        )
    arrays = {
        key: as_array(f"action[{key!r}]", action[key], space[key]) for key in ArrayTurn._fields
    }
    called = arrays["tools"].astype(bool)
    if np.count_nonzero(called != arrays["tools"]):
        raise InputError("action['tools'] may hold only 0 and 1.")
    return ArrayTurn(**arrays | {"tools": called})


def as_array(name: str, value: Any, space: spaces.Space[Any]) -> Any:
    try:
        array = to_numpy(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not an array: {error}") from None
    if array.shape != space.shape:
        raise InputError(f"{name} must have shape {space.shape}, not {array.shape}.")
    whole = np.dtype(space.dtype).kind == "i"
    if array.dtype.kind not in ("biu" if whole else "fiu"):
        wanted = "integers" if whole else "real numbers"
        raise InputError(f"{name} must hold {wanted}, not {array.dtype}.")
    return array.astype(np.int64 if whole else np.float64, copy=False)
