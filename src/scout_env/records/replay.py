"""Checks a run folder of ours, by playing its recorded calls again."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.envs.single import ScoutEnv
from scout_env.envs.state import State
from scout_env.errors import InputError, ScoutError
from scout_env.records.changes import changed_parts
from scout_env.records.format import START, TOOL_IMAGES, Run
from scout_env.records.player import Player, Saved
from scout_env.records.reader import (
    episode_folders,
    has_ended,
    read_episode,
    read_reset_options,
    read_settings,
    read_start,
    read_turns,
    repeats_in,
)
from scout_env.scenes.names import is_made_in_python, source_of

_ANYWHERE: dict[str, Any] = {
    "renderer": "raster",
    "device": "cpu",
    "action_mode": "calls",
    "output": "numpy",
}
"""These will do for any run: only extra tools read frames, and their results are on record."""


def replay_run(folder: Path, data_dir: Path | None) -> Iterator[tuple[str, str | None]]:
    """Yields each ended episode's name with how its replay differs, or with None if it agrees."""
    for repeat_folder in repeats_in(folder) or [folder]:
        if not (run := read_settings(repeat_folder)):
            raise InputError(f"{folder} has no run.json. Only our own runs record their calls.")
        for place in filter(has_ended, episode_folders(repeat_folder, run)):
            yield place.relative_to(folder).as_posix(), _difference(place, run, data_dir)


def _difference(folder: Path, run: Run, data_dir: Path | None) -> str | None:
    try:
        episode = read_episode(folder)
        if episode.origin and is_made_in_python(episode.scene):
            return "It cannot be replayed: its scene was made in Python, and is not in the folder."
        run = episode.played_as or run
        arguments: dict[str, Any] = run.env | _ANYWHERE | {"extra_tools": run.extra_tools}
        if source_of(episode.scene) != "rooms":  # A run may mix homes with other scenes.
            arguments["furniture"] = None
        with ScoutEnv(
            scenes=episode.scene, protocol=run.protocol, data_dir=data_dir, **arguments
        ) as env:
            # With no wrappers, the calls that reached the env stand in for the agent's actions.
            turns = [turn.model_copy(update={"action": None}) for turn in read_turns(folder)]
            pictures = {path.name: path.read_bytes() for path in folder.glob(TOOL_IMAGES)}
            saved = Saved(turns, pictures, read_reset_options(folder))
            player = Player(env)
            player.start(0, saved, state=_restored_state(env, folder))
            if change := changed_parts(folder, env.scene_digests()):
                return f"Its scene has changed since it was played: {change}."
            player.catch_up()
            now = env.privileged.metrics()
    except ScoutError as error:
        return str(error)
    same = np.allclose(list(episode.score.metrics.values()), list(now.values()), atol=1e-6)
    return None if same else "Its calls give another score than its files do."


def _restored_state(env: ScoutEnv, folder: Path) -> State | None:
    if not (start := read_start(folder)):
        return None
    env.reset(seed=0, options=read_reset_options(folder))
    state = env.get_state()
    likes = state.episode | {"frame_poses": np.zeros((len(start.frame_poses), 4, 4))}
    try:
        arrays = {
            name: np.array(getattr(start, name), like.dtype).reshape(like.shape)
            for name, like in likes.items()
        }
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{folder / START} is damaged: {error}") from None
    return replace(state, episode=arrays)
