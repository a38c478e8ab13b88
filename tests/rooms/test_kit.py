from math import pi

import numpy as np
import pytest
from rooms.probing import corners_of, face_normals, volume

from scout_env.scenes.homes import kit
from scout_env.scenes.homes.kit import Swatch, palette, prints, textures

GREY = kit.plain("#808080")
ELL = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 1)]
SOLIDS = {
    "box": (kit.box(1, 2, 3, GREY), 6),
    "rounded box": (kit.box(1, 2, 3, GREY, 0.05), 5.98),
    "cushion": (kit.cushion(1, 1, 1, GREY, 0.02), 0.98),
    "carcass": (kit.carcass(1, 1, 1, GREY, 0.1), 1 - 0.8 * 0.9 * 0.8),
    "frame": (kit.frame(1, 0.1, 2, GREY, 0.1), 0.1 * (2 - 0.8 * 1.8)),
    "cone": (kit.cylinder(1, 3, GREY, top=0, sides=64), pi),
    "square post": (kit.cylinder(1, 3, GREY, sides=4), 12),
    "vessel": (kit.vessel([(1, 0), (1, 2)], 0.1, GREY, 64), pi * (2 - 0.81 * 1.9)),
    "ellipsoid": (kit.ellipsoid(1, 2, 3, GREY, 64), pi),
    "torus": (kit.torus(1, 0.2, GREY, 64), 2 * pi * 0.02 * 2**0.5),
    "tube": (kit.tube(kit.bent([(0, 0, 0), (0, 0, 9), (9, 0, 9)], 0.3), 0.1, GREY, 64), 0.18 * pi),
    "square bar": (kit.tube([(0, 0, 0), (3, 4, 0)], 0.1, GREY, 4), 0.2),
    "concave prism": (kit.prism(ELL, 2, GREY), 6),
    "clockwise cutout": (kit.cutout(ELL[::-1], 2, GREY), 6),
    "mirrored": (kit.box(1, 1, 1, GREY).at(2, 2).mirrored("xy"), 4),
}


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_is_closed_faces_outwards_and_has_its_true_volume(name):
    part, expected = SOLIDS[name]
    meshes = part.turned(20, 30, 40).at(3, -2, 5).meshes()
    assert volume(meshes) == pytest.approx(expected, rel=0.012)
    faces = face_normals(corners_of(meshes))
    assert faces.sum(axis=0) == pytest.approx(0, abs=1e-4)
    normals = np.concatenate([mesh.normals[mesh.triangles] for mesh in meshes])
    assert (np.einsum("tk,tck->tc", faces, normals) > 0).all()


@pytest.mark.parametrize("solid", [kit.box, kit.board, kit.cushion, kit.pillow, kit.ellipsoid])
def test_a_solid_is_born_at_its_size_resting_on_the_origin(solid):
    expected = [[-0.3, -0.2, 0], [0.3, 0.2, 0.2]]
    np.testing.assert_allclose(solid(0.6, 0.4, 0.2, GREY).bounds, expected, atol=1e-9)


def test_a_stretched_ball_has_the_normals_of_an_ellipsoid():
    (mesh,) = kit.ellipsoid(1, 2, 4, GREY, 64).at(z=-2).meshes()
    gradient = mesh.vertices / np.array([1, 4, 16])
    gradient /= np.linalg.norm(gradient, axis=1, keepdims=True)
    assert (gradient * mesh.normals).sum(axis=1).min() > 0.99


def test_a_row_is_centred_on_the_floor_and_climbs_in_z():
    bounds = kit.box(1, 1, 1, GREY).row(3, x=2, z=3).bounds
    np.testing.assert_allclose(bounds, [[-2.5, -0.5, 0], [2.5, 0.5, 7]])


def test_an_outline_that_encloses_nothing_is_refused():
    with pytest.raises(ValueError, match="enclose an area"):
        kit.prism([(0, 0), (1, 0), (2, 0)], 1, GREY)


def test_a_print_is_upright_and_fits_its_panel_while_a_texture_keeps_its_scale():
    (printed,) = kit.panel(2, 3, prints.art(0)).meshes()
    expected = (printed.vertices[:, [0, 2]] - [-1, 3]) / [2, -3]
    np.testing.assert_allclose(printed.uvs, expected, atol=0.005)
    (wooden,) = kit.panel(2, 3, palette.OAK).meshes()
    assert np.ptp(wooden.uvs, axis=0) * palette.OAK.repeat_m == pytest.approx([2, 3])


def test_curves_keep_to_their_points():
    points = np.array([(0, 0), (1, 2), (3, 2), (4, 0)])
    np.testing.assert_allclose(kit.spline(points, 4)[::4], points)
    np.testing.assert_allclose(kit.bent(points, 0.5)[[0, -1]], points[[0, -1]])


def test_vary_never_changes():
    assert [kit.vary(i, 0, 2**32, salt=i) for i in range(3)] == [3931352249, 275802800, 1645009399]


def test_the_palette_tiles_without_a_seam():
    named = [value for name, value in vars(palette).items() if name.isupper()]
    swatches = {
        swatch for value in named for swatch in ([value] if isinstance(value, Swatch) else value)
    }
    for swatch in (swatch for swatch in swatches if swatch.paint and swatch.repeat_m):
        pixels = swatch.material.color_texture.pixels.astype(int)
        for image in (pixels, pixels.swapaxes(0, 1)):
            steps = np.abs(image - np.roll(image, 1, axis=0)).mean(axis=(1, 2))
            assert steps[0] <= 1.2 * steps[1:].max(), swatch.paint


@pytest.mark.parametrize(
    "swatch",
    [
        prints.desktop(0),
        prints.label("OAT\nFLAKES", "#aa3322"),
        prints.keypad(14, 5, "#222222", "#888888"),
        prints.readout("12:30", "#6ff0a8"),
        prints.clock_face(),
    ],
)
def test_a_print_is_small_and_not_blank(swatch):
    material = swatch.material
    pixels = (material.emission_texture or material.color_texture).pixels
    assert max(pixels.shape) <= 256
    assert pixels[..., 1].std() > 15


def test_equal_swatches_share_one_material():
    assert textures.wood("#123456").material is textures.wood("#123456").material
