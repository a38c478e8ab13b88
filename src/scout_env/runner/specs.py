"""Works out and checks a run's task and agent, before anything is written or paid for."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate
from numbers import Integral
from types import FunctionType
from typing import Any, Self, TypeAlias

import gymnasium as gym

from scout_env.agents.protocol import Agent, PrivilegedAgent
from scout_env.agents.vlm import VLM
from scout_env.envs.config import EnvConfig
from scout_env.envs.single import ScoutEnv
from scout_env.envs.vector import ScoutVectorEnv
from scout_env.errors import InputError
from scout_env.records.descriptions import by_value, describe, describe_arguments, describe_wrapping
from scout_env.records.format import Run
from scout_env.records.run_folder import describe_run
from scout_env.records.user_code import code_digests
from scout_env.redaction import without_secrets
from scout_env.runner.preflight import require_official_truth
from scout_env.scenes.names import first_scenes
from scout_env.scenes.official import OFFICIAL_SCENES
from scout_env.scenes.pool import ScenePool
from scout_env.scenes.scene import Scene
from scout_env.task.parsing import quote
from scout_env.task.rules import Rules

_SCORED_SUITE = "rooms"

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
    batch: int | None = None
    """The size of the vector env that plays them, or None if each episode has a single env."""

    @classmethod
    def of(
        cls,
        limit: int | None,
        env_arguments: dict[str, Any],
        wrappers: Sequence[Wrap] = (),
        batch: int | None = None,
    ) -> Self:
        """Checks the env's arguments and finds the scenes. With no `scenes`, it plays `rooms`."""
        require_at_least_one(limit=limit, batch=batch)
        config = EnvConfig.from_arguments({"scenes": _SCORED_SUITE} | env_arguments)
        require_wrappers(wrappers)
        pool = config.scene_pool(limit=limit)
        scenes = first_scenes(pool.names, limit, config.data_dir)
        require_official_truth(scenes, config.data_dir)
        if config.target_count and config.target_count > pool.most_targets:
            raise InputError(
                f"target_count={quote(config.target_count)} cannot be played: it only removes "
                f"targets, and no scene here has more than {pool.most_targets}."
            )
        return cls(config, config.rules(pool.most_targets), pool, scenes, tuple(wrappers), batch)

    def describe(self, **labels: Any) -> Run:
        """Returns the content of `run.json`. `labels` are its fields that describe the agent.

        To describe the wrappers, it applies them to an env that any machine can make.
        """
        anywhere = self.config.model_copy(update={"renderer": "raster", "device": "cpu"})
        unwrapped = replace(self, config=anywhere, wrappers=())
        bare: Any = unwrapped.vector_env() if self.batch else unwrapped.make_env("rooms")
        layers = list(accumulate(self.wrappers, wrapped, initial=bare))
        layers[-1].close()
        labels["wrappers"] = list(map(describe_wrapping, self.wrappers, layers, layers[1:]))
        labels["notes"] = bare.notes | labels.get("notes", {})
        if functions := [tool.function for tool in self.config.extra_tools]:
            labels["code"] = labels.get("code", {}) | code_digests(functions)
        return describe_run(self.config, self.rules, self.scenes, self.pool.most_targets, **labels)

    def env_for_all_scenes(self) -> ScoutEnv:
        """Makes one env, without the wrappers, that can be reset into each of `scenes`."""
        return ScoutEnv(**self._arguments_for_all_scenes())

    def vector_env(self) -> Any:
        """Makes a wrapped vector env of `batch` slots, which can be reset into each of `scenes`."""
        arguments = self._arguments_for_all_scenes()
        envs: Any = ScoutVectorEnv(self.batch or 1, "Disabled", **arguments)
        return reduce(wrapped, self.wrappers, envs)

    def _arguments_for_all_scenes(self) -> dict[str, Any]:
        # The suite's official scenes past the limit may not be on disk.
        names = [
            each for each in self.pool.names if each in self.scenes or each not in OFFICIAL_SCENES
        ]
        given = {each.name: each for each in self.config.scenes if isinstance(each, Scene)}
        scenes = [given.get(name, name) for name in names]
        fixed: dict[str, Any] = {"scenes": scenes, "max_targets": self.rules.max_targets}
        return self.config.model_dump() | fixed

    def require_calls(self) -> None:
        """Raises `InputError` unless the env takes tool calls and gives NumPy arrays."""
        if (self.config.action_mode, self.config.output) != ("calls", "numpy"):
            raise InputError('A model plays with action_mode="calls" and output="numpy".')

    @property
    def make_env(self) -> MakeEnv:
        """A function that makes one episode's env from a loaded scene, on any machine."""
        arguments = self.config.model_dump(exclude={"scenes", "target_count", "furniture"})
        return partial(
            _make_env, arguments | {"max_targets": self.rules.max_targets}, self.wrappers
        )


