"""The observation: a summary of the detector's findings that ignores the targets' order.

A place is (forward, left) from the focus along the camera's yaw, divided by the search radius.
"""

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.task.camera import transform
from scout_env.task.episodes import Episodes
from scout_env.task.triangulation import pixel_rays
from scout_env.wrappers.view_planning.detector import Detector
from scout_env.wrappers.view_planning.orbit import TABLE_HEIGHT_M, Orbit, turned

SUMMARY_SIZE = 27
SUMMARY_BOUND = 4.0

_CLEAR_AREA = 16  # A target that two masks of this many pixels have shown counts as half done.


def summarise(episodes: Episodes, orbit: Orbit, detector: Detector) -> Floats:
    """Returns each slot's summary, (slots, `SUMMARY_SIZE`). `docs/rl.md` lists the values."""
    radius_m = np.maximum(episodes.radius_m, 1e-6)

    def from_focus(points: Floats) -> Floats:
        offsets = points[..., :2] - orbit.focus[:, None, :2]
        return turned(offsets, -episodes.yaw_deg[:, None]) / radius_m[:, None, None]

    places = from_focus(_best_guesses(episodes, detector))
    seen = detector.areas.max(axis=-1) > 0
    second_area = np.sort(detector.areas, axis=-1)[..., -2]
    unclear = seen * _CLEAR_AREA / (_CLEAR_AREA + second_area)
    sets = seen, seen & ~episodes.triangulated_mask, unclear, detector.in_latest_frame
    from_start = episodes.position - episodes.task_to_world[:, :3, 3]
    columns = [
        1 - episodes.frame_count / episodes.rules.max_images,
        np.log(radius_m / 4),
        np.radians(episodes.pitch_deg),
        np.linalg.norm(from_start - orbit.focus, axis=-1) / radius_m,
        orbit.focus[:, 2] - TABLE_HEIGHT_M,
        from_focus(np.zeros((len(radius_m), 1, 3)))[:, 0],
        *(_set_summary(places, weights, episodes.target_count) for weights in sets),
    ]
    return np.column_stack(columns).clip(-SUMMARY_BOUND, SUMMARY_BOUND).astype(np.float32)


def _best_guesses(episodes: Episodes, detector: Detector) -> Floats:
    """Returns each target's triangulation, or else where its first ray reaches table height."""
    frames = detector.frames[..., 0].clip(0)
    poses = episodes.frame_poses[np.arange(len(frames))[:, None], frames]
    task_to_level = episodes.task_to_world.copy()[:, None]
    task_to_level[..., :3, 3] = 0
    rays = pixel_rays(task_to_level @ poses, episodes.rules.intrinsics, detector.pixels[..., 0, :])
    drop_m = np.maximum(rays.origins[..., 2] - TABLE_HEIGHT_M, 0.5)
    least_slope = drop_m / np.maximum(episodes.radius_m, 1)[:, None] / 2
    slope = np.maximum(-rays.directions[..., 2], least_slope)
    on_table = rays.origins + rays.directions * (drop_m / slope)[..., None]
    triangulated = transform(task_to_level, episodes.triangulated[..., :3])
    return np.where(episodes.submitted_mask[..., None], triangulated, on_table)


def _set_summary(places: Floats, weights: Floats, target_count: Ints) -> Floats:
    """Returns a weighted set of targets' share of all targets, mean place and spread."""
    total = weights.sum(axis=-1)
    shares = (weights / np.maximum(total, 1e-9)[:, None])[..., None]
    middle = (shares * places).sum(axis=1)
    spread = np.sqrt((shares * (places - middle[:, None]) ** 2).sum(axis=1))
    return np.column_stack([total / target_count, middle, spread])
