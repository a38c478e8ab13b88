"""`ViewPlanning` for the single env and for the vector env."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from scout_env.wrappers.flat_actions import checked_action, require_own_actions
from scout_env.wrappers.infos import Info, rows_with
from scout_env.wrappers.inner import (
    ONLY_ROW,
    AnyEnv,
    Observation,
    observation_entries,
    resets_held,
    single_base,
    vector_base,
)
from scout_env.wrappers.late_resets import LateResets
from scout_env.wrappers.view_planning.detector import Flaws
from scout_env.wrappers.view_planning.orbit import ACTION_SIZE
from scout_env.wrappers.view_planning.planner import Planner
from scout_env.wrappers.view_planning.summary import SUMMARY_BOUND, SUMMARY_SIZE

PIXEL_NOISE, MIN_AREA, MISS_RATE = 0.5, 2.0, 0.1


class ViewPlanning(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """A step chooses one view. The episode ends when `max_images` are spent.

    A simulated detector marks each frame, and the real tools triangulate and submit its marks. It
    reads true instance masks, so the score is no benchmark result. It misses a mask that is cut off
    or has under `min_area` pixels, and any other at `miss_rate`. Its marks are off by Gaussian
    `pixel_noise`. The observation has a `summary` of its findings, and the env's entries in `keep`.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        *,
        pixel_noise: float = PIXEL_NOISE,
        min_area: float = MIN_AREA,
        miss_rate: float = MISS_RATE,
        keep: Sequence[str] = (),
    ) -> None:
        flaws = Flaws(pixel_noise, min_area, miss_rate)
        RecordConstructorArgs.__init__(self, **vars(flaws), keep=keep)
        self._planner = Planner(single_base(env, "ViewPlanning"), 1, flaws)
        super().__init__(env)
        self.observation_space, self.action_space = _spaces(env, env.action_space, keep)
        self._keep = list(self.observation_space.keys())[:-1]

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._planner.begin(ONLY_ROW)
        return self._observe(observation), info

    def step(self, action: Any) -> tuple[Observation, Any, bool, bool, Info]:
        flight = self._planner.flight(checked_action(action, self.action_space)[None])
        flight_reward: Any = self.env.step(_only_row(flight))[1]
        observation, reward, ended, cut, info = self.env.step(_only_row(self._planner.mapping()))
        return self._observe(observation), flight_reward + reward, ended, cut, info

    def _observe(self, observation: Observation) -> Observation:
        kept = {key: observation[key] for key in self._keep}
        return kept | {"summary": self._planner.summary()[0]}


class VectorViewPlanning(LateResets):
    """`ViewPlanning` for the vector env."""

    def __init__(
        self,
        env: VectorEnv[Any, Any, Any],
        *,
        pixel_noise: float = PIXEL_NOISE,
        min_area: float = MIN_AREA,
        miss_rate: float = MISS_RATE,
        keep: Sequence[str] = (),
    ) -> None:
        base = vector_base(env, "ViewPlanning")
        super().__init__(env, base)
        self._planner = Planner(base, self.num_envs, Flaws(pixel_noise, min_area, miss_rate))
        observation_space, self.single_action_space = _spaces(env, env.single_action_space, keep)
        self.single_observation_space = observation_space
        self.observation_space = batch_space(observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._keep = list(observation_space.keys())[:-1]

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        self._planner.begin(rows_with(info, "inventory"))
        return self._observe(observations), info

    def _step_without_reset(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        flight = self._planner.flight(checked_action(actions, self.action_space))
        # In next-step mode an ended env sits out the first turn, and the second one resets it.
        with resets_held(self._base, self._base.autoreset_mode == AutoresetMode.NEXT_STEP):
            flight_rewards = self.env.step(flight)[1]
        observations, rewards, ended, cut, info = self.env.step(self._planner.mapping())
        self._planner.begin(restarted := rows_with(info, "inventory"))
        rewards = flight_rewards + rewards
        rewards[restarted] = 0
        return self._observe(observations), rewards, ended, cut, info

    def _observe(self, observations: Observation) -> Observation:
        kept = {key: observations[key] for key in self._keep}
        return kept | {"summary": self._planner.summary()}


def _spaces(
    env: AnyEnv, inner_actions: gym.Space[Any], keep: Sequence[str]
) -> tuple[gym.spaces.Dict, gym.spaces.Box]:
    require_own_actions(inner_actions, "ViewPlanning")
    keep = [keep] if isinstance(keep, str) else keep
    entries = observation_entries(env, "ViewPlanning", *keep)
    summary = gym.spaces.Box(-SUMMARY_BOUND, SUMMARY_BOUND, (SUMMARY_SIZE,), np.float32)
    return (
        gym.spaces.Dict([*((key, entries[key]) for key in keep), ("summary", summary)]),
        gym.spaces.Box(-1, 1, (ACTION_SIZE,), np.float32),
    )


def _only_row(turn: dict[str, Any]) -> dict[str, Any]:
    return {key: rows[0] for key, rows in turn.items()}
