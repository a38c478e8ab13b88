"""A pose from which to capture a frame."""

from typing import NamedTuple

from scout_env.arrays import Floats


class View(NamedTuple):
    """A camera pose from which to capture a frame, in the level frame."""

    position: Floats
    """The camera's position, (3,), in metres from where it started."""
    yaw_deg: float
    """The heading: 0 looks along x, as at the start, and 90 looks left, along y."""
    pitch_deg: float
    """The tilt: 0 is horizontal, and -90 looks straight down."""
