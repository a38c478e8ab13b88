"""KTX2 and Basis textures: what they decode to, when, and which are refused."""

import pickle
import struct
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from support.gltf_builder import UVS, Gltf, image_file
from support.gpu_images import LEVEL_INDEX_AT, basis, colored_levels, ktx2

from scout_env.errors import InputError
from scout_env.scenes.user.formats.baking import srgb_to_linear

LEVELS = colored_levels(32, 64)
KTX2, BASIS = "KHR_texture_basisu", "GOOGLE_texture_basis"
CAPPED = """
import pathlib, resource, sys
import psutil
from scout_env.errors import InputError
from scout_env.scenes.user.formats.gltf import read_gltf

cap = psutil.Process().memory_info().vms + int(sys.argv[1])
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[2:]:
    try:
        read_gltf(pathlib.Path(path))[0].material.color_texture.pixels
    except InputError as error:
        print(error)
"""


def painted(image, extension=KTX2, uvs=UVS, **pbr):
    gltf = Gltf(TEXCOORD_0=uvs)
    source = gltf.add("images", {"bufferView": gltf.view(image), "mimeType": "image/ktx2"})
    index = gltf.add("textures", {"extensions": {extension: {"source": source}}})
    gltf.material(pbrMetallicRoughness={"baseColorTexture": {"index": index}, **pbr})
    gltf.json["extensionsRequired"] = gltf.json["extensionsUsed"] = [extension]
    return gltf


def assert_levels(meshes, expected, within):
    found = meshes[0].material.color_texture.mipmap.levels
    assert [level.shape for level in found] == [level.shape for level in expected]
    for ours, true in zip(found, expected, strict=True):
        assert np.abs(ours - true.astype(float)).max() <= within


@pytest.mark.parametrize(("codec", "within"), [("etc1s", 8), ("uastc", 2), ("plain", 0)])
@pytest.mark.parametrize("levels", [LEVELS, LEVELS[:1], colored_levels(24, 10, alpha=130)])
def test_a_ktx2_file_gives_its_own_levels(official, read, codec, within, levels):
    gltf = painted(ktx2(levels, codec))
    gltf.json["materials"][0]["alphaMode"] = "BLEND"
    assert_levels(official(gltf), levels, within)
    assert_levels(read(gltf), levels, within)


@pytest.mark.parametrize("codec", ["etc1s", "uastc"])
@pytest.mark.parametrize("y_flipped", [False, True])
def test_a_basis_file_is_upright(official, read, codec, y_flipped):
    gltf = painted(basis(LEVELS, codec, y_flipped), BASIS)
    assert_levels(official(gltf), LEVELS, 8)
    assert_levels(read(gltf), LEVELS, 8)


def test_ktx2_comes_before_its_fallback(official):
    gltf = painted(ktx2(LEVELS))
    gltf.json["textures"][0]["source"] = gltf.add("images", {"bufferView": gltf.view(image_file())})
    assert_levels(official(gltf), LEVELS, 2)


def test_a_factor_is_baked_into_every_level(read):
    (mesh,) = read(painted(ktx2(LEVELS, "plain"), baseColorFactor=[0.5, 1, 1, 1]))
    for ours, plain in zip(mesh.material.color_texture.mipmap.levels, LEVELS, strict=True):
        linear = srgb_to_linear(plain / 255) * [0.5, 1, 1, 1]
        assert np.allclose(srgb_to_linear(ours / 255), linear, atol=0.004)


def test_a_mirrored_texture_keeps_its_levels(read):
    levels = colored_levels(24, 10)
    gltf = painted(ktx2(levels, "plain"), uvs=np.multiply(UVS, 3))
    gltf.json["textures"][0]["sampler"] = gltf.add("samplers", {"wrapS": 33648})
    shapes = [(24, 20), (12, 10), (6, 5), (3, 2), (1, 1)]
    wider = [
        np.repeat(each[:, :1], width, 1) for each, (_, width) in zip(levels, shapes, strict=True)
    ]
    assert_levels(read(gltf), wider, 0)


