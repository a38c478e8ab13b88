"""The numbers of the protocol, and the few of them that a user may choose."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.task.camera import FIELD_OF_VIEW_DEG, intrinsic_matrix

Preset: TypeAlias = Literal["standard", "reference"]
"""`standard` follows the paper's text, and `reference` the released harness."""
Camera: TypeAlias = Literal["free", "solid"]

MAX_MOVE_M = 1.0
MAX_ROTATION_DEG = 180.0
MAX_PITCH_DEG = 85.0
RADIUS_MARGIN_M = 0.5

CLEARANCE_M = 0.05
"""How far short of the stage a solid camera stops."""
SOLID_BELOW_M, SOLID_ABOVE_M = 1.2, 0.6

MIN_BASELINE_M = 0.05
MAX_CONDITION_NUMBER = 1e6
CAUTION_PARALLAX_DEG = 3.0
CAUTION_RMS_M = 0.1

MAX_CALLS = 1_000
MAX_ARGUMENT_BYTES = 1_000_000
MAX_OBSERVATIONS = 100


@dataclass(frozen=True)
class Rules:
    preset: Preset = "standard"
    image_size: int = 384
    render_size: int = 512
    max_turns: int = 100
    max_images: int = 100
    max_targets: int = 40
    fov_deg: float = FIELD_OF_VIEW_DEG
    absent_tools: frozenset[str] = frozenset()
    camera: Camera = "free"

    @property
    def pixel_grid(self) -> int:
        """The width and height that intrinsics and pixel marks refer to."""
        return self.render_size if self.preset == "reference" else self.image_size

    @cached_property
    def intrinsics(self) -> Floats:
        return intrinsic_matrix(self.pixel_grid, self.fov_deg)

    @property
    def idle_turns_to_end(self) -> int:
        """This many turns in a row with no tool call end the episode."""
        return 3 if self.preset == "reference" else 1

    def require_tools(self, user: str, names: Iterable[str]) -> None:
        if lacking := [name for name in names if name in self.absent_tools]:
            raise InputError(f"{user} needs more tools: {', '.join(lacking)}.")


def solid_heights_m(start_height_m: float) -> tuple[float, float]:
    """The least and the greatest world z of a solid camera."""
    return start_height_m - SOLID_BELOW_M, start_height_m + SOLID_ABOVE_M
