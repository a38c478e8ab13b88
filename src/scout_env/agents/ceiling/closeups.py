"""Chooses the close-up views that improve the targets' fitted boxes."""

import numpy as np
from scipy.spatial.distance import cdist

from scout_env.agents.ceiling.extent import OUTWARDS, SIDES, Extent
from scout_env.arrays import Floats
from scout_env.mapping.search import HALF_WIDTH, Search
from scout_env.mapping.view import View
from scout_env.task.camera import camera_pose

_CANDIDATES = 300
_STEEPEST_DEG = 84.0


def best_close_up(extents: list[Extent], search: Search, rng: np.random.Generator) -> View:
    """Returns the view with the greatest expected gain in IoU, among many random ones.

    Args:
        extents: The fitted boxes of the targets that have been located.
        search: Gives the zoom, the earlier poses and a solid camera's space.
        rng: The source of the random views.
    """
    centres = np.array([each.centre for each in extents])
    axes, sizes_m = map(np.array, zip(*map(_oriented_box, extents), strict=True))
    covariances = np.array([each.covariance for each in extents])
    variances = np.einsum("tai,tij,taj->ta", axes, covariances, axes)
    losses = _iou_lost(variances, sizes_m)

    radii_m = np.linalg.norm(sizes_m, axis=1) / 2
    aims = rng.choice(len(extents), _CANDIDATES, p=losses / losses.sum())
    yaw_deg = rng.uniform(-180, 180, _CANDIDATES)
    pitch_deg = rng.choice([0, 0, 0, -10, -30, -60, -_STEEPEST_DEG], _CANDIDATES).astype(float)
    poses = camera_pose(np.zeros(3), yaw_deg, pitch_deg)
    framing_m = np.maximum(2.3 * max(search.zoom, 0.6) * radii_m[aims], 0.3)
    distance_m = framing_m * rng.uniform(1, 2, _CANDIDATES) ** 2
    poses[:, :3, 3] = centres[aims] - poses[:, :3, 0] * distance_m[:, None]
    candidates = list(map(View, poses[:, :3, 3], yaw_deg.tolist(), pitch_deg.tolist()))
    if search.space:
        candidates, poses = search.aim(centres[aims], poses[:, :3, 3], _STEEPEST_DEG)

    towards = centres - poses[:, None, :3, 3]  # (views, targets, 3)
    range_m = np.linalg.norm(towards, axis=-1)
    local = towards @ poses[:, :3, :3]
    half_width_m = HALF_WIDTH / search.zoom * local[..., 0]
    framed = abs(local[..., 1:]).max(-1) + 0.9 * radii_m < half_width_m
    # A view measures the axes perpendicular to it. For others, the corners' shape adds error.
    lean = abs(towards.swapaxes(0, 1) @ axes.mT).swapaxes(0, 1) / range_m[..., None]
    pixel_m = extents[0].radians_per_pixel * range_m * np.hypot(0.3, extents[0].pixel_noise)
    error_m = np.hypot(pixel_m[..., None], 0.05 * lean * sizes_m.min(axis=1, keepdims=True))
    error_m = np.hypot(error_m, 0.04 * lean * sizes_m) / np.sqrt(np.maximum(1 - lean**2, 1e-3))
    gains = losses - _iou_lost(1 / (1 / variances + 1 / error_m**2), sizes_m)

    views, targets = np.nonzero(framed)
    clear = _unblocked(poses[views, :3, 3], centres[targets], centres, axes, sizes_m)
    clear *= np.exp(-range_m[framed] / 4)  # Unknown things may be in the way too.
    if search.space:
        clear *= search.space.in_sight(poses[views, :3, 3], centres[targets])
    # A view near an earlier one would be occluded alike, or would add nothing new.
    novelty_m = cdist(poses[:, :3, 3], np.array(search.poses)[:, :3, 3]).min(axis=1)
    clear *= np.minimum(2 * novelty_m[views] / range_m[framed], 1) ** 2
    return candidates[np.bincount(views, gains[framed] * clear, _CANDIDATES).argmax()]


def _oriented_box(extent: Extent) -> tuple[Floats, Floats]:
    """Returns a box's axes (3, 3) and its sizes along them, the narrowest horizontal first."""
    narrow = int(extent.widths_m.argmin())
    sides = [narrow, (narrow + SIDES // 4) % SIDES]
    axes = np.vstack([OUTWARDS[sides], [0, 0, 1]])
    return axes, np.append(extent.widths_m[sides], extent.height_m)


def _iou_lost(variances: Floats, sizes_m: Floats) -> Floats:
    lost: Floats = 1 - 1 / (1 + 2 * (np.sqrt(variances) / sizes_m).sum(axis=-1))
    return lost


def _unblocked(
    cameras: Floats, aims: Floats, centres: Floats, axes: Floats, sizes_m: Floats
) -> Floats:
    """Returns the probability that each line of sight is clear. Each box on it lowers that."""
    enters, leaves = np.full((2, len(aims), len(centres)), [[[-np.inf]], [[np.inf]]], np.float32)
    for axis, half_m in zip(axes.swapaxes(0, 1), sizes_m.T / 2, strict=True):
        step = (aims - cameras) @ axis.T + 1e-12
        middle, half = ((axis * centres).sum(axis=1) - cameras @ axis.T) / step, half_m / abs(step)
        enters, leaves = np.maximum(enters, middle - half), np.minimum(leaves, middle + half)
    crossed = (enters < leaves) & (leaves > 0) & (leaves < 1)
    probabilities: Floats = 0.3 ** crossed.sum(axis=-1)
    return probabilities
