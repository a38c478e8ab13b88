"""The single env and the vector env of `SpatialScoutExplore-v0`."""

from typing import Any

from scout_env.arrays import Pixels
from scout_env.envs.base import BaseEnv
from scout_env.envs.config import MAX_IMAGES, require_whole
from scout_env.envs.explore.batch import ExploreBatch
from scout_env.envs.single import ScoutEnv
from scout_env.envs.vector import ScoutVectorEnv
from scout_env.errors import InputError
from scout_env.render.protocol import MAX_RENDER_SIZE

_DEFAULTS = {"scenes": "train", "camera": "solid", "image_size": 48, "fov_deg": 90, "max_turns": 64}
_FIXED = "action_mode", "max_images", "max_views", "protocol", "tools"


class _Explore(BaseEnv):
    _batch_type = ExploreBatch
    _batch: ExploreBatch

    def floor_plan(self, slot: int = 0, size_px: int = 384) -> Pixels:
        """Draws the path so far on the floor plan. The episode then counts as privileged.

        Targets are grey, orange once sighted, and green once found.

        Args:
            slot: The env to draw.
            size_px: The size of the image, up to 4,096.

        Returns:
            A uint8 RGB image.
        """
        require_whole("slot", slot, 0, self.slot_count - 1)
        require_whole("size_px", size_px, 1, MAX_RENDER_SIZE)
        return self._batch.floor_plan(slot, size_px)


class ExploreEnv(ScoutEnv, _Explore):
    """Walk a solid camera through a home, and see each target well enough to triangulate it.

    There are no tools and no map, so its returns are not a benchmark result.

    ## Actions

    The space is `Discrete(5)`, and every action then takes a frame.

    | 0 | 1 | 2 | 3 | 4 |
    |---|---|---|---|---|
    | 0.5 m forward | turn 30° left | turn 30° right | 0.5 m to the left | 0.5 m to the right |

    ## Observations

    `rgb` is the new frame, (H, W, 3). `vector` has 15 values from -1 to 1. They follow from the
    camera's own poses, and tell nothing of the targets.

    | values | meaning |
    |---|---|
    | 0, 1 | How far the camera is ahead and to the left of its start, in tens of metres. |
    | 2, 3 | The cosine and sine of its turn since the start. |
    | 4 | The fraction of the steps that is left. |
    | 5 | Whether the building blocked this move. |
    | 6 to 10 | How often it has been here, and 1.5 m ahead, left, right and behind. |
    | 11 to 14 | How often it has faced ahead, 60° left, 60° right and behind from here. |

    Every `info` has `found`, `found_share`, `sighted` and `blocked_moves`. Like the reward, they
    come from the truth, so do not give them to the policy.

    ## Reward

    Each target pays 1 / targets once, when it is found: it has filled 0.1% of a frame from within 2
    m, and does so again from a direction at least 10° from the first. So the return is the fraction
    of the targets found.

    ## End

    An episode is `terminated` when every target is found or the last step is spent, since the steps
    left are in the observation. `max_episode_steps` truncates it sooner.

    Args:
        render_mode: With `"rgb_array"`, `render` returns the latest frame.
        **arguments: The keywords of `ScoutEnv`, except `action_mode`, `max_images`, `max_views`,
            `protocol` and `tools`. The defaults here are `camera="solid"`, `image_size=48`,
            `fov_deg=90`, `max_turns=64`, and a `render_size` equal to `image_size`.
    """

    metadata: dict[str, Any] = ScoutEnv.metadata | {"render_fps": 8}

    def __init__(self, render_mode: str | None = None, **arguments: Any) -> None:
        super().__init__(render_mode, **_completed(arguments))


class ExploreVectorEnv(ScoutVectorEnv, _Explore):
    """N copies of `ExploreEnv`, drawn in one batch. It resets as `ScoutVectorEnv` does.

    Args:
        num_envs: N, the number of envs.
        max_episode_steps: Truncates each episode after this many steps, as `TimeLimit` would.
        **arguments: The keywords of `ExploreEnv`, and `autoreset_mode`.
    """

    metadata: dict[str, Any] = ExploreEnv.metadata

    def __init__(
        self, num_envs: int = 1, max_episode_steps: int | None = None, **arguments: Any
    ) -> None:
        if max_episode_steps is not None:
            require_whole("max_episode_steps", max_episode_steps, 1)
        super().__init__(num_envs, **_completed(arguments))
        self._batch.step_limit = max_episode_steps


def _completed(arguments: dict[str, Any]) -> dict[str, Any]:
    """Returns the arguments of the underlying env, with the Explore task's defaults filled in."""
    if fixed := [name for name in _FIXED if name in arguments]:
        raise InputError(f"SpatialScoutExplore-v0 has no tools to call, so it takes no {fixed[0]}.")
    given: dict[str, Any] = _DEFAULTS | arguments
    require_whole("max_turns", given["max_turns"], 1, MAX_IMAGES - 1)  # Each step spends an image.
    fixed_values = {"action_mode": "arrays", "max_images": given["max_turns"] + 1}
    return {"render_size": given["image_size"]} | given | fixed_values
