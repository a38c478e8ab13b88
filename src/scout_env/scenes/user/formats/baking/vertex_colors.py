"""Vertex colours, as a texture of their own or, where the uvs are taken, as a few tints."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scout_env.arrays import Floats, Ints, Pixels
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.texture import Texture
from scout_env.scenes.user.formats.baking.corners import corners_of, mesh_of, unshared
from scout_env.scenes.user.formats.baking.levels import color_levels, linear_to_srgb, srgb_to_linear
from scout_env.scenes.user.formats.baking.style import Style

ATLAS_TEXELS = 2**16
"""Spent on finer cells while the triangles are few, and so large on the screen."""
LEAST_CELL, GREATEST_CELL = 2, 16
TINTED_TEXELS = 2**23
"""Each tint needs a copy of the colour texture, so a large one gets fewer."""
MOST_TINTS = 64


def painted(mesh: Mesh, colors: Floats, style: Style) -> Mesh:
    """`mesh`, with a texture in which each triangle has a square cell that holds its gradient.

    Each triangle gets vertices of its own, in order.
    """
    count = len(mesh.triangles)
    cell = min(max(math.isqrt(ATLAS_TEXELS // count), LEAST_CELL), GREATEST_CELL)
    side = math.isqrt(count - 1) + 1
    cells = np.full((side * side, cell, cell, 4), 255, np.uint8)
    fill = _fill_corners if cell == LEAST_CELL else _fill_gradients
    fill(cells[:count], colors, mesh.triangles, style)
    words = cells.view(np.uint32).reshape(side, side, cell, cell).swapaxes(1, 2)
    atlas = np.ascontiguousarray(words).view(np.uint8).reshape(side * cell, -1, 4)

    in_cell = 0.5 + (cell - 1) * np.array([[0, 0], [1, 0], [0, 1]])
    along = ((cell * np.arange(side)[:, None, None] + in_cell) / (side * cell)).astype(np.float32)
    uvs = np.empty((side, side, 3, 2), np.float32)
    uvs[..., 0], uvs[..., 1] = along[..., 0], along[:, None, :, 1]
    material = replace(mesh.material, color_texture=Texture(atlas))
    return replace(unshared(mesh), uvs=uvs.reshape(-1, 2)[: 3 * count], material=material)


def _fill_gradients(cells: Pixels, colors: Floats, triangles: Ints, style: Style) -> None:
    first, second, third = colors[triangles.T]
    steps = np.linspace(0, 1, cells.shape[1], dtype=np.float32)[:, None]
    for row, down in enumerate(steps):
        start = first + down * (third - first)
        cells[:, row] = color_levels(start[:, None] + steps * (second - first)[:, None], style)


def _fill_corners(cells: Pixels, colors: Floats, triangles: Ints, style: Style) -> None:
    """Cells of 2 x 2, for millions of triangles: three texels are the corners' own levels."""
    levels = np.ascontiguousarray(color_levels(colors, style)).view(np.uint32)[:, 0]
    first, second, third = (levels.take(corner).view(np.uint8) for corner in triangles.T)
    fourth = (second.astype(np.int16) + third - first).clip(0, 255).astype(np.uint8)
    texels = cells.view(np.uint32).reshape(-1, 4)
    for column, each in enumerate((first, second, third, fourth)):
        texels[:, column] = each.view(np.uint32)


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
