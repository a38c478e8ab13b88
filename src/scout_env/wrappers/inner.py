"""How a wrapper finds the env under it. Single or vector, all that it finds has a row an env."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv

from scout_env.arrays import Ints
from scout_env.envs.batch import Batch
from scout_env.envs.privileged import VectorPrivileged
from scout_env.envs.single import ScoutEnv
from scout_env.envs.vector import ScoutVectorEnv
from scout_env.errors import InputError
from scout_env.task.episodes import Episodes
from scout_env.task.truth import GroundTruth

AnyEnv: TypeAlias = gym.Env[Any, Any] | VectorEnv[Any, Any, Any]
BaseEnv: TypeAlias = ScoutEnv | ScoutVectorEnv
Observation: TypeAlias = dict[str, Any]

ONLY_ROW = np.array([0])


def single_base(env: AnyEnv, wrapper: str) -> ScoutEnv:
    if not isinstance(base := getattr(env, "unwrapped", None), ScoutEnv):
        raise InputError(
            f'scout_env.wrappers.{wrapper} takes an env from gym.make("SpatialScout-v0"). '
            f"For one from gym.make_vec, use scout_env.wrappers.vector.{wrapper}."
        )
    return base


def vector_base(env: AnyEnv, wrapper: str) -> ScoutVectorEnv:
    if not isinstance(base := getattr(env, "unwrapped", None), ScoutVectorEnv):
        raise InputError(
            f"scout_env.wrappers.vector.{wrapper} takes an env from "
            'gym.make_vec("SpatialScout-v0"). For a single env, or each of those in a '
            f"SyncVectorEnv, use scout_env.wrappers.{wrapper}."
        )
    return base


def observation_entries(env: AnyEnv, wrapper: str, *needed: str) -> dict[str, gym.Space[Any]]:
    """The entries of one env's observation space, which must have the `needed` ones."""
    space = env.single_observation_space if isinstance(env, VectorEnv) else env.observation_space
    if not isinstance(space, gym.spaces.Dict) or not set(needed) <= space.keys():
        wanted = f" with {' and '.join(needed)}" if needed else ""
        raise InputError(
            f"{wrapper} needs observations that are a dict{wanted}. "
            "Put it inside the wrapper that changes them."
        )
    return dict(space.spaces)


def batch_of(base: BaseEnv) -> Batch:
    """For the recorder, and for those who tell it something."""
    return base._batch


def episodes_of(base: BaseEnv) -> Episodes:
    """The state of play, to read and never to change. No target's position is in it."""
    return base._batch.episodes


@contextmanager
def resets_held(base: ScoutVectorEnv, held: bool = True) -> Iterator[None]:
    """Inside, a step resets no env, and those that have ended sit it out."""
    before = base._holding_resets
    base._holding_resets = before or held
    try:
        yield
    finally:
        base._holding_resets = before


def resets_in_same_step(base: ScoutVectorEnv) -> bool:
    return base.autoreset_mode == AutoresetMode.SAME_STEP and not base._holding_resets


def rng_of(base: BaseEnv, row: int) -> np.random.Generator:
    """The stream that the row's seed began."""
    return base.np_random if isinstance(base, ScoutEnv) else base._rngs[row]


def privileged_door(base: BaseEnv) -> VectorPrivileged:
    return VectorPrivileged(base._batch)


def truths_of(base: BaseEnv, rows: Ints) -> dict[int, GroundTruth]:
    documents = privileged_door(base).ground_truth(slots=rows)
    return dict(zip(rows.tolist(), map(_as_truth, documents), strict=True))


def _as_truth(document: dict[str, Any]) -> GroundTruth:
    def column(key: str) -> tuple[Any, ...]:
        return tuple(target[key] for target in document["objects"])

    task_to_world = np.eye(4)
    task_to_world[:3, :3] = document["camera_to_world_rotation"]
    task_to_world[:3, 3] = document["origin_world_m"]
    return GroundTruth(
        ids=column("id"),
        categories=column("category"),
        groups=column("group"),
        boxes=np.stack([column("bbox_world_min_m"), column("bbox_world_max_m")], axis=1),
        centres=np.array(column("center_world_m")),
        task_to_world=task_to_world,
        radius_m=document["target_radius_m"],
    )
