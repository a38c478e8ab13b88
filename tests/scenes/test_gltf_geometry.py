import codecs

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from support.gltf_builder import TRIANGLE, UVS, Gltf

from scout_env.scenes.user.formats.gltf import read_gltf

UP = [[0, 0, 1]] * 3


def corners(mesh):
    return mesh.vertices[mesh.triangles]


def area_vectors(mesh):
    a, b, c = mesh.vertices[mesh.triangles.T]
    return np.cross(b - a, c - a) / 2


def test_every_container_gives_the_same_triangle(tmp_path):
    gltf = Gltf(indices=[0, 1, 2], NORMAL=UP)
    with_bom = gltf.save_gltf(tmp_path / "bom.gltf")
    with_bom.write_bytes(codecs.BOM_UTF8 + with_bom.read_bytes())
    for path in (
        gltf.save_glb(tmp_path / "binary.glb"),
        gltf.save_gltf(tmp_path / "embedded.gltf"),
        gltf.save_gltf(tmp_path / "external.gltf", "café 100% #1.bin"),
        with_bom,
    ):
        (mesh,) = read_gltf(path)
        assert_array_equal(corners(mesh), [TRIANGLE])
        assert mesh.vertices.dtype == mesh.normals.dtype == mesh.uvs.dtype == np.float32
        assert mesh.triangles.dtype == np.int32


def test_only_the_default_scene_is_read(read):
    gltf = Gltf()
    moved = gltf.add("nodes", {"mesh": 0, "translation": [0, 0, 7]})
    gltf.json["scene"] = gltf.add("scenes", {"nodes": [moved]})
    (mesh,) = read(gltf)
    assert_array_equal(mesh.vertices[:, 2], 7)


def test_nodes_scale_then_turn_then_move_under_their_parents(read):
    inner, outer = Rotation.from_rotvec([[0.3, -1, 0.5], [2, 0.1, -0.4]])
    parent = np.eye(4)
    parent[:3, :3], parent[:3, 3] = outer.as_matrix(), (5, 6, 7)
    gltf = Gltf()
    gltf.node.update(scale=[2, 3, 4], rotation=inner.as_quat().tolist(), translation=[1, 0, -1])
    root = gltf.add("nodes", {"matrix": parent.T.ravel().tolist(), "children": [0]})
    gltf.json["scenes"][0]["nodes"] = [root]
    in_parent = inner.apply(np.multiply(TRIANGLE, [2, 3, 4])) + np.array([1, 0, -1])
    assert_allclose(corners(*read(gltf))[0], outer.apply(in_parent) + parent[:3, 3], atol=1e-5)


def test_a_mirrored_node_still_faces_its_normals(read):
    gltf = Gltf(NORMAL=UP)
    gltf.node["scale"] = [-1, 1, 1]
    (mesh,) = read(gltf)
    assert mesh.vertices[:, 0].min() == -1
    assert_array_equal(area_vectors(mesh), [[0, 0, 1]])
    assert_array_equal(mesh.normals, UP)


def test_interleaved_accessors(read):
    gltf = Gltf(TEXCOORD_0=np.zeros((3, 2)))
    view = gltf.view(np.hstack([UVS, np.add(TRIANGLE, 1)]).astype("f4").tobytes(), byteStride=20)
    gltf.json["accessors"][0].update(bufferView=view, byteOffset=8)
    gltf.json["accessors"][1].update(bufferView=view)
    (mesh,) = read(gltf)
    assert_array_equal(mesh.vertices, np.add(TRIANGLE, 1))
    assert_array_equal(mesh.uvs, UVS)


@pytest.mark.parametrize(
    ("dtype", "normalized", "stored", "meant"),
    [
        ("u1", True, 51, 0.2),
        ("u2", True, 65535, 1),
        ("i1", True, -128, -1),
        ("i2", True, -32767, -1),
        ("i2", False, -300, -300),
    ],
)
def test_quantised_positions(read, dtype, normalized, stored, meant):
    gltf = Gltf()
    gltf.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    positions = gltf.accessor(np.eye(3) * stored, dtype, normalized=normalized)
    gltf.primitive["attributes"]["POSITION"] = positions
    assert_allclose(read(gltf)[0].vertices, np.eye(3) * meant, rtol=1e-6)


@pytest.mark.parametrize(("has_base", "second"), [(True, [1, 0, 0]), (False, [0, 0, 0])])
def test_sparse_accessors(read, has_base, second):
    gltf = Gltf()
    gltf.json["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": gltf.view(bytes([2])), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.float32([7, 8, 9]).tobytes())},
    }
    if not has_base:
        del gltf.json["accessors"][0]["bufferView"]
    assert_array_equal(read(gltf)[0].vertices, [[0, 0, 0], second, [7, 8, 9]])


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 4, 2, 3]), (6, [0, 1, 2, 3, 4])])
@pytest.mark.parametrize("indexed", [True, False])
def test_strips_and_fans_cover_a_pentagon_face_up(read, mode, order, indexed):
    pentagon = np.array([[0, 0, 0], [2, 0, 0], [2, 2, 0], [1, 3, 0], [0, 2, 0]])
    gltf = Gltf(pentagon, order) if indexed else Gltf(pentagon[order])
    gltf.primitive["mode"] = mode
    areas = area_vectors(*read(gltf))[:, 2]
    assert areas.min() > 0
    assert areas.sum() == 5


def test_what_is_not_drawn_does_not_widen_the_box(read):
    gltf = Gltf([[np.nan] * 3, *TRIANGLE, [99] * 3], [1, 2, 3], NORMAL=[[0, 0, 1]] * 5)
    gltf.json["meshes"][0]["primitives"].append({"attributes": {"POSITION": 0}, "mode": 3})
    (mesh,) = read(gltf)
    assert_array_equal(mesh.vertices, TRIANGLE)
    assert_array_equal(mesh.triangles, [[0, 1, 2]])


def test_without_normals_a_fold_is_shaded_flat(read):
    (mesh,) = read(Gltf([*TRIANGLE, [0, 0, 1]], [0, 1, 2, 0, 2, 3]))
    assert_array_equal(mesh.normals[mesh.triangles], [UP, [[1, 0, 0]] * 3])


def test_bad_normals_are_fixed(read):
    (mesh,) = read(Gltf(TRIANGLE[::-1], NORMAL=[[0, 5, 0], [0, 0, 0], [np.nan, 0, 0]]))
    assert_array_equal(mesh.normals, [[0, 1, 0], [0, 0, -1], [0, 0, -1]])


@pytest.mark.parametrize(("node", "height"), [({}, 2), ({"weights": [0.25]}, 1)])
def test_default_morph_weights_apply(read, node, height):
    gltf = Gltf()
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor([[0, 0, 4]] * 3)}]
    gltf.json["meshes"][0]["weights"] = [0.5]
    gltf.node.update(node)
    assert_array_equal(read(gltf)[0].vertices[:, 2], height)
