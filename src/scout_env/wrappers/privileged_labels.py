"""Adds depth, instance ids and pixel labels to the observations, to train a detector on."""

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
from scout_env.task.truth import PADDING
from scout_env.wrappers.add_observations import AddObservations, Spaces, VectorAddObservations
from scout_env.wrappers.checks import Observation, single_base, vector_base

_PROJECTED = {"center_pixels", "center_in_frame"}
_PER_PIXEL = {"depth", "instance_ids"}
_FROM_MASKS = {"mask_pixels", "mask_area"}


class PrivilegedLabels(AddObservations):
    """Adds the truth about `obs["rgb"]`. A policy that reads it earns no benchmark score.

    | key | shape | meaning |
    |---|---|---|
    | `depth` | H x W, float32 | Metres along the camera's forward axis; 0 where nothing is drawn. |
    | `instance_ids` | H x W, int16 | Each pixel's index in the inventory, or -1. |
    | `center_pixels` | T x 2 | Where the true centre projects to; zeros if outside the frame. |
    | `center_in_frame` | T, binary | Whether the centre is in the frame. It may still be hidden. |
    | `mask_pixels` | T x 2 | The centroid of the target's visible pixels; zeros if it has none. |
    | `mask_area` | T | Their area in square pixels, so above 0 if the target is visible. |

    H and W are `image_size`, and T is `max_targets`. Pixels and areas are in the pixels that the
    tools take, which with `protocol="reference"` are those of the 512 px render, not of the 384 px
    image. `2 * pixels / size - 1` is the u and v of `FlatActions`, where `size` is
    `env.unwrapped.rules.pixel_grid`. Exact `center_pixels` triangulate to the true centre, and
    `mask_pixels` to a point near it.

    Labels are drawn along with their frame, and stay on the device that drew them. If `render_size`
    equals `image_size`, one pass gives both. Otherwise the labels need a pass of their own, with no
    shading.

    Args:
        env: The env to wrap.
        keys: The entries to add, or None for all of them.
    """

    def __init__(self, env: gym.Env[Any, Any], *, keys: Sequence[str] | None = None) -> None:
        RecordConstructorArgs.__init__(self, keys=keys)
        chosen = _prepare(single_base(env, "PrivilegedLabels"), keys)
        super().__init__(env, chosen, partial(_labels, set(chosen)), per_frame=True)


class VectorPrivilegedLabels(VectorAddObservations):
    """`PrivilegedLabels` for the vector env. In same-step mode, `final_obs` gets the labels too."""

    def __init__(self, env: VectorEnv[Any, Any, Any], *, keys: Sequence[str] | None = None) -> None:
        chosen = _prepare(vector_base(env, "PrivilegedLabels"), keys)
        super().__init__(env, chosen, partial(_labels, set(chosen)), per_frame=True)


def _prepare(env: BaseEnv, keys: Collection[str] | None) -> Spaces:
    """Returns the spaces of the chosen keys, and has the env draw any labels that they need."""
    rules = env.rules
    image, targets, grid = (rules.image_size, rules.image_size), rules.max_targets, rules.pixel_grid
    known: Spaces = {
        "depth": spaces.Box(0, FAR_M, image, np.float32),
        "instance_ids": spaces.Box(NO_TARGET, targets - 1, image, np.int16),
        "center_pixels": spaces.Box(0, grid, (targets, 2), np.float32),
        "center_in_frame": spaces.MultiBinary(targets),
        "mask_pixels": spaces.Box(0, grid, (targets, 2), np.float32),
        "mask_area": spaces.Box(0, grid**2, (targets,), np.float32),
    }
    if isinstance(keys, str):
        keys = [keys]
    chosen = list(known if keys is None else keys)
    if not chosen or not set(chosen) <= known.keys():
        raise InputError(f"keys must be one or more of {', '.join(known)}, not {chosen}.")
    if set(chosen) - _PROJECTED:
        env.privileged.batched.expect_labels()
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
    pixels = pixels.astype(np.float32)  # Before the test, as rounding may cross the edge.
    inside = np.all((pixels >= 0) & (pixels < env.rules.pixel_grid), axis=-1)
    in_frame = (targets.groups != PADDING) & (depth > 0) & inside
    return {"center_pixels": np.where(in_frame[..., None], pixels, 0), "center_in_frame": in_frame}
