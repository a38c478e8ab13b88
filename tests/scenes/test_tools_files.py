"""What ordinary tools write: each loads with trimesh's box, or is refused with its cause."""

import contextlib
import io
import json
import random
import struct
import subprocess
import sys
import zlib

import gymnasium as gym
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from PIL import Image
from support import room_files as files
from support.gltf_builder import TRIANGLE, UVS, Gltf
from support.gltf_features import packed
from support.toys import SLOPE

from scout_env.errors import InputError, ScoutError, ScoutWarning
from scout_env.scenes.user.formats.models import open_model
from scout_env.scenes.user.load import count_targets, load_scene_file

RED = pytest.approx([255, 0, 0], abs=60)
CUBE = pytest.approx(np.array([[-0.5] * 3, [0.5] * 3]), abs=1e-3)


def bounds(meshes):
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    return np.array([vertices.min(axis=0), vertices.max(axis=0)])


def first_frame(path):
    with gym.make("scout_env:SpatialScout-v0", scenes=path, image_size=48) as env:
        return env.reset(seed=0)[0]["rgb"], env.unwrapped.privileged.batched.targets().boxes[0, 0]


@pytest.mark.parametrize(
    "case",
    [
        "obj-paired-faces",
        "mtl-tr-1",
        "obj-two-corner-face",
        "mtl-name-mismatch",
        "texture-elsewhere",
    ],
)
def test_a_shared_case_is_red(shared, case):
    assert first_frame(shared / "cases" / case / "scene.json")[0][24, 24].tolist() == RED


def test_the_other_shared_cases(shared):
    def play(case):
        return first_frame(shared / "cases" / case / "scene.json")

    with pytest.warns(ScoutWarning, match=r"gone\.jpg"):
        assert play("obj-missing-texture")[0][24, 24].tolist() == RED
    with pytest.warns(ScoutWarning, match="other"):
        assert np.ptp(play("obj-undefined-material")[0][24, 24]) == 0
    assert play("glb-draco")[1] == CUBE
    assert play("glb-meshopt")[1] == CUBE
    image, box = play("ply-scan")
    assert (image[24, 24].tolist(), box) == (pytest.approx([128, 64, 32], abs=1), CUBE)
    mug = [[-0.06732, -0.08078, -0.0292], [0.04962, 0.00057, 0.06388]]
    assert_allclose(play("glb-basis")[1], mug, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.ply", {}),
        ("a.ply", {"encoding": "ascii"}),
        ("a.stl", {}),
        ("a.STL", {"file_type": "stl_ascii"}),
    ],
)
def test_a_file_of_trimeshs_has_its_triangles_and_is_refused_when_cut(tmp_path, name, options):
    source = trimesh.creation.icosphere(1).apply_scale((1, 2, 3))
    source.export(path := tmp_path / name, **options)
    (mesh,) = open_model(path).meshes()
    assert_allclose(mesh.vertices[mesh.triangles], source.triangles, atol=1e-6)
    assert (np.vecdot(mesh.normals, mesh.vertices) > 0).all()
    whole = path.read_bytes()
    for length in range(0, len(whole) - 30, 53):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"cut off|not a number"):
            open_model(path).meshes()


def test_stl_files_that_trimesh_alone_reads_as_smaller_or_empty(tmp_path, caplog):
    cube, path = trimesh.creation.box(), tmp_path / "a.stl"
    binary, text = cube.export(file_type="stl"), cube.export(file_type="stl_ascii").encode()
    named = text.replace(b"solid", b"solid caf\xe9", 1).replace(b"\n", b"\r")
    for data in binary + b"\0\0", b"solid" + binary[5:], named, b"\xef\xbb\xbf" + text.upper():
        path.write_bytes(data)
        assert_allclose(open_model(path).meshes()[0].vertices, cube.triangles.reshape(-1, 3))
    path.write_bytes(text + b"\n" + text.replace(b"normal -1.0", b"normal -1.#IND00"))
    assert open_model(path).triangle_count == 24
    assert not caplog.records
    path.write_bytes(text + b"\n" + text[:-200])
    with pytest.raises(InputError, match="cut off"):
        open_model(path)


