"""The point with the least summed squared distance to some rays, for many points at once.

Inside `triangulate` the coordinate axis comes first and the batch last, so every NumPy call
runs over long contiguous rows. With closed forms for 3x3 systems, that is quicker than LAPACK.
"""

from typing import NamedTuple

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task import symmetric3
from scout_env.task.faults import Fault, first_fault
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


@np.errstate(all="ignore")  # Degenerate rows give NaN on the way, and a fault in the end.
def triangulate(rays: Rays, used: Bools) -> Triangulation:
    """Meets `rays` (points, views, 3), of which only those in `used` (points, views) count."""
    used = np.ascontiguousarray(used.T)
    origins, directions = (np.ascontiguousarray(np.where(used, part.T, 0.0)) for part in rays)
    view_count = used.sum(axis=0)

    # The normal equations: the sum over rays of (I - d d^T) (point - origin) is zero.
    normal = np.eye(3)[..., None] * view_count - np.einsum("ivn,jvn->ijn", directions, directions)
    right_side = (origins - directions * _dot(directions, origins)).sum(axis=1)
    points = symmetric3.solve(normal, right_side)

    to_point = points[:, None] - origins
    along = _dot(to_point, directions)
    across = to_point - directions * along
    squared_distances = np.where(used, _dot(across, across), 0.0)
    baseline_m, parallax_deg = _widest_pairs(origins, directions, used)
    least, greatest = symmetric3.extreme_eigenvalues(normal)

    faults = first_fault(
        {
            Fault.SHORT_BASELINE: baseline_m < MIN_BASELINE_M - _BASELINE_SLACK_M,
            Fault.PARALLEL_RAYS: ~(greatest <= MAX_CONDITION_NUMBER * least),
            Fault.BEHIND_CAMERA: np.any(used & (along <= 0), axis=0),
        }
    )
    rms_m = np.sqrt(squared_distances.sum(axis=0) / view_count)
    return Triangulation(points.T, np.sqrt(squared_distances).T, rms_m, parallax_deg, faults)


def _widest_pairs(origins: Floats, directions: Floats, used: Bools) -> tuple[Floats, Floats]:
    """The greatest distance between two cameras, and the widest angle between two rays."""
    squared_baseline, cosine = np.zeros(used.shape[1]), np.ones(used.shape[1])
    for gap in range(1, len(used)):
        both = used[gap:] & used[:-gap]
        apart = origins[:, gap:] - origins[:, :-gap]
        cosines = _dot(directions[:, gap:], directions[:, :-gap])
        squared_baseline = np.maximum(squared_baseline, (_dot(apart, apart) * both).max(axis=0))
        cosine = np.minimum(cosine, np.where(both, cosines, 1.0).min(axis=0))
    return np.sqrt(squared_baseline), np.degrees(np.arccos(np.maximum(cosine, -1.0)))


def _dot(a: Floats, b: Floats) -> Floats:
    product: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product
