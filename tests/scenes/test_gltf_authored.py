"""A user's glTF, against what the specification says that each point of a surface shows."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.ndimage import map_coordinates
from support.gltf_builder import TRIANGLE, UVS, Gltf, image_file
from support.toys import SLOPE

from scout_env.errors import ScoutWarning
from scout_env.scenes.user.load import load_scene_file

WEIGHTS = np.random.default_rng(0).dirichlet([1, 1, 1], 200)
WRAPS = {10497: "grid-wrap", 33071: "nearest", 33648: "reflect"}


def png(pixels, dtype=np.uint8):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, dtype)).save(file, "PNG")
    return file.getvalue()


def filtered(pixels, uvs, mode="grid-wrap"):
    where = (uvs[:, ::-1] * pixels.shape[:2] - 0.5).T
    channels = np.moveaxis(pixels, 2, 0).astype(float)
    return np.transpose([map_coordinates(each, where, order=1, mode=mode) for each in channels])


def shown(mesh):
    """Points of a mesh cut from `TRIANGLE`: their weights in that, and their colours."""
    x, y, _ = (WEIGHTS @ mesh.vertices[mesh.triangles]).reshape(-1, 3).T
    uvs = (WEIGHTS @ mesh.uvs[mesh.triangles]).reshape(-1, 2)
    weights = np.column_stack([1 - x - y / 2, x, y / 2])
    return weights, filtered(mesh.material.color_texture.pixels, uvs)


def test_factors_multiply_textures(read):
    gltf = Gltf(TEXCOORD_0=UVS)
    use = {"index": gltf.texture(image_file((255, 188, 100)))}
    pbr = {"baseColorFactor": [0.5, 0.5, 1, 1], "roughnessFactor": 0.5, "metallicFactor": 0}
    gltf.material(
        pbrMetallicRoughness=pbr | {"baseColorTexture": use, "metallicRoughnessTexture": use},
        emissiveTexture=use,
        emissiveFactor=[0, 1, 0],
        normalTexture=use | {"scale": 0.5},
    )
    material = read(gltf)[0].material
    # In sRGB, a half is 188 and a quarter 137.
    assert_allclose(material.color_texture.pixels[0, 0], [188, 137, 100, 255], atol=1)
    assert_array_equal(material.emission_texture.pixels[0, 0, :3], [0, 188, 0])
    assert_array_equal(material.metallic_roughness_texture.pixels[0, 0, 1:3], [94, 0])
    assert_array_equal(material.normal_texture.pixels[0, 0, :3], [191, 158, 100])


@pytest.mark.parametrize(
    ("mode", "texels", "plain"),
    [("OPAQUE", [255, 255], 1), ("MASK", [0, 255], 1), ("BLEND", [50, 100], 0.5)],
)
def test_alpha_modes(read, mode, texels, plain):
    gltf = Gltf(TEXCOORD_0=UVS)
    pbr = {"baseColorFactor": [1, 1, 1, 0.5]}
    gltf.material(pbrMetallicRoughness=pbr, alphaMode=mode, alphaCutoff=0.3)
    assert read(gltf)[0].material.color[3] == plain
    pbr["baseColorTexture"] = {"index": gltf.texture(png([[[9, 9, 9, 100], [9, 9, 9, 200]]]))}
    assert_array_equal(read(gltf)[0].material.color_texture.pixels[0, :, 3], texels)


@pytest.mark.parametrize("wrap", WRAPS)
def test_wrap_modes(read, wrap):
    pixels = np.random.default_rng(1).integers(256, size=(3, 5, 3))
    uvs = np.array([[-1.3, -0.6], [2.7, 0.2], [0.4, 3.1]])
    gltf = Gltf(TEXCOORD_0=uvs)
    gltf.paint(png(pixels))
    gltf.json["textures"][0]["sampler"] = gltf.add("samplers", {"wrapS": wrap, "wrapT": wrap})
    (mesh,) = read(gltf)
    weights, colors = shown(mesh)
    assert_allclose(colors[:, :3], filtered(pixels, weights @ uvs, WRAPS[wrap]), atol=0.01)
    a, b, c = mesh.vertices[mesh.triangles.T]
    assert np.cross(b - a, c - a)[:, 2].sum() == pytest.approx(2)


@pytest.mark.parametrize(
    "use", [{"texCoord": 1}, {"extensions": {"KHR_texture_transform": {"texCoord": 1}}}]
)
def test_a_texture_lies_on_its_own_coordinates(read, use):
    gltf = Gltf(TEXCOORD_0=np.zeros((3, 2)), TEXCOORD_1=UVS)
    gltf.paint(image_file(), **use)
    assert_array_equal(read(gltf)[0].uvs, UVS)


def test_vertex_colours_blend_across_each_triangle(read):
    colors = np.array([[0.9, 0.2, 0.2], [0.2, 0.9, 0.2], [0.5, 0.5, 0.9]])
    gltf = Gltf(indices=[0, 1, 2, 1, 2, 0, 2, 0, 1], COLOR_0=colors)
    gltf.material(pbrMetallicRoughness={"baseColorFactor": [1, 1, 0.5, 1]})
    weights, levels = shown(*read(gltf))
    meant = weights @ colors * [1, 1, 0.5]
    assert_allclose(levels[:, :3], 255 * (1.055 * meant ** (1 / 2.4) - 0.055), atol=2)


def test_vertex_colours_tint_a_texture(read):
    gltf = Gltf(TRIANGLE * 2, TEXCOORD_0=UVS * 2, COLOR_0=[[1, 0, 0]] * 3 + [[0, 0, 1]] * 3)
    gltf.paint(image_file((200, 150, 100)))
    colors = [mesh.material.color_texture.pixels[0, 0, :3].tolist() for mesh in read(gltf)]
    assert sorted(colors) == [[0, 0, 100], [200, 0, 0]]


def test_an_unlit_material_glows_in_its_own_colour(read):
    gltf = Gltf(TEXCOORD_0=UVS)
    gltf.paint(png([[0x8000]], np.uint16))
    gltf.json["materials"][0]["extensions"] = {"KHR_materials_unlit": {}}
    material = read(gltf)[0].material
    assert (material.color, material.color_texture) == ((0, 0, 0, 1), None)
    assert_array_equal(material.emission_texture.pixels[0, 0], [128, 128, 128, 255])


def test_glass_is_drawn_after_what_it_covers(save_scene, tmp_path):
    gltf = Gltf(SLOPE)
    gltf.json["meshes"][0]["primitives"].append(dict(gltf.primitive))
    gltf.material(pbrMetallicRoughness={"baseColorFactor": [1, 1, 1, 0.5]}, alphaMode="BLEND")
    gltf.save_glb(tmp_path / "model.glb")
    meshes = load_scene_file(save_scene()).objects[0].meshes
    assert [mesh.material.color[3] for mesh in meshes] == [1, 0.5]


def test_a_texture_that_only_decoding_finds_damaged(read, tmp_path):
    (tmp_path / "wood.bmp").write_bytes(image_file(kind="BMP")[:-500])
    gltf = Gltf(TEXCOORD_0=UVS)
    gltf.paint("wood.bmp")
    with pytest.warns(ScoutWarning, match=r"model\.glb.*wood\.bmp is cut off"):
        read(gltf)
