"""The two turns of each view: move and capture, and then mark, triangulate and submit."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from scout_env.arrays import Bools, Floats, Ints
from scout_env.envs.base import BaseEnv
from scout_env.envs.listeners import StepListener
from scout_env.errors import InputError
from scout_env.task import tools
from scout_env.task.array_turns import ArrayTurn, Submit
from scout_env.task.episodes import UNUSED_VIEW
from scout_env.wrappers.checks import AnyEnv, require_array_actions
from scout_env.wrappers.view_planning.detector import Detector, Flaws
from scout_env.wrappers.view_planning.orbit import Orbit
from scout_env.wrappers.view_planning.summary import summarise

_FLYING = tools.SetCameraPosition, tools.RotateCamera, tools.CaptureImage
_MAPPING = tools.TriangulateObservations, tools.SubmitPositions, tools.FinishMapping


class Planner(StepListener):
    """Writes the array actions of both turns, for all of an env's slots.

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
        called = dict[Any, bool].fromkeys(_FLYING, True)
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