def test_an_official_texture_is_decoded_at_first_use_and_travels_encoded(official):
    texture = official(painted(ktx2(colored_levels(256, 256), "etc1s")))[0].material.color_texture
    assert texture.awaits_decoding
    assert texture.pixels.shape == (256, 256, 4)
    assert texture.mipmap.texels.nbytes > 256 * 256 * 4 > 20 * len(pickle.dumps(texture))


@pytest.mark.parametrize(
    "whole",
    [*(ktx2(LEVELS, codec) for codec in ("etc1s", "uastc", "plain")), basis(LEVELS, "etc1s")],
    ids=["etc1s", "uastc", "plain", "basis"],
)
def test_any_cut_is_refused_when_the_file_is_read(official, whole):
    for length in [12, 79, 100, *range(len(whole) - 1, 200, -len(whole) // 12)]:
        with pytest.raises(InputError, match=r"model\.glb: image 0 is cut off"):
            official(painted(whole[:length]))


@pytest.mark.parametrize(
    ("offset", "layout", "values", "cause"),
    [
        (20, "<II", (16_384, 16_384), "too large: it has 16,384 x 16,384 px"),
        (20, "<II", (2**32 - 1, 1), "too large"),
        (20, "<II", (64, 0), "corrupt"),
        (32, "<I", (2**31,), "not a 2D texture"),
        (36, "<I", (6,), "not a 2D texture"),
        (40, "<I", (2**31,), "corrupt: it has 2,147,483,648 levels"),
        (12, "<I", (145,), "Vulkan's format 145"),
        (LEVEL_INDEX_AT + 16, "<Q", (2**31 - 1,), "corrupt: .* claims 2,147,483,647 bytes"),
    ],
)
def test_a_header_cannot_ask_for_memory(official, offset, layout, values, cause):
    data = bytearray(ktx2(LEVELS))
    struct.pack_into(layout, data, offset, *values)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=rf"model\.glb: image 0 .*{cause}"):
            official(painted(bytes(data)))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_damage_that_only_decoding_finds_names_the_file(official):
    data = bytearray(ktx2(LEVELS))
    (start,) = struct.unpack_from("<Q", data, LEVEL_INDEX_AT)
    data[start : start + 8] = bytes(8)
    with pytest.raises(InputError, match=r"model\.glb: image 0 is cut off or corrupt"):
        _ = official(painted(bytes(data)))[0].material.color_texture.pixels


def refusals_under_a_cap(spare_bytes, *paths):
    if sys.platform != "linux":
        pytest.skip("needs a limit on address space")
    command = [sys.executable, "-c", CAPPED, str(spare_bytes), *paths]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def test_a_texture_that_is_too_large_to_convert_to_srgb_names_the_file(tmp_path):
    linear = ktx2([np.full((4_096, 3_072, 4), 99, np.uint8)], "plain", srgb=False)
    path = painted(linear).save_glb(tmp_path / "linear.glb")
    said = refusals_under_a_cap(130_000_000, path)
    assert said == [f"{path}: it is too large for the memory that is left"]


def test_bad_files_are_refused_under_a_cap_on_memory(tmp_path):
    whole, causes = ktx2(LEVELS, "etc1s"), {}
    for side, cause in [(2**31, "the limit"), (16_384, "the limit"), (8_192, "too large for the")]:
        data = bytearray(whole)
        struct.pack_into("<II", data, 20, side, side)
        causes[painted(bytes(data)).save_glb(tmp_path / f"{side}.glb")] = cause
    causes[painted(whole[:-9]).save_glb(tmp_path / "cut.glb")] = "cut off"
    said = refusals_under_a_cap(200_000_000, *causes)
    for line, (path, cause) in zip(said, causes.items(), strict=True):
        assert line.startswith(f"{path}: image 0 is ")
        assert cause in line
