"""The sweep, with noise on its marks, and with a better point to submit."""

import zlib
from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import Any, Literal

import numpy as np

from scout_env.agents.ceiling.closeups import Closeups
from scout_env.agents.ceiling.extent import Extent
from scout_env.agents.navigation import View
from scout_env.agents.seeding import episode_rng
from scout_env.agents.sweep import SweepAgent
from scout_env.arrays import Floats, Ints
from scout_env.envs.marking.masks import Detections
from scout_env.envs.marking.tangents import tangents_in
from scout_env.errors import InputError
from scout_env.task.camera import transform
from scout_env.task.parsing import quote
from scout_env.task.tools import Call


class CeilingAgent(SweepAgent):
    """It reads the instance masks of its own frames, so its score is no benchmark result.

    `pixel_noise` shifts each mask of each frame at random, by that deviation in image pixels.
    With `point="surface"` it submits what the tool triangulates from the masks' centroids. With
    `"center"` it fits each target's box to the masks' outlines, and submits that box's centre.
    With `shuffle_ids` it does not know which look-alike has which id, as no image tells that.
    """

    def __init__(
        self,
        pixel_noise: float = 0.0,
        point: Literal["center", "surface"] = "center",
        shuffle_ids: bool = False,
    ) -> None:
        if not isinstance(pixel_noise, int | float) or not 0 <= pixel_noise < np.inf:
            raise InputError(f"pixel_noise must be 0 or more pixels, not {quote(pixel_noise)}.")
        if point not in ("center", "surface"):
            raise InputError(f'point is "center" or "surface", not {point!r}.')
        if not isinstance(shuffle_ids, bool):
            raise InputError(f"shuffle_ids is true or false, not {quote(shuffle_ids)}.")
        self.settings = {"pixel_noise": float(pixel_noise), "point": point}
        if shuffle_ids:
            self.settings["shuffle_ids"] = True
        self._shuffles_ids = shuffle_ids
        self._pixel_noise, self._fits_boxes = pixel_noise, point == "center"

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        super().reset(obs, info)
        # The name only seeds the noise and the shuffle, so that they differ between scenes.
        name = info["scene"] if self._pixel_noise or self._shuffles_ids else ""
        self._rng = episode_rng(info, zlib.crc32(name.encode()))
        if self._shuffles_ids:
            # A generator of its own leaves the noise, and so the views, as they are without it.
            self._ids = _shuffled_ids(info["inventory"], self._rng.spawn(1)[0])
        self._grid_per_pixel = self._pixel_grid / len(obs["rgb"])
        radians_per_pixel = self._grid_per_pixel / self._intrinsics[0, 0]
        self._extents = [Extent(radians_per_pixel, self._pixel_noise) for _ in self._ids]
        self._stale: set[int] = set()
        self._closeups, self._views_taken = Closeups(self._zoom, episode_rng(info)), 0
        self._image_budget = int(obs["budget"][1])

    def _marks(self, instance_ids: Ints, camera_to_level: Floats) -> Detections:
        marks = super()._marks(instance_ids, camera_to_level)
        shifts = self._rng.normal(0, self._pixel_noise * self._grid_per_pixel, marks.pixels.shape)
        if self._fits_boxes:
            seen = tangents_in(instance_ids, camera_to_level, self._intrinsics, shifts)
            for target, tangents in seen.items():
                self._extents[target].seen.append(tangents)
            self._stale |= seen.keys()
            self._closeups.note_frame(camera_to_level)
        inside = (marks.pixels + shifts).clip(0, np.nextafter(self._pixel_grid, 0))
        return marks._replace(pixels=inside)

    def _next_view(self) -> View | None:
        self._views_taken += 1
        if not self._fits_boxes:
            return super()._next_view()
        lost = sum(not track.chosen for track in self._tracks)
        spent = self._views_taken / self._image_budget
        searching = self._views_taken < 10 or (
            lost and (spent < 0.25 or self._views_taken % 3 == 0)
        )
        if searching and (view := super()._next_view()):
            return view
        located = self._refit(rounds=6)
        if not located:
            return super()._next_view()
        return self._closeups.next_view(list(located.values()), self._space)

    def _points(self) -> Generator[list[Call], None, dict[str, list[float]]]:
        points = yield from super()._points()
        if self._fits_boxes:
            self._stale = set(range(len(self._ids)))
            for target, extent in self._refit(rounds=10).items():
                centre = transform(self._task_to_level.T, extent.centre)
                if np.linalg.norm(centre) < self._radius_m + 0.4:
                    points[self._ids[target]] = centre.tolist()
        return points

    def _refit(self, rounds: int) -> dict[int, Extent]:
        """The extents of the targets that have been triangulated."""
        located = {n: self._extents[n] for n, track in enumerate(self._tracks) if track.chosen}
        for target in self._stale & located.keys():
            located[target].fit(self._tracks[target].point, self._tracks[target].width_m, rounds)
        self._stale -= located.keys()
        return located


def _shuffled_ids(inventory: Sequence[dict[str, str]], rng: np.random.Generator) -> list[str]:
    """For each target, an id of its group. Each id is used once."""
    groups = defaultdict(list)
    for entity in inventory:
        groups[entity["group"]].append(entity["id"])
    for ids in groups.values():
        rng.shuffle(ids)
    return [groups[entity["group"]].pop() for entity in inventory]
