"""The point with the least summed squared distance to some rays, for many points at once."""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task.faults import Fault, first_true
from scout_env.task.least_squares import longest_baselines, meet_rays
from scout_env.task.rules import MAX_CONDITION_NUMBER, MIN_BASELINE_M

# A move of exactly 5 cm must count, whichever way its coordinates were rounded.
_BASELINE_SLACK_M = 1e-9


class Rays(NamedTuple):
    origins: Floats
    directions: Floats


class Triangulation(NamedTuple):
    """One row a point. Where `faults` is not `Fault.NONE`, the numbers mean nothing."""

    points: Floats
    ray_distances_m: Floats
    """(points, views); 0 for a view that is not used."""
    rms_m: Floats
    parallax_deg: Floats
    faults: Ints


def pixel_rays(camera_to_task: Floats, intrinsics: Floats, pixels: Floats) -> Rays:
    """Rays through `pixels` (..., 2), in the task frame, with unit directions."""
    left = (intrinsics[0, 2] - pixels[..., 0]) / intrinsics[0, 0]
    up = (intrinsics[1, 2] - pixels[..., 1]) / intrinsics[1, 1]
    forward = 1 / np.sqrt(1 + left**2 + up**2)
    in_camera = np.stack([forward, left * forward, up * forward], axis=-1)
    directions = np.einsum("...ij,...j->...i", camera_to_task[..., :3, :3], in_camera)
    return Rays(np.broadcast_to(camera_to_task[..., :3, 3], directions.shape), directions)


def has_baseline(origins: Floats, used: Bools) -> Bools:
    """Whether the `used` cameras (points, views, 3) lie far enough apart to give a depth."""
    return longest_baselines(origins, used) >= MIN_BASELINE_M - _BASELINE_SLACK_M


def triangulate(rays: Rays, used: Bools) -> Triangulation:
    """Meets `rays` (points, views, 3), of which only those in `used` (points, views) count."""
    origins, directions = (np.require(part, np.float64, ["C", "W"]) for part in rays)
    used = np.require(used, bool, ["C", "W"])
    points, distances_m, fit = meet_rays(origins, directions, used)
    rms_m, least_cosine, condition_number, least_depth_m = fit
    faults = first_true(
        {
            Fault.SHORT_BASELINE: ~has_baseline(origins, used),
            Fault.PARALLEL_RAYS: ~(condition_number <= MAX_CONDITION_NUMBER),
            Fault.BEHIND_CAMERA: least_depth_m <= 0,
        }
    )
    parallax_deg = np.degrees(np.arccos(np.maximum(least_cosine, -1)))
    return Triangulation(points, distances_m, rms_m, parallax_deg, faults)
