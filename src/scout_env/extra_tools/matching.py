"""A tool that matches a pixel across frames, by sweeping a small plane along the pixel's ray."""

from typing import Any

import numpy as np
from scipy.ndimage import map_coordinates

from scout_env.arrays import Floats, Pixels
from scout_env.envs.extra.context import ToolContext
from scout_env.task.camera import project
from scout_env.task.parsing import ToolError
from scout_env.task.rules import MIN_BASELINE_M

_OFFSETS_PX = np.mgrid[-5:6, -5:6].reshape(2, -1).T * 2.0  # A patch of 11 by 11 samples.
_WEIGHTS = np.exp(-(_OFFSETS_PX**2).sum(axis=1) / (2 * 6**2))  # A Gaussian of 6 px.
_DEPTHS_M = np.geomspace(0.15, 25, 20_000)
_LEAST_CONTRAST = 3.0  # In levels of 255.
_MOST_COST = 0.55  # A cost is the difference between two patches, over the first one's contrast.
_RIVAL_PX, _LEAST_LEAD = 6, 1.4  # Any place this far from the best must cost this many times more.


def match_pixel(
    context: ToolContext, frame: str, pixel_xy: tuple[float, float], other_frame: str
) -> dict[str, Any] | str:
    """Finds where a pixel of one frame appears in another frame, or says that it cannot.

    It matches the surface at that pixel, which lies in front of an object's centre. It works best
    at corners and patterns, and between similar views.

    Args:
        frame: The frame that you mark.
        pixel_xy: Your mark.
        other_frame: The frame to search, which was taken from another position.
    """
    image, other_image = context.image(frame), context.image(other_frame)
    pose, other_pose, intrinsics = (
        context.pose(frame),
        context.pose(other_frame),
        context.intrinsics,
    )
    if not all(0 <= value < len(image) for value in pixel_xy):
        raise ToolError("pixel_xy is outside the image.")
    if np.linalg.norm(pose[:3, 3] - other_pose[:3, 3]) < MIN_BASELINE_M:
        raise ToolError("These frames were taken from one position. Choose two that were not.")
    patch = _colours(image, pixel_xy + _OFFSETS_PX)
    contrast = _rms(patch - np.average(patch, 0, _WEIGHTS))
    if contrast < _LEAST_CONTRAST:
        return "No match: the image is too plain there. Mark a corner or a pattern."

    # Each ray has a depth of 1, and the middle one goes through the mark.
    left_up = (intrinsics[:2, 2] - (pixel_xy + _OFFSETS_PX)) / intrinsics[0, 0]
    rays = np.insert(left_up, 0, 1, axis=1) @ pose[:3, :3].T
    ray = rays[len(rays) // 2]
    line, depths = project(other_pose, intrinsics, pose[:3, 3] + _DEPTHS_M[:, None] * ray)
    (seen,) = np.nonzero((depths > 0.1) & ((line >= 0) & (line < len(image))).all(axis=1))
    if not len(seen):
        return "No match: the other frame shows no part of that pixel's ray."
    along_px = np.linalg.norm(line[seen] - line[seen[0]], axis=1)
    tried = seen[np.unique(along_px.round(), return_index=True)[1]]  # One for each pixel.

    costs = np.full(len(tried), np.inf)
    for normal in ray, *context.task_to_level[:3, :3]:  # Surfaces are mostly level or upright.
        if abs(normal @ ray) > 0.2:
            on_plane = rays * ((ray @ normal) / (rays @ normal))[:, None]
            points = pose[:3, 3] + _DEPTHS_M[tried, None, None] * on_plane
            misses = _colours(other_image, project(other_pose, intrinsics, points)[0]) - patch
            costs = np.minimum(costs, _rms(misses) / contrast)
    best = line[tried[costs.argmin()]]
    rivals = costs[np.linalg.norm(line[tried] - best, axis=1) > _RIVAL_PX]
    if costs.min() > _MOST_COST:
        return "No match: nothing there looks like it. It may be hidden, or out of view."
    if rivals.min(initial=np.inf) < _LEAST_LEAD * costs.min():
        return "No match: several places look alike. Mark a corner or a pattern."
    return {"frame": other_frame, "pixel_xy": (np.floor(10 * best) / 10).tolist()}


def _colours(image: Pixels, pixels: Floats) -> Floats:
    """Interpolates an image at pixels, (..., 2), whose centres lie at halves."""
    at = pixels[..., 1] - 0.5, pixels[..., 0] - 0.5
    planes = image.transpose(2, 0, 1)
    return np.stack([map_coordinates(p, at, float, order=1, mode="nearest") for p in planes], -1)


def _rms(differences: Floats) -> Floats:
    """Returns the weighted root mean square of patches' colours, (..., pixels, 3)."""
    return np.asarray(np.sqrt(np.average((differences**2).mean(axis=-1), -1, _WEIGHTS)))
