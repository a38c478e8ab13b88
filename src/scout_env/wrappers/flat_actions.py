"""Actions as one `Box` in [-1, 1], for trainers that take no `Dict`."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorActionWrapper, VectorEnv
from gymnasium.vector.utils import batch_space

from scout_env.arrays import Bools, Floats, Ints
from scout_env.envs.base import BaseEnv
from scout_env.errors import InputError
from scout_env.task import tools
from scout_env.task.array_turns import ArrayTurn, Submit
from scout_env.task.camera import level_step
from scout_env.task.episodes import UNUSED_VIEW
from scout_env.task.rules import MAX_MOVE_M, MAX_PITCH_DEG, MAX_ROTATION_DEG
from scout_env.task.triangulation import has_baseline
from scout_env.wrappers.base import BaseVectorWrapper, BaseWrapper
from scout_env.wrappers.checks import AnyEnv, checked_action, require_array_actions

CAMERA_VALUES = 6  # Forward, right, up; yaw, pitch; capture.
TARGET_VALUES = 7  # Mark, u, v; submit, x, y, z.
FINISH_ABOVE = 0.9  # High, so that an untrained policy's episodes are not all two turns long.

_CLEARANCE_M = 1e-6
# These are called even with nothing to do, because a turn with no call ends the episode.
_ALWAYS_CALLED = tools.MoveCamera, tools.RotateCamera, tools.SubmitPositions


class FlatActions(BaseWrapper, gym.ActionWrapper[Any, Any, Any]):
    """Takes actions as one `Box` in [-1, 1], and makes a legal turn of each.

    An action has 6 + 7T values, where T is `max_targets`, so 286 by default. Values are clipped to
    [-1, 1], and NaN counts as 0. The values for a tool that the env lacks are ignored. The camera
    cannot jump. In order, the values are:

    - **forward, right, up**: a move in metres.
    - **yaw, pitch**: a rotation, where 1 is 180 degrees of yaw, or 85 of pitch.
    - **capture**: above 0, takes a frame after the move and the rotation.
    - For each target, **mark, u, v**: with mark above 0, marks a pixel of the frame in the latest
      observation. -1 is the left or top edge, and 1 is the right or bottom one.
    - After each target's v, **submit, x, y, z**: submit below -1/3 leaves the map alone. From 1/3
      up, it submits (x, y, z) times the radius. In between, it submits the target's latest
      triangulation, if there is one.
    - With `allow_finish`, one more value, **finish**: above 0.9, calls `finish_mapping`.

    The wrapper keeps each target's marks in the latest `max_views` frames in which it was marked,
    and triangulates them whenever the target is marked. A second mark in one frame replaces the
    first. The kept marks are not in the observation.

    | what the tools would refuse | what the wrapper does |
    |---|---|
    | A move over 1 m | Shortens it to 1 m. |
    | A move past the camera's bounds | Slides along them, or may drop it if they have no width. |
    | A move past a solid camera's heights | Slides along them. A wall still stops the whole move. |
    | A capture with no image left | Skips it. |
    | A mark of a padded target | Ignores it. |
    | Marks from places under 5 cm apart | Keeps them, and waits for a wider baseline. |
    | A point beyond the radius | Pulls (x, y, z) in to the radius. |
    | A turn with no call | Always moves and rotates, even if by zero. |

    Two tool errors remain: rays that are nearly parallel, and rays that meet behind a camera.
    Uniformly random actions give one on about nine turns in ten. `tool_status` shows it, and that
    target keeps its earlier triangulation. A triangulated point more than 0.5 m past the radius is
    left out of the map, with no error.

    Args:
        env: An env made with `action_mode="arrays"`.
        allow_finish: If true, `finish_mapping` is called only when the policy asks. Otherwise every
            episode lasts `max_turns`, and its last turn calls `finish_mapping`.
    """

    def __init__(self, env: gym.Env[Any, Any], *, allow_finish: bool = False) -> None:
        super().__init__(env, allow_finish=allow_finish)
        self._decoder = _Decoder(self._base, env, allow_finish)
        self.action_space = gym.spaces.Box(-1, 1, (self._decoder.size,), np.float32)

    def action(self, action: Any) -> dict[str, Any]:
        """Converts a flat action to the env's dict of arrays, and remembers its marks."""
        turn = self._decoder.turn(checked_action(action, self.action_space)[None])
        return {key: rows[0] for key, rows in turn._asdict().items()}


class VectorFlatActions(BaseVectorWrapper, VectorActionWrapper[Any, Any, Any, Any]):
    """`FlatActions` for the vector env. Its actions have a row for each env."""

    def __init__(self, env: VectorEnv[Any, Any, Any], *, allow_finish: bool = False) -> None:
        super().__init__(env)
        self._decoder = _Decoder(self._base, env, allow_finish)
        self.single_action_space = gym.spaces.Box(-1, 1, (self._decoder.size,), np.float32)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def actions(self, actions: Any) -> dict[str, Any]:
        """Converts flat actions to the env's dict of arrays, and remembers their marks."""
        return self._decoder.turn(checked_action(actions, self.action_space))._asdict()


