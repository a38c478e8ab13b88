"""Plays episodes one after another in this process."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from scout_env.agents.protocol import Agent, PrivilegedAgent, Turn
from scout_env.envs.actions import as_calls
from scout_env.envs.single import ScoutEnv
from scout_env.errors import InputError
from scout_env.records.format import Run
from scout_env.records.writer import EpisodeWriter, has_ended, open_run

_NO_EFFECT_ON_RESULTS = {"scenes", "data_dir", "threads", "episodes_per_scene", "max_views"}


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
    with ScoutEnv(action_mode="calls", **env_arguments) as env, asyncio.Runner() as loop:
        scenes = env.scene_names[:limit]
        run = _describe(agent_factory(), name, env, scenes)
        open_run(folder, run)
        for ended, scene in enumerate(scenes):
            on_progress(ended, len(scenes))
            if not has_ended(folder / scene):
                _play_episode(agent_factory(), env, scene, folder / scene, run, loop)
        on_progress(len(scenes), len(scenes))


def _play_episode(
    agent: Agent, env: ScoutEnv, scene: str, folder: Path, run: Run, loop: asyncio.Runner
) -> None:
    obs, info = env.reset(seed=0, options={"scene": scene})
    writer = EpisodeWriter(folder, run, obs["rgb"])
    if isinstance(agent, PrivilegedAgent):
        agent.use_privileged(env.privileged)
    agent.reset(obs, info)
    ended = False
    while not ended:
        turn = agent.act(obs, info)
        calls = as_calls(loop.run(_awaited(turn)) if inspect.isawaitable(turn) else turn)
        obs, _, ended, _, info = env.step(calls)
        writer.add_turn(calls, info)
    writer.end(info, env.privileged)


async def _awaited(turn: Awaitable[Turn]) -> Turn:
    return await turn


def _describe(agent: Agent, name: str | None, env: ScoutEnv, scenes: list[str]) -> Run:
    settings = env.config.model_dump(mode="json", exclude=_NO_EFFECT_ON_RESULTS)
    return Run(
        agent=name or type(agent).__name__,
        privileged=isinstance(agent, PrivilegedAgent),
        suite=", ".join(env.config.scenes),
        scenes=scenes,
        env=settings | {"render_size": env.rules.render_size, "max_targets": env.rules.max_targets},
        versions={package: version(package) for package in ("scout-env", "numpy", "numba")},
    )
