"""Checks of the env under a wrapper. Each raises an `InputError` that names the wrapper."""

from typing import Any, TypeAlias

import gymnasium as gym
from gymnasium.vector import VectorEnv

from scout_env.arrays import Floats
from scout_env.envs.actions import as_array
from scout_env.envs.base import BaseEnv
from scout_env.envs.explore.env import ExploreEnv, ExploreVectorEnv
from scout_env.envs.single import ScoutEnv
from scout_env.envs.vector import ScoutVectorEnv
from scout_env.errors import InputError

AnyEnv: TypeAlias = gym.Env[Any, Any] | VectorEnv[Any, Any, Any]
Observation: TypeAlias = dict[str, Any]


def single_base(env: AnyEnv, wrapper: str) -> ScoutEnv:
    """Returns `env.unwrapped`, which must be this package's single env."""
    base = getattr(env, "unwrapped", None)
    if not isinstance(base, ScoutEnv):
        raise InputError(
            f'scout_env.wrappers.{wrapper} takes an env from gym.make("SpatialScout-v0"). '
            f"For one from gym.make_vec, use scout_env.wrappers.vector.{wrapper}."
        )
    return base


def vector_base(env: AnyEnv, wrapper: str) -> ScoutVectorEnv:
    """Returns `env.unwrapped`, which must be this package's vector env."""
    base = getattr(env, "unwrapped", None)
    if not isinstance(base, ScoutVectorEnv):
        raise InputError(
            f"scout_env.wrappers.vector.{wrapper} takes an env from "
            'gym.make_vec("SpatialScout-v0"). For a single env, or each of those in a '
            f"SyncVectorEnv, use scout_env.wrappers.{wrapper}."
        )
    return base


def observation_entries(env: AnyEnv, wrapper: str, *needed: str) -> dict[str, gym.Space[Any]]:
    """Returns the entries of one env's observation space, which must include `needed`."""
    space = env.single_observation_space if isinstance(env, VectorEnv) else env.observation_space
    if not isinstance(space, gym.spaces.Dict) or not set(needed) <= space.keys():
        wanted = f" with {' and '.join(needed)}" if needed else ""
        raise InputError(
            f"{wrapper} needs observations that are a dict{wanted}. "
            "Put it inside the wrapper that changes them."
        )
    return dict(space.spaces)


def require_mapping_task(base: BaseEnv, wrapper: str) -> None:
    """Refuses `SpatialScoutExplore-v0`, which has no tools and no map."""
    if isinstance(base, ExploreEnv | ExploreVectorEnv):
        raise InputError(
            f"{wrapper} needs tools and a map, and SpatialScoutExplore-v0 has neither. "
            "Leave the wrapper out, or use SpatialScoutTrain-v0."
        )


def require_array_actions(base: BaseEnv, env: AnyEnv, wrapper: str) -> None:
    """Refuses an env that does not take the benchmark's unchanged array actions."""
    require_mapping_task(base, wrapper)
    if base.config.action_mode != "arrays":
        raise InputError(f'{wrapper} needs an env made with action_mode="arrays".')
    if not isinstance(env.action_space, gym.spaces.Dict):
        raise InputError(f"{wrapper} needs the env's own actions, and a wrapper has changed them.")


def checked_action(action: Any, space: gym.Space[Any]) -> Floats:
    """Returns a flat action as float64, after checking that it has the shape of `space`."""
    array: Floats = as_array("A flat action", action, space)
    return array
