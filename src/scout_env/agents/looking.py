"""The loop that `ceiling`, `sweep` and `mapper` share: take views, study them, and submit."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from math import ceil
from typing import Any

import numpy as np

from scout_env.agents import calls
from scout_env.agents.pilots import Navigator, Pilot, is_solid
from scout_env.arrays import Floats, Pixels, to_numpy
from scout_env.mapping.free_space import FreeSpace
from scout_env.mapping.search import PANORAMA_STEP_DEG
from scout_env.mapping.view import View
from scout_env.task.camera import intrinsic_matrix
from scout_env.task.rules import MAX_CALLS
from scout_env.task.tools import Call, frame_name

CLOSING_TURNS = 2  # One to triangulate, and one to submit and finish.
_EXPLORING_SHARE = 0.6


class LookingAgent(ABC):
    """The base of agents that choose views, study each frame, and submit once at the end.

    It handles the budget, the camera's moves and, with a solid camera, the exploring. Subclasses
    work in the *level* frame: the task frame, rotated so that z points straight up.
    """

    action_mode = "calls"
    needed_tools: tuple[str, ...] = (
        *("set_camera_position", "rotate_camera", "capture_image"),
        *("submit_positions", "finish_mapping"),
    )
    _least_views_a_turn = 1
    _first_moves: tuple[Call, ...] = ()
    _captures_first_turn = True
    """The first turn rotates, which reveals the vertical. It may capture that view too."""

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Starts an episode from what the env's `reset` returned."""
        obs = _as_arrays(obs)
        self._ids = [entity["id"] for entity in info["inventory"]]
        self._intrinsics, self._radius_m = obs["intrinsics"].astype(float), float(obs["radius"][0])
        self._pixel_grid = round(2 * self._intrinsics[0, 2])
        usual_focal_px = intrinsic_matrix(self._pixel_grid).astype(obs["intrinsics"].dtype)[0, 0]
        self._zoom = self._intrinsics[0, 0] / usual_focal_px
        self._space: FreeSpace | None = None
        self._task_to_level = np.eye(4)
        self._script = self._play()

    def act(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Call]:
        """Returns the next turn's calls, given what the last `reset` or `step` returned."""
        self._obs, self._results = _as_arrays(obs), info.get("results", [])
        self._frames = info.get("frames", [])
        return next(self._script)

    @abstractmethod
    def _study(self, frame: str, image: Pixels, camera_to_level: Floats) -> None:
        """Takes in one captured frame, with its name and its pose."""

    @abstractmethod
    def _next_views(self, count: int) -> list[View]:
        """Returns up to `count` views, or none to stop looking. `_space` limits a solid camera."""

    @abstractmethod
    def _points(self) -> Generator[list[Call], None, dict[str, list[float]]]:
        """Returns the task-frame points to submit, by target id. It may yield one turn first."""

    def _play(self) -> Generator[list[Call]]:
        if self._views_next_turn():
            yield from self._look_around()
        points = yield from self._points()
        yield calls.submit_and_finish(points)

    def _look_around(self) -> Generator[list[Call]]:
        first_image = self._obs["rgb"]
        turn = [
            *self._first_moves,
            calls.call("rotate_camera", yaw_deg=PANORAMA_STEP_DEG, pitch_deg=0.0),
        ]
        if self._captures_first_turn:
            turn.append(calls.call("capture_image"))
        yield turn
        turned_left = self._obs["pose"].astype(float)
        self._pilot = Pilot(turned_left)
        task_to_level = self._task_to_level = self._pilot.task_to_level
        self._study(frame_name(0), first_image, task_to_level)
        while True:
            poses = calls.captured_poses(self._results)
            for frame in self._frames:
                pose = task_to_level @ poses[frame["name"]]
                self._study(frame["name"], to_numpy(frame["image"]), pose)
            if self._space is None and is_solid(self._results):
                yield from self._explore(turned_left)
            count = min(self._views_next_turn(), MAX_CALLS // self._pilot.most_calls)
            views = self._next_views(count)[:count] if count else []
            if not views:
                return
            yield [call for view in views for call in self._pilot.photograph(view)]

    def _explore(self, turned_left: Floats) -> Generator[list[Call]]:
        """Maps the walls, if enough turns and images are left for a map to be useful."""
        turns = int(_EXPLORING_SHARE * (self._obs["budget"][0] - CLOSING_TURNS))
        if turns < 1 or not self._views_next_turn():
            return
        navigator = Navigator(turned_left, self._radius_m, self._results)
        for _ in range(turns):
            if not (turn := navigator.explore()):
                break
            yield turn
            navigator.learn(self._results)
        self._pilot, self._space = navigator, navigator.space

    def _views_next_turn(self) -> int:
        """Spreads the images over all the turns, since each frame informs the next view."""
        turns_left, images_left = map(int, self._obs["budget"])
        if turns_left <= CLOSING_TURNS:
            return 0
        least = min(self._least_views_a_turn, 1 + images_left // 8, images_left)
        return max(ceil(images_left / (turns_left - CLOSING_TURNS)), least)


def _as_arrays(obs: dict[str, Any]) -> dict[str, Any]:
    """Converts the entries that the loop reads, which may be tensors, to NumPy arrays."""
    return {key: to_numpy(obs[key]) for key in ("rgb", "pose", "intrinsics", "radius", "budget")}
