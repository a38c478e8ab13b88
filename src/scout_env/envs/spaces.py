"""The observation space, and the action spaces of `arrays` mode and `calls` mode."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from scout_env.envs import vocabulary
from scout_env.task import tools
from scout_env.task.array_turns import Submit
from scout_env.task.episodes import UNUSED_VIEW
from scout_env.task.parsing import ToolError, parse_arguments, tool_named_in
from scout_env.task.rules import MAX_CALLS, MAX_MOVE_M, MAX_ROTATION_DEG, Rules
from scout_env.task.tools import TOOL_TYPES, TOOLS, Call, Status, frame_name

FINISH_PROBABILITY = 0.01
"""The probability that a sampled turn finishes. It is low, so that random episodes are long."""

# Nearly parallel rays meet far away, but Gymnasium's checker wants a finite bound.
_ANY_DISTANCE_M = 1e7
_SAMPLED_POSITION_M = 15.0


def observation_space(rules: Rules) -> spaces.Dict:
    """Returns the observation space of one env. `ScoutEnv` describes its entries."""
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
    """Returns the action space of one env in `arrays` mode. `ScoutEnv` describes its entries.

    Its bounds only guide sampling: the tools judge each value, as they do in `calls` mode.
    """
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
    """The space of an array action's `tools`: a 0 or 1 for each tool, along the last axis."""

    def __init__(self, n: Any, seed: Any = None, absent: frozenset[str] = frozenset()) -> None:
        super().__init__(n, seed)
        self.absent = absent

    def sample(self, mask: Any = None, probability: Any = None) -> NDArray[np.int8]:
        """Returns random switches that seldom finish the episode, and call no absent tool."""
        if mask is None and probability is None:
            probability = np.full(self.shape, 0.5)
            probability[..., TOOLS.index(tools.FinishMapping.name)] = FINISH_PROBABILITY
            probability[..., [name in self.absent for name in TOOLS]] = 0
        return super().sample(mask, probability)


@batch_space.register(ToolSwitches)
def _batch_tool_switches(space: ToolSwitches, n: int = 1) -> ToolSwitches:
    # Gymnasium would make a plain Box of it, whose samples finish every other turn.
    return ToolSwitches((n, *space.shape), deepcopy(space.np_random), space.absent)


class CallSpace(spaces.Space[list[Call]]):
    """The space of turns in `calls` mode: lists of calls that fit the schemas of the named tools.

    The space knows no scene, so the ids in its samples are placeholders. It holds any call to an
    `extra` tool, and samples none.
    """

    def __init__(
        self,
        pixel_grid: int,
        seed: int | None = None,
        names: Sequence[str] = TOOLS,
        extra: Iterable[str] = (),
    ) -> None:
        super().__init__(seed=seed)
        self.pixel_grid, self.names, self.extra = pixel_grid, tuple(names), tuple(extra)

    @property
    def is_np_flattenable(self) -> bool:
        """False, because a list of calls has no array form."""
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> list[Call]:
        """Returns one to four random calls. `finish_mapping` is rare, and comes last."""
        if mask is not None or probability is not None:
            raise ValueError("CallSpace.sample takes no mask and no probability.")
        finish = tools.FinishMapping.name
        going_on = [name for name in self.names if name != finish] or [finish]
        names = self.np_random.choice(going_on, self.np_random.integers(1, 5)).tolist()
        if self.np_random.random() < FINISH_PROBABILITY and finish in self.names:
            names[-1] = finish
        return [{"name": name, "arguments": self._sample_arguments(name)} for name in names]

    def contains(self, x: Any) -> bool:
        """Returns whether `x` is a well-formed call, or a list of them. A call may still fail."""
        calls = [x] if isinstance(x, Mapping) else x
        if not isinstance(calls, list | tuple) or len(calls) > MAX_CALLS:
            return False
        try:
            for call in calls:
                if tool := TOOL_TYPES.get(tool_named_in(call, extra=self.extra)):
                    parse_arguments(tool, call.get("arguments"))
        except ToolError:
            return False
        return all(call["name"] in (*self.names, *self.extra) for call in calls)

    def _sample_arguments(self, name: str) -> dict[str, Any]:
        def within(limit: float, count: int) -> list[float]:
            return list(map(float, self.np_random.uniform(-limit, limit, count)))

        def numbers(limit: float) -> dict[str, float]:
            keys = TOOL_TYPES[name].model_fields
            return dict(zip(keys, within(limit, len(keys)), strict=True))

        match name:
            case tools.SetCameraPosition.name:
                return numbers(1.0)
            case tools.MoveCamera.name:
                return numbers(MAX_MOVE_M / np.sqrt(3))
            case tools.RotateCamera.name:
                return numbers(MAX_ROTATION_DEG)
            case tools.TriangulateObservations.name:
                pixels = self.np_random.uniform(0, self.pixel_grid, (2, 2)).tolist()
                seen = [{"frame": frame_name(i), "pixel_xy": xy} for i, xy in enumerate(pixels)]
                return {"id": "object-0", "observations": seen}
            case tools.SubmitPositions.name:
                return {"predictions": [{"id": "object-0", "xyz_m": within(1.0, 3)}]}
        return {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CallSpace) and repr(other) == repr(self)

    def __repr__(self) -> str:
        names = f", names={self.names}" if self.names != TOOLS else ""
        extra = f", extra={self.extra}" if self.extra else ""
        return f"CallSpace({self.pixel_grid}{names}{extra})"


def _floats(low: float, high: float, *shape: int) -> spaces.Box:
    return spaces.Box(low, high, shape, np.float32)


def _ints(low: int, high: int, *shape: int) -> spaces.Box:
    return spaces.Box(low, high, shape, np.int64)
