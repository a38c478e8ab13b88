"""The two turns of each view, for a batch: fly and capture; then mark, triangulate and submit."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from scout_env.arrays import Bools, Floats, Ints
from scout_env.envs.output import to_numpy
from scout_env.errors import InputError
from scout_env.task import tools
from scout_env.task.array_turns import ArrayTurn, Submit
from scout_env.task.episodes import UNUSED_VIEW
from scout_env.wrappers.inner import BaseEnv, episodes_of, privileged_door, rng_of
from scout_env.wrappers.view_planning.detector import Detector, Flaws
from scout_env.wrappers.view_planning.orbit import Orbit
from scout_env.wrappers.view_planning.summary import summarise


class Planner:
    def __init__(self, base: BaseEnv, count: int, flaws: Flaws) -> None:
        rules = base.rules
        if base.config.action_mode != "arrays":
            raise InputError('ViewPlanning needs an env made with action_mode="arrays".')
        if not 2 <= rules.max_images <= rules.max_turns // 2:
            raise InputError(
                "ViewPlanning spends two turns on each image, so max_images must be from 2 to half "
                f"of max_turns. They are {rules.max_images} and {rules.max_turns}."
            )
        self._base, self._episodes = base, episodes_of(base)
        self._orbit = Orbit(count, self._episodes)
        self._detector = Detector(count, rules, base.config.max_views, flaws)
        self._frames_read = np.zeros(count, np.int64)

    def begin(self, rows: Ints) -> None:
        for row in rows.tolist():
            # A child stream leaves the env's own, which draws the scenes, as it is.
            self._detector.begin(row, rng_of(self._base, row).spawn(1)[0])
        self._orbit.begin(rows)
        self._read_latest_frames(rows)

    def flight(self, actions: Floats) -> dict[str, Any]:
        if not self._frames_read.all():
            raise ResetNeeded("Reset every env after wrapping it in ViewPlanning.")
        position, rotate = self._orbit.fly(actions)
        calls = dict.fromkeys(
            [tools.SetCameraPosition, tools.RotateCamera, tools.CaptureImage], True
        )
        return self._turn(calls) | {"position": position, "rotate": rotate}

    def mapping(self) -> dict[str, Any]:
        self._read_latest_frames(np.flatnonzero(self._episodes.frame_count > self._frames_read))
        detector, episodes = self._detector, self._episodes
        fresh = detector.in_latest_frame & (np.count_nonzero(detector.areas, axis=-1) >= 2)
        calls: dict[type[tools.Tool], Bools | bool] = {
            tools.TriangulateObservations: True,
            tools.SubmitPositions: True,
            tools.FinishMapping: episodes.frame_count == episodes.rules.max_images,
        }
        return self._turn(calls) | {
            "mark_frames": np.where(fresh[..., None], detector.frames, UNUSED_VIEW),
            "mark_pixels": detector.pixels.copy(),
            "submit": np.where(fresh, Submit.LATEST_TRIANGULATION, Submit.NOTHING),
        }

    def summary(self) -> Any:
        return self._base.output.convert(summarise(self._episodes, self._orbit, self._detector))

    def _read_latest_frames(self, rows: Ints) -> None:
        frame_count = self._episodes.frame_count
        if len(rows):
            instance_ids = to_numpy(privileged_door(self._base).instance_ids(slots=rows))
            self._detector.look(rows, frame_count[rows] - 1, instance_ids)
            self._frames_read[rows] = frame_count[rows]

    def _turn(self, calls: dict[Any, Any]) -> dict[str, Any]:
        """With every argument at zero."""
        count, targets, views = self._detector.frames.shape
        switches = np.zeros((count, len(tools.TOOLS)), bool)
        for tool, called in calls.items():
            switches[:, tools.TOOLS.index(tool.name)] = called
        return ArrayTurn(
            tools=switches,
            position=np.zeros((count, 3)),
            move=np.zeros((count, 3)),
            rotate=np.zeros((count, 2)),
            mark_frames=np.full((count, targets, views), UNUSED_VIEW),
            mark_pixels=np.zeros((count, targets, views, 2)),
            submit=np.zeros((count, targets), np.int64),
            submit_xyz=np.zeros((count, targets, 3)),
        )._asdict()
