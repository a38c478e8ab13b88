"""Actions as one `Box` in [-1, 1], for trainers that take no `Dict`."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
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
from scout_env.wrappers.base import BaseVectorWrapper
from scout_env.wrappers.checks import (
    AnyEnv,
    checked_action,
    require_array_actions,
    single_base,
    vector_base,
)

CAMERA_VALUES = 6  # Forward, right, up; yaw, pitch; capture.
TARGET_VALUES = 7  # Mark, u, v; submit, x, y, z.
FINISH_ABOVE = 0.9  # High, so that an untrained policy's episodes are not all two turns long.

_CLEARANCE_M = 1e-6
# Even with nothing to do, since a turn with no call ends the episode.
_ALWAYS_CALLED = tools.MoveCamera, tools.RotateCamera, tools.SubmitPositions


class FlatActions(gym.ActionWrapper[Any, Any, Any], RecordConstructorArgs):
    """Every action is a legal turn, and none ends the episode by accident.

    The values are forward, right, up, yaw, pitch and capture; then mark, u, v, submit, x, y and z
    for each target; then finish, with `allow_finish`. Without it, the last turn finishes. A mark
    is of the frame in the latest observation, and is triangulated with that target's earlier ones.
    The values for a tool that the env does not have are ignored.
    """

    def __init__(self, env: gym.Env[Any, Any], *, allow_finish: bool = False) -> None:
        RecordConstructorArgs.__init__(self, allow_finish=allow_finish)
        base = single_base(env, "FlatActions")
        super().__init__(env)
        self._decoder = _Decoder(base, env, allow_finish)
        self.action_space = gym.spaces.Box(-1, 1, (self._decoder.size,), np.float32)

    def action(self, action: Any) -> dict[str, Any]:
        turn = self._decoder.turn(checked_action(action, self.action_space)[None])
        return {key: rows[0] for key, rows in turn._asdict().items()}


class VectorFlatActions(BaseVectorWrapper, VectorActionWrapper[Any, Any, Any, Any]):
    """`FlatActions` for the vector env."""

    def __init__(self, env: VectorEnv[Any, Any, Any], *, allow_finish: bool = False) -> None:
        base = vector_base(env, "FlatActions")
        super().__init__(env)
        self._decoder = _Decoder(base, env, allow_finish)
        self.single_action_space = gym.spaces.Box(-1, 1, (self._decoder.size,), np.float32)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def actions(self, actions: Any) -> dict[str, Any]:
        return self._decoder.turn(checked_action(actions, self.action_space))._asdict()


class _Decoder:
    """It remembers each target's latest marks, as a policy sees one frame at a time."""

    def __init__(self, base: BaseEnv, env: AnyEnv, allow_finish: bool) -> None:
        require_array_actions(base, env, "FlatActions")
        if base.rules.absent_tools.issuperset(names := [tool.name for tool in _ALWAYS_CALLED]):
            raise InputError(f"FlatActions needs one of these tools: {', '.join(names)}.")
        self._episodes, self._allow_finish = base.episodes, allow_finish
        self._slots = np.arange(base.slot_count)
        marks = base.rules.max_targets, base.config.max_views
        self._targets = slice(CAMERA_VALUES, CAMERA_VALUES + marks[0] * TARGET_VALUES)
        self.size = self._targets.stop + bool(allow_finish)
        self._frames = base.slot_array("FlatActions.frames", np.full(marks, UNUSED_VIEW))
        self._pixels = base.slot_array("FlatActions.pixels", np.zeros((*marks, 2)))

    def turn(self, actions: Floats) -> ArrayTurn:
        """`actions` is (envs, size). Values are clipped to [-1, 1], and NaN counts as 0."""
        episodes, rules = self._episodes, self._episodes.rules
        actions = np.clip(np.nan_to_num(actions.astype(np.float64)), -1, 1)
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
        """Marks are of the latest frame, and kept newest first. A second one replaces the first."""
        latest = np.broadcast_to(self._episodes.frame_count[:, None] - 1, marked.shape)
        new_view = marked & (self._frames[..., 0] != latest)
        self._frames[new_view, 1:] = self._frames[new_view, :-1]
        self._pixels[new_view, 1:] = self._pixels[new_view, :-1]
        self._frames[marked, 0], self._pixels[marked, 0] = latest[marked], pixels[marked]

    def _has_baseline(self, marked: Bools) -> Bools:
        frames, ready = self._frames[marked], np.zeros_like(marked)
        places = self._episodes.frame_poses[np.nonzero(marked)[0][:, None], frames, :3, 3]
        ready[marked] = has_baseline(np.ascontiguousarray(places), frames != UNUSED_VIEW)
        return ready

    def _within_bounds(self, step_m: Floats) -> Floats:
        """A camera that meets its bounds slides along them, which never lengthens a step."""
        here, yaw_deg = self._episodes.position, self._episodes.yaw_deg
        least, most = np.moveaxis(self._episodes.camera_bounds, 1, 0)
        if self._episodes.rules.camera == "solid":  # Or a wish to rise would stop the whole move.
            low, high = self._episodes.heights_m.T
            step_m[:, 2] = step_m[:, 2].clip(
                np.minimum(low - here[:, 2], 0), np.maximum(high - here[:, 2], 0)
            )
        room = np.minimum(least + _CLEARANCE_M - here, 0), np.maximum(most - _CLEARANCE_M - here, 0)
        step_m = level_step(np.clip(level_step(step_m, yaw_deg), *room), yaw_deg)
        # Bounds with no width leave no room for rounding either.
        arrives = self._episodes.in_bounds(self._slots, here + level_step(step_m, yaw_deg))
        return np.where(arrives[:, None], step_m, 0)


def _within_unit_ball(vectors: Floats) -> Floats:
    shortened: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1)
    return shortened


def _by_thirds(values: Floats) -> Ints:
    choices = np.array([Submit.NOTHING, Submit.LATEST_TRIANGULATION, Submit.GIVEN_POINT])
    return choices[np.digitize(values, [-1 / 3, 1 / 3])]
