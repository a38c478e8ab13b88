"""Solids swept from a curve: around an axis, along a path, or straight up."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from scout_env.arrays import Floats, Ints
from scout_env.scenes.homes.kit.curves import Points, arc, level, rounded_rectangle
from scout_env.scenes.homes.kit.part import (
    Part,
    distances_along,
    faceted,
    grid,
    join,
    pairs,
    patch,
    unit,
)
from scout_env.scenes.homes.kit.swatch import Swatch, shadowed

CREASE_DEG = 50
"""A profile or an outline that turns by more than this has a sharp edge there."""


def lathe(profile: Points, swatch: Swatch, sides: int = 16, sweep_deg: float = 360) -> Part:
    """Spins a `profile` of (radius, z) about z.

    List the points out along the bottom, up the outside, and then in over the top or down the
    inside. To close it, begin and end at radius 0, or at the same point. A print wraps once,
    centred on the front, and a sweep under 360 degrees is centred there too. Four sides make a
    square, with the radius measured from the axis to each flat face.
    """
    around = arc(1, -90 - sweep_deg / 2, -90 + sweep_deg / 2, steps=sides)
    if sides == 4:
        around = arc(math.sqrt(2), 45, 405, steps=4)
    bands = []
    for run, run_normals in _smooth_runs(np.asarray(profile, float)):
        points = _spin(run, around)
        # A dome is smooth over its pole; only a cone keeps its point.
        run_normals[(run[:, 0] < 1e-9) & (np.abs(run_normals[:, 0]) < 0.5), 0] = 0
        spread, rise = np.ptp(run, axis=0)
        if rise < spread / 4:
            uvs = points[..., :2]
        else:
            girth = math.radians(sweep_deg) * run[:, 0].max()
            uvs = pairs(np.linspace(0, girth, sides + 1), distances_along(run))
        bands.append(grid(points, swatch, _spin(run_normals, around), uvs))
    return faceted(join(bands)) if sides == 4 else join(bands)


def cylinder(
    radius: float, height: float, swatch: Swatch, top: float | None = None, sides: int = 16
) -> Part:
    """Makes a closed upright cylinder on z = 0. It tapers if `top` gives another radius."""
    top = radius if top is None else top
    return lathe([(0, 0), (radius, 0), (top, height), (0, height)], swatch, sides)


def vessel(outside: Points, wall: float, swatch: Swatch, sides: int = 16) -> Part:
    """Makes a hollow `lathe`, such as a mug, from its outer wall's profile from foot to rim."""
    outer = np.asarray(outside, float)
    floor = outer[0, 1] + wall
    inner = np.maximum(outer[::-1] - [wall, 0], [0, floor])
    shell = lathe([(0, outer[0, 1]), *outer, inner[0]], swatch, sides)
    return shell + lathe([*inner, (0, floor)], shadowed(swatch, 0.75), sides)


