"""What a run will play, worked out and checked before anything is written or paid for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from scout_env.agents.protocol import Agent
from scout_env.agents.vlm import VLM
from scout_env.envs.config import EnvConfig
from scout_env.errors import InputError
from scout_env.files import read_json
from scout_env.records import format as files
from scout_env.records.reader import has_ended, read_turns, read_usage
from scout_env.records.run_folder import describe_run
from scout_env.runner.entrant import Entrant, enter
from scout_env.runner.preflight import require_official_truth
from scout_env.runner.supervisor import Job, Tally
from scout_env.scenes.names import TRAIN, train_name
from scout_env.scenes.pool import ScenePool
from scout_env.task.rules import Rules


@dataclass(frozen=True)
class Lineup:
    """The scenes of a run, and the env that plays them."""

    config: EnvConfig
    rules: Rules
    pool: ScenePool
    scenes: list[str]

    @classmethod
    def of(cls, limit: int | None, env_arguments: dict[str, Any]) -> Self:
        require_at_least_one(limit=limit)
        config = EnvConfig.from_arguments(env_arguments)
        if (config.action_mode, config.output) != ("calls", "numpy"):
            raise InputError('Agents play with action_mode="calls" and output="numpy".')
        pool = ScenePool(config.scenes, config.data_dir, config.target_count)
        scenes = _scenes_to_play(list(pool.names), limit)
        require_official_truth(scenes, config.data_dir)
        return cls(config, config.rules(pool.most_targets), pool, scenes)

    def describe(self, **labels: Any) -> files.Run:
        return describe_run(self.config, self.rules, self.scenes, **labels)

    def players_arguments(self) -> dict[str, Any]:
        """For an env that is handed loaded scenes, and so needs none of their files."""
        room = dict.fromkeys(("max_targets", "target_count"), self.rules.max_targets)
        return self.config.model_dump() | room | {"scenes": "rooms", "data_dir": None}


@dataclass(frozen=True)
class Plan:
    lineup: Lineup
    entrant: Entrant
    run: files.Run

    @classmethod
    def of(
        cls,
        agent: Callable[[], Agent] | VLM,
        name: str | None,
        limit: int | None,
        env_arguments: dict[str, Any],
    ) -> Self:
        if isinstance(agent, VLM) and agent.harness is not None:
            env_arguments = {"protocol": "reference"} | env_arguments
        lineup = Lineup.of(limit, env_arguments)
        entrant = enter(agent, name, lineup.rules)
        return cls(lineup, entrant, lineup.describe(**entrant.labels))


def whats_left(run: files.Run, homes: list[Path]) -> tuple[list[Job], Tally]:
    """Paid turns come first, and an episode that the provider failed last, so it blocks none."""
    jobs, tally = [], Tally(total=len(homes) * len(run.episodes))
    for repeat, home in enumerate(homes):
        for name, scene in run.episodes.items():
            tally.usage += read_usage(folder := home / name)
            if has_ended(folder):
                tally.ended += 1
                tally.turns += read_json(folder / files.EPISODE_INFO, files.EpisodeOrigin).turns
            else:
                turns = read_turns(folder)
                tally.turns += len(turns)
                jobs.append(((_provider_failed(folder), not turns), Job(folder, scene, repeat)))
    return [job for _, job in sorted(jobs, key=lambda pair: pair[0])], tally


def require_at_least_one(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and (not isinstance(count, int) or count < 1):
            raise InputError(f"{name} must be a whole number, at least 1, not {count!r}.")


def _provider_failed(folder: Path) -> bool:
    path = folder / files.BREAK
    return path.exists() and files.BLAME.get(read_json(path, files.Break).reason) == "provider"


def _scenes_to_play(names: list[str], limit: int | None) -> list[str]:
    if TRAIN in names:
        if limit is None:
            raise InputError("The train suite has no end. Say how many homes to play with limit.")
        names = [*(name for name in names if name != TRAIN), *map(train_name, range(limit))]
    return list(dict.fromkeys(names))[:limit]
