"""The Explore task's rule for when a target has been seen well enough to triangulate."""

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.envs.state import SlotArrays

LEAST_IMAGE_SHARE = 0.001
MOST_RANGE_M = 2.0
LEAST_PARALLAX_DEG = 10.0


class Finds:
    """Tracks which targets each episode has sighted and found.

    A frame sights a target that is within 2 m and fills at least 0.1% of the image. The target is
    found when it is sighted from a direction at least 10 degrees from that of its first sighting.
    """

    def __init__(self, arrays: SlotArrays, max_targets: int) -> None:
        self.sighted: Bools = arrays.add("explore.sighted", np.zeros(max_targets, bool))
        self.found: Bools = arrays.add("explore.found", np.zeros(max_targets, bool))
        self._first_rays: Floats = arrays.add("explore.first_rays", np.zeros((max_targets, 3)))

    def look(self, rows: Ints, shares: Floats, to_targets: Floats) -> Ints:
        """Takes in one new frame for each row, and returns how many targets each newly found.

        Args:
            rows: The episodes.
            shares: The fraction of the frame that each target fills, (rows, T).
            to_targets: The vector from the camera to each target's centre in metres, (rows, T, 3).
        """
        range_m = np.linalg.norm(to_targets, axis=-1)
        sights = (shares >= LEAST_IMAGE_SHARE) & (range_m <= MOST_RANGE_M)
        rays = to_targets / np.maximum(range_m, 1e-9)[..., None]
        first_rays = np.where(self.sighted[rows, :, None], self._first_rays[rows], rays)
        wide = (rays * first_rays).sum(axis=-1) <= np.cos(np.radians(LEAST_PARALLAX_DEG))
        new = sights & wide & ~self.found[rows]
        self._first_rays[rows] = first_rays
        self.sighted[rows] |= sights
        self.found[rows] |= new
        counts: Ints = new.sum(axis=1)
        return counts
