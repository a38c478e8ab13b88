"""The Explore task's batch, which takes discrete actions and rewards each target found."""

from typing import Any

import numpy as np
from gymnasium import spaces

from scout_env.arrays import Bools, Ints, Pixels, indices_of
from scout_env.envs.actions import as_array
from scout_env.envs.batch import Batch, Outcome
from scout_env.envs.config import EnvConfig
from scout_env.envs.explore.finds import Finds
from scout_env.envs.explore.odometry import VECTOR_SIZE, odometry
from scout_env.envs.marking import image_shares
from scout_env.envs.starts import Start
from scout_env.errors import InputError
from scout_env.scenes.plan_picture import PlanPicture
from scout_env.task import tools
from scout_env.task.array_turns import ArrayTurn
from scout_env.task.episodes import End
from scout_env.task.parsing import quote

STEP_M, TURN_DEG = 0.5, 30.0
_MOVES = STEP_M * np.array([[1, 0, 0], [0, 0, 0], [0, 0, 0], [0, -1, 0], [0, 1, 0]])
_TURNS = TURN_DEG * np.array([[0, 0], [1, 0], [-1, 0], [0, 0], [0, 0]])
_CALLED: dict[type[tools.Tool], bool] = dict.fromkeys(
    (tools.MoveCamera, tools.RotateCamera, tools.CaptureImage), True
)
_PROGRESS_COLORS = (150, 155, 162), (240, 160, 20), (30, 150, 90)


class ExploreBatch(Batch):
    """A `Batch` with the spaces, the observations, the reward and the end of `ExploreEnv`."""

    step_limit: int | None = None
    """The vector env's `max_episode_steps`. Gymnasium's `TimeLimit` wraps only single envs."""

    def __init__(self, count: int, config: EnvConfig) -> None:
        super().__init__(count, config)
        self._finds = Finds(self.slot_arrays, self.rules.max_targets)
        self.keeps_labels = True
        self._blocked_moves = self.slot_arrays.add("explore.blocked_moves", np.array(0))
        self._turn = ArrayTurn.calling(_CALLED, (count, self.rules.max_targets, config.max_views))

    def make_spaces(self) -> tuple[spaces.Dict, spaces.Space[Any]]:
        """Returns the space of `rgb` and `vector`, and that of the five actions."""
        vector = spaces.Box(-1, 1, (VECTOR_SIZE,), np.float32)
        image = super().make_spaces()[0]["rgb"]
        return spaces.Dict(rgb=image, vector=vector), spaces.Discrete(len(_MOVES))

    def as_turn(self, actions: Any, space: spaces.Space[Any]) -> ArrayTurn:
        """Converts discrete actions to a turn that moves, rotates and captures."""
        chosen = as_array("An action", actions, space).ravel()
        if chosen.min() < 0 or chosen.max() >= len(_MOVES):
            raise InputError(f"An action is from 0 to {len(_MOVES) - 1}, not {quote(actions)}.")
        return self._turn._replace(move=_MOVES[chosen], rotate=_TURNS[chosen])

    def reset(self, starts: dict[int, Start]) -> None:
        """Begins the episodes, and counts what their first frames show."""
        super().reset(starts)
        self._look(np.array(list(starts), np.int64))

    def outcome(self, played: Bools) -> Outcome:
        """Rewards the targets that the new frames found, and ends the episodes that are over."""
        episodes, rows = self.episodes, indices_of(played)
        rewards = np.zeros(len(played))
        rewards[rows] = self._look(rows) / episodes.target_count[rows]
        self._blocked_moves[rows] += episodes.blocked[rows]

        all_found = played & (self._finds.found.sum(axis=1) == episodes.target_count)
        terminated = all_found | played & (episodes.end != End.NOT_YET.value)
        steps = self.rules.max_turns - episodes.turns_left
        truncated = played & (steps >= (self.step_limit or np.inf))
        ended = indices_of(terminated | truncated)
        episodes.finish(ended)
        infos = {
            row: {"end_reason": "all_found" if all_found[row] else "out_of_turns"}
            for row in indices_of(terminated).tolist()
        }
        return Outcome(rewards, terminated, truncated, infos)

    def observe(self, rows: Ints | None = None) -> dict[str, Any]:
        """Returns `rgb` and `vector` for `rows`, or for all rows, in new arrays."""
        rows, convert = self.rows if rows is None else rows, self.output.convert
        return {"rgb": self.rgb[convert(rows)], "vector": convert(odometry(self.episodes, rows))}

    def running_info(self) -> dict[str, Any]:
        """Returns each slot's scene, and its counts of finds, sightings and blocked moves."""
        found = self._finds.found.sum(axis=1)
        return super().running_info() | {
            "found": found,
            "found_share": found / self.episodes.target_count,
            "sighted": self._finds.sighted.sum(axis=1),
            "blocked_moves": self._blocked_moves.copy(),
        }

    def floor_plan(self, slot: int, size_px: int) -> Pixels:
        """Draws a slot's path and targets on its floor plan. This reveals the truth."""
        row = self.rows_in(slot).item()
        self.truth_read[row] = True
        progress = self._finds.sighted[row].astype(int) + self._finds.found[row]
        frames = np.arange(self.episodes.frame_count[row])
        path = self.camera_to_world(np.full_like(frames, row), frames)[:, :3, 3]
        plan = PlanPicture(self.scenes[row], size_px)
        plan.draw_targets([_PROGRESS_COLORS[each] for each in progress])
        plan.draw_path(path)
        plan.draw_camera(path[-1], *np.radians([self.episodes.yaw_deg[row], self.rules.fov_deg]))
        return np.array(plan.image())

    def _look(self, rows: Ints) -> Ints:
        """Checks each row's latest frame for targets, and returns how many it newly found."""
        if not len(rows):
            return rows
        to_targets = self.targets.centres[rows] - self.episodes.position[rows, None]
        instance_ids = self.labels(rows, self.episodes.frame_count[rows] - 1).instance_ids
        shares = image_shares(instance_ids, self.rules.max_targets)
        return self._finds.look(rows, shares, to_targets)
