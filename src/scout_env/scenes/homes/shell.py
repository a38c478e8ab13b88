"""The building: floors, walls and ceilings, with their doorways, doors, windows and lights.

Surfaces face inwards only, so a camera outside sees in, as into a doll's house.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from scout_env.scenes.homes import kit, layout
from scout_env.scenes.homes.kit import Part, Swatch, palette, prints
from scout_env.scenes.homes.kit.fittings import bar_handle
from scout_env.scenes.homes.kit.part import Patch, grid_triangles, meshes_of, patch, unit
from scout_env.scenes.homes.layout import CEILING_M, DOOR_HEIGHT_M, WINDOW_HEIGHT_M, Room
from scout_env.scenes.lights import DirectionalLight, Lights, PointLight, Vector
from scout_env.scenes.mesh import Mesh

# The catalog's colours are chosen for this light.
# Nothing casts a shadow, so directional lights reach every room. These three give each of a box's
# six faces a brightness of its own, and the last stands in for light that the floor throws back.
DAYLIGHT = Lights(
    ambient=(0.41, 0.4, 0.39),
    directionals=(
        DirectionalLight((0.5, 0.9, -1), (1.9, 1.85, 1.75)),
        DirectionalLight((-0.6, -1, -0.4), (1.15, 1.15, 1.2)),
        DirectionalLight((0.15, 0.1, 1), (0.6, 0.58, 0.55)),
    ),
)


_SKIRTING_DEPTH_M, _SKIRTING_HEIGHT_M = 0.015, 0.09
_HALF_WALL_M = layout.WALL_THICKNESS_M / 2
_TRIM = palette.WHITE_PAINT
_FLOORS = {
    "bathroom": palette.FLOOR_TILES,
    "kitchen": palette.FLOOR_TILES + palette.FLOORBOARDS[:2],
    "living_room": palette.FLOORBOARDS,
}

Quad: TypeAlias = tuple[Swatch, Vector, Vector, Vector]
"""A rectangle: its swatch, then its lower left, lower right and upper left corners."""


def build_shell(rooms: Sequence[Room]) -> tuple[Mesh, ...]:
    """Builds the rooms' floors, walls, ceilings, doors and windows, as one mesh per material."""
    corners_by_swatch: dict[Swatch, list[list[Vector]]] = defaultdict(list)
    patches: list[Patch] = []
    for room in rooms:
        for swatch, *corners in _surfaces(room):
            corners_by_swatch[swatch].append(corners)
        walls = room.walls
        for kind, side, offset, width in room.openings:
            x, y, yaw_deg = walls[side].middle.shifted(offset)
            patches += _fitting(kind, width, room.style % 4, yaw_deg).at(x, y).patches
    return meshes_of([*patches, *_rectangles(corners_by_swatch)])


def build_lights(rooms: Sequence[Room]) -> Lights:
    """Returns the daylight and a ceiling lamp for each room, which is stronger in a wider room."""
    lamps = []
    for room in rooms:
        (x, y, _), strength = room.middle, 0.11 * min(room.size) ** 2
        lamps.append(PointLight((x, y, 2.0), (strength, 0.92 * strength, 0.8 * strength)))
    return replace(DAYLIGHT, points=tuple(lamps))


