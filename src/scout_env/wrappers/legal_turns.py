"""Turns numbers in [-1, 1] into `arrays` turns that the tools have no reason to refuse."""

import numpy as np

from scout_env.arrays import Bools, Floats, Ints
from scout_env.task import tools
from scout_env.task.array_turns import ArrayTurn, Submit
from scout_env.task.episodes import UNUSED_VIEW, Episodes
from scout_env.task.rules import MAX_MOVE_M, MAX_PITCH_DEG, MAX_ROTATION_DEG, MIN_BASELINE_M
from scout_env.task.tools import TOOLS

CAMERA_VALUES = 6  # Forward, right, up; yaw, pitch; capture.
TARGET_VALUES = 7  # Mark, u, v; submit, x, y, z.
FINISH_ABOVE = 0.9  # High, so that an untrained policy's episodes are not all two turns long.

_CLEARANCE_M = 1e-6


class LegalTurns:
    """It remembers each target's latest marks, as a policy sees one frame at a time."""

    def __init__(self, episodes: Episodes, max_views: int, allow_finish: bool) -> None:
        self._episodes, self._allow_finish = episodes, allow_finish
        count, targets = episodes.submitted_mask.shape
        self._targets = slice(CAMERA_VALUES, CAMERA_VALUES + targets * TARGET_VALUES)
        self.size = self._targets.stop + bool(allow_finish)
        self._frames = np.full((count, targets, max_views), UNUSED_VIEW)  # The newest first.
        self._pixels = np.zeros((count, targets, max_views, 2))

    def turn(self, actions: Floats) -> ArrayTurn:
        """`actions` is (envs, size). Values are clipped to [-1, 1], and NaN counts as 0."""
        episodes, rules = self._episodes, self._episodes.rules
        actions = np.clip(np.nan_to_num(actions.astype(np.float64)), -1, 1)
        move, rotate, capture = actions[:, :3], actions[:, 3:5], actions[:, 5]
        per_target = actions[:, self._targets].reshape(len(actions), -1, TARGET_VALUES)
        mark, pixel, submit, point = np.split(per_target, [1, 3, 4], axis=-1)

        self._frames[episodes.turns_left == rules.max_turns] = UNUSED_VIEW
        marked = (mark[..., 0] > 0) & (
            np.arange(rules.max_targets) < episodes.target_count[:, None]
        )
        self._remember(marked, (pixel + 1) / 2 * np.nextafter(rules.pixel_grid, 0))

        finish = actions[:, -1] > FINISH_ABOVE if self._allow_finish else episodes.turns_left == 1
        calls: dict[type[tools.Tool], Bools | bool] = {
            tools.MoveCamera: True,  # Even by nothing, since a turn with no call ends the episode.
            tools.RotateCamera: True,
            tools.CaptureImage: (capture > 0) & (episodes.frame_count < rules.max_images),
            tools.TriangulateObservations: True,
            tools.SubmitPositions: True,
            tools.FinishMapping: finish,
        }
        switches = np.zeros((len(actions), len(TOOLS)), bool)
        for tool, called in calls.items():
            switches[:, TOOLS.index(tool.name)] = called
        return ArrayTurn(
            tools=switches,
            position=np.zeros_like(move),
            move=self._within_bounds(_within_unit_ball(move) * MAX_MOVE_M),
            rotate=rotate * [MAX_ROTATION_DEG, MAX_PITCH_DEG],
            mark_frames=np.where(self._has_baseline(marked)[..., None], self._frames, UNUSED_VIEW),
            mark_pixels=self._pixels.copy(),
            submit=_by_thirds(submit[..., 0]),
            submit_xyz=_within_unit_ball(point) * episodes.radius_m[:, None, None],
        )

    def _remember(self, marked: Bools, pixels: Floats) -> None:
        """Marks are of the latest frame. A second one of that frame replaces the first."""
        latest = np.broadcast_to(self._episodes.frame_count[:, None] - 1, marked.shape)
        new_view = marked & (self._frames[..., 0] != latest)
        self._frames[new_view, 1:] = self._frames[new_view, :-1]
        self._pixels[new_view, 1:] = self._pixels[new_view, :-1]
        self._frames[marked, 0], self._pixels[marked, 0] = latest[marked], pixels[marked]

    def _has_baseline(self, marked: Bools) -> Bools:
        """Which of the `marked` targets have been marked from two places far enough apart."""
        frames = self._frames[marked]
        frames = np.where(frames == UNUSED_VIEW, frames[:, :1], frames)
        places = self._episodes.frame_poses[np.nonzero(marked)[0][:, None], frames, :3, 3]
        first, second = np.triu_indices(frames.shape[1], 1)
        baselines_m = np.linalg.norm(places[:, first] - places[:, second], axis=-1)
        ready = np.zeros_like(marked)
        ready[marked] = np.any(baselines_m >= MIN_BASELINE_M, axis=-1)
        return ready

    def _within_bounds(self, step_m: Floats) -> Floats:
        """A camera that meets its bounds slides along them, which never lengthens a step."""
        here, yaw_deg = self._episodes.position, self._episodes.yaw_deg
        least, most = np.moveaxis(self._episodes.camera_bounds, 1, 0)
        room = np.minimum(least + _CLEARANCE_M - here, 0), np.maximum(most - _CLEARANCE_M - here, 0)
        step_m = _swap_axes(np.clip(_swap_axes(step_m, yaw_deg), *room), yaw_deg)
        # Bounds with no width leave no room for rounding either.
        there = here + _swap_axes(step_m, yaw_deg)
        return np.where(np.all((least <= there) & (there <= most), -1, keepdims=True), step_m, 0)


def _swap_axes(step_m: Floats, yaw_deg: Floats) -> Floats:
    """From (forward, right, up) to world axes, or back: the map is a reflection."""
    x, y, z = step_m.T
    cos, sin = np.cos(np.radians(yaw_deg)), np.sin(np.radians(yaw_deg))
    return np.stack([x * cos + y * sin, x * sin - y * cos, z], axis=-1)


def _within_unit_ball(vectors: Floats) -> Floats:
    shortened: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1)
    return shortened


def _by_thirds(values: Floats) -> Ints:
    choices = np.array([Submit.NOTHING, Submit.LATEST_TRIANGULATION, Submit.GIVEN_POINT])
    return choices[np.digitize(values, [-1 / 3, 1 / 3])]
