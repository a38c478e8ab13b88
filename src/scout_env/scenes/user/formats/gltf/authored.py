"""Makes meshes as the glTF specification defines them, and so as a user's other tools show them."""

from functools import cache, cached_property

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError, TooLargeError
from scout_env.scenes.mesh import Mesh
from scout_env.scenes.user.formats.baking import Baker
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.gltf import nodes, schema
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.materials import Materials
from scout_env.scenes.user.formats.gltf.primitives import Geometry


class AuthoredMeshMaker:
    """Makes the meshes of a user's glTF file.

    A fault that would move a box is refused. One that only changes the look is added to `flaws`.

    Attributes:
        placements: The primitives in the order of drawing, found from the JSON alone.
    """

    document_type = schema.Document

    def __init__(self, asset: Asset) -> None:
        self._asset, self._document, self.flaws = asset, asset.document, Flaws()
        self._material, self._baker = cache(Materials(asset, self.flaws).convert), Baker()
        self._baked: dict[object, list[Mesh]] = {}
        required = set(self._document.extensions_required)
        for name in required - schema.SUPPORTED - {schema.INSTANCING}:
            if not schema.LOOK_ONLY.search(name):
                schema.require([name])
            self.flaws.add(f"{name} is left out, in part or whole")
        _require_few(len(self._document.nodes))
        self.placements = list(nodes.placements(self._document))
        drawn = {id(each.node): each.node for each in self.placements}.values()
        _require_few(sum(nodes.instance_count(self._document, node) for node in drawn))

    def copies(self, placement: nodes.Placement) -> int:
        """Returns how many times a placement is drawn: once for each GPU instance."""
        return nodes.instance_count(self._document, placement.node)

    def meshes(self, placement: nodes.Placement) -> list[Mesh]:
        """Returns a placement's meshes in the scene's frame, one GPU instance after another."""
        node, attributes = placement.node, placement.primitive.attributes
        skin = node.skin if "JOINTS_0" in attributes else None
        key = id(placement.primitive), placement.morph_weights, skin
        if key not in self._baked:
            self._baked[key] = self._bake(placement, skin)
        # A skin's joints place it, whatever its own node says.
        poses = [nodes.IDENTITY if skin is not None else placement.node_to_scene]
        if node.instances:
            poses = [poses[0] @ pose for pose in nodes.instance_poses(self._asset, node)]
        return [_placed(mesh, pose) for pose in poses for mesh in self._baked[key]]

    @cached_property
    def _node_poses(self) -> dict[int, Floats]:
        return nodes.node_poses(self._document)

    def _bake(self, placement: nodes.Placement, skin: int | None) -> list[Mesh]:
        geometry = Geometry(self._asset, placement.primitive, placement.morph_weights)
        material, mapping, style = self._material(placement.primitive.material)
        uvs = mapping.uvs(geometry)
        mesh = Mesh(geometry.vertices, geometry.normals, uvs, geometry.triangles, material)
        if skin is not None:
            bones = schema.item(self._document.skins, skin, "skin")
            mesh = _finite(nodes.skinned(mesh, geometry, self._asset, bones, self._node_poses))
        return self._baker.bake(mesh, style, self._colors(geometry))

    def _colors(self, geometry: Geometry) -> Floats | None:
        if (index := geometry.primitive.attributes.get("COLOR_0")) is None:
            return None
        width = 3 if schema.item(self._document.accessors, index, "accessor").type == "VEC3" else 4
        colors = np.ones((len(geometry.vertices), 4), np.float32)
        colors[:, :width] = np.nan_to_num(geometry.attribute("COLOR_0", width)).clip(0, 1)
        return colors


def _require_few(count: int) -> None:
    if count > nodes.MAX_NODES:
        limit = f"the limit is {nodes.MAX_NODES:,}"
        raise TooLargeError(f"it has {count:,} nodes or instances, and {limit}")


def _placed(mesh: Mesh, pose: Floats) -> Mesh:
    return mesh if np.array_equal(pose, nodes.IDENTITY) else _finite(mesh.transformed(pose))


def _finite(mesh: Mesh) -> Mesh:
    if not np.isfinite(mesh.vertices).all():
        raise InputError("a node's transform makes a vertex infinite")
    return mesh
