"""Leaves a run folder behind any loop, for `scout score` and `scout report`."""

from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorEnv, VectorWrapper

from scout_env.records.recorder import Recorder
from scout_env.wrappers.inner import batch_of, single_base, vector_base


class Record(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Records one episode in `every` into the folder `out`, under the name `agent`.

    It records the turns that reach the env, so it may lie anywhere among other wrappers. An episode
    that a time limit, a reset or `close` cuts short is scored as it stands, as `abandoned`.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        out: str | PathLike[str],
        *,
        agent: str = "recorded",
        every: int = 1,
    ) -> None:
        RecordConstructorArgs.__init__(self, out=out, agent=agent, every=every)
        self._recorder = Recorder(batch_of(single_base(env, "Record")), Path(out), agent, every)
        super().__init__(env)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if truncated:
            self._recorder.abandon_all()
        return observation, reward, terminated, truncated, info

    def close(self) -> None:
        self._recorder.abandon_all()
        super().close()


class VectorRecord(VectorWrapper[Any, Any, Any, Any, Any]):
    """`Record` for the vector env."""

    def __init__(
        self,
        env: VectorEnv[Any, Any, Any],
        out: str | PathLike[str],
        *,
        agent: str = "recorded",
        every: int = 1,
    ) -> None:
        self._recorder = Recorder(batch_of(vector_base(env, "Record")), Path(out), agent, every)
        super().__init__(env)

    def close(self, **kwargs: Any) -> None:
        self._recorder.abandon_all()
        super().close(**kwargs)
