"""From a mesh as authored to meshes that every renderer draws alike."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.user.formats.baking.levels import drawn_alpha, scaled, tinted
from scout_env.scenes.user.formats.baking.style import Style
from scout_env.scenes.user.formats.baking.vertex_colors import by_tint, painted
from scout_env.scenes.user.formats.baking.wrapping import with_mirror_image, wrapped

WHITE = np.ones(4)


class Baker:
    """For one file. Meshes that need the same change to a texture share the result."""

    def __init__(self) -> None:
        self._tinted, self._scaled = cache(tinted), cache(scaled)
        self._mirrored = cache(with_mirror_image)

    def bake(self, mesh: Mesh, style: Style, colors: Floats | None = None) -> list[Mesh]:
        """In `mesh`, factors multiply textures. So do `colors` (vertices, 4), which are linear."""
        if colors is None or (colors == colors[0]).all():
            parts = [self._styled(mesh, WHITE if colors is None else colors[0], style)]
        elif mesh.material.textures:
            parts = [self._styled(part, tint, style) for part, tint in by_tint(mesh, colors)]
        else:
            parts = [painted(mesh, colors * mesh.material.color, style)]
        if style.unlit:
            return [replace(part, material=self._unlit(part.material)) for part in parts]
        return parts

    def _styled(self, mesh: Mesh, tint: Floats, style: Style) -> Mesh:
        mesh = replace(mesh, material=self._multiplied(mesh.material, tint, style))
        for axis, wrap in enumerate(style.wrap):
            mesh = wrapped(mesh, axis, wrap, self._mirrored)
        return mesh

    def _multiplied(self, material: Material, tint: Floats, style: Style) -> Material:
        red, green, blue, alpha = color = tuple((tint * material.color).tolist())
        alpha = float(drawn_alpha(np.array(alpha), style))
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
        """Black metal reflects nothing, so only its glow shows."""
        black = Material(color=(0, 0, 0, lit.color[3]), metallic=1, double_sided=lit.double_sided)
        if lit.color_texture and lit.color_texture.has_alpha:
            cutout = self._scaled(lit.color_texture, (0, 0, 0, 1))
            black = replace(black, color_texture=cutout)
        return replace(black, emission=lit.color[:3], emission_texture=lit.color_texture)


def opaque_first(meshes: Iterable[Mesh]) -> tuple[Mesh, ...]:
    """Renderers blend in load order, so glass shows only what was drawn before it."""

    def sees_through(mesh: Mesh) -> bool:
        texture = mesh.material.color_texture
        return texture.has_alpha if texture else mesh.material.color[3] < 1

    return tuple(sorted(meshes, key=sees_through))
