"""The protocol's fixed limits, and `Rules`, which holds those that a user may choose."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.task.camera import FIELD_OF_VIEW_DEG, intrinsic_matrix

Preset: TypeAlias = Literal["standard", "reference"]
"""`standard` follows the paper's text, and `reference` the released harness."""
Camera: TypeAlias = Literal["free", "solid"]

MAX_MOVE_M = 1.0
MAX_ROTATION_DEG = 180.0
MAX_PITCH_DEG = 85.0
RADIUS_MARGIN_M = 0.5  # How far past the search radius a submitted point may lie.

CLEARANCE_M = 0.05
"""How far short of the stage a solid camera stops."""
SOLID_BELOW_M, SOLID_ABOVE_M = 1.2, 0.6  # A solid camera's vertical range around its start.

# A triangulation fails outside these limits.
MIN_BASELINE_M = 0.05
MAX_CONDITION_NUMBER = 1e6
# It succeeds with a caution if the parallax is smaller than this, or the RMS distance larger.
CAUTION_PARALLAX_DEG = 3.0
CAUTION_RMS_M = 0.1

MAX_CALLS = 1_000  # In one turn.
MAX_ARGUMENT_BYTES = 1_000_000  # In one call.
MAX_OBSERVATIONS = 100  # In one triangulation.


@dataclass(frozen=True)
class Rules:
    """The sizes, budgets and variants that an env plays by.

    Attributes:
        preset: The env's `protocol` argument.
        image_size: The width and height of the frames that the agent gets, in pixels.
        render_size: The width and height at which frames are drawn before they are scaled.
        max_turns: The turns in an episode.
        max_images: The images in an episode, including the first frame.
        max_targets: The length to which arrays over targets are padded.
        fov_deg: The camera's field of view, both horizontal and vertical.
        absent_tools: The names of the tools that this variant lacks.
        camera: `"solid"` if the building stops the camera, and otherwise `"free"`.
        extra_tools: The schema of each tool that this variant adds, by its name.
    """

    preset: Preset = "standard"
    image_size: int = 384
    render_size: int = 512
    max_turns: int = 100
    max_images: int = 100
    max_targets: int = 40
    fov_deg: float = FIELD_OF_VIEW_DEG
    absent_tools: frozenset[str] = frozenset()
    camera: Camera = "free"
    extra_tools: dict[str, dict[str, Any]] = field(default_factory=dict, hash=False)

    @property
    def pixel_grid(self) -> int:
        """The width and height, in pixels, that the intrinsics and the tools' pixels refer to."""
        return self.render_size if self.preset == "reference" else self.image_size

    @cached_property
    def intrinsics(self) -> Floats:
        """The pinhole matrix, (3, 3), for an image of size `pixel_grid`."""
        return intrinsic_matrix(self.pixel_grid, self.fov_deg)

    @property
    def idle_turns_to_end(self) -> int:
        """The number of consecutive turns without a tool call that ends an episode."""
        return 3 if self.preset == "reference" else 1

    def require_tools(self, user: str, names: Iterable[str]) -> None:
        """Raises an `InputError` that names `user` if any of the named tools is absent."""
        if lacking := [name for name in names if name in self.absent_tools]:
            raise InputError(f"{user} needs more tools: {', '.join(lacking)}.")


def solid_heights_m(start_height_m: float) -> tuple[float, float]:
    """Returns the lowest and the highest world z that a solid camera may reach."""
    return start_height_m - SOLID_BELOW_M, start_height_m + SOLID_ABOVE_M
