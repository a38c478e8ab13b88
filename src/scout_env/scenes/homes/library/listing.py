"""What a library says about one of its models, before the mesh is read."""

from pathlib import Path
from typing import NamedTuple

from scout_env.arrays import Floats


class Listing(NamedTuple):
    """One model of a library."""

    id: str
    """Its name in the library, which is the same on every machine."""
    place: str
    """Where it is listed, such as a file and a row, for error messages."""
    category: str
    mesh: Path
    turn: Floats
    """The rotation, (4, 4), that stands the mesh up along z with its front facing -y."""
    size_m: tuple[float | None, float | None, float | None]
    """Its real width, depth and height. The ones that are None follow from the others."""
    credit: str
    """Its author and licence, or an empty string."""
    doubt: str | None = None
    """Why its category may be wrong, if there is a reason."""
    was_inspected: bool = False
    """Whether it is known to look right, though its file names an image that is missing."""
