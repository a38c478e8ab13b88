"""The sweep's script: look, triangulate, submit."""

from collections.abc import Generator
from typing import Any

import numpy as np

from scout_env.agents import calls
from scout_env.agents.looking import LookingAgent
from scout_env.agents.navigation import View
from scout_env.agents.seeding import episode_rng
from scout_env.agents.sweep.planner import Planner
from scout_env.agents.sweep.tracks import Sighting, Track
from scout_env.arrays import Floats, Ints, Pixels
from scout_env.envs.marking.masks import Detections, detect
from scout_env.envs.privileged import Privileged
from scout_env.errors import InputError
from scout_env.task.tools import Call
from scout_env.task.triangulation import pixel_rays


class SweepAgent(LookingAgent):
    """Marks each target at the centroid of its true mask, so its score is no benchmark result.

    It never reads a box or a depth, and does all else through the ten tools.
    """

    needed_tools = (*LookingAgent.needed_tools, "triangulate_observations")

    def use_privileged(self, privileged: Privileged) -> None:
        self._instance_ids = privileged.instance_ids

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        if not hasattr(self, "_instance_ids"):
            raise InputError("Call use_privileged(env.unwrapped.privileged) before reset.")
        super().reset(obs, info)
        self._tracks = [Track() for _ in self._ids]
        self._planner = Planner(self._tracks, self._radius_m, self._zoom, episode_rng(info))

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

    def _next_views(self, count: int) -> list[View]:
        self._planner.search.keep_to(self._space)
        return list(filter(None, (self._next_view() for _ in range(count))))

    def _next_view(self) -> View | None:
        return self._planner.next_view()

    def _marks(self, instance_ids: Ints, camera_to_level: Floats) -> Detections:
        return detect(instance_ids, len(self._ids), self._pixel_grid)

    def _study(self, frame: str, image: Pixels, camera_to_level: Floats) -> None:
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