def ellipsoid(width: float, depth: float, height: float, swatch: Swatch, sides: int = 12) -> Part:
    """Makes an ellipsoid that rests on z = 0."""
    ball = lathe(arc(0.5, -90, 90, (0, 0.5), max(sides // 2, 4)), swatch, sides)
    return ball.scaled(width, depth, height)


def torus(radius: float, thickness: float, swatch: Swatch, sides: int = 16) -> Part:
    """Makes a level ring about the origin, with `radius` measured to the middle of its wire."""
    return lathe(arc(thickness / 2, -180, 180, (radius, 0), 8), swatch, sides)


def tube(path: Points, radius: float | Sequence[float], swatch: Swatch, sides: int = 8) -> Part:
    """Makes a closed pipe along a 3D `path`. Several radii are spread evenly over its points.

    It pinches at a sharp corner, so round the path with `bent` or `spline`. Four sides make a
    square bar, with `radius` measured from the path to each face.
    """
    centres = np.asarray(path, float)
    given = np.atleast_1d(radius)
    radii = np.interp(np.linspace(0, 1, len(centres)), np.linspace(0, 1, len(given)), given)
    steps = unit(centres[1:] - centres[:-1])
    tangents = unit(np.concatenate([steps[:1], steps[:-1] + steps[1:], steps[-1:]]))
    around = arc(math.sqrt(2), 45, 405, steps=4) if sides == 4 else arc(1, 0, 360, steps=sides)
    normals = around @ _cross_sections(tangents)
    rings = centres[:, None] + radii[:, None, None] * normals
    uvs = pairs(np.linspace(0, math.tau * radii.max(), sides + 1), distances_along(centres))
    pipe = grid(rings, swatch, normals, uvs[..., ::-1])

    fan = np.array([(0, i, i + 1) for i in range(1, sides - 1)])
    for end, way in ((0, -1), (-1, 1)):
        facing = np.tile(way * tangents[end], (sides + 1, 1))
        pipe += patch(rings[end], facing, around * radii[end], fan[:, ::way], swatch)
    return faceted(pipe) if sides == 4 else pipe


def prism(outline: Points, height: float, swatch: Swatch) -> Part:
    """Extrudes an `outline` of (x, y) up from z = 0. It may be concave, and clockwise or not."""
    corners = np.asarray(outline, float)
    following = np.roll(corners, -1, axis=0)
    corners = corners[np.abs(following - corners).max(axis=1) > 1e-9]
    if _turn(corners, np.roll(corners, -1, axis=0)).sum() < 0:
        corners = corners[::-1]

    walls = []
    for run, normals in _smooth_runs(np.concatenate([corners, corners[:1]]), closed=True):
        points = np.stack([level(run, 0), level(run, height)])
        walls.append(grid(points, swatch, np.stack([level(normals, 0)] * 2)))
    triangles, up = _clip_ears(corners), level(np.zeros_like(corners), 1)
    top = patch(level(corners, height), up, corners, triangles, swatch)
    return join(walls) + top + patch(level(corners, 0), -up, corners, triangles[:, ::-1], swatch)


def slab(
    width: float, depth: float, height: float, swatch: Swatch, radius: float, steps: int = 4
) -> Part:
    """Makes a box with rounded upright edges, each made of `steps` faces."""
    return prism(rounded_rectangle(width, depth, radius, steps), height, swatch)


def cutout(outline: Points, depth: float, swatch: Swatch) -> Part:
    """Extrudes an `outline` of (x, z), as seen from the front, `depth` thick and centred in y."""
    return prism(outline, depth, swatch).turned(x=90).at(y=depth / 2)


def plaque(
    width: float, depth: float, height: float, swatch: Swatch, radius: float, steps: int = 4
) -> Part:
    """Makes a `slab` that faces the front, centred on the origin."""
    return cutout(rounded_rectangle(width, height, radius, steps), depth, swatch)


def _smooth_runs(curve: Floats, closed: bool = False) -> Iterator[tuple[Floats, Floats]]:
    """Cuts a 2D curve at its creases, and yields each run with normals that point to its right."""
    curve = curve[np.concatenate([[True], np.abs(curve[1:] - curve[:-1]).max(axis=1) > 1e-9])]
    steps = curve[1:] - curve[:-1]
    # Normals are as long as their segments, so that a bevel doesn't bend a wide face's shading.
    faces = steps[:, ::-1] * [1, -1]
    before = np.concatenate([faces[-1:] if closed else faces[:1], faces])
    after = np.concatenate([faces, faces[:1] if closed else faces[-1:]])
    sharp = (unit(before) * unit(after)).sum(axis=1) < math.cos(math.radians(CREASE_DEG))
    for first, last in pairwise([0, *np.flatnonzero(sharp[1:-1]) + 1, len(faces)]):
        normals = (before + after)[first : last + 1]
        if sharp[first]:
            normals[0] = after[first]
        if sharp[last]:
            normals[-1] = before[last]
        yield curve[first : last + 1], unit(normals)


def _spin(profile: Floats, around: Floats) -> Floats:
    points = np.empty((len(profile), len(around), 3))
    points[..., :2], points[..., 2] = profile[:, :1, None] * around, profile[:, 1:]
    return points


def _cross_sections(tangents: Floats) -> Floats:
    """Returns two axes across a path at each point, (points, 2, 3), carried along with no twist."""
    side = np.array([1.0, 0, 0] if abs(tangents[0, 0]) < 0.83 else [0, 1.0, 0])
    sides = np.empty_like(tangents)
    for i, tangent in enumerate(tangents):
        side = sides[i] = unit(side - tangent * (side @ tangent))
    return np.stack([sides, np.cross(tangents, sides)], axis=1)


def _turn(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _clip_ears(corners: Floats) -> Ints:
    """Triangulates an anticlockwise polygon by ear clipping."""
    points = corners.tolist()

    def turn(a: int, b: int, c: int) -> float:
        (ax, ay), (bx, by), (cx, cy) = points[a], points[b], points[c]
        return float((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))

    def is_ear(a: int, b: int, c: int) -> bool:
        others = (p for p in left if p not in (a, b, c))
        return turn(a, b, c) > 1e-12 and not any(
            turn(c, a, p) > -1e-12 and turn(a, b, p) > -1e-12 and turn(b, c, p) > -1e-12
            for p in others
        )

    left, triangles = list(range(len(points))), []
    while len(left) > 2:
        candidates = ((left[i - 2], left[i - 1], left[i]) for i in range(len(left)))
        ear = next((candidate for candidate in candidates if is_ear(*candidate)), None)
        if ear is None:
            raise ValueError("an outline must enclose an area, and not cross itself")
        triangles.append(ear)
        left.remove(ear[1])
    return np.array(triangles)
