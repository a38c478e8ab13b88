"""Depth, instance ids and pixel labels in the observations, to train a marker on."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv

from scout_env.arrays import Ints
from scout_env.envs.base import BaseEnv
from scout_env.errors import InputError
from scout_env.render.protocol import NO_TARGET
from scout_env.task.camera import FAR_M, project
from scout_env.task.rules import Rules
from scout_env.task.truth import PADDING
from scout_env.wrappers.add_observations import AddObservations, Spaces, VectorAddObservations
from scout_env.wrappers.checks import Observation, single_base, vector_base

_PROJECTED = {"center_pixels", "center_in_frame"}
_PER_PIXEL = {"depth", "instance_ids"}
_FROM_MASKS = {"mask_pixels", "mask_area"}


class PrivilegedLabels(AddObservations):
    """Adds the truth about `obs["rgb"]`, so a policy that reads it earns no benchmark score.

    `keys` chooses among `depth`, `instance_ids`, `center_pixels`, `center_in_frame`, `mask_pixels`
    and `mask_area`. Left out, it is all of them. Pixels are those that the tools take.
    """

    def __init__(self, env: gym.Env[Any, Any], *, keys: Sequence[str] | None = None) -> None:
        RecordConstructorArgs.__init__(self, keys=keys)
        chosen = _begin(single_base(env, "PrivilegedLabels"), keys)
        super().__init__(env, chosen, partial(_labels, set(chosen)), per_frame=True)


class VectorPrivilegedLabels(VectorAddObservations):
    """`PrivilegedLabels` for the vector env."""

    def __init__(self, env: VectorEnv[Any, Any, Any], *, keys: Sequence[str] | None = None) -> None:
        chosen = _begin(vector_base(env, "PrivilegedLabels"), keys)
        super().__init__(env, chosen, partial(_labels, set(chosen)), per_frame=True)


def _begin(env: BaseEnv, keys: Collection[str] | None) -> Spaces:
    chosen = _spaces(env.rules, keys)
    if chosen.keys() - _PROJECTED:
        env.privileged.batched.expect_labels()
    return chosen


def _spaces(rules: Rules, keys: Collection[str] | None) -> Spaces:
    image, targets, grid = (rules.image_size, rules.image_size), rules.max_targets, rules.pixel_grid
    known: Spaces = {
        "depth": spaces.Box(0, FAR_M, image, np.float32),
        "instance_ids": spaces.Box(NO_TARGET, targets - 1, image, np.int16),
        "center_pixels": spaces.Box(0, grid, (targets, 2), np.float32),
        "center_in_frame": spaces.MultiBinary(targets),
        "mask_pixels": spaces.Box(0, grid, (targets, 2), np.float32),
        "mask_area": spaces.Box(0, grid**2, (targets,), np.float32),
    }
    chosen = list(known if keys is None else [keys] if isinstance(keys, str) else keys)
    if not chosen or not set(chosen) <= known.keys():
        raise InputError(f"keys must be one or more of {', '.join(known)}, not {chosen}.")
    return {key: known[key] for key in chosen}


def _labels(keys: set[str], env: BaseEnv, slots: Ints) -> Observation:
    labels = _projected_centres(env, slots) if keys & _PROJECTED else {}
    privileged = env.privileged.batched
    if keys & _PER_PIXEL:
        labels["instance_ids"], labels["depth"] = privileged.labels(slots=slots)
    if keys & _FROM_MASKS:
        labels["mask_pixels"], labels["mask_area"], _ = privileged.detections(slots=slots)
    return labels


@np.errstate(all="ignore")
def _projected_centres(env: BaseEnv, slots: Ints) -> Observation:
    targets, episodes = env.privileged.batched.targets(slots=slots), env.episodes
    to_world = targets.task_to_world @ episodes.frame_poses[slots, episodes.frame_count[slots] - 1]
    pixels, depth = project(to_world[:, None], env.rules.intrinsics, targets.centres)
    pixels = pixels.astype(np.float32)  # First, as rounding may carry one over the edge.
    inside = np.all((pixels >= 0) & (pixels < env.rules.pixel_grid), axis=-1)
    in_frame = (targets.groups != PADDING) & (depth > 0) & inside
    return {"center_pixels": np.where(in_frame[..., None], pixels, 0), "center_in_frame": in_frame}
