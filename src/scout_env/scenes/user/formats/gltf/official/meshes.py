"""Decides which triangles SAPIEN draws, where, and in what order."""

from functools import cache, partial

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.mesh import Mesh, unit
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.gltf.asset import TYPES, Asset
from scout_env.scenes.user.formats.gltf.nodes import IDENTITY, Placement, node_to_parent, placements
from scout_env.scenes.user.formats.gltf.official.axes import Axes, derived_axes, face_normals
from scout_env.scenes.user.formats.gltf.official.document import OfficialDocument
from scout_env.scenes.user.formats.gltf.official.materials import Textures, convert_material
from scout_env.scenes.user.formats.gltf.primitives import Stored, drop_unused
from scout_env.scenes.user.formats.gltf.schema import Document, Node, Primitive, item
from scout_env.scenes.user.formats.poses import scaling

_WIDTHS = {kind: width for width, kind in TYPES.items()}
_STILL_WITHIN = 0.01
"""A node whose matrix is so near the identity is not moved at all."""
_MOST_REPEATS = 10_000
"""Nodes that share children can multiply them without bound."""


class OfficialMeshMaker:
    """Makes the meshes of an official file as SAPIEN does.

    Skins, morph targets, GPU instancing and unknown extensions change nothing.
    """

    document_type = OfficialDocument

    def __init__(self, asset: Asset) -> None:
        self._asset = asset
        self._material = cache(partial(convert_material, asset.document, Textures(asset)))
        self.placements, self.flaws = _by_material(asset.document), Flaws()

    def copies(self, placement: Placement) -> int:
        """Returns 1, because SAPIEN ignores GPU instances."""
        return 1

    def meshes(self, placement: Placement) -> list[Mesh]:
        """Returns a placement's mesh in the scene's frame, or none if no triangle is usable."""
        stored = Stored(self._asset, placement.primitive)
        names = _whole_attributes(self._asset.document, placement.primitive)
        vertices = stored.values(names["POSITION"], 3)
        moved = np.abs(placement.node_to_scene - IDENTITY).max() > _STILL_WITHIN
        if moved:
            linear, shift = placement.node_to_scene[:3, :3], placement.node_to_scene[:3, 3]
            vertices = (vertices @ linear.T + shift).astype(np.float32)
        # Their winding stays as it is, so a mirrored node is inside out.
        triangles = stored.triangles()
        if stored.corners.max() >= len(vertices):
            triangles = triangles[triangles.max(axis=1) < len(vertices)]
        if not len(triangles):
            return []

        def turned(directions: Floats) -> Floats:
            return unit(directions @ _inverse(linear)) if moved else directions

        def attribute(name: str, width: int) -> Floats:
            """Assimp drops spare numbers. Missing ones are 0, as they mostly are there."""
            kind = item(self._asset.document.accessors, names[name], "accessor").type
            values = stored.values(names[name], _WIDTHS.get(kind, width))[:, :width]
            return np.pad(values, [(0, 0), (0, width - values.shape[1])])

        # SAPIEN refuses a file with no set 0, yet some THOR files are said to have only set 1.
        first_set = min((name for name in names if name.startswith("TEXCOORD")), default=None)
        uvs = attribute(first_set, 2) if first_set else np.zeros((len(vertices), 2))
        if "NORMAL" in names:
            given = stored.values(names["NORMAL"], 3)
            normals = turned(given)
        else:
            normals = face_normals(vertices, triangles)
        material, tiling = self._material(placement.primitive.material)
        if "NORMAL" in names and "TANGENT" in names:
            along, signs = np.split(attribute("TANGENT", 4), [3], axis=1)
            axes = Axes(normals, turned(along), turned(np.cross(given, along) * signs))
        elif first_set:
            axes = derived_axes(vertices, normals, uvs, triangles, bool(material.normal_texture))
        else:
            axes = Axes(normals, 0 * normals, 0 * normals)

        if not np.isfinite(vertices).all():
            triangles = triangles[np.isfinite(vertices[triangles]).all(axis=(1, 2))]
        # A triangle gets only ambient light if any of its corners lacks axes. Such triangles get
        # their own copies of their vertices, which have the odd numbers here.
        unlit = axes.missing()[triangles].any(axis=1, keepdims=True)
        copies, triangles = drop_unused(2 * triangles + unlit)
        kept, lit = copies // 2, copies[:, None] % 2 == 0
        mesh = Mesh(
            vertices[kept],
            _finite(np.where(lit, unit(normals[kept]), 0)),
            _finite(uvs[kept] * tiling.scale + tiling.offset),
            triangles,
            material,
            _finite(unit(np.stack(axes[1:], axis=1)[kept])) if material.normal_texture else None,
        )
        return [mesh] if len(triangles) else []


def _whole_attributes(document: Document, primitive: Primitive) -> dict[str, int]:
    """Returns the attributes that have a value for each vertex. Assimp ignores the others."""
    vertex_count = item(document.accessors, primitive.attributes["POSITION"], "accessor").count
    return {
        name: index
        for name, index in primitive.attributes.items()
        if item(document.accessors, index, "accessor").count == vertex_count
    }


def _by_material(document: Document) -> list[Placement]:
    """Assimp joins the primitives of a material, and numbers materials as it first meets them."""
    met = placements(document, _node_to_parent, _MOST_REPEATS, children_first=True)
    indices = dict.fromkeys(each.primitive.material for each in met)
    rank = {index: len(indices) if index is None else n for n, index in enumerate(indices)}
    placed = placements(document, _node_to_parent, _MOST_REPEATS)
    return sorted(placed, key=lambda each: rank[each.primitive.material])


def _node_to_parent(node: Node) -> Floats:
    """Returns a node's transform as Assimp computes it, without normalising the quaternion."""
    if node.matrix is not None:
        return node_to_parent(node)
    x, y, z, w = node.rotation
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    pose = np.eye(4)
    pose[:3, :3] += 2 * (w * cross + cross @ cross)
    pose[:3, 3] = node.translation
    return pose @ scaling(node.scale)


def _inverse(linear: Floats) -> Floats:
    """Returns a matrix's inverse, or zeros if it is singular."""
    return np.linalg.inv(linear) if np.linalg.det(linear) else 0 * linear


def _finite(values: Floats) -> Floats:
    values = values.astype(np.float32, copy=False)
    values[~np.isfinite(values)] = 0
    return values