@dataclass(frozen=True)
class AgentSpec:
    """How to make a run's agent, and what the record says of it."""

    make: Callable[[], Agent]
    labels: dict[str, Any]
    """The fields of `Run` that describe the agent."""
    model: VLM | None = None

    @classmethod
    def of_model(cls, model: VLM, name: str | None, task: TaskSpec) -> Self:
        """Returns the spec of a vision-language model."""
        task.require_calls()
        labels = model.describe(task.rules) | ({"agent": name} if name else {})
        labels["code"] = code_digests(task.wrappers)
        return cls(partial(model.agent, task.rules), labels, model)

    @classmethod
    def of_factory(
        cls, factory: Callable[[], Agent], sample: Agent, name: str | None, task: TaskSpec
    ) -> Self:
        """Returns the spec of any other agent. `sample` is one that `factory` has made."""
        name = name or type(sample).__name__
        task.rules.require_tools(name, getattr(sample, "needed_tools", ()))
        mode = getattr(sample, "action_mode", task.config.action_mode)
        if mode != task.config.action_mode and not task.wrappers:
            raise InputError(f'{name} plays only with action_mode="{mode}".')
        parts = getattr(sample, "__dict__", {}).values()
        labels = {
            "agent": name,
            "privileged": isinstance(sample, PrivilegedAgent),
            "agent_settings": _as_stored(getattr(sample, "settings", {})),
            "agent_arguments": describe_arguments(factory, sample),
            "code": code_digests([factory, sample, *parts, *task.wrappers]),
        }
        return cls(factory, labels)


@dataclass(frozen=True)
class RunSpec:
    """A run's task and agent, with the content of its `run.json`."""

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
        batch: int | None = None,
    ) -> Self:
        """Checks the arguments of `evaluate`, and returns the run that they describe."""
        if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**63:
            raise InputError(f"seed must be a whole number from 0 to 2**63 - 1, not {quote(seed)}.")
        if isinstance(factory, VLM):
            defaults = {} if factory.harness is None else {"protocol": "reference"}
            task = TaskSpec.of(limit, defaults | env_arguments, wrappers)
            agent = AgentSpec.of_model(factory, name, task)
        else:
            sample = _sample_of(factory)
            arguments = {"scenes": default_scenes(sample)} | env_arguments
            task = TaskSpec.of(limit, arguments, wrappers, batch)
            agent = AgentSpec.of_factory(factory, sample, name, task)
            if batch:  # One policy plays every batch, so its weights are loaded once.
                agent = replace(agent, make=lambda: sample)
        labels = dict(agent.labels)
        # A wrapper's description has only the type of an argument that is no number or text.
        configured = [wrap for wrap in task.wrappers if not isinstance(wrap, type | FunctionType)]
        of_wrappers = {"wrapper arguments": by_value(configured)} if configured else {}
        labels["agent_arguments"] = _as_stored(labels.get("agent_arguments", {}) | of_wrappers)
        return cls(task, agent, task.describe(seed=int(seed), **labels))


def default_scenes(agent: object) -> str:
    """Returns the suite that an agent, or its class, plays where the user names none."""
    return getattr(agent, "default_scenes", _SCORED_SUITE)


def require_at_least_one(**counts: int | None) -> None:
    """Raises `InputError` for any count that is neither None nor a positive integer."""
    for name, count in counts.items():
        if count is not None and (not isinstance(count, int) or count < 1):
            raise InputError(f"{name} must be a whole number, at least 1, not {quote(count)}.")


def _sample_of(factory: Callable[[], Agent]) -> Agent:
    agent = factory() if callable(factory) else None
    if agent is None or not (hasattr(agent, "reset") and hasattr(agent, "act")):
        raise InputError(
            "Give an agent's name, or a class or function that makes one with the methods "
            f"reset and act, not {quote(factory)}."
        )
    return agent


def _as_stored(settings: Any) -> Any:
    """Returns the settings as they will be read back from the record."""
    return json.loads(json.dumps(without_secrets(settings), default=str))


def _make_env(
    arguments: dict[str, Any], wrappers: Sequence[Wrap], scene: Scene | str
) -> gym.Env[Any, Any]:
    # A loaded scene has only its targets. A name is for a trial, which must fit any `max_targets`.
    target_count = None if isinstance(scene, Scene) else 1
    env: gym.Env[Any, Any] = ScoutEnv(scenes=scene, target_count=target_count, **arguments)
    return reduce(wrapped, wrappers, env)


def require_wrappers(wrappers: object) -> None:
    """Raises `InputError` unless `wrappers` is a list of callables."""
    if not isinstance(wrappers, Sequence) or not all(map(callable, wrappers)):
        raise InputError("wrappers is a list of functions or classes that each take an env.")


def wrapped(env: gym.Env[Any, Any], wrap: Wrap) -> gym.Env[Any, Any]:
    """Returns `wrap(env)`, after checking that it wraps that env."""
    outer = wrap(env)
    if getattr(outer, "unwrapped", None) is not env.unwrapped:
        raise InputError(f"{describe(wrap)} must return the env that it was given, wrapped.")
    return outer
