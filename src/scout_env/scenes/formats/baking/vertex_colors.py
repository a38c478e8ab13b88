"""Vertex colours, as a texture of their own or, where the uvs are taken, as a few tints."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.formats.baking.corners import UV, corners_of, mesh_of
from scout_env.scenes.formats.baking.levels import color_levels, linear_to_srgb, srgb_to_linear
from scout_env.scenes.formats.baking.style import Style
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.texture import Texture

ATLAS_TEXELS = 2**16
"""Spent on finer cells while the triangles are few, and so large on the screen."""
LEAST_CELL, GREATEST_CELL = 2, 16
TINTED_TEXELS = 2**23
"""Each tint needs a copy of the colour texture, so a large one gets fewer."""
MOST_TINTS = 64


def painted(mesh: Mesh, colors: Floats, style: Style) -> Mesh:
    """`mesh`, with a texture in which each triangle has a square cell that holds its gradient."""
    count = len(mesh.triangles)
    cell = min(max(math.isqrt(ATLAS_TEXELS // count), LEAST_CELL), GREATEST_CELL)
    side = math.isqrt(count - 1) + 1
    first, second, third = colors[mesh.triangles.T]
    cells = np.full((side * side, cell, cell, 4), 255, np.uint8)
    steps = np.linspace(0, 1, cell, dtype=np.float32)[:, None]
    for row, down in enumerate(steps):
        start = first + down * (third - first)
        cells[:count, row] = color_levels(start[:, None] + steps * (second - first)[:, None], style)
    atlas = cells.reshape(side, side, cell, cell, 4).swapaxes(1, 2).reshape(side * cell, -1, 4)

    rows, columns = np.divmod(np.arange(count), side)
    in_cell = 0.5 + (cell - 1) * np.array([[0, 0], [1, 0], [0, 1]])
    corners = corners_of(mesh)
    corners[..., UV] = (cell * np.stack([columns, rows], axis=1)[:, None] + in_cell) / (side * cell)
    return mesh_of(corners, replace(mesh.material, color_texture=Texture(atlas)))


def by_tint(mesh: Mesh, colors: Floats) -> Iterator[tuple[Mesh, Floats]]:
    """`mesh` in parts of about one colour each, with that colour."""
    texture = mesh.material.color_texture
    texels = texture.pixels[..., 0].size if texture else 1
    most = min(max(TINTED_TEXELS // texels, 2), MOST_TINTS)
    shades = linear_to_srgb(colors[mesh.triangles].mean(axis=1))
    # On a grid, so that the meshes of one file arrive at the same tints and share the copies.
    for steps in (255, 63, 31, 15, 7, 3):
        on_grid = np.rint(shades * steps).astype(np.uint8, order="C")
        _, firsts, groups = np.unique(
            on_grid.view(np.uint32)[:, 0], return_index=True, return_inverse=True
        )
        if len(firsts) <= most:
            corners = corners_of(mesh)
            for group, tint in enumerate(srgb_to_linear(on_grid[firsts] / steps)):
                yield mesh_of(corners[groups == group], mesh.material), tint
            return
    yield mesh, colors.mean(axis=0)
