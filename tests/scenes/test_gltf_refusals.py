import contextlib
import random

import numpy as np
import pytest
from support.gltf_builder import TRIANGLE, UVS, Gltf, image_file
from support.gltf_features import draco

from scout_env.errors import InputError, MissingDataError, ScoutWarning
from scout_env.scenes.scene import MAX_TRIANGLES
from scout_env.scenes.user.formats.gltf import AuthoredMeshMaker, read_gltf
from scout_env.scenes.user.formats.gltf.official import OfficialMeshMaker


def refused(cause):
    return pytest.raises(InputError, match=rf"(?s)model\.gl.*{cause}")


def test_an_extension_is_refused_only_where_required(read):
    gltf, extension = Gltf(), "ACME_teleport"
    gltf.json["extensionsUsed"] = [extension]
    assert len(read(gltf)) == 1
    gltf.json["extensionsRequired"] = [extension]
    with refused(extension):
        read(gltf)


def test_unknown_compression_that_is_not_declared_is_not_read_as_zeros(read):
    gltf = Gltf()
    gltf.primitive["extensions"] = {"ACME_squeeze": {}}
    del gltf.json["accessors"][0]["bufferView"]
    with refused("ACME_squeeze"):
        read(gltf)


def test_draco_that_is_cut_off(read):
    gltf = draco()
    view = gltf.json["bufferViews"][-1]
    for length in range(0, view["byteLength"] - 1, 37):
        view["byteLength"] = length
        with refused("Draco data .* is corrupt"):
            read(gltf)


def test_an_unknown_alpha_mode(read):
    gltf = Gltf()
    gltf.material(alphaMode="ADD")
    with refused("alphaMode must be"):
        read(gltf)


def test_an_official_file_names_a_faulty_part_that_it_uses(official):
    gltf = Gltf()
    gltf.node["mesh"] = -1
    with refused(r"node 0\.mesh: .*greater than or equal to 0"):
        official(gltf)


def test_an_official_node_that_is_its_own_child(official):
    gltf = Gltf()
    gltf.node["children"] = [0]
    with refused("its own ancestor"):
        official(gltf)


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        ("nodes", {"children": [0]}, "its own ancestor"),
        ("nodes", {"mesh": 4}, "mesh 4"),
        ("nodes", {"mesh": -1}, r"nodes\.0\.mesh"),
        ("nodes", {"rotation": [0, 0, 0, 0]}, "all zeros"),
        ("nodes", {"scale": [np.nan, 1, 1]}, "finite"),
        ("nodes", {"scale": [1e300, 1, 1]}, "infinite"),
        ("scenes", {"nodes": []}, "no triangles"),
        ("accessors", {"count": 6}, "past the end"),
        ("accessors", {"type": "VEC2"}, "VEC3 is needed"),
        ("accessors", {"count": 3 * MAX_TRIANGLES + 3}, "20,000,001 triangles"),
        ("bufferViews", {"byteOffset": 8}, "past the end"),
        ("bufferViews", {"byteStride": 4}, "byteStride"),
    ],
)
def test_a_bad_document(read, kind, change, cause):
    gltf = Gltf()
    gltf.json[kind][0].update(change)
    with refused(cause):
        read(gltf)


def test_every_placed_copy_counts_towards_the_limit(read):
    gltf = Gltf()
    gltf.json["accessors"][0]["count"] = 3 * MAX_TRIANGLES
    gltf.node["children"] = [gltf.add("nodes", {"mesh": 0})]
    with refused("40,000,000 triangles"):
        read(gltf)


@pytest.mark.parametrize(
    ("gltf", "cause"),
    [
        (Gltf([*TRIANGLE[:2], [0, np.nan, 0]]), "NaN"),
        (Gltf(indices=[0, 1, 3]), "vertex 3 of 3"),
        (Gltf(indices=[0, 1, 2, 0]), "4 corners"),
        (Gltf(NORMAL=[[0, 0, 1]]), "1 values for 3 vertices"),
    ],
)
def test_bad_geometry(read, gltf, cause):
    with refused(cause):
        read(gltf)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (image_file()[:-30], "cut off"),
        (image_file(kind="JPEG")[:-30], "cut off"),
        (b"<html>Not found</html>", "not an image"),
        (b"\xabKTX 20\xbb\r\n\x1a\n", "cut off"),
    ],
    ids=["png", "jpeg", "html", "ktx2"],
)
def test_a_bad_image(read, official, image, cause):
    gltf = Gltf(TEXCOORD_0=UVS)
    gltf.paint(image)
    with refused(cause):
        official(gltf)
    with pytest.warns(ScoutWarning, match=cause):
        assert read(gltf)[0].material.color_texture is None


def test_missing_files_are_named(tmp_path):
    path = tmp_path / "model.gltf"
    with pytest.raises(MissingDataError, match=r"model\.gltf is missing"):
        read_gltf(path)
    gltf = Gltf(TEXCOORD_0=UVS)
    gltf.paint("wood.png")
    gltf.save_gltf(path, "data.bin")
    with pytest.raises(MissingDataError, match=r"model\.gltf.*wood\.png is missing"):
        read_gltf(path)
    (tmp_path / "data.bin").write_bytes(gltf.buffer[:-1])
    with refused(r"data\.bin is cut off"):
        read_gltf(path)
    (tmp_path / "data.bin").unlink()
    with pytest.raises(MissingDataError, match=r"model\.gltf.*data\.bin is missing"):
        read_gltf(path)


@pytest.mark.parametrize("save", [Gltf.save_glb, Gltf.save_gltf])
def test_a_file_cut_anywhere_is_refused(tmp_path, save):
    path = save(Gltf(), tmp_path / "model.gltf")
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with refused("(cut off|Invalid JSON)"):
            read_gltf(path)


@pytest.mark.filterwarnings("ignore::scout_env.errors.ScoutWarning")
@pytest.mark.parametrize("maker", [AuthoredMeshMaker, OfficialMeshMaker])
def test_a_corrupt_byte_never_raises_another_error_or_gives_nan(tmp_path, maker):
    gltf = Gltf(indices=[0, 1, 2], NORMAL=np.eye(3), TEXCOORD_0=UVS)
    gltf.node["translation"] = [1, 2, 3]
    gltf.paint(image_file())
    path = gltf.save_glb(tmp_path / "model.glb")
    whole, rng = path.read_bytes(), random.Random(0)
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([rng.choice(b"\0\xff-019e")]) + whole[place + 1 :])
        with contextlib.suppress(InputError):
            (mesh,) = read_gltf(path, maker)
            assert np.isfinite(np.hstack([mesh.vertices, mesh.normals, mesh.uvs])).all()
            assert mesh.material.color_texture is None or mesh.material.color_texture.pixels.any()
