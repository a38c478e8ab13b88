"""The ceiling agent: it marks true masks, chooses views, and submits a point for each target."""

import zlib
from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import Any, Literal

import numpy as np

from scout_env.agents import calls
from scout_env.agents.ceiling.closeups import best_close_up
from scout_env.agents.ceiling.extent import Extent, tangents_in
from scout_env.agents.ceiling.tracks import Sighting, Track, TrackPlanner
from scout_env.agents.looking import LookingAgent
from scout_env.agents.protocol import episode_rng
from scout_env.arrays import Floats, Pixels
from scout_env.envs.marking import detect
from scout_env.envs.privileged import Privileged
from scout_env.errors import InputError
from scout_env.mapping.view import View
from scout_env.task.camera import transform
from scout_env.task.parsing import quote
from scout_env.task.tools import Call
from scout_env.task.triangulation import pixel_rays


class CeilingAgent(LookingAgent):
    """A privileged agent that shows how high the tools can score with perfect perception.

    It reads the instance masks of its own frames, and no box or depth. Its scores are not
    benchmark results.

    Args:
        pixel_noise: The standard deviation of a random shift of each mask, in image pixels.
        point: With `"surface"` it submits what the tool triangulates from the masks' centroids.
            With `"center"` it fits a box to the masks' outlines, and submits the box's centre.
        shuffle_ids: Whether to shuffle the ids within each group of look-alikes. An agent that
            sees only pixels has to guess those ids.

    Raises:
        InputError: If an argument has the wrong type or value.
    """

    needed_tools = (*LookingAgent.needed_tools, "triangulate_observations")

    def __init__(
        self,
        pixel_noise: float = 0.0,
        point: Literal["center", "surface"] = "center",
        shuffle_ids: bool = False,
    ) -> None:
        if not isinstance(pixel_noise, int | float) or not 0 <= pixel_noise < np.inf:
            raise InputError(f"pixel_noise must be 0 or more pixels, not {quote(pixel_noise)}.")
        if point not in ("center", "surface"):
            raise InputError(f'point must be "center" or "surface", not {point!r}.')
        if not isinstance(shuffle_ids, bool):
            raise InputError(f"shuffle_ids must be true or false, not {quote(shuffle_ids)}.")
        self.settings = {"pixel_noise": float(pixel_noise), "point": point}
        if shuffle_ids:
            self.settings["shuffle_ids"] = True
        self._shuffles_ids = shuffle_ids
        self._pixel_noise, self._fits_boxes = pixel_noise, point == "center"

    def use_privileged(self, privileged: Privileged) -> None:
        """Gives the agent access to the instance masks. Call it before `reset`."""
        self._instance_ids = privileged.instance_ids

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Starts an episode from what the env's `reset` returned."""
        if not hasattr(self, "_instance_ids"):
            raise InputError("Call use_privileged(env.unwrapped.privileged) before reset.")
        super().reset(obs, info)
        # The name only seeds the noise and the shuffle, so that they differ between scenes.
        name = info["scene"] if self._pixel_noise or self._shuffles_ids else ""
        self._noise_rng = episode_rng(info, zlib.crc32(name.encode()))
        if self._shuffles_ids:
            # A separate generator keeps the noise, and so the views, the same as without a shuffle.
            self._ids = _shuffled_ids(info["inventory"], self._noise_rng.spawn(1)[0])
        self._tracks = [Track() for _ in self._ids]
        self._planner = TrackPlanner(self._tracks, self._radius_m, self._zoom, episode_rng(info))
        self._grid_per_pixel = self._pixel_grid / len(obs["rgb"])
        radians_per_pixel = self._grid_per_pixel / self._intrinsics[0, 0]
        self._extents = [Extent(radians_per_pixel, self._pixel_noise) for _ in self._ids]
        self._stale: set[int] = set()  # The targets that have been seen since their last fit.
        self._close_up_rng, self._views_taken = episode_rng(info), 0
        self._image_budget = int(obs["budget"][1])

    def _study(self, frame: str, image: Pixels, camera_to_level: Floats) -> None:
        instance_ids = self._instance_ids(frame)
        centroids, areas, cut_off = detect(instance_ids, len(self._ids), self._pixel_grid)
        noise_px = self._pixel_noise * self._grid_per_pixel
        shifts = self._noise_rng.normal(0, noise_px, centroids.shape)
        if self._fits_boxes:
            seen = tangents_in(instance_ids, camera_to_level, self._intrinsics, shifts)
            for target, tangents in seen.items():
                self._extents[target].seen.append(tangents)
            self._stale |= seen.keys()
        pixels = (centroids + shifts).clip(0, np.nextafter(self._pixel_grid, 0))
        origins, directions = pixel_rays(camera_to_level, self._intrinsics, pixels)
        angles = areas / self._intrinsics[0, 0] ** 2
        for n in np.flatnonzero(areas):
            sighting = Sighting(frame, pixels[n], origins[n], directions[n], angles[n], cut_off[n])
            self._tracks[n].add(sighting, self._radius_m)
        self._planner.note_frame(camera_to_level, shown=areas > 0)

    def _next_views(self, count: int) -> list[View]:
        self._planner.search.keep_to(self._space)
        choose = self._search_or_close_up if self._fits_boxes else self._planner.next_view
        return list(filter(None, (choose() for _ in range(count))))

    def _search_or_close_up(self) -> View | None:
        """Searches at first and while targets are missing, and otherwise takes a close-up."""
        self._views_taken += 1
        lost = any(not track.chosen for track in self._tracks)
        spent = self._views_taken / self._image_budget
        searching = self._views_taken < 10 or (
            lost and (spent < 0.25 or self._views_taken % 3 == 0)
        )
        if searching and (view := self._planner.next_view()):
            return view
        located = self._refit(rounds=6)
        if not located:
            return self._planner.next_view()
        return best_close_up(list(located.values()), self._planner.search, self._close_up_rng)

    def _points(self) -> Generator[list[Call], None, dict[str, list[float]]]:
        turn = [
            calls.triangulate(target_id, [(seen.frame, seen.pixel) for seen in track.chosen])
            for target_id, track in zip(self._ids, self._tracks, strict=True)
            if track.chosen
        ]
        if not turn:
            return {}
        yield turn
        points = {each["id"]: each["xyz_m"] for each in self._results if "error" not in each}
        if self._fits_boxes:
            self._stale = set(range(len(self._ids)))
            for target, extent in self._refit(rounds=10).items():
                centre = transform(self._task_to_level.T, extent.centre)
                if np.linalg.norm(centre) < self._radius_m + 0.4:
                    points[self._ids[target]] = centre.tolist()
        return points

    def _refit(self, rounds: int) -> dict[int, Extent]:
        """Fits the stale boxes again, and returns the box of each triangulated target."""
        located = {n: self._extents[n] for n, track in enumerate(self._tracks) if track.chosen}
        for target in self._stale & located.keys():
            located[target].fit(self._tracks[target].point, self._tracks[target].width_m, rounds)
        self._stale -= located.keys()
        return located


def _shuffled_ids(inventory: Sequence[dict[str, str]], rng: np.random.Generator) -> list[str]:
    """Returns the inventory's ids, shuffled within each group."""
    groups = defaultdict(list)
    for entity in inventory:
        groups[entity["group"]].append(entity["id"])
    for ids in groups.values():
        rng.shuffle(ids)
    return [groups[entity["group"]].pop() for entity in inventory]
