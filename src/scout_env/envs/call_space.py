"""The action space of `calls` mode."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from scout_env.envs.spaces import FINISH_CHANCE
from scout_env.task import tools
from scout_env.task.parsing import CallError, parse_arguments, tool_named_in
from scout_env.task.rules import MAX_CALLS, MAX_MOVE_M, MAX_ROTATION_DEG
from scout_env.task.tools import TOOLS, Call, frame_name


class CallSpace(spaces.Space[list[Call]]):
    """Turns: lists of calls that fit the schemas of the tools in `names`.

    The space knows no scene, so the ids in its samples are placeholders.
    """

    def __init__(
        self, pixel_grid: int, seed: int | None = None, names: Sequence[str] = TOOLS
    ) -> None:
        super().__init__(seed=seed)
        self.pixel_grid, self.names = pixel_grid, tuple(names)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> list[Call]:
        """One to four calls. `finish_mapping` comes seldom, and then last."""
        if mask is not None or probability is not None:
            raise ValueError("CallSpace.sample takes no mask and no probability.")
        finish = tools.FinishMapping.name
        going_on = [name for name in self.names if name != finish] or [finish]
        names = self.np_random.choice(going_on, self.np_random.integers(1, 5)).tolist()
        if self.np_random.random() < FINISH_CHANCE and finish in self.names:
            names[-1] = finish
        return [{"name": name, "arguments": self._sample_arguments(name)} for name in names]

    def contains(self, x: Any) -> bool:
        calls = [x] if isinstance(x, Mapping) else x
        if not isinstance(calls, list | tuple) or len(calls) > MAX_CALLS:
            return False
        try:
            for call in calls:
                parse_arguments(tool_named_in(call), call.get("arguments"))
        except CallError:
            return False
        return all(call["name"] in self.names for call in calls)

    def _sample_arguments(self, name: str) -> dict[str, Any]:
        def within(limit: float, count: int) -> list[float]:
            return list(map(float, self.np_random.uniform(-limit, limit, count)))

        def numbers(limit: float) -> dict[str, float]:
            keys = tools.TOOL_TYPES[name].model_fields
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
        return f"CallSpace({self.pixel_grid}{names})"
