"""What fitted units are made of. Units with the same finish number make one kitchen."""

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
    fronts: Swatch
    worktop: Swatch
    metal: Swatch


STYLES = (
    Style(palette.WHITE_PAINT, palette.OAK, palette.IRON),
    Style(plain("#8c9c88", 0.5), palette.WHITE_MARBLE, palette.BRASS),
    Style(palette.OAK, palette.BLACK_MARBLE, palette.IRON),
    Style(plain("#44566e", 0.5), palette.GRANITE, palette.CHROME),
)


def base(width: float, swatch: Swatch, top: float = UNDERSIDE_M) -> Part:
    """A case on a set-back plinth, with no fronts and no worktop."""
    depth = DEPTH_M / 2 - FACE_Y
    plinth = box(width, depth - 0.05, PLINTH_M, shadowed(swatch, 0.35)).at(y=0.025)
    case = box(width, depth, top - PLINTH_M, swatch).at(z=PLINTH_M)
    return (plinth + case).at(y=FACE_Y + depth / 2)


def worktop(width: float, style: Style) -> Part:
    """Square-edged, so that neighbours join without a seam."""
    slab = box(width, DEPTH_M, WORKTOP_M, style.worktop).at(z=UNDERSIDE_M)
    return slab + support(width - 0.04, DEPTH_M - 0.06).at(z=HEIGHT_M)


def hung(fronts: Part, z: float = PLINTH_M) -> Part:
    """`fronts` moved onto the face of a `base`."""
    return fronts.at(y=FACE_Y, z=z)


def door(width: float, height: float, style: Style, handle_z: float | None = None) -> Part:
    """Panelled, and hinged on the right. Its handle is near the top, unless told otherwise."""
    handle_z = height - 0.13 if handle_z is None else handle_z
    handle = bar_handle(0.13, style.metal, 0.0045).turned(y=90)
    surround = frame(width - 0.012, 0.006, height - 0.012, style.fronts, 0.06)
    sunken = front(width, height, shadowed(style.fronts, 0.86)).scaled(y=0.6)
    return sunken + surround.at(y=-0.013, z=0.006) + handle.at(0.036 - width / 2, -0.016, handle_z)


def door_pair(width: float, height: float, style: Style, handle_z: float | None = None) -> Part:
    return door(width / 2, height, style, handle_z).at(x=width / 4).mirrored()


def fitted_drawer(width: float, height: float, style: Style) -> Part:
    handle = bar_handle(min(0.24, 0.4 * width), style.metal, 0.0045)
    return front(width, height, style.fronts) + handle.at(y=-0.016, z=height - 0.07)


def drawer_stack(width: float, style: Style) -> Part:
    """Two deep drawers under a shallow one, as tall as the face of a `base`."""
    return fitted_drawer(width, 0.3, style).row(2, z=0.3) + fitted_drawer(width, 0.16, style).at(
        z=0.6
    )
