"""The parts of fitted kitchen units. Units with the same finish number match."""

from typing import NamedTuple

from scout_env.scenes.homes.kit import palette
from scout_env.scenes.homes.kit.boxes import box, frame
from scout_env.scenes.homes.kit.fittings import bar_handle, front
from scout_env.scenes.homes.kit.part import Part, support
from scout_env.scenes.homes.kit.swatch import Swatch, plain, shadowed

DEPTH_M, HEIGHT_M = 0.62, 0.9
PLINTH_M, WORKTOP_M = 0.1, 0.04
UNDERSIDE_M = HEIGHT_M - WORKTOP_M
FACE_Y = -0.26
"""Where fronts hang: far enough back that their handles stay under the worktop."""


class Style(NamedTuple):
    """The swatches that the units of one kitchen share, and the parts that are made of them."""

    fronts: Swatch
    worktop: Swatch
    metal: Swatch

    def counter(self, width: float) -> Part:
        """Makes a `base` under a `worktop` that is a support."""
        top = support(width - 0.04, DEPTH_M - 0.06).at(z=HEIGHT_M)
        return base(width, self.fronts) + worktop(width, self.worktop) + top

    def door(self, width: float, height: float, handle_z: float | None = None) -> Part:
        """Makes a panelled door, hinged on the right. By default its handle is near the top."""
        handle_z = height - 0.13 if handle_z is None else handle_z
        handle = bar_handle(0.13, self.metal, 0.0045).turned(y=90)
        surround = frame(width - 0.012, 0.006, height - 0.012, self.fronts, 0.06)
        sunken = front(width, height, shadowed(self.fronts, 0.86)).scaled(y=0.6)
        face = sunken + surround.at(y=-0.013, z=0.006)
        return face + handle.at(0.036 - width / 2, -0.016, handle_z)

    def door_pair(self, width: float, height: float, handle_z: float | None = None) -> Part:
        """Makes two doors that meet in the middle, `width` wide together."""
        return self.door(width / 2, height, handle_z).at(x=width / 4).mirrored()

    def drawer(self, width: float, height: float) -> Part:
        """Makes a drawer's face, with a bar handle near its top."""
        handle = bar_handle(min(0.24, 0.4 * width), self.metal, 0.0045)
        return front(width, height, self.fronts) + handle.at(y=-0.016, z=height - 0.07)

    def drawer_stack(self, width: float) -> Part:
        """Makes two deep drawers under a shallow one, as tall as the face of a `base`."""
        return self.drawer(width, 0.3).row(2, z=0.3) + self.drawer(width, 0.16).at(z=0.6)


STYLES = (
    Style(palette.WHITE_PAINT, palette.OAK, palette.IRON),
    Style(plain("#8c9c88", 0.5), palette.WHITE_MARBLE, palette.BRASS),
    Style(palette.OAK, palette.BLACK_MARBLE, palette.IRON),
    Style(plain("#44566e", 0.5), palette.GRANITE, palette.CHROME),
)


def base(width: float, swatch: Swatch, top: float = UNDERSIDE_M) -> Part:
    """Makes a unit's case on a set-back plinth, with no fronts and no worktop."""
    depth = DEPTH_M / 2 - FACE_Y
    plinth = box(width, depth - 0.05, PLINTH_M, shadowed(swatch, 0.35)).at(y=0.025)
    case = box(width, depth, top - PLINTH_M, swatch).at(z=PLINTH_M)
    return (plinth + case).at(y=FACE_Y + depth / 2)


def worktop(width: float, swatch: Swatch) -> Part:
    """Makes the slab on a `base`. Its edges are square, so that neighbours join without a seam."""
    return box(width, DEPTH_M, WORKTOP_M, swatch).at(z=UNDERSIDE_M)


def hung(fronts: Part, z: float = PLINTH_M) -> Part:
    """Moves doors or drawers onto the face of a `base`, with their lower edge at `z`."""
    return fronts.at(y=FACE_Y, z=z)
