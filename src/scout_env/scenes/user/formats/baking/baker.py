"""Converts a mesh as its author made it into meshes that every renderer draws alike."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from scout_env.arrays import Floats, Ints, Pixels
from scout_env.scenes.mesh import Material, Mesh, unit
from scout_env.scenes.texture import Mipmap, Texture, level_shapes
from scout_env.scenes.user.formats.baking import levels
from scout_env.scenes.user.formats.baking.levels import Style

_ATLAS_TEXELS = 2**16
"""A mesh with few triangles, which are large on the screen, gets finer cells up to this total."""
_MIN_CELL_PX, _MAX_CELL_PX = 2, 16
_TINTED_TEXELS = 2**23
"""Each tint needs a copy of the colour texture. This limits the texels of all copies together."""
_MAX_TINTS = 64


class Baker:
    """Bakes the meshes of one file. Those that need the same change to a texture share it."""

    def __init__(self) -> None:
        self._tinted, self._scaled = cache(levels.tinted), cache(levels.scaled)
        self._mirrored = cache(_with_mirror_image)

    def bake(self, mesh: Mesh, style: Style, colors: Floats | None = None) -> list[Mesh]:
        """Bakes a mesh's factors, style and vertex colours into its materials.

        Args:
            mesh: A mesh whose material's factors are meant to multiply its textures, as in glTF.
            style: The rest of its author's material.
            colors: Linear RGBA that multiplies the colour at each vertex, (vertices, 4).

        Returns:
            One mesh, or one for each tint if it has both textures and vertex colours.
        """
        if colors is None or (colors == colors[0]).all():
            parts = [self._styled(mesh, np.ones(4) if colors is None else colors[0], style)]
        elif mesh.material.textures:
            parts = [self._styled(part, tint, style) for part, tint in _by_tint(mesh, colors)]
        else:
            parts = [painted(mesh, colors * mesh.material.color, style)]
        if style.unlit:
            return [replace(part, material=self._unlit(part.material)) for part in parts]
        return parts

    def _styled(self, mesh: Mesh, tint: Floats, style: Style) -> Mesh:
        mesh = replace(mesh, material=self._multiplied(mesh.material, tint, style))
        return self._wrapped(self._wrapped(mesh, 0, style), 1, style)

    def _wrapped(self, mesh: Mesh, axis: int, style: Style) -> Mesh:
        """Makes repeating textures look as they would in the style's wrap mode along u or v."""
        textures, wrap = mesh.material.textures, style.wrap[axis]
        if wrap == "repeat" or not textures:
            return mesh
        along = mesh.uvs[:, axis]
        if wrap == "clamp" or 0 <= along.min() <= along.max() <= 1:
            texels = next(iter(textures.values())).pixels.shape[1 - axis]
            return _clamped(mesh, axis, margin=0.5 / texels)
        uvs = mesh.uvs.copy()
        uvs[:, axis] /= 2
        doubled: dict[str, Any] = {s: self._mirrored(each, axis) for s, each in textures.items()}
        return replace(mesh, uvs=uvs, material=replace(mesh.material, **doubled))

    def _multiplied(self, material: Material, tint: Floats, style: Style) -> Material:
        red, green, blue, alpha = color = tuple((tint * material.color).tolist())
        alpha = float(levels.drawn_alpha(np.array(alpha), style))
        baked = replace(material, color=(red, green, blue, alpha))
        if texture := material.color_texture:
            baked = replace(baked, color_texture=self._tinted(texture, color, style))
        if texture := material.emission_texture:
            glow = self._tinted(texture, (*material.emission, 1), Style())
            baked = replace(baked, emission_texture=glow)
        if texture := material.metallic_roughness_texture:
            factors = 1, material.roughness, material.metallic, 1
            baked = replace(baked, metallic_roughness_texture=self._scaled(texture, factors))
        if texture := material.normal_texture:
            slopes = style.normal_scale, style.normal_scale, 1, 1
            baked = replace(baked, normal_texture=self._scaled(texture, slopes, zero=0.5))
        return baked

    def _unlit(self, lit: Material) -> Material:
        """Imitates an unlit material with black metal, which reflects nothing, that glows."""
        black = Material(color=(0, 0, 0, lit.color[3]), metallic=1, double_sided=lit.double_sided)
        if lit.color_texture and lit.color_texture.has_alpha:
            cutout = self._scaled(lit.color_texture, (0, 0, 0, 1))
            black = replace(black, color_texture=cutout)
        return replace(black, emission=lit.color[:3], emission_texture=lit.color_texture)


def opaque_first(meshes: Iterable[Mesh]) -> tuple[Mesh, ...]:
    """Puts opaque meshes first, since glass shows only what was drawn before it."""

    def is_transparent(mesh: Mesh) -> bool:
        texture = mesh.material.color_texture
        return texture.has_alpha if texture else mesh.material.color[3] < 1

    return tuple(sorted(meshes, key=is_transparent))


def unshared(mesh: Mesh) -> Mesh:
    """Returns a copy of `mesh` in which each triangle has three vertices of its own, in order."""
    corners = mesh.triangles.ravel()

    def for_corners(values: Floats) -> Floats:
        if not values.any():  # Zeros take no memory until they are written to.
            return np.zeros((len(corners), values.shape[1]), np.float32)
        return values.astype(np.float32, copy=False).take(corners, axis=0)

    vertices, normals, uvs = map(for_corners, (mesh.vertices, mesh.normals, mesh.uvs))
    triangles = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
    return Mesh(vertices, normals, uvs, triangles, mesh.material)


