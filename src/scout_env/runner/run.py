"""Plays episodes one after another in this process."""

import inspect
import re
from collections.abc import Callable
from contextlib import closing
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from scout_env.agents.protocol import Agent, PrivilegedAgent
from scout_env.envs.actions import as_calls
from scout_env.envs.single import ScoutEnv
from scout_env.errors import InputError
from scout_env.records.format import Run
from scout_env.records.writer import EpisodeWriter, has_ended, open_run
from scout_env.runner.awaiting import Awaiter
from scout_env.runner.preflight import require_official_truth, require_unchanged_scenes
from scout_env.scenes.names import TRAIN, train_name
from scout_env.scenes.rooms import LOOKS_VERSION

_NO_EFFECT_ON_RESULTS = {"data_dir", "threads", "episodes_per_scene", "max_views"}


def play_run(
    agent_factory: Callable[[], Agent],
    out: str | PathLike[str],
    *,
    name: str | None = None,
    limit: int | None = None,
    on_progress: Callable[[int, int], None] = lambda ended, total: None,
    **env_arguments: Any,
) -> None:
    """Plays a new agent on each scene that has not yet ended in the run folder `out`."""
    if limit is not None and limit < 1:
        raise InputError(f"limit must be at least 1, not {limit}.")
    folder = Path(out).expanduser()
    with ScoutEnv(**env_arguments) as env, closing(Awaiter()) as awaiter:
        if (env.config.action_mode, env.config.output) != ("calls", "numpy"):
            raise InputError('Agents play with action_mode="calls" and output="numpy".')
        run = _describe(agent_factory(), name, env, _scenes_to_play(env.scene_names, limit))
        require_official_truth(run.episodes.values(), env.config.data_dir)
        open_run(folder, run)
        require_unchanged_scenes(folder, run.episodes, env.config.target_count)
        for ended, (episode, scene) in enumerate(run.episodes.items()):
            on_progress(ended, len(run.episodes))
            if not has_ended(folder / episode):
                _play_episode(agent_factory(), env, scene, folder / episode, run, awaiter)
        on_progress(len(run.episodes), len(run.episodes))


def _play_episode(
    agent: Agent, env: ScoutEnv, scene: str, folder: Path, run: Run, awaiter: Awaiter
) -> None:
    obs, info = env.reset(seed=0, options={"scene": scene})
    writer = EpisodeWriter(folder, run, obs["rgb"])
    if isinstance(agent, PrivilegedAgent):
        agent.use_privileged(env.privileged)
    agent.reset(obs, info)
    ended = False
    while not ended:
        turn = agent.act(obs, info)
        calls = as_calls(awaiter.wait_for(turn) if inspect.isawaitable(turn) else turn)
        obs, _, ended, _, info = env.step(calls)
        writer.add_turn(calls, info)
    writer.end(info, env.privileged)


def _scenes_to_play(names: list[str], limit: int | None) -> list[str]:
    if TRAIN in names:
        if limit is None:
            raise InputError("The train suite has no end. Say how many homes to play with limit.")
        names = [*(name for name in names if name != TRAIN), *map(train_name, range(limit))]
    return list(dict.fromkeys(names))[:limit]


def _folder_names(scenes: list[str]) -> dict[str, str]:
    """A folder for each scene. Scene files can share a name, also on a disk that ignores case."""
    folders: dict[str, str] = {}
    taken: set[str] = set()
    for scene in scenes:
        name = stem = re.sub(r"^-|[^\w-]", "_", Path(scene).stem)[:60]
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}"
        folders[name] = scene
        taken.add(name.casefold())
    return folders


def _describe(agent: Agent, name: str | None, env: ScoutEnv, scenes: list[str]) -> Run:
    settings = env.config.model_dump(mode="json", exclude=_NO_EFFECT_ON_RESULTS)
    suite, protocol = ", ".join(settings.pop("scenes")), settings.pop("protocol")
    return Run(
        agent=name or type(agent).__name__,
        privileged=isinstance(agent, PrivilegedAgent),
        suite=suite,
        episodes=_folder_names(scenes),
        protocol=protocol,
        looks_version=LOOKS_VERSION,
        env=settings | {"render_size": env.rules.render_size, "max_targets": env.rules.max_targets},
        versions={package: version(package) for package in ("scout-env", "numpy", "numba")},
    )
