"""Chooses the view that should add most IoU, the best of many random ones."""

import numpy as np

from scout_env.agents.ceiling.extent import Extent
from scout_env.agents.navigation import FreeSpace, View
from scout_env.agents.search import HALF_WIDTH
from scout_env.arrays import Floats
from scout_env.envs.marking.tangents import OUTWARDS, SIDES
from scout_env.task.camera import camera_pose, heading_deg

_CANDIDATES = 300
_STEEPEST_DEG = 84.0


class Closeups:
    """`zoom` is the focal length over the benchmark's."""

    def __init__(self, zoom: float, rng: np.random.Generator) -> None:
        self._zoom, self._rng = zoom, rng
        self._cameras: list[Floats] = []

    def note_frame(self, camera_to_level: Floats) -> None:
        self._cameras.append(camera_to_level[:3, 3])

    def next_view(self, extents: list[Extent], space: FreeSpace | None) -> View:
        """A solid camera has a `space`, and keeps to it."""
        centres = np.array([each.centre for each in extents])
        axes, sizes_m = map(np.array, zip(*map(_oriented_box, extents), strict=True))
        covariances = np.array([each.covariance for each in extents])
        variances = np.einsum("tai,tij,taj->ta", axes, covariances, axes)
        losses = _iou_lost(variances, sizes_m)

        rng, radii_m = self._rng, np.linalg.norm(sizes_m, axis=1) / 2
        aims = rng.choice(len(extents), _CANDIDATES, p=losses / losses.sum())
        yaw_deg: Floats = rng.uniform(-180, 180, _CANDIDATES)
        pitch_deg = rng.choice([0, 0, 0, -10, -30, -60, -_STEEPEST_DEG], _CANDIDATES).astype(float)
        poses = camera_pose(np.zeros(3), yaw_deg, pitch_deg)
        framing_m = np.maximum(2.3 * max(self._zoom, 0.6) * radii_m[aims], 0.3)
        distance_m = framing_m * rng.uniform(1, 2, _CANDIDATES) ** 2
        poses[:, :3, 3] = centres[aims] - poses[:, :3, 0] * distance_m[:, None]
        if space:
            positions = space.vantage(poses[:, :3, 3], centres[aims])
            yaw_deg, pitch_deg = heading_deg(centres[aims] - positions)
            pitch_deg = pitch_deg.clip(-_STEEPEST_DEG, _STEEPEST_DEG)
            poses = camera_pose(positions, yaw_deg, pitch_deg)

        towards = centres - poses[:, None, :3, 3]  # (views, targets, 3)
        range_m = np.linalg.norm(towards, axis=-1)
        local = towards @ poses[:, :3, :3]
        half_width_m = HALF_WIDTH / self._zoom * local[..., 0]
        framed = abs(local[..., 1:]).max(-1) + 0.9 * radii_m < half_width_m
        # A plane fixes an axis if it is square to it. If it leans, the corner's shape adds doubt.
        lean = abs(towards.swapaxes(0, 1) @ axes.mT).swapaxes(0, 1) / range_m[..., None]
        pixel_m = extents[0].radians_per_pixel * range_m * np.hypot(0.3, extents[0].pixel_noise)
        error_m = np.hypot(pixel_m[..., None], 0.05 * lean * sizes_m.min(axis=1, keepdims=True))
        error_m = np.hypot(error_m, 0.04 * lean * sizes_m) / np.sqrt(np.maximum(1 - lean**2, 1e-3))
        gains = losses - _iou_lost(1 / (1 / variances + 1 / error_m**2), sizes_m)

        views, targets = np.nonzero(framed)
        clear = _unblocked(poses[views, :3, 3], centres[targets], centres, axes, sizes_m)
        clear *= np.exp(-range_m[framed] / 4)  # It knows not all that is in the way.
        if space:
            clear *= space.in_sight(poses[views, :3, 3], centres[targets])
        clear *= np.minimum(2 * self._novelty(poses[:, :3, 3])[views] / range_m[framed], 1) ** 2
        best = np.bincount(views, gains[framed] * clear, _CANDIDATES).argmax()
        return View(poses[best, :3, 3], float(yaw_deg[best]), float(pitch_deg[best]))

    def _novelty(self, cameras: Floats) -> Floats:
        """Metres to the nearest earlier view, which was blocked alike or has told the same."""
        apart_m = np.linalg.norm(cameras[:, None] - np.array(self._cameras), axis=-1)
        nearest_m: Floats = apart_m.min(axis=1)
        return nearest_m


def _oriented_box(extent: Extent) -> tuple[Floats, Floats]:
    """Its axes (3, 3) and its sizes along them, the narrowest level one first."""
    narrow = int(extent.widths_m.argmin())
    sides = [narrow, (narrow + SIDES // 4) % SIDES]
    return np.vstack([OUTWARDS[sides], [0, 0, 1]]), np.append(
        extent.widths_m[sides], extent.height_m
    )


def _iou_lost(variances: Floats, sizes_m: Floats) -> Floats:
    lost: Floats = 1 - 1 / (1 + 2 * (np.sqrt(variances) / sizes_m).sum(axis=-1))
    return lost


def _unblocked(
    cameras: Floats, aims: Floats, centres: Floats, axes: Floats, sizes_m: Floats
) -> Floats:
    """For each line of sight, a chance that falls with each box that it passes through."""
    enters, leaves = np.full((2, len(aims), len(centres)), [[[-np.inf]], [[np.inf]]], np.float32)
    for axis, half_m in zip(axes.swapaxes(0, 1), sizes_m.T / 2, strict=True):
        step = (aims - cameras) @ axis.T + 1e-12
        middle, half = ((axis * centres).sum(axis=1) - cameras @ axis.T) / step, half_m / abs(step)
        enters, leaves = np.maximum(enters, middle - half), np.minimum(leaves, middle + half)
    crossed = (enters < leaves) & (leaves > 0) & (leaves < 1)
    chance: Floats = 0.3 ** crossed.sum(axis=-1)
    return chance
