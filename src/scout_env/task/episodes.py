"""The rule of each tool, applied to N episodes that are stored as arrays.

| tool | method of `Episodes` |
|---|---|
| `set_camera_position` | `jump` |
| `move_camera` | `move` |
| `rotate_camera` | `rotate` |
| `capture_image` | `capture` |
| `triangulate_observations` | `triangulate` |
| `submit_positions` | `submit` |
| `finish_mapping` | `finish` |

The other three tools only read the state.
"""

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scout_env.arrays import Bools, Floats, Ints, any_along_last
from scout_env.task.briefing import Briefing
from scout_env.task.camera import camera_pose, invert, level_step, transform
from scout_env.task.faults import Fault, first_true, passed
from scout_env.task.rules import (
    MAX_MOVE_M,
    MAX_PITCH_DEG,
    MAX_ROTATION_DEG,
    RADIUS_MARGIN_M,
    Rules,
    solid_heights_m,
)
from scout_env.task.tools import TOOLS
from scout_env.task.triangulation import Triangulation, pixel_rays, triangulate

UNUSED_VIEW = -1

# In float32, a move of (0.6, 0.8, 0) is a little longer than one metre.
_MOVE_SLACK_M = 1e-7
# The tolerance for a level jump, whose height drifts when its coordinates are rounded.
_HEIGHT_SLACK_M = 1e-4

FreeShares: TypeAlias = Callable[[Ints, Floats, Floats], Floats]
"""A function of rows, world starts (rows, 3) and paths (rows, 3), for a solid camera.

It returns the fraction of each path that the camera can travel before the building stops it.
"""


class End(IntEnum):
    """The reason why an episode ended, or `NOT_YET`."""

    NOT_YET = 0
    FINISHED = 1
    NO_TOOL_CALL = 2
    OUT_OF_TURNS = 3


