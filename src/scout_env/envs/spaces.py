"""The observation space, and the action space of `arrays` mode."""

from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from scout_env.envs import vocabulary
from scout_env.task.array_turns import Submit
from scout_env.task.episodes import UNUSED_VIEW
from scout_env.task.rules import MAX_MOVE_M, MAX_ROTATION_DEG, Rules
from scout_env.task.tools import TOOLS, FinishMapping, Status

FINISH_CHANCE = 0.01
"""How often a sampled turn finishes, so that random episodes are long enough to be of use."""

# Nearly parallel rays meet far away, but Gymnasium's checker wants a finite bound.
_ANY_DISTANCE_M = 1e7
_SAMPLED_POSITION_M = 15.0


def observation_space(rules: Rules) -> spaces.Dict:
    size, targets = rules.image_size, rules.max_targets
    return spaces.Dict(
        rgb=spaces.Box(0, 255, (size, size, 3), np.uint8),
        frame_index=_ints(0, rules.max_images, 1),
        frame_pose=_floats(-_ANY_DISTANCE_M, _ANY_DISTANCE_M, 4, 4),
        pose=_floats(-_ANY_DISTANCE_M, _ANY_DISTANCE_M, 4, 4),
        intrinsics=_floats(0, max(rules.pixel_grid, np.ceil(rules.intrinsics.max())), 3, 3),
        radius=_floats(0, _ANY_DISTANCE_M, 1),
        budget=spaces.Box(0, np.array([rules.max_turns, rules.max_images]), (2,), np.int64),
        category=_ints(0, vocabulary.CAPACITY - 1, targets),
        group=_ints(0, targets, targets),
        triangulated=_floats(-_ANY_DISTANCE_M, _ANY_DISTANCE_M, targets, 5),
        triangulated_mask=spaces.MultiBinary(targets),
        submitted=_floats(-_ANY_DISTANCE_M, _ANY_DISTANCE_M, targets, 3),
        submitted_mask=spaces.MultiBinary(targets),
        tool_status=_ints(0, int(max(Status)), len(TOOLS)),
    )


def array_action_space(rules: Rules, max_views: int) -> spaces.Dict:
    """Its bounds only guide sampling: the tools judge each value, as they do in `calls` mode."""
    targets = rules.max_targets
    return spaces.Dict(
        tools=ToolSwitches(len(TOOLS), absent=rules.absent_tools),
        position=_floats(-_SAMPLED_POSITION_M, _SAMPLED_POSITION_M, 3),
        move=_floats(-MAX_MOVE_M, MAX_MOVE_M, 3),
        rotate=_floats(-MAX_ROTATION_DEG, MAX_ROTATION_DEG, 2),
        mark_frames=_ints(UNUSED_VIEW, rules.max_images - 1, targets, max_views),
        mark_pixels=_floats(0, rules.pixel_grid, targets, max_views, 2),
        submit=spaces.MultiDiscrete(np.full(targets, len(Submit))),
        submit_xyz=_floats(-_SAMPLED_POSITION_M, _SAMPLED_POSITION_M, targets, 3),
    )


class ToolSwitches(spaces.MultiBinary):
    """One switch a tool on the last axis. Samples seldom finish, and call no `absent` tool."""

    def __init__(self, n: Any, seed: Any = None, absent: frozenset[str] = frozenset()) -> None:
        super().__init__(n, seed)
        self.absent = absent

    def sample(self, mask: Any = None, probability: Any = None) -> NDArray[np.int8]:
        if mask is None and probability is None:
            probability = np.full(self.shape, 0.5)
            probability[..., TOOLS.index(FinishMapping.name)] = FINISH_CHANCE
            probability[..., [name in self.absent for name in TOOLS]] = 0
        return super().sample(mask, probability)


@batch_space.register(ToolSwitches)
def _batch_tool_switches(space: ToolSwitches, n: int = 1) -> ToolSwitches:
    # Gymnasium would make a plain Box of it, whose samples finish every other turn.
    return ToolSwitches((n, *space.shape), deepcopy(space.np_random), space.absent)


def _floats(low: float, high: float, *shape: int) -> spaces.Box:
    return spaces.Box(low, high, shape, np.float32)


def _ints(low: int, high: int, *shape: int) -> spaces.Box:
    return spaces.Box(low, high, shape, np.int64)