@pytest.mark.parametrize("at_corners", [False, True])
def test_a_plys_texture_has_uvs_at_its_vertices_or_at_its_corners(tmp_path, at_corners):
    Image.new("RGB", (2, 2), (9, 8, 7)).save(tmp_path / "a b.png")
    listed = "property list uchar float texcoord\n" if at_corners else ""
    (tmp_path / "a.ply").write_text(
        "ply\nformat ascii 1.0\ncomment TextureFile a b.png\nelement vertex 3\n"
        + "".join(f"property float {name}\n" for name in "xyzst")
        + f"element face 1\nproperty list uchar int vertex_indices\n{listed}end_header\n"
        + "0 0 0 0 0\n1 0 0 1 0\n0 2 0 0 1\n3 2 0 1"
        + (" 6 1 1 0.5 0 0 0\n" if at_corners else "\n")
    )
    (mesh,) = open_model(tmp_path / "a.ply").meshes()
    expected = [[1, 0], [0.5, 1], [0, 1]] if at_corners else [[0, 0], [0, 1], [1, 1]]
    assert mesh.uvs.tolist() == expected
    assert mesh.material.color_texture.pixels[0, 0].tolist() == [9, 8, 7, 255]


@pytest.mark.parametrize("kind", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_a_ply_of_mixed_polygons_with_a_colour_and_a_label_for_each(tmp_path, kind):
    dart = [(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0), (9, 9, 9), (0, 0, 1)]
    face = {name: np.array([255, 0, 0], "u1") for name in ("red", "green", "blue")}
    face["object_id"] = np.array([7, 3, 3], "i4")
    path = files.save_ply(
        tmp_path / "a.ply",
        files.vertex_columns(dart),
        [[0, 1, 5], [0, 1, 2, 3], [0, 4]],
        face,
        kind,
    )
    parts = open_model(path).parts()
    assert list(parts) == [("3",), ("7",)]
    assert trimesh.triangles.area(parts["3",][0].vertices.reshape(-1, 3, 3)).sum() == 4
    for (mesh,), level in zip(parts.values(), (0, 255), strict=True):
        pixels = mesh.material.color_texture.pixels
        across, down = (mesh.uvs * len(pixels)).astype(int).T
        assert (pixels[down, across, :3] == level).all()


def test_a_large_scans_colours_run_between_its_vertices(tmp_path):
    ball = trimesh.creation.icosphere(6)
    colors = (128 + 100 * ball.vertices).round()
    files.save_ply(
        tmp_path / "a.ply", files.vertex_columns(ball.vertices, colors), np.array(ball.faces)
    )
    thing = {"id": "a", "category": "a", "mesh": "a.ply", "up": "z", "position": [0, 0, 0]}
    camera = {"position": [-1.3, 0, 0], "yaw_deg": 0, "pitch_deg": 0}
    scene = {"version": 1, "camera": camera, "objects": [thing], "lights": {"ambient": [1, 1, 1]}}
    (tmp_path / "a.json").write_text(json.dumps(scene))
    image = first_frame(tmp_path / "a.json")[0].astype(int)
    assert image[24, 24] == pytest.approx([28, 128, 128], abs=2)
    assert image[24, 2, 1] - image[24, 45, 1] == pytest.approx(30, abs=3)


@pytest.mark.parametrize(("name", "version"), [("EXT", 0), ("KHR", 1)])
def test_meshopt(read, name, version):
    gltf = packed(Gltf(indices=[0, 1, 2]), f"{name}_meshopt_compression", version)
    assert_allclose(read(gltf)[0].vertices, TRIANGLE)
    next(iter(gltf.json["bufferViews"][0]["extensions"].values()))["count"] = 10**9
    with pytest.raises(InputError, match=r"unpacks to 12,000,000,006 bytes.*limit"):
        read(gltf)


def instanced(count):
    gltf = Gltf()
    places = gltf.accessor(np.arange(count)[:, None] * [0, 0, 1])
    turns = gltf.accessor([[0, 0, 127, 0]] * count, "i1", normalized=True)
    extension = {
        "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places, "ROTATION": turns}}
    }
    gltf.node |= {"extensions": extension, "scale": [2, 2, 2]}
    return gltf


@pytest.mark.parametrize("count", [1, 3, 1001])
def test_gpu_instances(read, count):
    meshes = read(instanced(count))
    assert sum(len(mesh.triangles) for mesh in meshes) == count
    assert_allclose(bounds(meshes), [[-2, -4, 0], [0, 0, 2 * count - 2]], atol=1e-6)


def with_skin():
    weights = [[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0, 1, 0, 0]]
    gltf = Gltf(WEIGHTS_0=weights)
    gltf.primitive["attributes"]["JOINTS_0"] = gltf.accessor([[0, 1, 0, 0]] * 3, "u1")
    tip = gltf.add("nodes", {"translation": [0, 0, 4]})
    root = gltf.add("nodes", {"scale": [2, 2, 2], "children": [tip]})
    binds = np.stack([np.eye(4)] * 2)
    binds[1, 3, 2] = -1  # Column by column.
    matrices = gltf.accessor(binds.reshape(2, 16), type="MAT4")
    skin = gltf.add("skins", {"joints": [root, tip], "inverseBindMatrices": matrices})
    gltf.node |= {"skin": skin, "translation": [50, 50, 50]}
    return gltf


def test_a_skin_rests_where_its_joints_are_and_not_its_node(read):
    assert_allclose(read(with_skin())[0].vertices, [[0, 0, 0], [2, 0, 3], [0, 4, 6]])


def test_required_material_extensions_are_left_out_with_one_warning(read):
    gltf, names = Gltf(), ["KHR_materials_pbrSpecularGlossiness", "KHR_materials_sheen"]
    gltf.material(extensions={names[0]: {"diffuseFactor": [1, 0, 0, 1]}})
    gltf.json["extensionsRequired"] = names
    with pytest.warns(ScoutWarning, match="KHR_materials_sheen") as caught:
        (mesh,) = read(gltf)
    assert (len(caught), mesh.material.color, mesh.material.metallic) == (1, (1, 0, 0, 1), 0)


def png_header(side):
    """It claims a size, and has no pixels."""
    Image.new("L", (1, 1)).save(file := io.BytesIO(), "PNG")
    data = bytearray(file.getvalue())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def test_a_large_atlas_is_scaled_down(read):
    Image.new("L", (16_384, 16_384), 99).save(file := io.BytesIO(), "JPEG")
    (gltf := Gltf(TEXCOORD_0=UVS)).paint(file.getvalue())
    pixels = read(gltf)[0].material.color_texture.pixels
    assert (pixels.shape, pixels[9, 9].tolist()) == ((8192, 8192, 4), [99, 99, 99, 255])


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
def test_files_past_a_limit_are_refused_within_a_cap_on_memory(tmp_path):
    (one := Gltf(TEXCOORD_0=UVS)).paint(png_header(60_000))
    (many := Gltf(TEXCOORD_0=UVS)).paint(png_header(16_384))
    for _ in range(20):
        many.texture(png_header(16_384))
    (forest := instanced(2)).json["accessors"][1]["count"] = 10**9
    draco = Gltf()
    del draco.json["accessors"][0]["bufferView"]
    view = draco.view(b"DRACO\2\2\1\1\0\0\0\xff\xff\xff\xff\7\xff\xff\xff\xff\7")
    draco.primitive["extensions"] = {
        "KHR_draco_mesh_compression": {"bufferView": view, "attributes": {}}
    }
    for number, gltf in enumerate([one, many, forest, draco]):
        gltf.save_glb(tmp_path / f"{number}.glb")
    (tmp_path / "4.ply").write_text("ply\nformat ascii 1.0\nelement face 999999999\nend_header\n")
    code = """
import pathlib, resource
from scout_env.scenes.user.formats.models import open_model
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**27,) * 2)
for path in sorted(pathlib.Path().iterdir()):
    try:
        open_model(path).meshes()
    except Exception as error:
        print(type(error).__name__, "limit" in str(error))
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.splitlines() == ["TooLargeError True"] * 5


def test_messages_name_the_cause(save_scene, tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n", "utf-16")
    (tmp_path / "a.glb").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\n")
    for mesh, cause in ("a.obj", "UTF-16"), ("a.glb", "Git LFS pointer"):
        with pytest.raises(InputError, match=cause):
            load_scene_file(save_scene({"mesh": mesh}))
    path = save_scene({"id": "a//b#c"})
    assert count_targets(path) == 1
    path.write_text(path.read_text().replace(",\n", ",  // in metres\n", 1))
    with pytest.raises(InputError, match="line 2 has a comment"):
        count_targets(path)


def test_an_invisible_object_is_no_target(save_scene, tmp_path):
    (gltf := Gltf(SLOPE)).material(
        alphaMode="BLEND", pbrMetallicRoughness={"baseColorFactor": [1, 1, 1, 0]}
    )
    gltf.save_glb(tmp_path / "clear.glb")
    with pytest.warns(ScoutWarning, match='"o1" cannot be seen'):
        assert load_scene_file(save_scene({}, {"mesh": "clear.glb"})).truth.ids == ("o0",)


def _seeds(folder):
    cube = trimesh.creation.box()
    vertex = files.vertex_columns(cube.vertices, np.arange(24).reshape(8, 3) * 9)
    labels = {"object_id": np.arange(2, dtype="i4")}
    for kind in "ascii", "binary_little_endian":
        yield files.save_ply(
            folder / f"{kind}.ply", vertex, [[0, 1, 2], [3, 4, 5, 6]], labels, kind
        )
    for name, kind in ("a.stl", "stl"), ("b.stl", "stl_ascii"):
        cube.submesh([[0, 5]])[0].export(folder / name, file_type=kind)
        yield folder / name
    (folder / "a.mtl").write_text("newmtl m\nKd 1 0 0\nd 0.5\nmap_Kd -s 2 2 a.png\n")
    Image.new("RGB", (2, 2)).save(folder / "a.png")
    text = "mtllib a.mtl\no a\nv 0 0 0 1 0 0\nv 1 0 0\nv 0 1 1\nv 1 1 1\nvt 0 1\n"
    text += "vn 0 0 1\ns 1\nusemtl m\n"
    (folder / "a.obj").write_text(text + "f 1/1/1 2/1/1 3/1/1 4/1/1\ng b\nf -1 -2 -3\n")
    yield from (folder / "a.obj", folder / "a.mtl")
    yield with_skin().save_glb(folder / "skin.glb")
    yield instanced(2).save_glb(folder / "many.glb")
    yield packed(Gltf(indices=[0, 1, 2]), "EXT_meshopt_compression").save_glb(folder / "packed.glb")


@pytest.mark.filterwarnings("ignore::scout_env.errors.ScoutWarning")
def test_damage_gives_a_scene_or_a_scout_error(save_scene, tmp_path):
    rng, loaded = random.Random(0), 0
    words = [
        b"",
        b"\0",
        b"\xff",
        b"-",
        b"0",
        b"9",
        b"1e99",
        b"nan",
        b" ",
        b"\n",
        b"/",
        b"99999999999",
    ]
    for path in _seeds(tmp_path):
        whole, mesh = path.read_bytes(), "a.obj" if path.suffix == ".mtl" else path.name
        scene = save_scene({"mesh": mesh, "rotation_deg": [10, 20, 30]})
        for _ in range(400):
            at, word = rng.randrange(len(whole)), rng.choice(words)
            path.write_bytes(whole[:at] + word + whole[at + rng.choice([len(word), 1, 3]) :])
            with contextlib.suppress(ScoutError):
                (thing,) = load_scene_file(scene).objects
                open_model(tmp_path / mesh).parts()
                loaded += 1
                for each in thing.meshes:
                    assert np.isfinite(np.hstack([each.vertices, each.normals, each.uvs])).all()
        path.write_bytes(whole)
    assert loaded > 300
