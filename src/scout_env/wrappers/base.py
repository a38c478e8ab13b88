"""The base classes of this package's wrappers, which check the kind of env that they wrap."""

from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from scout_env.wrappers.checks import single_base, vector_base


class BaseWrapper(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """A wrapper of the single env, which it keeps as `_base`.

    Args:
        env: An env from `gym.make`, wrapped or not.
        **arguments: The wrapper's own arguments, which go into the env's spec and a run's record.
    """

    def __init__(self, env: gym.Env[Any, Any], **arguments: Any) -> None:
        RecordConstructorArgs.__init__(self, **arguments)
        self._base = single_base(env, type(self).__name__)
        gym.Wrapper.__init__(self, env)


class BaseVectorWrapper(VectorWrapper[Any, Any, Any, Any, Any]):
    """A wrapper of the vector env, which it keeps as `_base`."""

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        self._base = vector_base(env, type(self).__name__.removeprefix("Vector"))
        super().__init__(env)

    def _set_observation_space(self, of_one_env: gym.Space[Any]) -> None:
        self.single_observation_space = of_one_env
        self.observation_space = batch_space(of_one_env, self.num_envs)

    @property
    def autoreset_mode(self) -> AutoresetMode:
        """The env's autoreset mode. TorchRL reads it from the outermost wrapper."""
        return AutoresetMode(self.metadata["autoreset_mode"])
