"""Describes the map so far to a policy. It reads a `Progress`, so it cannot know the truth.

Places and directions are (forward, left) along the camera's heading. Places are measured from the
focus, in search radii. `docs/views.md` lists the values.
"""

from collections.abc import Collection

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from scout_env.arrays import Floats
from scout_env.mapping.growing import frames_showing
from scout_env.mapping.orbit import LEAST_RADIUS_M, TABLE_HEIGHT_M, latest_yaw_deg
from scout_env.mapping.planning import Progress
from scout_env.mapping.search import in_view
from scout_env.mapping.sightings import size_m
from scout_env.task.camera import camera_pose

_BOUND = 4.0
_SUMMARY_SIZE, _TARGET_SIZE, _PLAN_CELLS = 27, 25, 16
_LOG_ERROR, _LOG_COUNT, _IN_LATEST = 8, 15, 24  # Columns of `targets`.
_PLAN_REACH = 1.5
"""The plan extends this many radii from the focus."""
_CLEAR_RANGE_M = 4.0
_LEAST_CHANCE = 0.03
"""The summary ignores estimates below this probability, which are mostly duplicates."""
_STEPS = ((np.arange(_PLAN_CELLS) + 0.5) / _PLAN_CELLS * 2 - 1) * _PLAN_REACH
_CELLS = np.array([(-forward, -left, 0) for forward in _STEPS for left in _STEPS])
"""The middles of the plan's cells, row by row. As on a map, forward is up."""


def feature_spaces(max_targets: int) -> dict[str, Box]:
    """Returns the space of each entry that `features` can give."""
    return {
        "summary": Box(-_BOUND, _BOUND, (_SUMMARY_SIZE,), np.float32),
        "targets": Box(-_BOUND, _BOUND, (max_targets, _TARGET_SIZE), np.float32),
        "plan": Box(0, 1, (3, _PLAN_CELLS, _PLAN_CELLS), np.float32),
    }


def features(
    progress: Progress, focus: Floats, max_images: int, max_targets: int, keys: Collection[str]
) -> dict[str, NDArray[np.float32]]:
    """Returns the entries named in `keys`, of `summary`, `targets` and `plan`.

    Args:
        progress: What is known so far.
        focus: The point that the latest action looked at, (3,).
        max_images: The episode's image budget.
        max_targets: The number of rows of `targets`.
        keys: The entries to return.
    """
    radius_m = max(progress.radius_m, LEAST_RADIUS_M)
    axes = camera_pose(0, latest_yaw_deg(progress), 0)[:3, :3]
    targets = np.zeros((max_targets, _TARGET_SIZE))
    targets[: len(progress.estimates), 0] = 1
    found = [row for row, each in enumerate(progress.estimates) if each]
    if found:
        targets[found, 1:] = _found_targets(progress, focus, axes, radius_m)
    entries: dict[str, Floats] = {"targets": targets}
    if "summary" in keys:
        entries["summary"] = _summary(progress, targets[found], focus, axes, radius_m, max_images)
    if "plan" in keys:
        entries["plan"] = _plan(progress, targets[found], focus, axes, radius_m)
    return {key: entries[key].clip(-_BOUND, _BOUND).astype(np.float32) for key in keys}


def _found_targets(progress: Progress, focus: Floats, axes: Floats, radius_m: float) -> Floats:
    known = [each for each in progress.estimates if each]
    points = np.array([each.point for each in known])
    extents_m = np.array([each.extents_m for each in known])
    sizes_m = size_m(extents_m)
    covariance = axes.T @ np.array([each.covariance for each in known]) @ axes
    variance = np.trace(covariance, axis1=1, axis2=2)
    shown = frames_showing(known, progress.sightings, len(progress.poses))
    missed = in_view(progress.poses, points, progress.zoom).T * (1 - shown)
    to_cameras = (progress.poses[:, :3, 3] - points[:, None]) @ axes
    ranges_m = np.linalg.norm(to_cameras, axis=-1)
    sides = to_cameras / ranges_m[..., None]
    columns = [
        np.array([each.chance for each in known]),
        ((points - focus) @ axes)[:, :2] / radius_m,
        points[:, 2] - TABLE_HEIGHT_M,
        np.log(sizes_m),
        np.log(extents_m[:, 1:] / sizes_m[:, None]),
        np.log(np.sqrt(variance) / sizes_m),
        covariance[:, (0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)] / variance[:, None],
        _count_and_side(shown, sides),
        _count_and_side(missed, sides),
        np.log(ranges_m.min(axis=1, where=shown > 0, initial=np.inf) / sizes_m / 10),
        shown[:, -1],
    ]
    return np.column_stack(columns)


def _count_and_side(frames: Floats, sides: Floats) -> Floats:
    """Returns log(1 + the count) of each target's `frames`, and the mean of their `sides`."""
    counts = frames.sum(axis=1, keepdims=True)
    return np.hstack([np.log1p(counts), (frames[:, None] @ sides)[:, 0] / counts.clip(1)])


def _summary(
    progress: Progress, found: Floats, focus: Floats, axes: Floats, radius_m: float, images: int
) -> Floats:
    chances, forward, left = found[:, 1:4].T
    log_error, log_count, in_latest = found[:, [_LOG_ERROR, _LOG_COUNT, _IN_LATEST]].T
    seen_once, unclear = np.expm1(log_count).round() == 1, 1 - np.exp(-np.exp(log_error))
    sets = np.array([np.ones(len(found)), seen_once, unclear, in_latest])
    sets *= chances > _LEAST_CHANCE
    totals, places = sets.sum(axis=1, keepdims=True), np.column_stack([forward, left])
    shares = sets / np.maximum(totals, 1e-9)
    middles = shares @ places
    spreads = np.sqrt((shares @ places**2 - middles**2).clip(0))
    camera = progress.poses[-1]
    general = [
        1 - len(progress.poses) / images,
        np.log(radius_m / 4),
        np.arcsin(camera[2, 0]),
        np.linalg.norm(camera[:3, 3] - focus) / radius_m,
        focus[2] - TABLE_HEIGHT_M,
        *(-focus @ axes)[:2] / radius_m,
    ]
    of_sets = np.hstack([totals / len(progress.estimates), middles, spreads])
    return np.concatenate([general, of_sets.ravel()])


def _plan(
    progress: Progress, found: Floats, focus: Floats, axes: Floats, radius_m: float
) -> Floats:
    cells = radius_m * _CELLS @ axes.T + (focus[0], focus[1], TABLE_HEIGHT_M)
    ranges_m = np.linalg.norm(progress.poses[:, None, :3, 3] - cells, axis=-1)
    framed = in_view(progress.poses, cells, progress.zoom)
    seen = 1 - np.prod(1 - 0.8 * framed / (1 + (ranges_m / _CLEAR_RANGE_M) ** 2), axis=0)

    steps = ((1 - found[:, 2:4] / _PLAN_REACH) / 2 * _PLAN_CELLS).clip(0, _PLAN_CELLS - 1)
    counts = np.bincount(steps.astype(int) @ (_PLAN_CELLS, 1), found[:, 1], len(cells))
    within = np.hypot(cells[:, 0], cells[:, 1]) < radius_m
    return np.reshape([seen, 1 - np.exp(-counts / 2), within], (3, _PLAN_CELLS, _PLAN_CELLS))
