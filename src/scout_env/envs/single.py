"""`gym.make("SpatialScout-v0")`."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from scout_env.arrays import to_numpy
from scout_env.envs.actions import as_calls
from scout_env.envs.base import BaseEnv
from scout_env.envs.config import check_options, check_render_mode
from scout_env.envs.privileged import Privileged
from scout_env.envs.starts import RESET_OPTIONS
from scout_env.envs.state import State
from scout_env.task.episodes import End

_PLAYING = np.array([True])


class ScoutEnv(BaseEnv, gym.Env[dict[str, Any], Any]):
    """Fly a camera through a home, and submit the 3D centre of each listed object.

    The keyword arguments are the fields of `EnvConfig`. `docs/environment.md` has the details.

    ## Actions

    One step is one turn. In `calls` mode it is a list of `{"name", "arguments"}`, run in order;
    a call that fails gets `{"error": text}` and changes nothing. In `arrays` mode it is a dict of
    arrays that stands for such a list.

    ## Observations

    Numbers only: the latest frame, poses, intrinsics, the budget, and the agent's own
    triangulations and map. Ids, tool results and each new frame come in `info`.

    ## Reward

    0.0 until the end, and then the benchmark's `all_mean_iou`.

    ## End

    `finish_mapping`, a turn with no call, or the last turn spent. The budget is part of the task,
    so every end is `terminated`. The last `info` has `metrics`, `finished` and `end_reason`.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012
    privileged: Privileged

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        self.render_mode = check_render_mode(render_mode)
        BaseEnv.__init__(self, 1, arguments)
        self.scene_names = list(self._batch.pool.names)
        self.privileged = Privileged(self._batch)
        self.observation_space, self.action_space = self._batch.make_spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Starts an episode in `options["scene"]`, or else in a scene drawn from `scenes`.

        With `options["state"]` it is `set_state`, and wrappers make their observations of it.
        `options["target_count"]` holds for this episode and those after it. With `random_start`,
        `options["start"]` is a world (x, y, yaw_deg) to take in place of a drawn one.
        """
        super().reset(seed=seed)
        options = check_options(options, *RESET_OPTIONS)
        start = self._batch.next_start(0, self.np_random, seed is not None, **options)
        self._batch.reset({0: start})
        return self._observe(), self._batch.running_info_of(0) | self._batch.first_info(0)

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        batch = self._batch
        if not batch.scenes or batch.episodes.end.item() != End.NOT_YET:
            state = "has ended" if batch.scenes else "has not begun"
            raise ResetNeeded(f"The episode {state}. Call reset before step.")
        info: dict[str, Any] = {}
        if self.config.action_mode == "arrays":
            batch.step_arrays(_PLAYING, batch.as_turn(action, self.action_space))
        else:
            info = batch.step_calls({0: as_calls(action)})[0]
        rewards, terminated, truncated, last_infos = batch.outcome(_PLAYING)
        info = batch.running_info_of(0) | info | last_infos.get(0, {})
        if self.output.kind == "torch":
            flags = self.output.convert(np.concatenate([terminated, truncated]))
            return self._observe(), self.output.rewards(rewards)[0], flags[0], flags[1], info
        return self._observe(), rewards.item(), terminated.item(), truncated.item(), info

    def get_state(self) -> State:
        """The episode as it stands, with what our wrappers keep of it."""
        return self._batch.state(self._batch.rows_in(None).item())

    def set_state(self, state: State) -> tuple[dict[str, Any], dict[str, Any]]:
        """Goes on from `state`, which any env with the same arguments may have given.

        It returns what `reset` does. The episode counts as privileged from now on.
        """
        return self.reset(options={"state": state})

    def render(self) -> Any:
        """The latest frame. It shows nothing that the agent has not paid an image for."""
        return to_numpy(self._batch.rgb[0]).copy() if self.render_mode else None

    def close(self) -> None:
        self._batch.close()

    def rng(self, slot: int = 0) -> np.random.Generator:
        return self.np_random

    def _observe(self) -> dict[str, Any]:
        return {key: rows[0] for key, rows in self._batch.observe().items()}
