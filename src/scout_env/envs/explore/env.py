"""`gym.make("SpatialScoutExplore-v0")`, and `gym.make_vec` of it."""

from math import inf
from numbers import Integral
from typing import Any

from scout_env.arrays import Pixels
from scout_env.envs.base import BaseEnv
from scout_env.envs.config import MAX_IMAGES
from scout_env.envs.explore.batch import ExploreBatch
from scout_env.envs.single import ScoutEnv
from scout_env.envs.vector import ScoutVectorEnv
from scout_env.errors import InputError
from scout_env.render.protocol import MAX_RENDER_SIZE
from scout_env.task.parsing import quote

_DEFAULTS = {"scenes": "train", "camera": "solid", "image_size": 48, "fov_deg": 90, "max_turns": 64}
_FIXED = "action_mode", "max_images", "max_views", "protocol", "tools"


class _Explore(BaseEnv):
    _batch_type = ExploreBatch
    _batch: ExploreBatch

    def floor_plan(self, slot: int = 0, size_px: int = 384) -> Pixels:
        """An image of the path so far, with targets grey, orange once sighted and green once found.

        It shows the truth, so the episode counts as privileged from now on.
        """
        _require_whole("slot", slot, 0, self.slot_count - 1)
        _require_whole("size_px", size_px, 1, MAX_RENDER_SIZE)
        return self._batch.floor_plan(slot, size_px)


class ExploreEnv(ScoutEnv, _Explore):
    """Walk a solid camera through a home, and see each target well enough to triangulate it.

    It takes the arguments of `SpatialScout-v0` that bear on scenes and frames, and `max_turns`.

    ## Actions

    0 moves 0.5 m forward, 1 and 2 turn 30 degrees left and right, and 3 and 4 move 0.5 m to the
    left and right. Each then takes a frame.

    ## Observations

    `rgb` is that frame. `vector` has 15 values from -1 to 1, which follow from the camera's own
    poses: how far it is ahead and to the left of its start, in tens of metres; the cosine and sine
    of its turn since then; the share of steps left; whether this move was blocked; how often it
    has been here, and 1.5 m ahead, left, right and behind; and how often it has faced ahead, left,
    right and behind from here.

    ## Reward

    1 / targets for each target, once: when it has filled 0.1% of a frame from within 2 m, and does
    so again from at least 10 degrees round. So the return is the share of targets found.

    ## End

    Every target found, or the last step spent. The steps left are in the observation, so both are
    `terminated`. Every `info` has `found`, `found_share`, `sighted` and `blocked_moves`.
    """

    metadata: dict[str, Any] = ScoutEnv.metadata | {"render_fps": 8}

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        super().__init__(render_mode, **_completed(arguments))


class ExploreVectorEnv(ScoutVectorEnv, _Explore):
    """N of `ExploreEnv`, drawn in one batch. `max_episode_steps` truncates as `TimeLimit` does."""

    metadata: dict[str, Any] = ExploreEnv.metadata

    def __init__(
        self, num_envs: int = 1, max_episode_steps: int | None = None, **arguments: Any
    ) -> None:
        if max_episode_steps is not None:
            _require_whole("max_episode_steps", max_episode_steps, 1)
        super().__init__(num_envs, **_completed(arguments))
        self._batch.step_limit = max_episode_steps


def _completed(arguments: dict[str, Any]) -> dict[str, Any]:
    if fixed := [name for name in _FIXED if name in arguments]:
        raise InputError(f"SpatialScoutExplore-v0 has no tools to call, so it takes no {fixed[0]}.")
    given: dict[str, Any] = _DEFAULTS | arguments
    _require_whole("max_turns", given["max_turns"], 1, MAX_IMAGES - 1)  # Each takes a frame.
    fixed_values = {"action_mode": "arrays", "max_images": given["max_turns"] + 1}
    return {"render_size": given["image_size"]} | given | fixed_values


def _require_whole(name: str, number: Any, least: int, most: float = inf) -> None:
    whole = isinstance(number, Integral) and not isinstance(number, bool)
    if not whole or not least <= number <= most:
        end = "up" if most == inf else f"to {most:,}"
        raise InputError(f"{name} must be a whole number from {least} {end}, not {quote(number)}.")
