"""What a run will play, and who: worked out and checked before anything is written or paid for."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate
from numbers import Integral
from typing import Any, Self, TypeAlias

import gymnasium as gym

from scout_env.agents.protocol import Agent, PrivilegedAgent
from scout_env.agents.vlm import VLM
from scout_env.envs.config import EnvConfig
from scout_env.envs.single import ScoutEnv
from scout_env.errors import InputError
from scout_env.records.descriptions import describe, describe_wrapping
from scout_env.records.format import Run
from scout_env.records.run_folder import describe_run
from scout_env.redaction import without_secrets
from scout_env.runner.preflight import require_official_truth
from scout_env.scenes.names import first_scenes
from scout_env.scenes.pool import ScenePool
from scout_env.scenes.scene import Scene
from scout_env.task.parsing import quote
from scout_env.task.rules import Rules

Wrap: TypeAlias = Callable[[Any], gym.Env[Any, Any]]
MakeEnv: TypeAlias = Callable[[Scene | str], gym.Env[Any, Any]]


@dataclass(frozen=True)
class TaskSpec:
    """The scenes of a run, and the env that plays them."""

    config: EnvConfig
    rules: Rules
    pool: ScenePool
    scenes: list[str]
    wrappers: tuple[Wrap, ...]

    @classmethod
    def of(
        cls, limit: int | None, env_arguments: dict[str, Any], wrappers: Sequence[Wrap] = ()
    ) -> Self:
        """An env trains by default, and a run scores: with no `scenes`, it plays `rooms`."""
        require_at_least_one(limit=limit)
        config = EnvConfig.from_arguments({"scenes": "rooms"} | env_arguments)
        if not isinstance(wrappers, Sequence) or not all(map(callable, wrappers)):
            raise InputError("wrappers is a list of functions or classes that each take an env.")
        pool = config.scene_pool()
        scenes = first_scenes(pool.names, limit)
        require_official_truth(scenes, config.data_dir)
        config.warn_if_short_of_targets(pool.most_targets)
        return cls(config, config.rules(pool.most_targets), pool, scenes, tuple(wrappers))

    def describe(self, **labels: Any) -> Run:
        """The wrappers are tried here, on an env that any machine can make."""
        anywhere = self.config.model_copy(update={"renderer": "raster", "device": "cpu"})
        bare = replace(self, config=anywhere, wrappers=()).make_env("rooms")
        layers = list(accumulate(self.wrappers, _wrapped, initial=bare))
        layers[-1].close()
        labels["wrappers"] = list(map(describe_wrapping, self.wrappers, layers, layers[1:]))
        labels["notes"] = bare.get_wrapper_attr("notes") | labels.get("notes", {})
        return describe_run(self.config, self.rules, self.scenes, **labels)

    def require_calls(self) -> None:
        if (self.config.action_mode, self.config.output) != ("calls", "numpy"):
            raise InputError('A model plays with action_mode="calls" and output="numpy".')

    @property
    def make_env(self) -> MakeEnv:
        """Makes the env of one episode. Given a loaded scene, it needs no file, on any machine."""
        arguments = self.config.model_dump(exclude={"scenes", "target_count"})
        return partial(
            _make_env, arguments | {"max_targets": self.rules.max_targets}, self.wrappers
        )


@dataclass(frozen=True)
class AgentSpec:
    make: Callable[[], Agent]
    labels: dict[str, Any]
    """The fields of `Run` that tell of the agent."""
    model: VLM | None = None

    @classmethod
    def of(cls, factory: Callable[[], Agent] | VLM, name: str | None, rules: Rules) -> Self:
        if isinstance(factory, VLM):
            labels = factory.describe(rules) | ({"agent": name} if name else {})
            return cls(partial(factory.agent, rules), labels, factory)
        agent = factory() if callable(factory) else None
        if not (hasattr(agent, "reset") and hasattr(agent, "act")):
            raise InputError(
                "Give an agent's name, or a class or function that makes one with the methods "
                f"reset and act, not {quote(factory)}."
            )
        rules.require_tools(name or type(agent).__name__, getattr(agent, "needed_tools", ()))
        settings = json.dumps(without_secrets(getattr(agent, "settings", {})), default=str)
        labels = {
            "agent": name or type(agent).__name__,
            "privileged": isinstance(agent, PrivilegedAgent),
            "agent_settings": json.loads(settings),  # As it will be read back.
        }
        return cls(factory, labels)


@dataclass(frozen=True)
class RunSpec:
    task: TaskSpec
    agent: AgentSpec
    run: Run

    @classmethod
    def of(
        cls,
        factory: Callable[[], Agent] | VLM,
        name: str | None,
        limit: int | None,
        env_arguments: dict[str, Any],
        wrappers: Sequence[Wrap],
        seed: int = 0,
    ) -> Self:
        if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**63:
            raise InputError(f"seed must be a whole number from 0 to 2**63 - 1, not {quote(seed)}.")
        if isinstance(factory, VLM) and factory.harness is not None:
            env_arguments = {"protocol": "reference"} | env_arguments
        if name == "teacher":  # Its runs are data to train on.
            env_arguments = {"scenes": "train"} | env_arguments
        task = TaskSpec.of(limit, env_arguments, wrappers)
        if isinstance(factory, VLM):
            task.require_calls()
        agent = AgentSpec.of(factory, name, task.rules)
        return cls(task, agent, task.describe(seed=int(seed), **agent.labels))


def require_at_least_one(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and (not isinstance(count, int) or count < 1):
            raise InputError(f"{name} must be a whole number, at least 1, not {quote(count)}.")


def _make_env(
    arguments: dict[str, Any], wrappers: Sequence[Wrap], scene: Scene | str
) -> gym.Env[Any, Any]:
    # A loaded scene has only its targets. A name is for a trial, which must fit any `max_targets`.
    target_count = None if isinstance(scene, Scene) else 1
    env: gym.Env[Any, Any] = ScoutEnv(scenes=scene, target_count=target_count, **arguments)
    return reduce(_wrapped, wrappers, env)


def _wrapped(env: gym.Env[Any, Any], wrap: Wrap) -> gym.Env[Any, Any]:
    if getattr(wrapped := wrap(env), "unwrapped", None) is not env.unwrapped:
        raise InputError(f"{describe(wrap)} must return the env that it was given, wrapped.")
    return wrapped
