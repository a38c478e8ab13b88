"""The sweep's script: look, triangulate, submit."""

from collections.abc import Generator
from typing import Any

import numpy as np

from scout_env.agents import calls
from scout_env.agents.navigation import FreeSpace, Navigator, Pilot, View, is_solid
from scout_env.agents.sweep.planner import PANORAMA_STEP_DEG, Planner
from scout_env.agents.sweep.tracks import Sighting, Track
from scout_env.arrays import Floats, Ints
from scout_env.envs.privileged import Privileged
from scout_env.errors import InputError
from scout_env.marking.masks import Detections, detect
from scout_env.task.camera import intrinsic_matrix
from scout_env.task.rules import MAX_CALLS
from scout_env.task.tools import Call, frame_name
from scout_env.task.triangulation import pixel_rays

_CLOSING_TURNS = 2
_EXPLORING_SHARE = 0.6


class SweepAgent:
    """Marks each target at the centroid of its true mask, so its score is no benchmark result.

    It never reads a box or a depth, and does all else through the ten tools.
    """

    needed_tools = (
        *("set_camera_position", "rotate_camera", "capture_image"),
        *("triangulate_observations", "submit_positions", "finish_mapping"),
    )

    def use_privileged(self, privileged: Privileged) -> None:
        self._instance_ids = privileged.instance_ids

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        if not hasattr(self, "_instance_ids"):
            raise InputError("Call use_privileged(env.unwrapped.privileged) before reset.")
        self._ids = [entity["id"] for entity in info["inventory"]]
        self._intrinsics, self._radius_m = obs["intrinsics"].astype(float), float(obs["radius"][0])
        self._pixel_grid = round(2 * self._intrinsics[0, 2])
        self._tracks = [Track() for _ in self._ids]
        usual_focal_px = intrinsic_matrix(self._pixel_grid).astype(obs["intrinsics"].dtype)[0, 0]
        self._zoom = self._intrinsics[0, 0] / usual_focal_px
        self._planner = Planner(self._tracks, self._radius_m, self._zoom)
        self._space: FreeSpace | None = None
        self._script = self._play()

    def act(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Call]:
        self._obs, self._results = obs, info.get("results", [])
        return next(self._script)

    def _play(self) -> Generator[list[Call]]:
        if self._views_next_turn():
            yield from self._look_around()
        points = yield from self._points()
        yield calls.submit_and_finish(points)

    def _points(self) -> Generator[list[Call], None, dict[str, list[float]]]:
        located = {
            i: track for i, track in zip(self._ids, self._tracks, strict=True) if track.chosen
        }
        points = {}
        if located:
            yield [
                calls.triangulate(target_id, [(seen.frame, seen.pixel) for seen in track.chosen])
                for target_id, track in located.items()
            ]
            points = {met["id"]: met["xyz_m"] for met in self._results if "error" not in met}
        return points

    def _look_around(self) -> Generator[list[Call]]:
        yield [
            calls.call("rotate_camera", yaw_deg=PANORAMA_STEP_DEG, pitch_deg=0.0),
            calls.call("capture_image"),
        ]
        turned_left = self._obs["pose"].astype(float)
        self._pilot = Pilot(turned_left)
        task_to_level = self._pilot.task_to_level
        self._study(frame_name(0), task_to_level)
        while True:
            for result in self._results:
                if "frame" in result:
                    self._study(result["frame"], task_to_level @ _matrix(result["pose"]))
            if self._space is None and is_solid(self._results):
                yield from self._explore(turned_left)
            count = min(self._views_next_turn(), MAX_CALLS // self._pilot.most_calls)
            views = [self._next_view() for _ in range(count)]
            turn = [call for view in views if view for call in self._pilot.photograph(view)]
            if not turn:
                return
            yield turn

    def _explore(self, turned_left: Floats) -> Generator[list[Call]]:
        """Maps the walls, if there are turns for that and images to use the map for."""
        turns = int(_EXPLORING_SHARE * (self._obs["budget"][0] - _CLOSING_TURNS))
        if turns < 1 or not self._views_next_turn():
            return
        navigator = Navigator(turned_left, self._radius_m, self._results)
        for _ in range(turns):
            if not (turn := navigator.explore()):
                break
            yield turn
            navigator.learn(self._results)
        self._pilot, self._space = navigator, navigator.space
        self._planner.keep_to(navigator.space)

    def _views_next_turn(self) -> int:
        """As few as still spends the images, since each frame informs the next view."""
        turns_left, images_left = map(int, self._obs["budget"])
        if turns_left <= _CLOSING_TURNS:
            return 0
        return -(-images_left // (turns_left - _CLOSING_TURNS))

    def _next_view(self) -> View | None:
        return self._planner.next_view()

    def _marks(self, instance_ids: Ints, camera_to_level: Floats) -> Detections:
        return detect(instance_ids, len(self._ids), self._pixel_grid)

    def _study(self, frame: str, camera_to_level: Floats) -> None:
        marks = self._marks(self._instance_ids(frame), camera_to_level)
        rays = pixel_rays(camera_to_level, self._intrinsics, marks.pixels)
        solid_angles = marks.areas / self._intrinsics[0, 0] ** 2
        for target in np.flatnonzero(marks.areas):
            sighting = Sighting(
                frame,
                marks.pixels[target],
                rays.origins[target],
                rays.directions[target],
                solid_angles[target],
                marks.cut_off[target],
            )
            self._tracks[target].add(sighting, self._radius_m)
        self._planner.note_frame(camera_to_level, shown=marks.areas > 0)


def _matrix(pose: dict[str, Any]) -> Floats:
    camera_to_task = np.eye(4)
    camera_to_task[:3, :3], camera_to_task[:3, 3] = pose["camera_to_task_rotation"], pose["xyz_m"]
    return camera_to_task
