"""Khronos's sample models."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scout_env.scenes.user.formats.gltf import AuthoredMeshMaker, read_gltf
from scout_env.scenes.user.formats.gltf.official import OfficialMeshMaker


@pytest.mark.parametrize("maker", [AuthoredMeshMaker, OfficialMeshMaker])
def test_every_sample_has_its_true_bounds(shared, maker):
    true_bounds = json.loads((shared / "gltf" / "bounds.json").read_text())
    assert any("Draco" in name for name in true_bounds)
    for name, bounds in true_bounds.items():
        meshes = read_gltf(shared / "gltf" / name, maker)
        vertices = np.concatenate([mesh.vertices for mesh in meshes])
        assert_allclose([vertices.min(0), vertices.max(0)], bounds, atol=1e-5, err_msg=name)


def test_a_list_a_strip_and_a_fan_draw_the_same_hexagon(shared):
    areas = []
    for mesh in read_gltf(shared / "gltf/MeshPrimitiveModes/glTF/MeshPrimitiveModes.gltf"):
        a, b, c = mesh.vertices[mesh.triangles.T]
        areas.append(np.cross(b - a, c - a)[:, 2].sum() / 2)
    assert_allclose(areas, [1.5 * np.sqrt(3)] * 3, rtol=1e-3)
