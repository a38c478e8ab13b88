"""Materials as the glTF specification defines them, and so as a user's other tools show them."""

from dataclasses import replace

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.formats.baking import Baker, Finish, Wrap
from scout_env.scenes.formats.gltf import schema
from scout_env.scenes.formats.gltf.asset import Asset
from scout_env.scenes.formats.gltf.geometry import Geometry
from scout_env.scenes.formats.gltf.look import Look, UvMapping, leading_texture
from scout_env.scenes.formats.images import decoded_texture
from scout_env.scenes.mesh import Mesh

WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}


class AuthoredLook(Look):
    def __init__(self, asset: Asset) -> None:
        super().__init__(asset, decoded_texture)
        self._baker = Baker()

    def dress(self, geometry: Geometry) -> list[Mesh]:
        mesh = self._mesh(geometry)
        finish = self._finish(self._source(geometry.primitive.material))
        return self._baker.bake(mesh, finish, self._colors(geometry))

    def mapping(self, use: schema.TextureUse) -> UvMapping:
        overriding = use.transform.tex_coord if use.transform else None
        uv_set = use.tex_coord if overriding is None else overriding
        return replace(super().mapping(use), uv_set=uv_set)

    def _finish(self, source: schema.Material) -> Finish:
        sampler = self._sampler(leading_texture(source))
        return Finish(
            alpha_mode=source.alpha_mode,
            alpha_cutoff=source.alpha_cutoff,
            wrap=(WRAPS.get(sampler.wrap_s, "repeat"), WRAPS.get(sampler.wrap_t, "repeat")),
            normal_scale=source.normal_texture.scale if source.normal_texture else 1,
            unlit="KHR_materials_unlit" in source.extensions,
        )

    def _sampler(self, use: schema.TextureUse | None) -> schema.Sampler:
        if use is None or (index := self._document.textures[use.index].sampler) is None:
            return schema.Sampler()
        return schema.item(self._document.samplers, index, "sampler")

    def _colors(self, geometry: Geometry) -> Floats | None:
        if (index := geometry.primitive.attributes.get("COLOR_0")) is None:
            return None
        width = 3 if schema.item(self._document.accessors, index, "accessor").type == "VEC3" else 4
        colors = np.ones((len(geometry.vertices), 4), np.float32)
        colors[:, :width] = np.nan_to_num(geometry.attribute("COLOR_0", width)).clip(0, 1)
        return colors
