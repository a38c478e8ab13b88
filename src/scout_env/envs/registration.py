"""Registers the Gymnasium ids. The entry points are text, so this imports no renderer."""

import gymnasium as gym

from scout_env.scenes.names import FIXED_SCENES

ENV_ID = "SpatialScout-v0"
VIEWS_ID = "SpatialScoutViews-v0"
_BENCHMARK = "envs.single:ScoutEnv", "envs.vector:ScoutVectorEnv"
_EXPLORE = "envs.explore.env:ExploreEnv", "envs.explore.env:ExploreVectorEnv"
_VIEWS = "wrappers.view_planning.task:make_views", "wrappers.view_planning.task:make_vector_views"


def register_envs() -> None:
    """Registers the benchmark, its training alias, the two RL tasks, and each fixed scene."""
    for env_id, (single, vector), arguments in (
        (ENV_ID, _BENCHMARK, {}),
        ("SpatialScoutTrain-v0", _BENCHMARK, {"scenes": "train"}),
        ("SpatialScoutExplore-v0", _EXPLORE, {}),
        (VIEWS_ID, _VIEWS, {}),
        *((f"SpatialScout/{name}-v0", _BENCHMARK, {"scenes": name}) for name in FIXED_SCENES),
    ):
        gym.register(
            env_id,
            entry_point=f"scout_env.{single}",
            vector_entry_point=f"scout_env.{vector}",
            kwargs=arguments,
            # The passive checker warns about every tensor. The tests run the full checker.
            disable_env_checker=True,
        )
