"""Registers the Gymnasium ids. The entry points are text, so this imports no renderer."""

import gymnasium as gym

from scout_env.scenes.names import FIXED_SCENES

ENV_ID = "SpatialScout-v0"
_BENCHMARK = "single:ScoutEnv", "vector:ScoutVectorEnv"
_EXPLORE = "explore.env:ExploreEnv", "explore.env:ExploreVectorEnv"


def register_envs() -> None:
    """Registers the benchmark, its training alias, the Explore task, and each fixed scene."""
    for env_id, (single, vector), arguments in (
        (ENV_ID, _BENCHMARK, {}),
        ("SpatialScoutTrain-v0", _BENCHMARK, {"scenes": "train"}),
        ("SpatialScoutExplore-v0", _EXPLORE, {}),
        *((f"SpatialScout/{name}-v0", _BENCHMARK, {"scenes": name}) for name in FIXED_SCENES),
    ):
        gym.register(
            env_id,
            entry_point=f"scout_env.envs.{single}",
            vector_entry_point=f"scout_env.envs.{vector}",
            kwargs=arguments,
            # The passive checker warns about every tensor. The tests run the full checker.
            disable_env_checker=True,
        )