class _Decoder:
    """Converts flat actions to turns. It remembers marks, as a policy sees one frame at a time."""

    def __init__(self, base: BaseEnv, env: AnyEnv, allow_finish: bool) -> None:
        require_array_actions(base, env, "FlatActions")
        names = [tool.name for tool in _ALWAYS_CALLED]
        if base.rules.absent_tools.issuperset(names):
            raise InputError(f"FlatActions needs one of these tools: {', '.join(names)}.")
        self._episodes, self._allow_finish = base.episodes, allow_finish
        self._slots = np.arange(base.slot_count)
        marks = base.rules.max_targets, base.config.max_views
        self._targets = slice(CAMERA_VALUES, CAMERA_VALUES + marks[0] * TARGET_VALUES)
        self.size = self._targets.stop + (1 if allow_finish else 0)
        self._frames = base.slot_array("FlatActions.frames", np.full(marks, UNUSED_VIEW))
        self._pixels = base.slot_array("FlatActions.pixels", np.zeros((*marks, 2)))

    def turn(self, actions: Floats) -> ArrayTurn:
        """Converts flat actions, (envs, size), to a turn."""
        episodes, rules = self._episodes, self._episodes.rules
        actions = np.clip(np.nan_to_num(actions), -1, 1)
        move, rotate, capture = actions[:, :3], actions[:, 3:5], actions[:, 5]
        per_target = actions[:, self._targets].reshape(len(actions), -1, TARGET_VALUES)
        mark, pixel, submit, point = np.split(per_target, [1, 3, 4], axis=-1)

        known = episodes.has_targets(self._slots[:, None], np.arange(rules.max_targets))
        marked = known & (mark[..., 0] > 0)
        self._remember(marked, (pixel + 1) / 2 * np.nextafter(rules.pixel_grid, 0))

        finish = actions[:, -1] > FINISH_ABOVE if self._allow_finish else episodes.turns_left == 1
        called: dict[type[tools.Tool], Bools | bool] = {
            **dict.fromkeys(_ALWAYS_CALLED, True),
            tools.CaptureImage: (capture > 0) & episodes.has_images_left(self._slots),
            tools.TriangulateObservations: True,
            tools.FinishMapping: finish,
        }
        called = {tool: called[tool] for tool in called if tool.name not in rules.absent_tools}
        return ArrayTurn.calling(called, self._frames.shape)._replace(
            move=self._within_bounds(_within_unit_ball(move) * MAX_MOVE_M),
            rotate=rotate * [MAX_ROTATION_DEG, MAX_PITCH_DEG],
            mark_frames=np.where(self._has_baseline(marked)[..., None], self._frames, UNUSED_VIEW),
            mark_pixels=self._pixels.copy(),
            submit=_by_thirds(submit[..., 0]),
            submit_xyz=_within_unit_ball(point) * episodes.radius_m[:, None, None],
        )

    def _remember(self, marked: Bools, pixels: Floats) -> None:
        """Stores marks of the latest frame, newest first. A second one replaces the first."""
        latest = np.broadcast_to(self._episodes.frame_count[:, None] - 1, marked.shape)
        new_view = marked & (self._frames[..., 0] != latest)
        self._frames[new_view, 1:] = self._frames[new_view, :-1]
        self._pixels[new_view, 1:] = self._pixels[new_view, :-1]
        self._frames[marked, 0], self._pixels[marked, 0] = latest[marked], pixels[marked]

    def _has_baseline(self, marked: Bools) -> Bools:
        """Returns which marked targets, (envs, T), have marks from cameras far enough apart."""
        frames, ready = self._frames[marked], np.zeros_like(marked)
        places = self._episodes.frame_poses[np.nonzero(marked)[0][:, None], frames, :3, 3]
        ready[marked] = has_baseline(np.ascontiguousarray(places), frames != UNUSED_VIEW)
        return ready

    def _within_bounds(self, step_m: Floats) -> Floats:
        """Returns steps that slide along the camera's bounds, and are no longer than before."""
        here, yaw_deg = self._episodes.position, self._episodes.yaw_deg
        least, most = np.moveaxis(self._episodes.camera_bounds, 1, 0)
        if self._episodes.rules.camera == "solid":  # Its height limits would stop the whole move.
            low, high = self._episodes.heights_m.T
            step_m[:, 2] = step_m[:, 2].clip(
                np.minimum(low - here[:, 2], 0), np.maximum(high - here[:, 2], 0)
            )
        room = np.minimum(least + _CLEARANCE_M - here, 0), np.maximum(most - _CLEARANCE_M - here, 0)
        step_m = level_step(np.clip(level_step(step_m, yaw_deg), *room), yaw_deg)
        # If the bounds have zero width, rounding can still carry a step outside. It is dropped.
        arrives = self._episodes.in_bounds(self._slots, here + level_step(step_m, yaw_deg))
        return np.where(arrives[:, None], step_m, 0)


def _within_unit_ball(vectors: Floats) -> Floats:
    shortened: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1)
    return shortened


def _by_thirds(values: Floats) -> Ints:
    choices = np.array([Submit.NOTHING, Submit.LATEST_TRIANGULATION, Submit.GIVEN_POINT])
    return choices[np.digitize(values, [-1 / 3, 1 / 3])]
