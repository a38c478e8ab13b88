"""Plays recorded turns again, and holds the env to their results."""

from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from math import isclose
from typing import Any

import numpy as np
from PIL import Image

from scout_env.envs.single import ScoutEnv
from scout_env.errors import InputError
from scout_env.records.format import Turn
from scout_env.task.tools import frame_name

_TOLERANCE = 2e-3  # Results are rounded, and another machine may round the other way.
_WORDING = {"error", "caution", "axes", "units"}  # A later release may say these otherwise.


def replay_turn(env: ScoutEnv, turn: Turn) -> tuple[dict[str, Any], dict[str, Any]]:
    """The observation and the info after it. Its results are the recorded ones."""
    obs, _, _, _, info = env.step([call.model_dump() for call in turn.calls])
    for call, then, now in zip(turn.calls, turn.results, info["results"], strict=True):
        if not _alike(then, now):
            raise InputError(
                f"In turn {turn.turn} of {info['scene']}, {call.name} no longer gives the recorded "
                "result. The scene or the record has changed."
            )
    return obs, info | {"results": turn.results}


def show_saved_frames(
    obs: dict[str, Any], info: dict[str, Any], saved: Mapping[str, bytes]
) -> None:
    """Another CPU may draw other last bits, and a provider's cache is bound to the bytes."""
    latest = {"name": frame_name(obs["frame_index"][0]), "image": obs["rgb"]}
    for frame in [latest, *info.get("frames", ())]:
        # A frame that is lost or damaged stays as it has just been drawn.
        with (
            suppress(KeyError, OSError, ValueError),
            Image.open(BytesIO(saved[frame["name"]])) as png,
        ):
            frame["image"][:] = np.asarray(png)


def _alike(then: Any, now: Any) -> bool:
    match then, now:
        case dict(), dict():
            return all(
                key in now and (key in _WORDING or _alike(value, now[key]))
                for key, value in then.items()
            )
        case list(), list():
            return len(then) == len(now) and all(map(_alike, then, now))
        case float(), float():
            return isclose(then, now, abs_tol=_TOLERANCE)
    return bool(then == now)
