"""Boxes, hard and soft. Each rests on z = 0, centred in x and y."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit.part import Part, grid, grid_triangles, pairs, patch, support, unit
from scout_env.scenes.homes.kit.swatch import Swatch, shadowed

# Each face as the axes that run right and up on it, and the one that it looks along.
X, Y, Z = np.eye(3)
FACES = np.array([(X, Z, -Y), (-X, Z, Y), (Y, Z, X), (-Y, Z, -X), (X, Y, Z), (X, -Y, -Z)])


def box(width: float, depth: float, height: float, swatch: Swatch, radius: float = 0) -> Part:
    """Makes a box of 12 triangles, or 108 with edges rounded by `radius`. Grain runs lengthwise."""
    return _block(np.array([width, depth, height]) / 2, swatch, radius, 0).at(z=height / 2)


def board(width: float, depth: float, height: float, swatch: Swatch, radius: float = 0) -> Part:
    """Makes a `box` whose top is a support, such as a table top or a shelf."""
    margin = 2 * radius + 0.01
    top = support(width - margin, depth - margin).at(z=height)
    return box(width, depth, height, swatch, radius) + top


def cushion(
    width: float, depth: float, height: float, swatch: Swatch, radius: float = 0.05
) -> Part:
    """Makes a stuffed box of 192 triangles. Its faces swell by a fifth of `radius` to its size."""
    swell = radius / 5
    half = np.array([width, depth, height]) / 2 - swell
    return _block(half, swatch, radius, swell).at(z=height / 2)


def pillow(width: float, depth: float, height: float, swatch: Swatch) -> Part:
    """Makes a pillow of 256 triangles that lies flat: two cloths, sewn at the edge and stuffed."""
    ticks = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 9))
    u, v = np.moveaxis(pairs(ticks, ticks), -1, 0)
    # The stuffing draws the middle of each seam in, which leaves the corners pointed.
    x, y = u * (0.92 + 0.08 * v**2), v * (0.92 + 0.08 * u**2)
    z = ((1 - u**2) * (1 - v**2)).clip(0).round(12) ** 0.45
    points = np.stack([x * width, y * depth, z * height], axis=-1) / 2
    top = grid(points, swatch, uvs_m=points[..., :2])
    return (top + top.turned(y=180)).at(z=height / 2)


def carcass(width: float, depth: float, height: float, swatch: Swatch, wall: float = 0.02) -> Part:
    """Makes a case of five boards, such as a bookcase, with an open front and a darkened back."""
    inner = width - 2 * wall
    sides = box(wall, depth, height, swatch).at(x=(width - wall) / 2).mirrored()
    ends = box(inner, depth, wall, swatch).row(2, z=height - wall)
    back = box(inner, wall, height - 2 * wall, shadowed(swatch)).at(y=(depth - wall) / 2, z=wall)
    return sides + ends + back


def frame(width: float, depth: float, height: float, swatch: Swatch, bar: float) -> Part:
    """Makes four bars, each `bar` wide, around an upright opening, such as a picture frame."""
    stiles = box(bar, depth, height, swatch).at(x=(width - bar) / 2).mirrored()
    return stiles + box(width - 2 * bar, depth, bar, swatch).row(2, z=height - bar)


def _block(half: Floats, swatch: Swatch, radius: float, swell: float) -> Part:
    """Makes a box about the origin from six grids, pulled onto a smaller box grown by `radius`."""
    radius = min(radius, 0.98 * half.min())
    reach = np.abs(FACES) @ half
    # Grid lines lie on the edges, `radius` inside them, and through the middle of a swollen face.
    inner_sides = [-1, 0, 1] if swell else [-1, 1]
    sides = [-1, *inner_sides, 1] if radius else [-1, 1]
    signs = pairs(np.array(sides), np.array(sides)).reshape(-1, 2)
    insets = radius * np.array([0, *sides[1:-1], 0])
    uvs = signs * reach[:, None, :2] - pairs(insets, insets).reshape(-1, 2)
    points = uvs @ FACES[:, :2] + reach[:, 2:, None] * FACES[:, 2:]
    normals = FACES[:, 2:].repeat(len(signs), axis=1)
    if radius:
        nearest = points.clip(radius - half, half - radius)
        normals = unit(points - nearest)
        points = nearest + radius * normals
    if swell:
        points += swell * normals * (1 - (uvs / reach[:, None, :2]) ** 2).prod(-1, keepdims=True)
        # With no shadows, only shading can show softness, so it is exaggerated.
        normals = unit(normals + 0.45 * points / half)
    if swatch.repeat_m is not None:
        tall = reach[:, 1] > reach[:, 0]
        uvs[tall] = uvs[tall, :, ::-1]
    return patch(points, normals, uvs, grid_triangles(len(sides), len(sides), 6), swatch)
