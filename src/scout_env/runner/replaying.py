"""Checks a run folder of ours, by playing its recorded calls again."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.envs.single import ScoutEnv
from scout_env.errors import InputError, ScoutError
from scout_env.records.reader import (
    episode_folders,
    has_ended,
    read_episode,
    read_settings,
    read_turns,
    repeats_in,
)
from scout_env.records.replay import replay_turn


def replay_run(folder: Path, data_dir: Path | None) -> Iterator[tuple[str, str | None]]:
    """Each ended episode's name, and how its replay differs, or None if it does not."""
    for home in repeats_in(folder) or [folder]:
        if not (run := read_settings(home)):
            raise InputError(f"{folder} has no run.json. Only our own runs record their calls.")
        # No result depends on a frame, so the built-in renderer will do for any run.
        anywhere = {
            "renderer": "raster",
            "device": "cpu",
            "action_mode": "calls",
            "output": "numpy",
        }
        arguments: dict[str, Any] = (
            run.env | anywhere | {"protocol": run.protocol, "data_dir": data_dir}
        )
        for place in filter(has_ended, episode_folders(home, run)):
            yield place.relative_to(folder).as_posix(), _difference(place, arguments)


def _difference(folder: Path, arguments: dict[str, Any]) -> str | None:
    try:
        episode = read_episode(folder)
        with ScoutEnv(scenes=episode.scene, **arguments) as env:
            env.reset(seed=0)
            for turn in read_turns(folder):
                replay_turn(env, turn)
            now = env.privileged.metrics()
    except ScoutError as error:
        return str(error)
    same = np.allclose(list(episode.score.metrics.values()), list(now.values()), atol=1e-6)
    return None if same else "Its calls give another score than its files do."
