"""The Gymnasium ids. Their entry points are text, so registering imports no renderer."""

import gymnasium as gym

from scout_env.scenes.names import FIXED_SCENES

ENV_ID = "SpatialScout-v0"


def register_envs() -> None:
    scene_ids = [(f"SpatialScout/{name}-v0", {"scenes": name}) for name in FIXED_SCENES]
    for env_id, arguments in [(ENV_ID, {}), *scene_ids]:
        gym.register(
            env_id,
            entry_point="scout_env.envs.single:ScoutEnv",
            vector_entry_point="scout_env.envs.vector:ScoutVectorEnv",
            kwargs=arguments,
            # It would warn of every tensor. The tests run the full checker instead.
            disable_env_checker=True,
        )
