"""Actions as one `Box` in [-1, 1], for trainers that take no `Dict`."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector import VectorActionWrapper, VectorEnv
from gymnasium.vector.utils import batch_space

from scout_env.arrays import Floats
from scout_env.envs.output import to_numpy
from scout_env.errors import InputError
from scout_env.wrappers.inner import BaseEnv, episodes_of, single_base, vector_base
from scout_env.wrappers.legal_turns import LegalTurns


class FlatActions(gym.ActionWrapper[Any, Any, Any], RecordConstructorArgs):
    """Every action is a legal turn, and none ends the episode by accident.

    The values are forward, right, up, yaw, pitch and capture; then mark, u, v, submit, x, y and z
    for each target; then finish, with `allow_finish`. Without it, the last turn finishes. A mark
    is of the frame in the latest observation, and is triangulated with that target's earlier ones.
    """

    def __init__(self, env: gym.Env[Any, Any], *, allow_finish: bool = False) -> None:
        RecordConstructorArgs.__init__(self, allow_finish=allow_finish)
        base = single_base(env, "FlatActions")
        super().__init__(env)
        self._turns = _legal_turns(base, env.action_space, allow_finish)
        self.action_space = gym.spaces.Box(-1, 1, (self._turns.size,), np.float32)

    def action(self, action: Any) -> dict[str, Any]:
        turn = self._turns.turn(checked_action(action, self.action_space)[None])
        return {key: rows[0] for key, rows in turn._asdict().items()}


class VectorFlatActions(VectorActionWrapper[Any, Any, Any, Any]):
    """`FlatActions` for the vector env."""

    def __init__(self, env: VectorEnv[Any, Any, Any], *, allow_finish: bool = False) -> None:
        base = vector_base(env, "FlatActions")
        super().__init__(env)
        self._turns = _legal_turns(base, env.single_action_space, allow_finish)
        self.single_action_space = gym.spaces.Box(-1, 1, (self._turns.size,), np.float32)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def actions(self, actions: Any) -> dict[str, Any]:
        return self._turns.turn(checked_action(actions, self.action_space))._asdict()


def _legal_turns(base: BaseEnv, space: gym.Space[Any], allow_finish: bool) -> LegalTurns:
    if base.config.action_mode != "arrays":
        raise InputError('FlatActions needs an env made with action_mode="arrays".')
    require_own_actions(space, "FlatActions")
    return LegalTurns(episodes_of(base), base.config.max_views, allow_finish)


def require_own_actions(space: gym.Space[Any], wrapper: str) -> None:
    if not isinstance(space, gym.spaces.Dict):
        raise InputError(f"{wrapper} needs the env's own actions, and a wrapper has changed them.")


def checked_action(action: Any, space: gym.Space[Any]) -> Floats:
    wanted = f"A flat action is an array of real numbers with shape {space.shape}"
    try:
        array = to_numpy(action)
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted}: {error}") from None
    if array.shape != space.shape or array.dtype.kind not in "fiu":
        raise InputError(f"{wanted}, not one of {array.dtype} with shape {array.shape}.")
    return array
