"""The policy's action and observation, both relative to a focus that the camera looks at.

An action moves the camera about the focus, so a constant one makes a circle. The observation sums
up the detector's findings, whatever the targets' order. A place in it is (forward, left) from the
focus along the camera's yaw, divided by the search radius.
"""

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.envs.base import BaseEnv
from scout_env.task.camera import camera_pose, transform
from scout_env.task.episodes import Episodes
from scout_env.task.rules import MAX_PITCH_DEG, MAX_ROTATION_DEG
from scout_env.task.triangulation import pixel_rays
from scout_env.wrappers.view_planning.detector import Detector

ACTION_SIZE = 6  # The focus's forward, left and height; the camera's turn, pitch and distance.
TABLE_HEIGHT_M = -0.7  # Relative to the camera's start, which is at eye level.

_CLEARANCE_M = 1e-6

SUMMARY_SIZE = 27
SUMMARY_BOUND = 4.0
_CLEAR_AREA = 16  # A target that two masks of this many pixels have shown counts as half done.


class Orbit:
    """Keeps each slot's focus, in metres from the camera's start, along the world's axes."""

    def __init__(self, base: BaseEnv) -> None:
        self._episodes = base.episodes
        self.focus = base.slot_array("ViewPlanning.focus", [0, 0, TABLE_HEIGHT_M])

    def fly(self, actions: Floats) -> tuple[Floats, Floats]:
        """Moves each focus, and returns the camera moves that the actions ask for.

        Args:
            actions: (slots, `ACTION_SIZE`), from -1 to 1. NaN counts as 0.

        Returns:
            The task-frame positions (slots, 3), and the changes of yaw and pitch (slots, 2) in
                degrees.
        """
        episodes, radius_m = self._episodes, self._episodes.radius_m
        actions = np.nan_to_num(actions.astype(np.float64)).clip(-1, 1)
        forward, left, height, turn, pitch, distance = actions.T

        shift = np.stack([forward, left], axis=-1) * radius_m[:, None] / 2
        place = self.focus[:, :2] + turned(shift, episodes.yaw_deg)
        overshoot = np.linalg.norm(place, axis=-1) / np.maximum(radius_m, _CLEARANCE_M)
        self.focus[:, :2] = place / np.maximum(overshoot, 1)[:, None]
        self.focus[:, 2] = TABLE_HEIGHT_M + height

        turn_deg, pitch_deg = turn * MAX_ROTATION_DEG, pitch * MAX_PITCH_DEG
        ahead = camera_pose(0, episodes.yaw_deg + turn_deg, pitch_deg)[:, :3, 0]
        distance_m = radius_m / 2 * 4**distance
        position = episodes.task_to_world[:, :3, 3] + self.focus - ahead * distance_m[:, None]
        least, most = np.moveaxis(episodes.camera_bounds, 1, 0)
        position = position.clip(least + _CLEARANCE_M, most - _CLEARANCE_M)
        angles_deg = np.stack([turn_deg, pitch_deg - episodes.pitch_deg], axis=-1)
        return transform(episodes.world_to_task, position), angles_deg


def turned(vectors: Floats, yaw_deg: Floats) -> Floats:
    """Rotates horizontal `vectors` (..., 2) to the left by `yaw_deg`."""
    x, y = np.moveaxis(vectors, -1, 0)
    cos, sin = np.cos(np.radians(yaw_deg)), np.sin(np.radians(yaw_deg))
    return np.stack([x * cos - y * sin, x * sin + y * cos], axis=-1)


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
