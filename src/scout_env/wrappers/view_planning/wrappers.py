"""`ViewPlanning` for the single env and the vector env."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from scout_env.envs.base import BaseEnv
from scout_env.errors import InputError
from scout_env.mapping.features import feature_spaces
from scout_env.mapping.orbit import ACTION_SIZE
from scout_env.task.episodes import End
from scout_env.task.parsing import quote
from scout_env.wrappers.add_observations import AddObservations, Spaces, VectorAddObservations
from scout_env.wrappers.checks import (
    AnyEnv,
    Observation,
    checked_action,
    observation_entries,
    require_array_actions,
    single_base,
    vector_base,
)
from scout_env.wrappers.infos import Info, rows_with
from scout_env.wrappers.view_planning.maps import Maps
from scout_env.wrappers.view_planning.perceiving import RealDetector
from scout_env.wrappers.view_planning.simulated import Flaws, SimulatedDetector

PIXEL_NOISE, MIN_AREA, MISS_RATE = 0.5, 2.0, 0.1


class ViewPlanning(AddObservations):
    """Reduces the task to choosing views. Each step takes one, until `max_images` are spent.

    A detector reads each frame, and the mapper's joiner keeps the map and submits it through the
    real tools. With a real detector nothing is privileged, and the reward is the benchmark's.

    An action is six values from -1 to 1: the forward and left shift and the height of the point
    that the camera looks at, and the camera's turn, pitch and distance. The observation's `summary`
    has 27 values that describe the map so far.

    Args:
        env: An env with `action_mode="arrays"`, and `max_images` from 2 to half of `max_turns`.
        detector: `"shipped"`, a name that `load_detector` takes, or a function or torch module
            `f(images, categories)` that returns a list with each frame's `Detections`. The default,
            `"simulated"`, is quicker, but reads the truth, so its score is no benchmark result.
        pixel_noise: The least standard deviation of a simulated centre, in image pixels.
        min_area: The simulated detector misses a target that shows in fewer pixels. It more often
            misses, misnames and mismeasures one that is only a few times as large.
        miss_rate: The probability that it misses even a large target.
        keep: More entries to observe: `targets`, `plan`, and any of the env's, such as `rgb`.

    Raises:
        InputError: If the env or an argument is not as described.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        *,
        detector: Any = "simulated",
        pixel_noise: float = PIXEL_NOISE,
        min_area: float = MIN_AREA,
        miss_rate: float = MISS_RATE,
        keep: Sequence[str] = (),
    ) -> None:
        flaws = Flaws(pixel_noise, min_area, miss_rate)
        RecordConstructorArgs.__init__(
            self, **vars(flaws), detector=detector, keep=keep, _disable_deepcopy=True
        )
        self._maps, added = _maps(single_base(env, "ViewPlanning"), env, detector, flaws, keep)
        super().__init__(env, added, self._maps.observe)
        self.observation_space, self.action_space = self._spaces = _spaces(env, added, keep)

    def demonstrate(self) -> Any:
        """Returns the action that the mapper's hand-made planner would take now, (6,)."""
        return self._base.output.convert(self._maps.demonstrate().astype(np.float32))[0]

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        """Resets the env, and returns the summary of its first frame, with the env's `info`."""
        observation, info = super().reset(seed=seed, options=options)
        return _kept(observation, self._spaces[0]), info

    def step(self, action: Any) -> tuple[Observation, Any, bool, bool, Info]:
        """Takes one view and updates the map. The reward is the sum over those two turns."""
        flight = self._maps.flight(checked_action(action, self.action_space)[None])
        flight_reward: Any = self.env.step(_only_row(flight))[1]
        observation, reward, ended, cut, info = super().step(_only_row(self._maps.submission()))
        return _kept(observation, self._spaces[0]), flight_reward + reward, ended, cut, info


class VectorViewPlanning(VectorAddObservations):
    """The vector form of `ViewPlanning`. It takes the same arguments, and actions (envs, 6)."""

    def __init__(
        self,
        env: VectorEnv[Any, Any, Any],
        *,
        detector: Any = "simulated",
        pixel_noise: float = PIXEL_NOISE,
        min_area: float = MIN_AREA,
        miss_rate: float = MISS_RATE,
        keep: Sequence[str] = (),
    ) -> None:
        flaws = Flaws(pixel_noise, min_area, miss_rate)
        self._maps, added = _maps(vector_base(env, "ViewPlanning"), env, detector, flaws, keep)
        super().__init__(env, added, self._maps.observe)
        self._spaces = _spaces(env, added, keep)
        self.single_observation_space, self.single_action_space = self._spaces
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def demonstrate(self) -> Any:
        """Returns the action that the mapper's hand-made planner would take now, (envs, 6)."""
        return self._base.output.convert(self._maps.demonstrate().astype(np.float32))

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        """Resets the envs, and returns the summaries of their first frames, with their `info`."""
        observations, info = super().reset(seed=seed, options=options)
        return _kept(observations, self._spaces[0]), info

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        """Takes one view in each env and updates its map. Rewards are summed over the two turns."""
        flight = self._maps.flight(checked_action(actions, self.action_space))
        # In next-step mode an ended env sits out the first turn, and the second one resets it.
        next_step = self._base.autoreset_mode == AutoresetMode.NEXT_STEP
        with self._base.paused(next_step & (self._base.episodes.end != End.NOT_YET)):
            flight_rewards = self.env.step(flight)[1]
        observations, rewards, ended, cut, info = super().step(self._maps.submission())
        for slot in rows_with(info, "final_obs"):
            info["final_obs"][slot] = _kept(info["final_obs"][slot], self._spaces[0])
        return _kept(observations, self._spaces[0]), flight_rewards + rewards, ended, cut, info


def _maps(
    base: BaseEnv, env: AnyEnv, detector: Any, flaws: Flaws, keep: Sequence[str]
) -> tuple[Maps, Spaces]:
    """Returns the keeper of the maps, and the spaces of the entries that it adds."""
    require_array_actions(base, env, "ViewPlanning")
    spaces = feature_spaces(base.rules.max_targets)
    added = {key: spaces[key] for key in _keys(keep) if key in spaces}
    if isinstance(detector, str) and detector == "simulated":
        return Maps(base, SimulatedDetector(base, flaws), list(added)), added
    if flaws != Flaws(PIXEL_NOISE, MIN_AREA, MISS_RATE):
        raise InputError('pixel_noise, min_area and miss_rate need detector="simulated".')
    real = RealDetector(base, detector)
    base.notes["detector"] = real.name  # So a run does not resume with other weights.
    return Maps(base, real, list(added)), added


def _keys(keep: Sequence[str]) -> list[str]:
    return [*([keep] if isinstance(keep, str) else keep), "summary"]


def _spaces(env: AnyEnv, added: Spaces, keep: Sequence[str]) -> tuple[Dict, Box]:
    entries = observation_entries(env, "ViewPlanning") | dict(added)
    if unknown := [key for key in _keys(keep) if key not in entries]:
        known = ", ".join(sorted({*entries, "targets", "plan"}))
        raise InputError(f"ViewPlanning cannot keep {quote(unknown[0])}. The entries are: {known}.")
    observations = Dict([(key, entries[key]) for key in _keys(keep)])
    return observations, Box(-1, 1, (ACTION_SIZE,), np.float32)


def _kept(observation: Observation, space: Dict) -> Observation:
    return {key: observation[key] for key in space}


def _only_row(turn: dict[str, Any]) -> dict[str, Any]:
    return {key: rows[0] for key, rows in turn.items()}
