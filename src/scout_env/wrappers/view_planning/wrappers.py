"""`ViewPlanning` for the single env and the vector env, and the turns that they both play."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from scout_env.arrays import Bools, Floats, Ints
from scout_env.envs.base import BaseEnv
from scout_env.envs.listeners import StepListener
from scout_env.errors import InputError
from scout_env.task import tools
from scout_env.task.array_turns import ArrayTurn, Submit
from scout_env.task.episodes import UNUSED_VIEW, End
from scout_env.wrappers.add_observations import AddObservations, VectorAddObservations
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
from scout_env.wrappers.view_planning.detector import Detector, Flaws
from scout_env.wrappers.view_planning.orbit import (
    ACTION_SIZE,
    SUMMARY_BOUND,
    SUMMARY_SIZE,
    Orbit,
    summarise,
)

PIXEL_NOISE, MIN_AREA, MISS_RATE = 0.5, 2.0, 0.1

_SUMMARY = {"summary": gym.spaces.Box(-SUMMARY_BOUND, SUMMARY_BOUND, (SUMMARY_SIZE,), np.float32)}

_FLYING = tools.SetCameraPosition, tools.RotateCamera, tools.CaptureImage
_MAPPING = tools.TriangulateObservations, tools.SubmitPositions, tools.FinishMapping


class ViewPlanning(AddObservations):
    """Reduces the task to choosing views. Each step takes one, until `max_images` are spent.

    A simulated detector marks each frame, and the real tools triangulate and submit its marks. It
    reads true instance masks, so the score is not a benchmark result.

    An action is six values from -1 to 1: the forward and left shift and the height of the point
    that the camera looks at, and the camera's turn, pitch and distance. The observation's `summary`
    has 27 values that describe the detector's findings.

    Args:
        env: An env with `action_mode="arrays"`, and `max_images` from 2 to half of `max_turns`.
        pixel_noise: The standard deviation of a mark, in image pixels.
        min_area: The detector misses masks with fewer pixels, and all that the image's edge cuts.
        miss_rate: The probability that it misses any other mask.
        keep: The entries of the env's observation to pass on, such as `["rgb"]`.

    Raises:
        InputError: If the env or an argument is not as described.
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
        self._planner = Planner(single_base(env, "ViewPlanning"), env, flaws)
        super().__init__(env, _SUMMARY, self._planner.observe)
        self.observation_space, self.action_space = self._spaces = _spaces(env, keep)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        """Resets the env, and returns the summary of its first frame, with the env's `info`."""
        observation, info = super().reset(seed=seed, options=options)
        return _kept(observation, self._spaces[0]), info

    def step(self, action: Any) -> tuple[Observation, Any, bool, bool, Info]:
        """Takes one view and updates the map. The reward is the sum over those two turns."""
        flight = self._planner.flight(checked_action(action, self.action_space)[None])
        flight_reward: Any = self.env.step(_only_row(flight))[1]
        observation, reward, ended, cut, info = super().step(_only_row(self._planner.mapping()))
        return _kept(observation, self._spaces[0]), flight_reward + reward, ended, cut, info


class VectorViewPlanning(VectorAddObservations):
    """The vector form of `ViewPlanning`. It takes the same arguments, and actions (envs, 6)."""

    def __init__(
        self,
        env: VectorEnv[Any, Any, Any],
        *,
        pixel_noise: float = PIXEL_NOISE,
        min_area: float = MIN_AREA,
        miss_rate: float = MISS_RATE,
        keep: Sequence[str] = (),
    ) -> None:
        self._base = vector_base(env, "ViewPlanning")
        self._planner = Planner(self._base, env, Flaws(pixel_noise, min_area, miss_rate))
        super().__init__(env, _SUMMARY, self._planner.observe)
        self.single_observation_space, self.single_action_space = self._spaces = _spaces(env, keep)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Observation, Info]:
        """Resets the envs, and returns the summaries of their first frames, with their `info`."""
        observations, info = super().reset(seed=seed, options=options)
        return _kept(observations, self._spaces[0]), info

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, Info]:
        """Takes one view in each env and updates its map. Rewards are summed over the two turns."""
        flight = self._planner.flight(checked_action(actions, self.action_space))
        # In next-step mode an ended env sits out the first turn, and the second one resets it.
        next_step = self._base.autoreset_mode == AutoresetMode.NEXT_STEP
        with self._base.paused(next_step & (self._base.episodes.end != End.NOT_YET)):
            flight_rewards = self.env.step(flight)[1]
        observations, rewards, ended, cut, info = super().step(self._planner.mapping())
        for slot in rows_with(info, "final_obs"):
            info["final_obs"][slot] = _kept(info["final_obs"][slot], self._spaces[0])
        return _kept(observations, self._spaces[0]), flight_rewards + rewards, ended, cut, info


