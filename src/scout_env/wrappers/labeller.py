"""What the privileged door knows of each env's latest frame, worked out once a frame."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from scout_env.arrays import Floats, Ints
from scout_env.envs.output import to_numpy
from scout_env.errors import InputError
from scout_env.marking.masks import marks_in
from scout_env.render.protocol import NO_TARGET
from scout_env.task.camera import FAR_M, invert, project, transform
from scout_env.task.rules import Rules
from scout_env.wrappers.inner import BaseEnv, Observation, privileged_door, truths_of

_PROJECTED = {"center_pixels", "center_in_frame"}
_FROM_MASKS = {"mask_pixels", "mask_area"}


def label_spaces(rules: Rules) -> dict[str, spaces.Space[Any]]:
    image, targets, grid = (rules.image_size, rules.image_size), rules.max_targets, rules.pixel_grid
    return {
        "depth": spaces.Box(0, FAR_M, image, np.float32),
        "instance_ids": spaces.Box(NO_TARGET, targets - 1, image, np.int16),
        "center_pixels": spaces.Box(0, grid, (targets, 2), np.float32),
        "center_in_frame": spaces.MultiBinary(targets),
        "mask_pixels": spaces.Box(0, grid, (targets, 2), np.float32),
        "mask_area": spaces.Box(0, grid**2, (targets,), np.float32),
    }


class Labeller:
    def __init__(self, base: BaseEnv, count: int, keys: str | Iterable[str] | None) -> None:
        known = label_spaces(base.rules)
        chosen = list(known if keys is None else [keys] if isinstance(keys, str) else keys)
        if not chosen or not set(chosen) <= known.keys():
            raise InputError(f"keys must be one or more of {', '.join(known)}, not {chosen}.")
        self.spaces = {key: known[key] for key in chosen}
        self._base, self._rows = base, np.arange(count)
        self._frames = np.full(count, -1)
        self._centres = np.full((count, base.rules.max_targets, 3), np.nan)  # In the task frame.
        self._labels = {
            key: base.output.convert(np.zeros((count, *(space.shape or ())), space.dtype))
            for key, space in self.spaces.items()
        }

    def labels(self, observations: Observation, begun: Ints) -> Observation:
        """New arrays, with a row an env. The envs in `begun` have just been reset."""
        if len(begun) < len(self._rows) and np.any(self._frames < 0):
            raise ResetNeeded("Reset every env after wrapping it in PrivilegedLabels.")
        if _PROJECTED & self.spaces.keys():
            self._learn_centres(begun)
        self._frames[begun] = -1
        frames = to_numpy(observations["frame_index"]).ravel().copy()
        if len(rows := np.flatnonzero(frames != self._frames)):
            poses = to_numpy(observations["frame_pose"]).reshape(-1, 4, 4)[rows]
            fresh = self._project(rows, poses) | self._draw(rows)
            for key, kept in self._labels.items():
                kept[rows] = self._base.output.convert(fresh[key])
        self._frames = frames
        return {key: kept[self._rows] for key, kept in self._labels.items()}

    def _learn_centres(self, rows: Ints) -> None:
        self._centres[rows] = np.nan
        for row, truth in truths_of(self._base, rows).items():
            in_task = transform(invert(truth.task_to_world), truth.centres)
            self._centres[row, : len(in_task)] = in_task

    @np.errstate(all="ignore")
    def _project(self, rows: Ints, camera_to_task: Floats) -> Observation:
        rules = self._base.rules
        pixels, depth = project(camera_to_task[:, None], rules.intrinsics, self._centres[rows])
        pixels = pixels.astype(np.float32)  # First, as rounding may carry one over the edge.
        in_frame = (depth > 0) & np.all((pixels >= 0) & (pixels < rules.pixel_grid), axis=-1)
        return {
            "center_pixels": np.where(in_frame[..., None], pixels, 0),
            "center_in_frame": in_frame.astype(np.int8),
        }

    def _draw(self, rows: Ints) -> Observation:
        if self.spaces.keys() <= _PROJECTED:
            return {}
        instance_ids, depth_m = privileged_door(self._base).labels(slots=rows)
        drawn = {"instance_ids": instance_ids, "depth": depth_m}
        if _FROM_MASKS & self.spaces.keys():
            rules = self._base.rules
            marks = marks_in(to_numpy(instance_ids), rules.max_targets, rules.pixel_grid)
            drawn["mask_pixels"] = marks.pixels.astype(np.float32)
            drawn["mask_area"] = marks.areas.astype(np.float32)
        return drawn
