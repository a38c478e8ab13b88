"""N episodes as arrays, with a method for each tool that changes something.

A tool acts on the episodes in `rows`, and takes one row of arguments for each. It returns a
`Fault` for each, and leaves alone those that have one. The `has_` and `in_` methods are the tools'
own checks, for callers that want to ask first.
"""

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scout_env.arrays import Bools, Floats, Ints, any_along_last
from scout_env.task.briefing import Briefing
from scout_env.task.camera import camera_pose, invert, level_step, transform
from scout_env.task.faults import Fault, first_true, passed, those_that_passed
from scout_env.task.rules import (
    MAX_MOVE_M,
    MAX_PITCH_DEG,
    MAX_ROTATION_DEG,
    RADIUS_MARGIN_M,
    Rules,
    solid_heights_m,
)
from scout_env.task.tools import TOOLS
from scout_env.task.triangulation import Rays, Triangulation, pixel_rays, triangulate

UNUSED_VIEW = -1

# In float32, a move of (0.6, 0.8, 0) is a little longer than one metre.
_MOVE_SLACK_M = 1e-7
# A level jump is given in the pitched task frame, and in rounded numbers.
_HEIGHT_SLACK_M = 1e-4

FreeShares: TypeAlias = Callable[[Ints, Floats, Floats], Floats]
"""For rows, and a start and a path in the world for each: how much of it the stage leaves free."""


class End(IntEnum):
    NOT_YET = 0
    FINISHED = 1
    NO_TOOL_CALL = 2
    OUT_OF_TURNS = 3


