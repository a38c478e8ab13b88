"""An official file looks as it does when SAPIEN's own loader reads it."""

from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_allclose
from render.props import draw, scene_of
from support.gltf_features import FEATURES, INDICES, POSITIONS
from support.stock_sapien import StockSapien
from support.vulkan import require_maniskill

from scout_env.errors import InputError
from scout_env.render.raster import RasterRenderer
from scout_env.scenes.lights import DirectionalLight, Lights
from scout_env.scenes.user.formats.gltf import read_gltf

SIZE, LEAST_DB = 96, 47
LIGHTS = Lights(
    directionals=(
        DirectionalLight((1, 0.6, -1), (2, 2, 2)),
        DirectionalLight((-0.2, -0.3, -1), (1, 1, 1)),
    )
)
FROM_ABOVE = np.array([[0, -1, 0, 0.013], [0, 0, 1, 0.017], [-1, 0, 0, 3], [0, 0, 0, 1]])
UNLIKE = ["meshopt", "second uvs alone", "only lines", "basis", "tangents of three numbers"]
"""Each has a test of its own."""


@pytest.fixture(scope="module")
def sapien():
    require_maniskill()
    return StockSapien(LIGHTS, SIZE)


@pytest.fixture(scope="module")
def raster():
    with closing(RasterRenderer(SIZE, SIZE)) as renderer:
        yield renderer


@pytest.fixture
def save(tmp_path):
    return lambda name: FEATURES[name]().save_glb(tmp_path / f"{name}.glb")


def assert_alike(renderer, sapien, path, path_for_sapien=None):
    meshes = read_gltf(path)
    theirs, corners = sapien.show(path_for_sapien or path, FROM_ABOVE)
    ours = draw(renderer, scene_of(stage=meshes, lights=LIGHTS), FROM_ABOVE)
    # A pixel's centre may lie within rounding of an edge.
    errors = np.sort(np.mean((ours - theirs) ** 2, axis=2), axis=None)[:-2]
    assert errors.mean() <= 255**2 / 10 ** (LEAST_DB / 10)
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    box = np.nanmin(corners, axis=0), np.nanmax(corners, axis=0)
    assert_allclose([vertices.min(axis=0), vertices.max(axis=0)], box, rtol=0, atol=1e-5)


@pytest.mark.parametrize("name", [name for name in FEATURES if name not in UNLIKE])
def test_the_frame_and_the_box_are_sapiens(raster, sapien, save, name):
    assert_alike(raster, sapien, save(name))


@pytest.mark.large
@pytest.mark.parametrize("name", ["a transform each", "specular", "tangents", "zero tangent"])
def test_every_renderer_draws_what_only_official_files_have(make_renderer, sapien, save, name):
    assert_alike(make_renderer(SIZE, SIZE), sapien, save(name))


def test_meshopt_is_read_though_sapien_refuses_it(sapien, save):
    with pytest.raises(RuntimeError, match="Failed to load"):
        sapien.show(save("meshopt"), FROM_ABOVE)
    (mesh,) = read_gltf(save("meshopt"))
    assert_allclose(
        mesh.vertices[mesh.triangles], POSITIONS[np.reshape(INDICES, (-1, 3))], atol=1e-6
    )


def test_a_lone_second_set_of_uvs_is_read_though_sapien_refuses_it(raster, sapien, save):
    with pytest.raises(RuntimeError, match="TEXCOORD_1"):
        sapien.show(save("second uvs alone"), FROM_ABOVE)
    assert_alike(raster, sapien, save("second uvs alone"), save("colour texture"))


def test_a_tangents_missing_sign_is_zero_though_sapiens_varies_between_runs(raster, sapien, save):
    assert_alike(raster, sapien, save("tangents of three numbers"), save("tangents with no sign"))


def test_a_file_that_draws_nothing_is_refused(sapien, save):
    assert not len(sapien.show(save("only lines"), FROM_ABOVE)[1])
    with pytest.raises(InputError, match="no triangles"):
        read_gltf(save("only lines"))


def test_a_basis_image_is_shown_though_sapien_leaves_it_out(raster, sapien, save):
    assert_alike(raster, sapien, save("plain"), save("basis"))
    assert_alike(raster, sapien, save("basis"), save("ktx2"))
