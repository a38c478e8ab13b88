"""What moves a glTF mesh beside its node: the joints of a skin, and GPU instances."""

from dataclasses import replace

import numpy as np

from scout_env.arrays import Floats
from scout_env.errors import InputError
from scout_env.scenes.mesh import Mesh, unit
from scout_env.scenes.user.formats.gltf.accessors import read_floats
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.gltf.geometry import Geometry
from scout_env.scenes.user.formats.gltf.schema import Document, Node, Skin, item
from scout_env.scenes.user.formats.poses import quaternion_pose, scaling

_INSTANCE_DEFAULTS = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


def instance_count(document: Document, node: Node) -> int:
    """From the JSON alone. A node with no instances draws its mesh once."""
    accessors = (node.instances or {}).values()
    return max((item(document.accessors, each, "accessor").count for each in accessors), default=1)


def instance_poses(asset: Asset, node: Node) -> list[Floats]:
    """Each to the node's own frame."""
    count, given = instance_count(asset.document, node), node.instances or {}
    columns = [
        read_floats(asset, given[name], len(default)).tolist()
        if name in given
        else [default] * count
        for name, default in _INSTANCE_DEFAULTS.items()
    ]
    if any(len(column) != count for column in columns):
        raise InputError("a node's GPU instances have lists of different lengths")
    return [
        quaternion_pose(translation, (w, x, y, z)) @ scaling(scale)
        for translation, (x, y, z, w), scale in zip(*columns, strict=True)
    ]


def skinned(
    mesh: Mesh, geometry: Geometry, asset: Asset, skin: Skin, node_poses: dict[int, Floats]
) -> Mesh:
    """In the scene's frame, with each joint where the file has it at rest."""
    if not skin.joints or not node_poses.keys() >= set(skin.joints):
        raise InputError("a skin has a joint that is no node")
    joints = np.array([node_poses[joint] for joint in skin.joints])
    if skin.inverse_bind_matrices is not None:
        binds = read_floats(asset, skin.inverse_bind_matrices, 16).reshape(-1, 4, 4).mT
        if len(binds) < len(joints):
            raise InputError("a skin has fewer inverse bind matrices than joints")
        joints = joints @ binds[: len(joints)]

    blended, total = np.zeros((len(mesh.vertices), 3, 4)), np.zeros(len(mesh.vertices))
    attributes = geometry.primitive.attributes
    for name in (name for name in attributes if name.startswith("JOINTS_")):
        if (weights_name := name.replace("JOINTS", "WEIGHTS")) not in attributes:
            raise InputError(f"a mesh has {name} and no {weights_name}")
        weights = geometry.attribute(weights_name, 4)
        numbers = np.where(weights > 0, geometry.attribute(name, 4), 0)
        if not ((numbers >= 0) & (numbers < len(joints))).all():
            raise InputError(f"a vertex hangs on a joint past its skin's {len(joints)}")
        for number, weight in zip(numbers.T.astype(int), weights.T, strict=True):
            blended += joints[number, :3] * weight[:, None, None]
            total += weight
    # Weights are rounded, and a vertex that has none stays where it is.
    blended = np.where(total[:, None, None] > 0, blended / total[:, None, None], np.eye(4)[:3])
    vertices = np.einsum("vij,vj->vi", blended[..., :3], mesh.vertices) + blended[..., 3]
    normals = unit(np.einsum("vij,vj->vi", blended[..., :3], mesh.normals))
    return replace(mesh, vertices=vertices.astype(np.float32), normals=normals.astype(np.float32))
