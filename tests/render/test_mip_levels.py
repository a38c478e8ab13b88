"""Every renderer samples a texture's own mip levels, as Vulkan's specification has it."""

import numpy as np
import pytest
from render import props, truth
from render.props import AMBIENT, DARK, draw, labels, scene_of

from scout_env.scenes.mesh import Material
from scout_env.scenes.texture import Mipmap, Texture, level_shapes

SIZES = [12, pytest.param(96, marks=pytest.mark.large)]
UV_PER_M = np.array([[0.3, 0.1], [-0.2, 0.9]])
HEIGHT, WIDTH, LEVEL_COUNT = 64, 256, 7
"""The chain stops short of one texel."""


def ramp(values):
    """Each level has one RGBA value."""
    shapes = level_shapes(HEIGHT, WIDTH, LEVEL_COUNT)
    pairs = zip(shapes, values, strict=True)
    return Texture(Mipmap.of(*(np.full(shape, value, np.uint8) for shape, value in pairs)))


def floor(material):
    corners = np.array([(0.1, 9, -1), (0.1, -9, -1), (9, -9, -1), (9, 9, -1)])
    uvs = corners[:, :2] @ UV_PER_M
    return props.mesh_of(corners, [(0, 1, 2), (0, 2, 3)], material, (0, 0, 1), uvs)


def looking_down(pitch_deg):
    return props.camera_pose(np.array([2.0, 0, 0]), 10, pitch_deg)


def true_levels(camera, size):
    """The level of detail at each pixel, from neighbouring rays' hits on the floor."""

    def texels(shift):
        rays = (truth.pixel_rays(size) + 2 * np.tan(0.5) / size * np.array(shift)) @ camera[
            :3, :3
        ].T
        return (rays[..., :2] / -rays[..., 2:]) @ UV_PER_M * (WIDTH, HEIGHT)

    steps = [texels(shift) - texels(-np.array(shift)) for shift in [(0, 0.5, 0), (0, 0, 0.5)]]
    return np.log2(np.linalg.norm(steps, axis=-1).max(axis=0)).clip(0, LEVEL_COUNT - 1)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("slot", ["color_texture", "emission_texture"])
def test_a_pixel_mixes_the_levels_of_its_own_size(make_renderer, size, slot, on_graphics_hardware):
    greys = np.linspace(80, 230, LEVEL_COUNT).round()
    texture = ramp([(grey, grey, grey, 255) for grey in greys])
    lights = AMBIENT if slot == "color_texture" else DARK
    scene, camera = scene_of(floor(Material(**{slot: texture})), lights=lights), looking_down(-50)
    levels = true_levels(camera, size)
    linear = np.interp(levels, range(LEVEL_COUNT), ((greys / 255 + 0.055) / 1.055) ** 2.4)
    errors = draw(make_renderer(size, size), scene, camera)[..., 0] - 255 * linear ** (1 / 2.2)
    assert np.ptp(levels) > 1.5
    # A level is 25 greys. A GPU takes one level of detail for four pixels.
    assert np.abs(errors).mean() < (6 if on_graphics_hardware else 3)
    assert np.abs(errors).max() < (15 if on_graphics_hardware else 12)


@pytest.mark.parametrize("size", SIZES)
def test_alpha_comes_from_the_same_levels(make_renderer, size):
    camera = looking_down(-50)
    levels = true_levels(camera, size)
    first_clear = int(np.median(levels)) + 1
    texture = ramp([(255, 255, 255, 255 * (level < first_clear)) for level in range(LEVEL_COUNT)])
    scene = scene_of(floor(Material(color_texture=texture)))
    drawn = labels(make_renderer(size, size), scene, camera)[0] == 0
    solid, clear = levels < first_clear - 0.7, levels > first_clear + 0.3
    assert min(solid.sum(), clear.sum()) > 0
    assert drawn[solid].all()
    assert not drawn[clear].any()


@pytest.mark.parametrize("slot", ["normal_texture", "metallic_roughness_texture"])
def test_far_away_only_the_last_level_counts(make_renderer, slot):
    renderer, near, far = make_renderer(8, 8), (128, 128, 255, 255), (20, 170, 150, 255)
    flat = [Texture(np.full((1, 1, 4), value, np.uint8)) for value in (near, far)]
    first, last, mipped = (
        draw(renderer, scene_of(props.panel(1, Material(**{slot: texture}), uv_range=(0, 99))))
        for texture in (*flat, ramp([near] * (LEVEL_COUNT - 1) + [far]))
    )
    assert np.abs(mipped - last).max() <= 1 < 5 < np.abs(mipped - first).max()
