"""The vector env, which `gym.make_vec("SpatialScout-v0", num_envs=N)` returns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from scout_env.arrays import Bools, Ints, indices_of, to_numpy
from scout_env.envs.actions import as_calls
from scout_env.envs.base import BaseEnv
from scout_env.envs.config import check_options, require_whole
from scout_env.envs.privileged import VectorPrivileged
from scout_env.envs.single import ScoutEnv
from scout_env.envs.starts import NO_OPTIONS, ResetOptions, Start
from scout_env.envs.state import State
from scout_env.errors import InputError
from scout_env.scenes.scene import Scene
from scout_env.task.episodes import End
from scout_env.task.parsing import quote

Info: TypeAlias = dict[str, Any]


class ScoutVectorEnv(BaseEnv, VectorEnv[dict[str, Any], Any, Any]):
    """N copies of `ScoutEnv` that share one set of arrays and are drawn in one batch.

    For equal seeds and actions it returns exactly what a `SyncVectorEnv` of them would, including
    `info`. One seed gives one episode, in any slot, at any batch size or thread count.

    ## Actions

    In `calls` mode, the action is a list with a turn for each env. In `arrays` mode it is
    `ScoutEnv`'s dict with a leading axis of N on every entry, and a step loops only over the envs
    that end or reset.

    ## Observations

    They are `ScoutEnv`'s, with a leading axis of N. With `output="torch"` they are tensors on
    `device`, though the spaces describe the NumPy form.

    ## Reward

    Each env gets `ScoutEnv`'s reward. The rewards are float64, or float32 as a tensor.

    ## End

    Episodes end as in `ScoutEnv`. What follows depends on `autoreset_mode`:

    - `"NextStep"`: the next step ignores that env's action, and resets it.
    - `"SameStep"`: the env resets at once. Its last observation and info are in `info["final_obs"]`
      and `info["final_info"]`.
    - `"Disabled"`: call `reset(options={"reset_mask": ended})` before the next step.

    Args:
        num_envs: N, the number of envs.
        autoreset_mode: One of the three names above, or a Gymnasium `AutoresetMode`.
        render_mode: With `"rgb_array"`, `render` returns each env's latest frame.
        **arguments: The keywords of `ScoutEnv`.

    Raises:
        ScoutError: If an argument is invalid, or the batch's frames cannot fit in memory.
    """

    metadata: dict[str, Any] = ScoutEnv.metadata
    privileged: VectorPrivileged

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        require_whole("num_envs", num_envs, 1)
        self.num_envs = int(num_envs)
        self.autoreset_mode = _as_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        BaseEnv.__init__(self, self.num_envs, render_mode, arguments)
        self.privileged = VectorPrivileged(self._batch)
        self.single_observation_space, self.single_action_space = self._batch.make_spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        # Each slot has its own stream, as a single env has, so an episode depends only on its seed.
        self._rngs = [seeding.np_random()[0] for _ in range(self.num_envs)]
        self._active = np.ones(self.num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[dict[str, Any], Info]:
        """Starts new episodes, in all slots or in some.

        Args:
            seed: An integer gives slot i the seed `seed + i`. A list gives each slot its own.
            options: `reset_mask` is N booleans that choose the slots to reset; the first reset must
                be of all. Each option of `ScoutEnv.reset` is one value for all slots, or a list
                with a value or None for each. `start` must be such a list.

        Returns:
            The observations of all slots, and an `info` for the slots that were reset.

        Raises:
            ScoutError: If a seed or an option is invalid. No episode has changed then.
        """
        self.closed = False  # Workers and threads start again, so the next close must stop them.
        options = check_options(options, *ResetOptions._fields, "reset_mask")
        columns = [self._per_slot(key, options.get(key)) for key in ResetOptions._fields]
        given = list(map(ResetOptions, *columns))
        seeds, rngs = self._seeds(seed), list(self._rngs)
        seeded = [each is not None for each in seeds]
        mask = self._slots_to_reset(options.get("reset_mask"))
        rows = indices_of(mask).tolist()
        for row in rows:
            if seeded[row]:
                rngs[row] = seeding.np_random(int(seeds[row]))[0]
            self._batch.foresee(row, rngs[row], seeded[row], given[row])
        starts = {
            row: self._batch.next_start(row, rngs[row], seeded[row], given[row]) for row in rows
        }
        self._rngs = rngs  # Assigned last, so that a reset that raises seeds nothing.
        info = self._reset_slots(starts, {}, mask)
        return self._batch.observe(), info

    def step(self, actions: Any) -> tuple[dict[str, Any], Any, Any, Any, Info]:
        """Plays one turn in every slot that is not paused, and resets as `autoreset_mode` says.

        Returns:
            The observations, the rewards, `terminated`, `truncated` and `info`.

        Raises:
            ResetNeeded: Before the first reset, or if an episode has ended and autoreset is
                disabled.
            ScoutError: If the actions have the wrong form for the env's `action_mode`.
        """
        batch, mode = self._batch, self.autoreset_mode
        playing = self._active & (batch.episodes.end == End.NOT_YET.value)
        waiting = self._active & ~playing
        if not batch.scenes:
            raise ResetNeeded("The episodes have not begun. Call reset before step.")
        if mode == AutoresetMode.DISABLED and waiting.any():
            raise ResetNeeded(
                f"Env {np.argmax(waiting)} has ended, and autoreset is disabled. "
                'Call reset(options={"reset_mask": terminated}) before step.'
            )
        row_infos = self._play(playing, actions)

        rewards, terminated, truncated, last_infos = batch.outcome(playing)
        ended = terminated | truncated
        for row, last_info in last_infos.items():
            row_infos[row] = row_infos.get(row, {}) | last_info
        if mode == AutoresetMode.SAME_STEP and ended.any():
            self._set_aside_ends(indices_of(ended), row_infos)

        info: Info = {}
        for row, row_info in row_infos.items():
            info = self._add_info(info, row_info, row)
        due = waiting | ended if mode == AutoresetMode.SAME_STEP else waiting
        starts = {
            row: batch.next_start(row, self._rngs[row], seeded=False, options=NO_OPTIONS)
            for row in indices_of(due).tolist()
        }
        info = self._reset_slots(starts, info, np.ones(self.num_envs, bool))
        terminated, truncated = map(self.output.convert, (terminated, truncated))
        return batch.observe(), self.output.rewards(rewards), terminated, truncated, info

    def get_state(self, slots: Any = None) -> Any:
        """Takes snapshots of episodes.

        Args:
            slots: An index, indices, a mask, or None for all.

        Returns:
            A list with a `State` for each of `slots`, or one `State` for a single index.
        """
        states = list(map(self._batch.state, self._batch.rows_in(slots).tolist()))
        return states[0] if slots is not None and np.ndim(slots) == 0 else states

    def set_state(
        self, state: State | Sequence[State], slots: Any = None
    ) -> tuple[dict[str, Any], Info]:
        """Continues from snapshots. The restored episodes count as privileged.

        Args:
            state: One state for all of `slots`, or a list with one for each.
            slots: Indices, a mask, or None for all.

        Returns:
            The observations and `info` of the bare env, as from `reset`.
        """
        rows = self._batch.rows if slots is None else self._batch.rows_in(slots)
        given = list(state) if isinstance(state, Sequence) else [state]
        if len(given) not in (1, len(rows)) or None in given:
            raise InputError(f"Give one state, or one for each of the {len(rows)} slots.")
        by_row = dict(zip(rows.tolist(), cycle(given)))
        states = [by_row.get(row) for row in range(self.num_envs)]
        return self.reset(options={"state": states, "reset_mask": np.isin(self._batch.rows, rows)})

    @contextmanager
    def paused(self, slots: Any) -> Iterator[None]:
        """Returns a context in which a step neither plays nor resets `slots`: indices or a mask."""
        before, self._active = self._active, self._active.copy()
        try:
            self._active[self._batch.rows_in(slots)] = False
            yield
        finally:
            self._active = before

    def rng(self, slot: int = 0) -> np.random.Generator:
        """Returns a slot's seeded generator. It draws the scenes, so `spawn` your own from it."""
        return self._rngs[slot]

    def render(self) -> tuple[Any, ...] | None:
        """Returns a copy of each env's latest frame, or None if there is no `render_mode`."""
        return tuple(to_numpy(self._batch.rgb).copy()) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        """Stops the renderer and the scene workers. Gymnasium's `close` calls it."""
        self._batch.close()

    def _play(self, playing: Bools, actions: Any) -> dict[int, Info]:
        if self.config.action_mode == "arrays":
            self._batch.step_arrays(playing, self._batch.as_turn(actions, self.action_space))
            return {}
        if not isinstance(actions, list | tuple) or len(actions) != self.num_envs:
            raise InputError(f"In calls mode the actions are a list of {self.num_envs} turns.")
        rows = indices_of(playing).tolist()
        return self._batch.step_calls({row: as_calls(actions[row]) for row in rows})

    def _set_aside_ends(self, rows: Ints, row_infos: dict[int, Info]) -> None:
        """Moves the ended rows' last observation and info to `final_obs` and `final_info`."""
        last = self._batch.observe(rows)
        for index, row in enumerate(rows.tolist()):
            row_infos[row] = {
                "final_obs": {key: value[index] for key, value in last.items()},
                "final_info": self._batch.running_info_of(row) | row_infos.get(row, {}),
            }

    def _reset_slots(self, starts: dict[int, Start], info: Info, shown: Bools) -> Info:
        """Resets the rows in `starts`, and adds their first info and `shown`'s running info."""
        self._batch.reset(starts)
        for key, values in self._batch.running_info().items():
            blank: Any = None if values.dtype == object else 0
            info[key], info[f"_{key}"] = np.where(shown, values, blank), shown.copy()
        for row in starts:
            info = self._add_info(info, self._batch.first_info(row), row)
        return info

    def _slots_to_reset(self, given: Any) -> Bools:
        mask = np.ones(self.num_envs, bool) if given is None else to_numpy(given)
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} booleans, one for each env.")
        if not self._batch.scenes and not mask.all():
            raise ResetNeeded("The first reset must be of every env.")
        return mask

    def _seeds(self, given: Any) -> list[Any]:
        if isinstance(given, int | np.integer):
            return [int(given) + row for row in range(self.num_envs)]
        seeds = self._per_slot("seed", given)
        if not all(seed is None or isinstance(seed, int | np.integer) for seed in seeds):
            raise InputError(f"A seed must be a whole number or None, not {quote(given)}.")
        return seeds

    def _per_slot(self, name: str, given: Any) -> list[Any]:
        if given is None or isinstance(given, str | PathLike | Scene | State | int | np.integer):
            return [given] * self.num_envs
        if not isinstance(given, Sequence | np.ndarray) or len(given) != self.num_envs:
            raise InputError(f"{name} must be one value, or a list of {self.num_envs}.")
        return list(given)


def _as_autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given in (mode, mode.value, mode.name.lower()):
            return mode
    choices = ", ".join(repr(mode.value) for mode in AutoresetMode)
    raise InputError(f"autoreset_mode is an AutoresetMode or one of {choices}, not {quote(given)}.")