class Episodes:
    """The state of N episodes, with a method for each tool that changes it.

    A tool's method acts on the episodes whose indices are in `rows`, and takes one row of arguments
    for each. It returns a `Fault` code for each, and leaves an episode unchanged if its call
    failed. The `has_` and `in_` methods are the tools' own checks, for callers that want to ask
    first. T below is `rules.max_targets`.

    Args:
        count: N, the number of episodes.
        rules: The sizes, budgets and variants.
        free_shares: The collision test of a solid camera, or None for a free camera.

    Attributes:
        task_to_world: The pose of each episode's first camera, (N, 4, 4).
        camera_to_world: The current camera pose, (N, 4, 4).
        yaw_deg: The camera's yaw in the world, (N,).
        pitch_deg: The camera's pitch in the world, (N,).
        blocked: Whether a solid camera's latest move or jump stopped short, (N,).
        frame_count: The number of frames captured, (N,).
        frame_poses: Each frame's camera-to-task transform, (N, max_images, 4, 4).
        triangulated: Each target's latest triangulation, (N, T, 5): the task-frame point and the
            RMS distance in metres, and the parallax in degrees. See `triangulated_mask`.
        submitted: Each target's submitted task-frame point, (N, T, 3). See `submitted_mask`.
        tool_status: Each tool's `Status` in the last turn, (N, 10).
        turns_left: The number of turns left, (N,).
        end: Each episode's `End` code, (N,).
    """

    def __init__(self, count: int, rules: Rules, free_shares: FreeShares | None = None) -> None:
        self.rules, self._free_shares = rules, free_shares
        self.briefings: dict[int, Briefing] = {}
        self.task_to_world = np.zeros((count, 4, 4))
        self.world_to_task = np.zeros((count, 4, 4))
        self.camera_bounds = np.zeros((count, 2, 3))
        self.heights_m = np.zeros((count, 2))  # A solid camera's lowest and highest world z.
        self.radius_m = np.zeros(count)
        self.target_count = np.zeros(count, np.int64)

        self.camera_to_world = np.zeros((count, 4, 4))
        self.yaw_deg = np.zeros(count)
        self.pitch_deg = np.zeros(count)
        self.blocked = np.zeros(count, bool)
        self.frame_count = np.zeros(count, np.int64)
        self.frame_poses = np.zeros((count, rules.max_images, 4, 4))

        self.triangulated = np.zeros((count, rules.max_targets, 5))
        self.triangulated_mask = np.zeros((count, rules.max_targets), bool)
        self.submitted = np.zeros((count, rules.max_targets, 3))
        self.submitted_mask = np.zeros((count, rules.max_targets), bool)

        self.tool_status = np.zeros((count, len(TOOLS)), np.int64)
        self.turns_left = np.zeros(count, np.int64)
        self.idle_turns = np.zeros(count, np.int64)
        self.end = np.zeros(count, np.int64)

    def begin(self, row: int, briefing: Briefing) -> None:
        """Starts a new episode in `row`, and counts its first frame as captured."""
        start = briefing.start
        self.briefings[row] = briefing
        self.task_to_world[row] = start.task_to_world
        self.world_to_task[row] = invert(self.task_to_world[row])
        self.camera_bounds[row] = briefing.camera_bounds
        self.heights_m[row], self.blocked[row] = solid_heights_m(start.position[2]), False
        self.radius_m[row] = briefing.radius_m
        self.target_count[row] = len(briefing.entities)
        self.camera_to_world[row] = self.task_to_world[row]
        self.yaw_deg[row], self.pitch_deg[row] = start.yaw_deg, start.pitch_deg
        self.frame_count[row], self.frame_poses[row, 0] = 1, np.eye(4)
        self.triangulated[row], self.triangulated_mask[row] = 0, False
        self.submitted[row], self.submitted_mask[row] = 0, False
        self.turns_left[row] = self.rules.max_turns
        self.tool_status[row], self.idle_turns[row] = 0, 0
        self.end[row] = End.NOT_YET

    def get_row(self, row: int) -> dict[str, NDArray[Any]]:
        """Returns a copy of one episode's arrays by name, without their padding.

        Run folders store these names in `start.json`, so they must not change.
        """
        per_target = "triangulated", "triangulated_mask", "submitted", "submitted_mask"
        lengths = {"frame_poses": self.frame_count[row]}
        lengths |= dict.fromkeys(per_target, self.target_count[row])
        return {
            name: np.array(array[row, : lengths[name]] if name in lengths else array[row])
            for name, array in (vars(self) | {"position": self.position}).items()
            if isinstance(array, np.ndarray) and name != "camera_to_world"
        }

    def set_row(self, row: int, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Restores what `get_row` returned into an episode that has just begun in its scene."""
        for name, value in arrays.items():
            getattr(self, name)[(row, *map(slice, value.shape))] = value
        angles_deg = self.yaw_deg[row], self.pitch_deg[row]
        self.camera_to_world[row] = camera_pose(self.position[row], *angles_deg)

    def twin(self, row: int) -> "Episodes":
        """Returns a copy of one episode as row 0, valid while `row` stays in the same scene."""
        shares = self._free_shares
        twin = Episodes(1, self.rules, shares and (lambda rows, *ray: shares(rows + row, *ray)))
        twin.begin(0, self.briefings[row])
        twin.set_row(0, self.get_row(row))
        return twin

    @property
    def position(self) -> Floats:
        """The cameras' world positions in metres, (N, 3), as a view of `camera_to_world`."""
        return self.camera_to_world[:, :3, 3]

    def pose(self, rows: Ints) -> Floats:
        """Returns the current camera-to-task transforms, (rows, 4, 4)."""
        # `take`, here and below, gathers several times as fast as indexing.
        return self.world_to_task.take(rows, 0) @ self.camera_to_world.take(rows, 0)

    @np.errstate(all="ignore")
    def jump(self, rows: Ints, task_position: Floats) -> Ints:
        """Moves each camera to a task-frame position, (rows, 3), without turning it.

        It fails if the position is not finite, or is outside the camera's bounds.
        """
        destination = transform(self.task_to_world.take(rows, 0), task_position)
        return self._go(rows, destination, {Fault.NOT_FINITE: not_finite(task_position)})

    @np.errstate(all="ignore")
    def move(self, rows: Ints, step_m: Floats) -> Ints:
        """Moves each camera by (forward, right, up) metres, (rows, 3).

        Forward and right are level with the floor, and up is vertical. It fails if the step is not
        finite, is longer than 1 m, or ends outside the camera's bounds.
        """
        checks = {
            Fault.NOT_FINITE: not_finite(step_m),
            Fault.MOVE_TOO_LONG: np.linalg.norm(step_m, axis=-1) > MAX_MOVE_M + _MOVE_SLACK_M,
        }
        return self._go(rows, self.position[rows] + level_step(step_m, self.yaw_deg[rows]), checks)

    def rotate(self, rows: Ints, angles_deg: Floats) -> Ints:
        """Turns each camera by (yaw, pitch) degrees, (rows, 2). Left and up are positive.

        The pitch stops 85 degrees from level. It fails if an angle is not finite, or is over 180
        degrees in either direction.
        """
        faults = first_true(
            {
                Fault.NOT_FINITE: not_finite(angles_deg),
                Fault.ROTATION_TOO_WIDE: any_along_last(abs(angles_deg) > MAX_ROTATION_DEG),
            }
        )
        valid = passed(faults)
        rows, angles_deg = rows[valid], angles_deg.compress(valid, axis=0)
        yaw, pitch = self.yaw_deg[rows] + angles_deg[:, 0], self.pitch_deg[rows] + angles_deg[:, 1]
        self.yaw_deg[rows] = yaw = yaw % 360
        self.pitch_deg[rows] = pitch = np.minimum(np.maximum(pitch, -MAX_PITCH_DEG), MAX_PITCH_DEG)
        self.camera_to_world[rows] = camera_pose(self.position.take(rows, 0), yaw, pitch)
        return faults

    def capture(self, rows: Ints) -> Ints:
        """Spends an image, and stores the camera's pose as a new frame's. The caller draws it.

        It fails if no image is left.
        """
        faults = first_true({Fault.NO_IMAGES_LEFT: ~self.has_images_left(rows)})
        rows = rows[passed(faults)]
        frames = self.frame_count[rows]
        self.frame_poses[rows, frames], self.frame_count[rows] = self.pose(rows), frames + 1
        return faults

    @np.errstate(all="ignore")
    def triangulate(self, rows: Ints, targets: Ints, frames: Ints, pixels: Floats) -> Triangulation:
        """Triangulates marked pixels, and stores each point as its target's latest triangulation.

        It fails for an unknown target or frame, for a pixel outside the image, and wherever
        `triangulation.triangulate` does. It does not submit the point.

        Args:
            rows: The episode of each point, (points,). An episode may appear several times.
            targets: The index of each point's target, (points,).
            frames: Frame numbers, (points, views), with `UNUSED_VIEW` as padding.
            pixels: The pixel marked in each frame, (points, views, 2).

        Returns:
            The points, rounded as the tool reports them, so that submitting a stored point equals
            submitting the reported one.
        """
        used = frames != UNUSED_VIEW
        known = self.has_frames(rows, frames)
        inside = (pixels >= 0) & (pixels < self.rules.pixel_grid)
        flat_indices = rows[:, None] * self.rules.max_images + np.where(known, frames, 0)
        poses = self.frame_poses.reshape(-1, 4, 4).take(flat_indices, axis=0)
        met = triangulate(pixel_rays(poses, self.rules.intrinsics, pixels), used)
        faults = first_true(
            {
                Fault.UNKNOWN_TARGET: ~self.has_targets(rows, targets),
                Fault.UNKNOWN_FRAME: (used & ~known).any(axis=-1),
                Fault.PIXEL_OUTSIDE: (used & ~(inside[..., 0] & inside[..., 1])).any(axis=-1),
            }
        )
        met = Triangulation(
            met.points.round(4),
            met.ray_distances_m.round(4),
            met.rms_m.round(4),
            met.parallax_deg.round(3),
            np.where(passed(faults), met.faults, faults),
        )
        done = passed(met.faults)
        where = rows[done], targets[done]
        latest = np.vstack([met.points.T, met.rms_m, met.parallax_deg])
        self.triangulated[where] = latest.compress(done, axis=1).T
        self.triangulated_mask[where] = True
        return met

    def submit(self, rows: Ints, targets: Ints, points: Floats) -> Ints:
        """Adds points to the maps. A target's later point replaces its earlier one.

        A point is left out if its target is unknown, or it is over 0.5 m past the search radius.

        Args:
            rows: The episode of each point, (points,). An episode may appear several times.
            targets: The index of each point's target, (points,).
            points: Finite positions in the task frame, in metres, (points, 3).
        """
        faults = first_true(
            {
                Fault.UNKNOWN_TARGET: ~self.has_targets(rows, targets),
                Fault.OUT_OF_REACH: ~self.in_reach(rows, points),
            }
        )
        accepted = np.flatnonzero(passed(faults))
        where = rows[accepted] * self.rules.max_targets + targets[accepted]
        self.submitted.reshape(-1, 3)[where] = points.take(accepted, axis=0)
        self.submitted_mask.reshape(-1)[where] = True
        return faults

    def finish(self, rows: Ints) -> None:
        """Ends the episodes, with their maps as they stand."""
        self.end[rows] = End.FINISHED

    def end_turn(self, rows: Ints, called_a_tool: Bools) -> None:
        """Spends a turn, and ends the episodes that finished, were idle or have no turn left."""
        self.turns_left[rows] = turns_left = self.turns_left[rows] - 1
        self.idle_turns[rows] = idle_turns = np.where(called_a_tool, 0, self.idle_turns[rows] + 1)
        ends = {
            End.FINISHED: self.end[rows] == End.FINISHED.value,
            End.NO_TOOL_CALL: idle_turns >= self.rules.idle_turns_to_end,
            End.OUT_OF_TURNS: turns_left == 0,
        }
        self.end[rows] = first_true(ends)

    def has_images_left(self, rows: Ints) -> Bools:
        """Returns whether each episode may capture another frame."""
        return self.frame_count[rows] < self.rules.max_images

    def has_frames(self, rows: Ints, frames: Ints) -> Bools:
        """Returns which of the frame numbers, (rows, views), have been captured."""
        return (frames >= 0) & (frames < self.frame_count[rows, None])

    def has_targets(self, rows: Ints, targets: Ints) -> Bools:
        """Returns which target indices are real targets, and not padding."""
        return targets < self.target_count[rows]

    def in_bounds(self, rows: Ints, world_positions: Floats) -> Bools:
        """Returns which world positions, (rows, 3), are inside the camera's bounds."""
        bounds = self.camera_bounds.take(rows, 0)
        inside = (bounds[:, 0] <= world_positions) & (world_positions <= bounds[:, 1])
        return ~any_along_last(~inside)

    @np.errstate(all="ignore")
    def in_reach(self, rows: Ints, points: Floats) -> Bools:
        """Returns which task-frame points, (rows, 3), are at most 0.5 m past the search radius."""
        distances = np.sqrt(np.einsum("...i,...i->...", points, points))
        near: Bools = distances <= self.radius_m[rows] + RADIUS_MARGIN_M
        return near

    def _go(self, rows: Ints, destination: Floats, checks: dict[Fault, Bools]) -> Ints:
        """Moves the cameras that pass `checks` and whose world destination is in bounds."""
        faults = first_true(checks | {Fault.OUT_OF_BOUNDS: ~self.in_bounds(rows, destination)})
        valid = passed(faults)
        rows, destination = rows[valid], destination.compress(valid, axis=0)
        if self._free_shares:
            destination = self._stop_short(rows, destination, self._free_shares)
        self.position[rows] = destination
        return faults

    def _stop_short(self, rows: Ints, destination: Floats, free_shares: FreeShares) -> Floats:
        """Returns where a solid camera stops: at its height limit, the building or its goal."""
        here = self.position[rows]
        path, height = destination - here, destination[:, 2]
        limit = height.clip(*self.heights_m[rows].T)
        too_far = abs(height - limit) > _HEIGHT_SLACK_M
        path[too_far] *= ((limit - here[:, 2]) / path[:, 2])[too_far, None].clip(0, 1)
        shares = free_shares(rows, here, path)
        self.blocked[rows] = blocked = too_far | (shares < 1)
        return np.where(blocked[:, None], here + shares[:, None] * path, destination)


def not_finite(vectors: Floats) -> Bools:
    """Returns which vectors, (..., n), contain NaN or an infinity."""
    return any_along_last(~np.isfinite(vectors))
