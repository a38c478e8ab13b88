"""Converts trimesh's meshes, with their colours, textures and materials."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual.material import MultiMaterial, PBRMaterial

from scout_env.arrays import Floats, Ints
from scout_env.errors import InputError
from scout_env.files import errors_naming
from scout_env.scenes.mesh import Material, Mesh
from scout_env.scenes.texture import Texture
from scout_env.scenes.user.formats.baking import Baker, Style, opaque_first, srgb_to_linear
from scout_env.scenes.user.formats.images import rgba_pixels
from scout_env.scenes.user.formats.obj.mtl import BARE, roughness_of
from scout_env.scenes.user.formats.polygons import require_few_triangles
from scout_env.scenes.user.python.mesh_checks import MeshChecker, checked_triangles, numbers
from scout_env.scenes.user.shapes import UPRIGHT

_LEAST_SMOOTH_COSINE = np.cos(np.radians(30))


def from_trimesh(geometry: trimesh.Geometry, up: Literal["y", "z"] = "z") -> tuple[Mesh, ...]:
    """Converts a trimesh model into the meshes of one `SceneObject`, or of a stage.

    Args:
        geometry: A `trimesh.Trimesh`, or a `trimesh.Scene`, whose points and paths are left out.
        up: The axis that points up in it. `trimesh.creation` has z, as our world does, and
            `trimesh.load` keeps a file's own, which is y in glTF and in most OBJ files.

    Returns:
        Copies of its meshes with their colours and textures, in its own units and with z up.

    Raises:
        InputError: It is not a trimesh model, has no triangles or too many, or is malformed.
    """
    with errors_naming("from_trimesh"), np.errstate(all="ignore"):
        if up not in ("y", "z"):
            raise InputError(f'up is "y" or "z", not {up!r}')
        placed = [(mesh, pose) for mesh, pose in _placements(geometry) if len(mesh.faces)]
        if not placed:
            raise InputError("it has no triangles, and points and paths are not drawn")
        require_few_triangles(sum(len(mesh.faces) for mesh, _ in placed))
        converter = _Converter()
        distinct = {id(mesh): mesh for mesh, _ in placed}
        parts = {key: list(converter.meshes(mesh)) for key, mesh in distinct.items()}
        return opaque_first(
            part.transformed(UPRIGHT[up] @ pose)
            for mesh, pose in placed
            for part in parts[id(mesh)]
        )


def _placements(geometry: object) -> list[tuple[trimesh.Trimesh, Floats]]:
    if not isinstance(geometry, trimesh.Geometry):
        raise InputError(
            f"it takes a Trimesh or a trimesh.Scene, not a {type(geometry).__name__}; "
            "trimesh.load reads a file"
        )
    found: list[tuple[Any, Any]] = [(geometry, np.eye(4))]
    if isinstance(geometry, trimesh.Scene):
        nodes = map(geometry.graph.get, geometry.graph.nodes_geometry)
        found = [(geometry.geometry.get(name), pose) for pose, name in nodes]
    return [(each, pose) for each, pose in found if isinstance(each, trimesh.Trimesh)]


class _Converter:
    """Converts the meshes of one model. Materials that share an image share its texture."""

    def __init__(self) -> None:
        self._baker, self._checker = Baker(), MeshChecker()
        self._textures: dict[int, Texture] = {}

    def meshes(self, source: trimesh.Trimesh) -> Iterator[Mesh]:
        """Yields one or more meshes for each of the materials of `source`."""
        vertices, triangles = checked_triangles(source.vertices, source.faces)
        visual: Any = source.visual
        normals, colors = _corner_normals(source), _corner_colors(visual, len(vertices), triangles)
        uvs = None
        if getattr(visual, "uv", None) is not None:
            # trimesh counts v from an image's bottom.
            uvs = (numbers(visual.uv, "uv", len(vertices), 2) * (1, -1) + (0, 1))[triangles]
        for faces, material, style in self._surfaces(visual, colors):
            corners = vertices[triangles[faces]].reshape(-1, 3)
            mesh = Mesh(
                corners,
                normals[faces].reshape(-1, 3),
                np.empty(0) if uvs is None else uvs[faces].reshape(-1, 2),
                np.arange(len(corners)).reshape(-1, 3),
                material,
            )
            # The check comes first, as baking trusts a mesh. It keeps these vertices in order.
            tints = None if colors is None else colors[faces].reshape(-1, 4)
            yield from self._baker.bake(self._checker.checked(mesh), style, tints)

    def _surfaces(
        self, visual: Any, colors: Floats | None
    ) -> Iterator[tuple[Any, Material, Style]]:
        """Yields an index that selects some faces, with their material and its style."""
        given, every_face = getattr(visual, "material", None), slice(None)
        if isinstance(given, MultiMaterial):
            if visual.face_materials is None:
                raise InputError("a MultiMaterial needs face_materials")
            chosen = numbers(visual.face_materials, "face_materials", len(visual.mesh.faces))
            if not np.isin(chosen, range(len(given.materials))).all():
                raise InputError(f"face_materials must choose among {len(given.materials)}")
            for index in np.unique(chosen):
                yield chosen == index, *self._material(given.materials[int(index)])
        elif given is not None:
            yield every_face, *self._material(given)
        elif colors is None:
            yield every_face, BARE, Style()
        else:
            # Some scanners write 0 for every alpha.
            blends = colors[..., 3].any()
            yield every_face, Material(double_sided=True), Style("BLEND" if blends else "OPAQUE")

    def _material(self, given: Any) -> tuple[Material, Style]:
        if not isinstance(given, PBRMaterial):
            # As from an MTL file, where the colour beside an image is not meant to darken it.
            color = tuple(given.diffuse / 255) if given.image is None else Material.color
            material = Material(color, roughness=roughness_of(given.glossiness), double_sided=True)
            material = replace(material, color_texture=self._texture(given.image))
            return material, Style("BLEND" if color[3] < 1 else "OPAQUE")

        def factor(name: str, gltf_default: Any) -> Any:
            return gltf_default if (value := getattr(given, name)) is None else value

        material = Material(
            color=tuple(np.divide(factor("baseColorFactor", [255] * 4), 255)),
            metallic=factor("metallicFactor", 1),
            roughness=factor("roughnessFactor", 1),
            emission=factor("emissiveFactor", (0, 0, 0)),
            double_sided=factor("doubleSided", False),
            color_texture=self._texture(given.baseColorTexture),
            emission_texture=self._texture(given.emissiveTexture),
            normal_texture=self._texture(given.normalTexture),
            metallic_roughness_texture=self._texture(given.metallicRoughnessTexture),
        )
        return material, Style(factor("alphaMode", "OPAQUE"), factor("alphaCutoff", 0.5))

    def _texture(self, image: object) -> Texture | None:
        if image is None:
            return None
        if not isinstance(image, Image.Image):
            raise InputError(f"a texture must be a PIL image, not a {type(image).__name__}")
        if id(image) not in self._textures:
            self._textures[id(image)] = Texture(rgba_pixels(image))
        return self._textures[id(image)]


def _corner_normals(source: trimesh.Trimesh) -> Floats:
    """Returns a normal for each corner, (triangles, 3, 3).

    trimesh smooths across every edge, even a box's. Here a triangle at a sharp edge stays flat.
    """
    # trimesh caches normals and then exports them, so the user's own mesh is not touched.
    mesh = source.copy(include_cache=True, include_visual=False)
    smooth, flat = mesh.vertex_normals[mesh.faces], mesh.face_normals[:, None]
    is_smooth = (np.vecdot(smooth, flat) > _LEAST_SMOOTH_COSINE).all(axis=1)
    return np.where(is_smooth[:, None, None], smooth, flat)


def _corner_colors(visual: Any, vertex_count: int, triangles: Ints) -> Floats | None:
    """Returns linear RGBA for each corner, (triangles, 3, 4), or None if there are no colours."""
    if visual.kind == "face":
        levels = numbers(visual.face_colors, "face_colors", len(triangles), 4)[:, None].repeat(3, 1)
    elif visual.kind == "vertex":
        levels = numbers(visual.vertex_colors, "vertex_colors", vertex_count, 4)[triangles]
    elif "color" in getattr(visual, "vertex_attributes", ()):
        return _gltf_colors(visual.vertex_attributes["color"], vertex_count)[triangles]
    else:
        return None
    return np.concatenate([srgb_to_linear(levels[..., :3] / 255), levels[..., 3:] / 255], axis=-1)


def _gltf_colors(stored: Any, vertex_count: int) -> Floats:
    """Converts the colours that trimesh keeps beside a material: linear, and in any dtype."""
    white = np.iinfo(stored.dtype).max if stored.dtype.kind == "u" else 1
    colors = (numbers(stored, "vertex colours", vertex_count, None) / white).clip(0, 1)
    return np.pad(colors, ((0, 0), (0, 4 - colors.shape[1])), constant_values=1)