def _spaces(env: AnyEnv, keep: Sequence[str]) -> tuple[gym.spaces.Dict, gym.spaces.Box]:
    keep = [keep] if isinstance(keep, str) else keep
    entries = observation_entries(env, "ViewPlanning", *keep)
    observations = gym.spaces.Dict([*((key, entries[key]) for key in keep), *_SUMMARY.items()])
    return observations, gym.spaces.Box(-1, 1, (ACTION_SIZE,), np.float32)


def _kept(observation: Observation, space: gym.spaces.Dict) -> Observation:
    return {key: observation[key] for key in space}


def _only_row(turn: dict[str, Any]) -> dict[str, Any]:
    return {key: rows[0] for key, rows in turn.items()}


class Planner(StepListener):
    """Writes the two turns of each view, for all slots: move and capture, and then map.

    Raises:
        InputError: If the env lacks array actions, a needed tool, or two turns for each image.
    """

    def __init__(self, base: BaseEnv, env: AnyEnv, flaws: Flaws) -> None:
        require_array_actions(base, env, "ViewPlanning")
        rules = base.rules
        rules.require_tools("ViewPlanning", (tool.name for tool in (*_FLYING, *_MAPPING)))
        if not 2 <= rules.max_images <= rules.max_turns // 2:
            raise InputError(
                "ViewPlanning spends two turns on each image, so max_images must be from 2 to half "
                f"of max_turns. They are {rules.max_images} and {rules.max_turns}."
            )
        self._base, self._episodes = base, base.episodes
        self._orbit, self._detector = Orbit(base), Detector(base, flaws)
        self._frames_read = base.slot_array("ViewPlanning.frames_read", 0)
        base.add_listener(self)

    def after_reset(self, slots: Ints) -> None:
        """Starts the detector's new episodes, and shows it their first frames."""
        for slot in slots[self._frames_read[slots] == 0].tolist():
            self._detector.begin(slot, self._base.rng(slot).spawn(1)[0])
        self._read_new_frames(slots)

    def flight(self, actions: Floats) -> dict[str, Any]:
        """Returns the turn that moves each camera as `actions` ask, and captures a frame."""
        if not self._frames_read.all():
            raise ResetNeeded("Reset every env after wrapping it in ViewPlanning.")
        position, rotate = self._orbit.fly(actions)
        called: dict[type[tools.Tool], bool] = dict.fromkeys(_FLYING, True)
        turn = ArrayTurn.calling(called, self._detector.frames.shape)
        return turn._asdict() | {"position": position, "rotate": rotate}

    def mapping(self) -> dict[str, Any]:
        """Returns the turn that triangulates and submits the targets that the new frames show."""
        slots = np.arange(self._base.slot_count)
        self._read_new_frames(slots)
        detector = self._detector
        fresh = detector.in_latest_frame & (np.count_nonzero(detector.areas, axis=-1) >= 2)
        called: dict[type[tools.Tool], Bools | bool] = {
            tools.TriangulateObservations: True,
            tools.SubmitPositions: True,
            tools.FinishMapping: ~self._episodes.has_images_left(slots),
        }
        return ArrayTurn.calling(called, detector.frames.shape)._asdict() | {
            "mark_frames": np.where(fresh[..., None], detector.frames, UNUSED_VIEW),
            "mark_pixels": detector.pixels.copy(),
            "submit": np.where(fresh, Submit.LATEST_TRIANGULATION, Submit.NOTHING),
        }

    def observe(self, _: BaseEnv, slots: Ints) -> dict[str, Any]:
        """Returns the `summary` entry of the observations of `slots`."""
        return {"summary": summarise(self._episodes, self._orbit, self._detector)[slots]}

    def _read_new_frames(self, slots: Ints) -> None:
        frame_count = self._episodes.frame_count
        slots = slots[frame_count[slots] > self._frames_read[slots]]
        if len(slots):
            size = self._base.rules.image_size
            marks = self._base.privileged.batched.detections(size, slots=slots)
            self._detector.look(slots, frame_count[slots] - 1, marks)
            self._frames_read[slots] = frame_count[slots]
