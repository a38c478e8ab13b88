"""Clamped and mirrored textures, for renderers whose textures only repeat."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from scout_env.arrays import Pixels
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.texture import Mipmap, Texture, level_shapes
from scout_env.scenes.user.formats.baking.corners import UV, corners_of, cut, mesh_of
from scout_env.scenes.user.formats.baking.style import Wrap


def with_mirror_image(texture: Texture, axis: int) -> Texture:
    """Twice as long along u (0) or v (1)."""
    levels = [
        np.concatenate([level, np.flip(level, 1 - axis)], axis=1 - axis)
        for level in texture.mipmap.levels
    ]
    # Twice a halved side is not always half of the doubled one.
    shapes = level_shapes(levels[0].shape[0], levels[0].shape[1], len(levels))
    return Texture(Mipmap.of(*map(_resized, levels, shapes)))


def _resized(level: Pixels, shape: tuple[int, int, int]) -> Pixels:
    if level.shape == shape:
        return level
    return np.asarray(Image.fromarray(level).resize((shape[1], shape[0]), Image.Resampling.BOX))


def wrapped(mesh: Mesh, axis: int, wrap: Wrap, mirror: Callable[[Texture, int], Texture]) -> Mesh:
    """`mirror` is `with_mirror_image`, behind the caller's cache."""
    textures = mesh.material.textures
    if wrap == "repeat" or not textures:
        return mesh
    along = mesh.uvs[:, axis]
    if wrap == "clamp" or 0 <= along.min() <= along.max() <= 1:
        texels = next(iter(textures.values())).pixels.shape[1 - axis]
        return _clamped(mesh, axis, margin=0.5 / texels)
    uvs = mesh.uvs.copy()
    uvs[:, axis] /= 2
    doubled: dict[str, Any] = {slot: mirror(texture, axis) for slot, texture in textures.items()}
    return replace(mesh, uvs=uvs, material=replace(mesh.material, **doubled))


def _clamped(mesh: Mesh, axis: int, margin: float) -> Mesh:
    """Stops at the outer texels' centres, past which filtering would mix in the opposite edge."""
    low, high = margin, 1 - margin
    if mesh.uvs[:, axis].min() < 0 or mesh.uvs[:, axis].max() > 1:
        # To clamp the corners of a triangle that crosses an edge would stretch its image.
        column = UV.start + axis
        mesh = mesh_of(cut(cut(corners_of(mesh), column, low), column, high), mesh.material)
    uvs = mesh.uvs.copy()
    uvs[:, axis] = uvs[:, axis].clip(low, high)
    return replace(mesh, uvs=uvs)
