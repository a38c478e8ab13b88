"""Reads what a trainer gives an env: its rows and settings, and what it does not pass on."""

import inspect
import traceback
from collections.abc import Mapping, Sequence
from typing import Any

from scout_env.errors import InputError


def reset_arguments(row: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the arguments of `TextEnv.reset` from a data set's row, or from its `extra_info`.

    Raises:
        InputError: The row has neither a `scene` nor a `seed`.
    """
    given = {**(row.get("extra_info") or {}), **{k: v for k, v in row.items() if v is not None}}
    seed, scene, count = map(given.get, ("seed", "scene", "target_count"))
    if scene is None and seed is None:
        raise InputError('Give each row a "scene" or a "seed", so that its rollouts match.')
    return {"seed": int(seed or 0), "scene": scene, "target_count": count and int(count)}


def as_plain(settings: Any) -> Any:
    """Converts Hydra's containers to dicts and lists."""
    if isinstance(settings, Mapping):
        return {key: as_plain(value) for key, value in settings.items()}
    if isinstance(settings, Sequence) and not isinstance(settings, str):
        return list(map(as_plain, settings))
    return settings


def variables_of_caller(package: str, function: str) -> dict[str, Any]:
    """Returns the local variables of a trainer's function that is calling us, or an empty dict.

    TRL and SkyRL tell an env neither their settings nor whether its results were kept. Without
    those, an env cannot refuse a set-up that would train on the wrong thing.
    """
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        module = frame.f_globals.get("__name__", "")
        if frame.f_code.co_name == function and module.partition(".")[0] == package:
            return dict(frame.f_locals)
    return {}