def painted(mesh: Mesh, colors: Floats, style: Style) -> Mesh:
    """Bakes linear vertex colours, (vertices, 4), into a texture with a cell for each triangle.

    Returns:
        The mesh as `unshared` gives it, with that texture and its uvs.
    """
    count = len(mesh.triangles)
    cell = min(max(math.isqrt(_ATLAS_TEXELS // count), _MIN_CELL_PX), _MAX_CELL_PX)
    side = math.isqrt(count - 1) + 1
    cells = np.full((side * side, cell, cell, 4), 255, np.uint8)
    fill = _fill_corners if cell == _MIN_CELL_PX else _fill_gradients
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
        cells[:, row] = levels.color_levels(
            start[:, None] + steps * (second - first)[:, None], style
        )


def _fill_corners(cells: Pixels, colors: Floats, triangles: Ints, style: Style) -> None:
    """Fills cells of 2 x 2 quickly. Three texels are the corners; the fourth is extrapolated."""
    packed = np.ascontiguousarray(levels.color_levels(colors, style)).view(np.uint32)[:, 0]
    first, second, third = (packed.take(corner).view(np.uint8) for corner in triangles.T)
    fourth = (second.astype(np.int16) + third - first).clip(0, 255).astype(np.uint8)
    texels = cells.view(np.uint32).reshape(-1, 4)
    for column, each in enumerate((first, second, third, fourth)):
        texels[:, column] = each.view(np.uint32)


def _by_tint(mesh: Mesh, colors: Floats) -> Iterator[tuple[Mesh, Floats]]:
    """Splits `mesh` by vertex colour, and yields each piece with its colour as linear RGBA."""
    texture = mesh.material.color_texture
    texels = texture.pixels[..., 0].size if texture else 1
    most = min(max(_TINTED_TEXELS // texels, 2), _MAX_TINTS)
    shades = levels.linear_to_srgb(colors[mesh.triangles].mean(axis=1))
    # Tints are rounded to a grid, so that the meshes of one file share copies of a texture.
    for steps in (255, 63, 31, 15, 7, 3):
        on_grid = np.rint(shades * steps).astype(np.uint8, order="C")
        _, firsts, groups = np.unique(
            on_grid.view(np.uint32)[:, 0], return_index=True, return_inverse=True
        )
        if len(firsts) <= most:
            for group, tint in enumerate(levels.srgb_to_linear(on_grid[firsts] / steps)):
                yield unshared(replace(mesh, triangles=mesh.triangles[groups == group])), tint
            return
    yield mesh, colors.mean(axis=0)


def _with_mirror_image(texture: Texture, axis: int) -> Texture:
    """Appends a texture's mirror image to it, along u (axis 0) or v (axis 1)."""
    doubled = [
        np.concatenate([level, np.flip(level, 1 - axis)], axis=1 - axis)
        for level in texture.mipmap.levels
    ]
    # Twice a halved side is not always half of the doubled one.
    shapes = level_shapes(doubled[0].shape[0], doubled[0].shape[1], len(doubled))
    return Texture(Mipmap.of(*map(_resized, doubled, shapes)))


def _resized(level: Pixels, shape: tuple[int, int, int]) -> Pixels:
    if level.shape == shape:
        return level
    return np.asarray(Image.fromarray(level).resize((shape[1], shape[0]), Image.Resampling.BOX))


def _clamped(mesh: Mesh, axis: int, margin: float) -> Mesh:
    """Clamps uvs to the outer texels' centres, past which filtering mixes in the opposite edge."""
    low, high = margin, 1 - margin
    if mesh.uvs[:, axis].min() < 0 or mesh.uvs[:, axis].max() > 1:
        # To clamp the corners of a triangle that crosses an edge would stretch its image.
        corners = np.hstack([mesh.uvs, mesh.vertices, mesh.normals])[mesh.triangles]
        rows = _cut(_cut(corners, axis, low), axis, high).reshape(-1, 8).astype(np.float32)
        uvs, vertices, normals = map(np.ascontiguousarray, np.hsplit(rows, [2, 5]))
        triangles = np.arange(len(rows), dtype=np.int32).reshape(-1, 3)
        mesh = Mesh(vertices, unit(normals), uvs, triangles, mesh.material)
    uvs = mesh.uvs.copy()
    uvs[:, axis] = uvs[:, axis].clip(low, high)
    return replace(mesh, uvs=uvs)


def _cut(corners: Floats, column: int, level: float) -> Floats:
    """Splits triangles, (n, 3, attributes), so that none crosses `level` in that column."""
    heights = corners[..., column] - level
    crosses = (heights.min(axis=1) < 0) & (heights.max(axis=1) > 0)
    crossing, above = corners[crosses].astype(np.float64), heights[crosses] > 0
    # One corner is alone on its side. Starting from it keeps the winding.
    alone = np.where(above.sum(axis=1) == 1, above.argmax(axis=1), above.argmin(axis=1))
    tip, left, right = (crossing[np.arange(len(alone)), (alone + step) % 3] for step in range(3))

    def on_edge(end: Floats) -> Floats:
        share = (level - tip[:, column]) / (end[:, column] - tip[:, column])
        point: Floats = tip + share.clip(0, 1)[:, None] * (end - tip)
        return point

    near, far = on_edge(left), on_edge(right)
    pieces = [(tip, near, far), (near, left, right), (near, right, far)]
    return np.concatenate([corners[~crosses], *(np.stack(piece, axis=1) for piece in pieces)])
