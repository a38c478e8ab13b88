"""Checks the form of an action.

A wrong form is the program's mistake, and raises an `InputError`. A wrong value is the agent's
mistake, and the tools report it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from scout_env.arrays import to_numpy
from scout_env.errors import InputError
from scout_env.task.array_turns import ArrayTurn
from scout_env.task.parsing import quote


def as_calls(action: object) -> Sequence[Any]:
    """Returns an action of `calls` mode as a sequence of calls. One call may be given alone."""
    if isinstance(action, Mapping):
        return [action]
    if isinstance(action, list | tuple):
        return action
    raise InputError(
        f'An action is a list of calls, such as [{{"name": "capture_image"}}], not {quote(action)}.'
    )


def as_array_turn(action: object, space: spaces.Dict) -> ArrayTurn:
    """Checks an action of `arrays` mode against the keys and shapes of `space`, and converts it."""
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
    """Converts an array or a tensor to int64 or float64, after checking it against a space.

    Args:
        name: What to call the value in an error.
        value: The array or tensor.
        space: Gives the shape, and whether integers are needed. Its bounds are not checked.

    Raises:
        InputError: If the value has another shape or kind of number.
    """
    try:
        array = to_numpy(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of shape {space.shape}: {error}") from None
    if array.shape != space.shape:
        raise InputError(f"{name} must have shape {space.shape}, not {array.shape}.")
    whole = np.dtype(space.dtype).kind == "i"
    if array.dtype.kind not in ("biu" if whole else "fiu"):
        wanted = "integers" if whole else "real numbers"
        raise InputError(
            f"{name} must hold {wanted} in the shape {space.shape}, not {array.dtype}."
        )
    return array.astype(np.int64 if whole else np.float64, copy=False)
