"""Lets `evaluate` score a Stable-Baselines3 model, with the preprocessing that it trained with."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from hashlib import sha256
from typing import Any

import numpy as np
from stable_baselines3.common import vec_env
from stable_baselines3.common.base_class import BaseAlgorithm

from scout_env.errors import InputError
from scout_env.wrappers.sb3 import as_numpy

_WATCHERS = vec_env.VecMonitor, vec_env.VecCheckNan, vec_env.VecVideoRecorder
_CHANGERS = vec_env.VecFrameStack, vec_env.VecNormalize, vec_env.VecTransposeImage


class SB3Policy:
    """A policy for `evaluate(..., batch=N)` that plays a Stable-Baselines3 model.

    It repeats what the model's own env does to observations: `VecFrameStack`, `VecNormalize` and
    `VecTransposeImage`. The normalising statistics stay as training left them.

    Args:
        model: A model with its env, as after training or after `PPO.load(path, env)`.
        deterministic: Whether to take the likeliest action, and not a sample.

    Raises:
        InputError: If the model has no env, or that has a `VecEnvWrapper` of another kind.
    """

    def __init__(self, model: BaseAlgorithm, deterministic: bool = True) -> None:
        self._model, self._deterministic, self._layers = model, deterministic, list[Any]()
        layer = model.get_env()
        if layer is None:
            raise InputError(
                "The model has no env, so its stacking and normalising are unknown. Load it with "
                "the env that it trained on: PPO.load(path, env)."
            )
        while isinstance(layer, vec_env.VecEnvWrapper):
            if isinstance(layer, _CHANGERS):
                self._layers.insert(0, layer)
            elif not isinstance(layer, _WATCHERS):
                raise InputError(f"SB3Policy cannot repeat what {type(layer).__name__} does.")
            layer = layer.venv
        self._space = layer.observation_space
        # A run must not resume with other weights, nor with other statistics.
        arrays = [each.cpu().numpy() for each in model.policy.state_dict().values()]
        arrays += [array for layer in self._layers for array in _statistics(layer)]
        weights = sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:12]
        self.settings = {
            "algorithm": type(model).__name__,
            "weights": f"sha256:{weights}",
            "preprocessing": [type(layer).__name__ for layer in self._layers],
            "deterministic": deterministic,
        }

    def reset(self, obs: Any, info: dict[str, Any]) -> None:
        """Starts a batch of episodes, with empty stacks of frames.

        Raises:
            InputError: If the observations differ in their entries or shapes from training's.
        """
        obs = as_numpy(obs)
        if (given := _shapes(obs, 1)) != (trained := _shapes(self._space, 0)):
            raise InputError(
                f"The model trained on observations of {trained}, but gets {given}. Give evaluate "
                "the arguments and the wrappers of the env that it trained on."
            )
        count = len(next(iter(obs.values())) if isinstance(obs, dict) else obs)
        self._steps = [_step_of(layer, count) for layer in self._layers]
        self._state, self._starting = None, np.ones(count, bool)

    def act(self, obs: Any, info: dict[str, Any]) -> Any:
        """Returns the model's actions for a batch of observations."""
        obs = as_numpy(obs)
        for step in self._steps:
            obs = step(obs)
        actions, self._state = self._model.predict(  # type: ignore[assignment]
            obs, self._state, self._starting, self._deterministic
        )
        self._starting = np.zeros_like(self._starting)
        return actions


def _shapes(entries: Any, first_axis: int) -> Any:
    if isinstance(entries, Mapping):
        return {key: entry.shape[first_axis:] for key, entry in entries.items()}
    return entries.shape[first_axis:]


def _statistics(layer: Any) -> list[Any]:
    if not isinstance(layer, vec_env.VecNormalize) or not layer.norm_obs:
        return []
    kept = layer.obs_rms.values() if isinstance(layer.obs_rms, dict) else [layer.obs_rms]
    return [np.array(layer.clip_obs), *(part for each in kept for part in (each.mean, each.var))]


def _step_of(layer: Any, count: int) -> Callable[[Any], Any]:
    """Returns what a layer does to the observations of `count` new episodes."""
    if isinstance(layer, vec_env.VecNormalize):
        return layer.normalize_obs
    if isinstance(layer, vec_env.VecTransposeImage):
        return layer.transpose_observations
    theirs = layer.stacked_obs
    parts = getattr(theirs, "sub_stacked_observations", None)
    order: Any = {key: _order(part) for key, part in parts.items()} if parts else _order(theirs)
    stack = vec_env.StackedObservations(count, theirs.n_stack, theirs.observation_space, order)
    return lambda obs: deepcopy(stack.update(obs, np.zeros(count, bool), [{}] * count)[0])


def _order(stack: Any) -> str:
    return "first" if stack.channels_first else "last"