def _surfaces(room: Room) -> Iterator[Quad]:
    paints = palette.WALL_TILES if room.kind == "bathroom" else palette.WALLS
    floors = _FLOORS.get(room.kind, palette.FLOORBOARDS + palette.CARPETS)
    # The floor reaches under the walls, to meet the next room's in a doorway.
    west, south = room.west - _HALF_WALL_M, room.south - _HALF_WALL_M
    east, north = room.east + _HALF_WALL_M, room.north + _HALF_WALL_M
    floor = floors[room.style // len(paints) % len(floors)]
    yield floor, (west, south, 0), (east, south, 0), (west, north, 0)
    top = CEILING_M
    yield palette.CEILING, (west, north, top), (east, north, top), (west, south, top)
    for side, wall in enumerate(room.walls):
        doors = [each for each in room.openings if each.wall == side and each.kind != "window"]
        yield from _wall_surfaces(wall, doors, paints[room.style % len(paints)])


def _wall_surfaces(wall: layout.Wall, doors: list[layout.Opening], paint: Swatch) -> Iterator[Quad]:
    x, y, yaw_deg = wall.middle
    cos, sin = layout.direction_of(yaw_deg)

    def point(along: float, back: float, z: float) -> Vector:
        return x + along * cos - back * sin, y + along * sin + back * cos, z

    def upright(
        swatch: Swatch, left: float, right: float, back: float, low: float, high: float
    ) -> Quad:
        return swatch, point(left, back, low), point(right, back, low), point(left, back, high)

    def level(left: float, right: float, front: float, back: float, z: float) -> Quad:
        return _TRIM, point(left, front, z), point(right, front, z), point(left, back, z)

    end = wall.length / 2
    jambs = sorted(door.offset + side * door.width / 2 for door in doors for side in (-1, 1))
    for index, (left, right) in enumerate(pairwise([-end, *jambs, end])):
        is_door = index % 2 == 1
        yield upright(paint, left, right, 0, DOOR_HEIGHT_M if is_door else 0, CEILING_M)
        if not is_door:
            yield upright(_TRIM, left, right, -_SKIRTING_DEPTH_M, 0, _SKIRTING_HEIGHT_M)
            yield level(left, right, -_SKIRTING_DEPTH_M, 0, _SKIRTING_HEIGHT_M)
    yield level(-end - _HALF_WALL_M, end + _HALF_WALL_M, 0, _HALF_WALL_M, CEILING_M)


def _rectangles(corners_by_swatch: dict[Swatch, list[list[Vector]]]) -> Iterator[Patch]:
    """Makes all rectangles at once, since a kit part for each would take most of a reset's time."""
    corners = [each for quads in corners_by_swatch.values() for each in quads]
    origin, right_end, top_end = np.array(corners).swapaxes(0, 1)
    right, up = unit(right_end - origin), unit(top_end - origin)
    vertices = np.stack([origin, right_end, top_end, right_end + top_end - origin], axis=1)
    normals = unit(np.cross(right, up))[:, None].repeat(4, axis=1)
    uvs_m = vertices @ np.stack([right, up], axis=-1)
    first = 0
    for swatch, quads in corners_by_swatch.items():
        own, triangles = slice(first, first + len(quads)), grid_triangles(2, 2, len(quads))
        yield from patch(vertices[own], normals[own], uvs_m[own], triangles, swatch).patches
        first += len(quads)


@cache
def _fitting(kind: str, width: float, style: int, yaw_deg: float) -> Part:
    """Makes a window, a door or a doorway's frame, about the floor point below its middle."""
    if kind == "window":
        panes = max(1, round(width / 0.7))
        view = kit.panel(width, WINDOW_HEIGHT_M, prints.outdoors(style)).at(y=-0.002)
        sash = kit.frame(width / panes + 0.01, 0.04, WINDOW_HEIGHT_M + 0.04, _TRIM, 0.045)
        sill = kit.box(width + 0.14, 0.09, 0.03, _TRIM).at(y=-0.045, z=-0.05)
        part = view + sash.row(panes, x=width / panes).at(y=-0.02, z=-0.02) + sill
        return part.at(z=layout.SILL_M).turned(z=yaw_deg).welded()

    depth = _HALF_WALL_M + 0.02
    jambs = kit.box(0.08, depth, DOOR_HEIGHT_M - 0.01, _TRIM).at(x=width / 2 + 0.03).mirrored()
    head = kit.box(width + 0.14, depth, 0.08, _TRIM).at(z=DOOR_HEIGHT_M - 0.01)
    part = (jambs + head).at(y=_HALF_WALL_M - depth / 2)
    if kind == "door":
        wood = (palette.OAK, palette.WHITE_PAINT, palette.WALNUT, palette.GREY_PAINT)[style]
        moulding = kit.frame(0.6, 0.02, 0.8, kit.shadowed(wood, 0.7), 0.03).at(y=0.005, z=0.2)
        handle = bar_handle(0.11, palette.BRASS, 0.008).at(0.33, 0.01, 1.05)
        part += (
            kit.box(width, 0.04, DOOR_HEIGHT_M, wood).at(y=0.03) + moulding.row(2, z=0.9) + handle
        )
    return part.turned(z=yaw_deg).welded()