class Episodes:
    def __init__(self, count: int, rules: Rules, free_shares: FreeShares | None = None) -> None:
        """A solid camera needs `free_shares`."""
        self.rules, self._free_shares = rules, free_shares
        self.briefings: dict[int, Briefing] = {}
        self.task_to_world = np.zeros((count, 4, 4))
        self.world_to_task = np.zeros((count, 4, 4))
        self.camera_bounds = np.zeros((count, 2, 3))
        self.heights_m = np.zeros((count, 2))  # Those that a solid camera stays between.
        self.radius_m = np.zeros(count)
        self.target_count = np.zeros(count, np.int64)

        self.camera_to_world = np.zeros((count, 4, 4))
        self.yaw_deg = np.zeros(count)  # In the world, as is the pitch.
        self.pitch_deg = np.zeros(count)
        self.blocked = np.zeros(count, bool)  # The latest move or jump stopped short.
        self.frame_count = np.zeros(count, np.int64)
        self.frame_poses = np.zeros((count, rules.max_images, 4, 4))  # Camera to task.

        self.triangulated = np.zeros((count, rules.max_targets, 5))  # Point, RMS, parallax.
        self.triangulated_mask = np.zeros((count, rules.max_targets), bool)
        self.submitted = np.zeros((count, rules.max_targets, 3))
        self.submitted_mask = np.zeros((count, rules.max_targets), bool)

        self.tool_status = np.zeros((count, len(TOOLS)), np.int64)  # In the last turn.
        self.turns_left = np.zeros(count, np.int64)
        self.idle_turns = np.zeros(count, np.int64)
        self.end = np.zeros(count, np.int64)

    def begin(self, row: int, briefing: Briefing) -> None:
        """Starts an episode, and takes its first frame."""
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
        """A copy of all that one episode has in the arrays, without the padding.

        Run folders store these names, in `start.json`.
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
        """The inverse of `get_row`, for an episode that has just begun in the same scene."""
        for name, value in arrays.items():
            getattr(self, name)[(row, *map(slice, value.shape))] = value
        angles_deg = self.yaw_deg[row], self.pitch_deg[row]
        self.camera_to_world[row] = camera_pose(self.position[row], *angles_deg)

    def twin(self, row: int) -> "Episodes":
        """A copy of one episode, as row 0. It is good while that row stays in its scene."""
        shares = self._free_shares
        twin = Episodes(1, self.rules, shares and (lambda rows, *ray: shares(rows + row, *ray)))
        twin.begin(0, self.briefings[row])
        twin.set_row(0, self.get_row(row))
        return twin

    @property
    def position(self) -> Floats:
        """In the world."""
        return self.camera_to_world[:, :3, 3]

    def pose(self, rows: Ints) -> Floats:
        """Camera to task (rows, 4, 4)."""
        # `take`, here and below, gathers several times as fast as indexing.
        return self.world_to_task.take(rows, 0) @ self.camera_to_world.take(rows, 0)

    @np.errstate(all="ignore")
    def jump(self, rows: Ints, task_position: Floats) -> Ints:
        destination = transform(self.task_to_world.take(rows, 0), task_position)
        return self._go(rows, destination, {Fault.NOT_FINITE: not_finite(task_position)})

    @np.errstate(all="ignore")
    def move(self, rows: Ints, step_m: Floats) -> Ints:
        """By (forward, right, up): level with the floor along the present yaw, and world z."""
        checks = {
            Fault.NOT_FINITE: not_finite(step_m),
            Fault.MOVE_TOO_LONG: np.linalg.norm(step_m, axis=-1) > MAX_MOVE_M + _MOVE_SLACK_M,
        }
        return self._go(rows, self.position[rows] + level_step(step_m, self.yaw_deg[rows]), checks)

    def rotate(self, rows: Ints, angles_deg: Floats) -> Ints:
        """By (yaw, pitch), from the present orientation."""
        faults = first_true(
            {
                Fault.NOT_FINITE: not_finite(angles_deg),
                Fault.ROTATION_TOO_WIDE: any_along_last(abs(angles_deg) > MAX_ROTATION_DEG),
            }
        )
        rows, angles_deg = those_that_passed(faults, rows, angles_deg)
        yaw, pitch = self.yaw_deg[rows] + angles_deg[:, 0], self.pitch_deg[rows] + angles_deg[:, 1]
        self.yaw_deg[rows] = yaw = yaw % 360
        self.pitch_deg[rows] = pitch = np.minimum(np.maximum(pitch, -MAX_PITCH_DEG), MAX_PITCH_DEG)
        self.camera_to_world[rows] = camera_pose(self.position.take(rows, 0), yaw, pitch)
        return faults

    def capture(self, rows: Ints) -> Ints:
        """Remembers the pose of a new frame. Drawing it is the caller's business."""
        faults = first_true({Fault.NO_IMAGES_LEFT: ~self.has_images_left(rows)})
        rows = rows[passed(faults)]
        frames = self.frame_count[rows]
        self.frame_poses[rows, frames], self.frame_count[rows] = self.pose(rows), frames + 1
        return faults

    @np.errstate(all="ignore")
    def triangulate(self, rows: Ints, targets: Ints, frames: Ints, pixels: Floats) -> Triangulation:
        """One point for each (row, target), from `frames` (points, views) and their `pixels`.

        The numbers are rounded as the tool reports them, so that submitting a stored point equals
        submitting the reported one.
        """
        used = frames != UNUSED_VIEW
        known = self.has_frames(rows, frames)
        inside = (pixels >= 0) & (pixels < self.rules.pixel_grid)
        met = triangulate(self._rays(rows, np.where(known, frames, 0), pixels), used)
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
        """One finite point for each (row, target). Of two for one target, the later counts."""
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
        self.end[rows] = End.FINISHED

    def end_turn(self, rows: Ints, called_a_tool: Bools) -> None:
        self.turns_left[rows] = turns_left = self.turns_left[rows] - 1
        self.idle_turns[rows] = idle_turns = (self.idle_turns[rows] + 1) * ~called_a_tool
        ends = {
            End.FINISHED: self.end[rows] == End.FINISHED.value,
            End.NO_TOOL_CALL: idle_turns >= self.rules.idle_turns_to_end,
            End.OUT_OF_TURNS: turns_left == 0,
        }
        self.end[rows] = first_true(ends)

    def has_images_left(self, rows: Ints) -> Bools:
        return self.frame_count[rows] < self.rules.max_images

    def has_frames(self, rows: Ints, frames: Ints) -> Bools:
        """Which of `frames` (rows, views) have been captured."""
        return (frames >= 0) & (frames < self.frame_count[rows, None])

    def has_targets(self, rows: Ints, targets: Ints) -> Bools:
        return targets < self.target_count[rows]

    def in_bounds(self, rows: Ints, world_positions: Floats) -> Bools:
        bounds = self.camera_bounds.take(rows, 0)
        inside = (bounds[:, 0] <= world_positions) & (world_positions <= bounds[:, 1])
        return ~any_along_last(~inside)

    @np.errstate(all="ignore")
    def in_reach(self, rows: Ints, points: Floats) -> Bools:
        """Which of `points` are near enough to the origin to be submitted."""
        distances = np.sqrt(np.einsum("...i,...i->...", points, points))
        near: Bools = distances <= self.radius_m[rows] + RADIUS_MARGIN_M
        return near

    def _rays(self, rows: Ints, frames: Ints, pixels: Floats) -> Rays:
        numbers = rows[:, None] * self.rules.max_images + frames
        poses = self.frame_poses.reshape(-1, 4, 4).take(numbers, axis=0)
        return pixel_rays(poses, self.rules.intrinsics, pixels)

    def _go(self, rows: Ints, destination: Floats, checks: dict[Fault, Bools]) -> Ints:
        faults = first_true(checks | {Fault.OUT_OF_BOUNDS: ~self.in_bounds(rows, destination)})
        rows, destination = those_that_passed(faults, rows, destination)
        if self._free_shares:
            destination = self._stop_short(rows, destination, self._free_shares)
        self.position[rows] = destination
        return faults

    def _stop_short(self, rows: Ints, destination: Floats, free_shares: FreeShares) -> Floats:
        """A solid camera goes straight, until it leaves its heights or meets the stage."""
        here = self.position[rows]
        path, height = destination - here, destination[:, 2]
        limit = height.clip(*self.heights_m[rows].T)
        too_far = abs(height - limit) > _HEIGHT_SLACK_M
        path[too_far] *= ((limit - here[:, 2]) / path[:, 2])[too_far, None].clip(0, 1)
        shares = free_shares(rows, here, path)
        self.blocked[rows] = blocked = too_far | (shares < 1)
        return np.where(blocked[:, None], here + shares[:, None] * path, destination)


def not_finite(vectors: Floats) -> Bools:
    return any_along_last(~np.isfinite(vectors))
