import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.gltf_builder import UVS, Gltf, image_file


def test_no_material_is_white_rough_metal(read):
    material = read(Gltf())[0].material
    assert (material.color, material.metallic, material.roughness) == ((1, 1, 1, 1), 1, 1)
    assert not material.double_sided


def test_factors(read):
    gltf = Gltf()
    gltf.material(
        pbrMetallicRoughness={
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4],
            "metallicFactor": 0.5,
            "roughnessFactor": 0.6,
        },
        emissiveFactor=[1, 0.5, 0],
        doubleSided=True,
        alphaMode="BLEND",
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 2}},
    )
    material = read(gltf)[0].material
    assert (*material.color, material.metallic, material.roughness) == (
        0.1,
        0.2,
        0.3,
        0.4,
        0.5,
        0.6,
    )
    assert material.emission == (2, 1, 0)
    assert material.double_sided


def test_each_texture_reaches_its_slot_undecoded(official, tmp_path):
    files = [image_file((shade, 0, 0)) for shade in range(4)]
    (tmp_path / "a b.png").write_bytes(files[0])
    gltf = Gltf(TEXCOORD_0=UVS)
    color, rough, glow, bumps = ({"index": gltf.texture(x)} for x in ["a%20b.png", *files[1:]])
    gltf.material(
        pbrMetallicRoughness={"baseColorTexture": color, "metallicRoughnessTexture": rough},
        emissiveTexture=glow,
        normalTexture=bumps,
    )
    material = official(gltf)[0].material
    slots = ["color", "metallic_roughness", "emission", "normal"]
    textures = [getattr(material, f"{slot}_texture") for slot in slots]
    assert all(texture.awaits_decoding for texture in textures)
    assert [texture.pixels[0, 0, 0] for texture in textures] == [0, 1, 2, 3]


def test_an_image_used_twice_is_one_texture(official):
    gltf = Gltf(TEXCOORD_0=UVS)
    first, second = gltf.texture(image_file()), gltf.add("textures", {"source": 0})
    gltf.material(
        emissiveTexture={"index": first},
        pbrMetallicRoughness={"baseColorTexture": {"index": second}},
    )
    material = official(gltf)[0].material
    assert material.emission_texture is material.color_texture is not None


def test_webp(read):
    gltf = Gltf(TEXCOORD_0=UVS)
    gltf.paint(image_file((0, 0, 200), "WEBP"))
    gltf.json["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    gltf.json["extensionsRequired"] = ["EXT_texture_webp"]
    assert_allclose(read(gltf)[0].material.color_texture.pixels[0, 0], [0, 0, 200, 255], atol=4)


@pytest.mark.parametrize(
    "sets", [{"TEXCOORD_1": UVS}, {"TEXCOORD_1": np.zeros((3, 2)), "TEXCOORD_0": UVS}]
)
def test_a_texture_lies_on_the_first_set_of_coordinates_as_in_sapien(official, sets):
    gltf = Gltf(**sets)
    gltf.paint(image_file(), texCoord=1)
    assert_array_equal(official(gltf)[0].uvs, UVS)


def test_a_texture_transform_is_baked(read):
    # The image's lower left quarter, turned by a right angle.
    transform = {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.5]}
    gltf = Gltf(TEXCOORD_0=UVS)
    gltf.paint(image_file(), extensions={"KHR_texture_transform": transform})
    assert_allclose(read(gltf)[0].uvs, [[0, 1], [0, 0.5], [0.5, 1]], atol=1e-7)


def test_a_texture_on_other_coordinates_is_left_out(read):
    gltf = Gltf(TEXCOORD_0=UVS)
    shifted = {"KHR_texture_transform": {"offset": [0.5, 0]}}
    gltf.paint(image_file())
    gltf.json["materials"][0]["emissiveTexture"] = {"index": 0, "extensions": shifted}
    gltf.json["materials"][0]["emissiveFactor"] = [1, 1, 1]
    (mesh,) = read(gltf)
    assert_array_equal(mesh.uvs, UVS)
    assert mesh.material.emission_texture is None
    assert mesh.material.emission == (0, 0, 0)
