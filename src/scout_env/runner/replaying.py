"""Checks a run folder of ours, by playing its recorded calls again."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.envs.single import ScoutEnv
from scout_env.errors import InputError, ScoutError
from scout_env.records.reader import has_ended, read_episode, read_settings, read_turns, repeats_in
from scout_env.records.replay import replay_turn
from scout_env.task.scoring import score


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
        for name, scene in run.episodes.items():
            if has_ended(home / name):
                with ScoutEnv(scenes=scene, **arguments) as env:
                    yield (
                        (home / name).relative_to(folder).as_posix(),
                        _difference(env, home / name),
                    )


def _difference(env: ScoutEnv, folder: Path) -> str | None:
    try:
        env.reset(seed=0)
        for turn in read_turns(folder):
            replay_turn(env, turn)
        episode = read_episode(folder)
    except ScoutError as error:
        return str(error)
    recorded = score(episode.truth, episode.targets, episode.points).metrics
    same = np.allclose(list(recorded.values()), list(env.privileged.metrics().values()), atol=1e-6)
    return None if same else "Its calls give another score than its files do."
