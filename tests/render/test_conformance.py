"""What every renderer must pass. `make_renderer` in conftest.py lists them."""

import copy
import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from render import props, truth
from render.props import AMBIENT, DARK, GLOWING, draw, labels, panel, scene_of
from support.thor import KITCHEN

from scout_env.render.protocol import NO_TARGET
from scout_env.scenes.lights import DirectionalLight, Lights, PointLight
from scout_env.scenes.mesh import Material
from scout_env.scenes.official import load_official
from scout_env.scenes.texture import Texture
from scout_env.task.camera import camera_pose, intrinsic_matrix, project, transform


@pytest.mark.large
@pytest.mark.parametrize(("source", "count", "mean_db"), [("official", 36, 45), ("thor", 8, 43)])
def test_official_views_look_like_maniskills(make_renderer, shared, source, count, mean_db):
    renderer, scores = make_renderer(384, 512), []
    for folder in sorted(path.parent for path in (shared / source).glob("expected/**/views.json")):
        name = KITCHEN if source == "thor" else folder.name
        scene = load_official(name, shared / source / "data")
        start = scene.start
        for view in json.loads((folder / "views.json").read_text()):
            position = transform(start.task_to_world, np.array(view["position"], float))
            pitch_deg = np.clip(start.pitch_deg + view["pitch_deg"], -85, 85)
            camera = camera_pose(position, start.yaw_deg + view["yaw_deg"], pitch_deg)
            with Image.open(folder / view["image"]) as expected:
                scores.append(truth.psnr_db(expected.convert("RGB"), draw(renderer, scene, camera)))
    print(f"PSNR: least {min(scores):.1f} dB, mean {np.mean(scores):.1f} dB")
    assert len(scores) == count
    assert min(scores) >= 38
    assert np.mean(scores) >= mean_db


@pytest.mark.large
@pytest.mark.parametrize("pitch_deg", [-85, -12, 0, 70])
def test_a_marker_is_drawn_where_pose_and_intrinsics_put_it(make_renderer, pitch_deg):
    renderer, rng = make_renderer(384, 512), np.random.default_rng(0)
    marker = props.ball(0.025, GLOWING, 3)
    for _ in range(5):
        camera = camera_pose(rng.uniform(-10, 10, 3), rng.uniform(-180, 180), pitch_deg)
        centre = transform(camera, np.array([2, *rng.uniform(-0.9, 0.9, 2)]))
        image = draw(renderer, scene_of(marker, poses=[props.pose_at(centre)], lights=DARK), camera)
        weights = image[..., 0] / image[..., 0].sum()
        centroid = [weights.sum(axis) @ (np.arange(384) + 0.5) for axis in (0, 1)]
        assert np.linalg.norm(centroid - project(camera, intrinsic_matrix(384), centre)[0]) < 0.25


@pytest.mark.large
def test_another_field_of_view_also_in_a_copy(make_renderer):
    renderer = make_renderer(48, 64, fov_deg=90)
    scene = scene_of(props.ball(0.2, GLOWING, 3), poses=[props.pose_at((2, -1, 0.5))], lights=DARK)
    for each in renderer, copy.deepcopy(renderer):
        ids, _ = labels(each, scene, np.eye(4))
        for weights in draw(each, scene, np.eye(4))[..., 0], ids == 0:
            centroid = [weights.sum(axis) @ (np.arange(48) + 0.5) for axis in (0, 1)]
            np.testing.assert_allclose(centroid / weights.sum(), [36, 18], atol=0.4)
    each.close()


@pytest.mark.large
@pytest.mark.parametrize("seed", range(3))
def test_labels_equal_a_ray_cast(make_renderer, seed, depth_rtol):
    renderer, scene, seen = make_renderer(45, 60), props.clutter(seed), set()
    for camera in props.random_cameras(seed, 5):
        ids, depth_m = labels(renderer, scene, camera)
        true_ids, true_depth_m = truth.ray_cast(scene, camera, 45)
        assert (ids.dtype, depth_m.dtype) == (np.int16, np.float32)
        # A pixel's centre may lie within rounding of an edge.
        assert np.sum((ids != true_ids) | ~np.isclose(depth_m, true_depth_m, depth_rtol, 1e-3)) <= 2
        seen.update(true_ids.flat)
    assert len(seen) >= 4


def test_scenery_is_drawn_in_its_place_and_has_no_label(make_renderer):
    renderer, whole, (camera,) = make_renderer(16, 16), props.clutter(0), props.random_cameras(0, 1)
    scene = replace(whole, objects=whole.objects[:4], scenery=whole.objects[4:])
    whole_ids, whole_depth_m = labels(renderer, whole, camera)
    ids, depth_m = labels(renderer, scene, camera)
    assert whole_ids.max() >= 4 > ids.max() >= 0
    assert np.array_equal(ids, np.where(whole_ids < 4, whole_ids, NO_TARGET))
    assert np.array_equal(depth_m, whole_depth_m)
    assert np.array_equal(draw(renderer, scene, camera), draw(renderer, whole, camera))


@pytest.mark.parametrize("sizes", [(13, 13), (9, 12)])
def test_frames_with_labels_are_the_frames_and_the_labels(make_renderer, sizes):
    renderer, views = make_renderer(*sizes), (np.zeros(2, int), props.random_cameras(1, 2))
    renderer.load(0, props.clutter(0, see_through=True))
    images, labelled = renderer.draw_with_labels(*views)
    apart = renderer.draw(*views), *renderer.labels(*views)
    for got, expected in zip((images, *labelled), apart, strict=True):
        assert np.array_equal(got, expected)


LARGE_SIZES = [
    pytest.param(*sizes, marks=pytest.mark.large)
    for sizes in [(96, 128), (37, 50), (50, 37), (7, 200)]
]


@pytest.mark.parametrize(
    ("image_size", "render_size"), [(12, 16), (1, 9), (9, 1), (2, 3), *LARGE_SIZES]
)
def test_scaling_is_pillows_bicubic(make_renderer, image_size, render_size):
    noise = props.noise_texture(np.random.default_rng(0), shape=(40, 40))
    scene = scene_of(panel(1, Material(emission_texture=noise)), lights=DARK)
    full = draw(make_renderer(render_size, render_size), scene).astype(np.uint8)
    expected = Image.fromarray(full).resize((image_size, image_size), Image.Resampling.BICUBIC)
    errors = np.abs(draw(make_renderer(image_size, render_size), scene) - np.asarray(expected))
    assert errors.max() <= 1
    assert errors.mean() < 0.05


def _materials():
    rng = np.random.default_rng(0)
    red, bumps = (0.8, 0.3, 0.1, 1), props.noise_texture(rng, 60, 196)
    bumps.pixels[..., 2] = 230
    return {
        "matte": Material(red),
        "glossy": Material(red, roughness=0.3),
        "metal": Material(red, metallic=1, roughness=0.5),
        "emission": Material(red, emission=(0, 0.2, 0.5)),
        "color texture": Material(red, color_texture=props.noise_texture(rng)),
        "emission texture": Material(red, emission=(1, 1, 1), emission_texture=bumps),
        "normal texture": Material(red, roughness=0.6, normal_texture=bumps),
        "metallic roughness texture": Material(
            red, metallic_roughness_texture=props.noise_texture(rng, 80)
        ),
    }


@pytest.mark.parametrize("name", _materials())
@pytest.mark.parametrize("size", [32, pytest.param(64, marks=pytest.mark.large)])
def test_materials_follow_the_shading_model(make_renderer, name, size):
    lights = Lights(
        (0.1, 0.15, 0.2),
        (PointLight((1, 0.4, 0.3), (1, 0.8, 0.5)), PointLight((3, 0, 0), (9, 9, 9))),
        (DirectionalLight((2, 1, -3), (0.5, 0.7, 1)),),
    )
    material, repeats = _materials()[name], (-0.7, 1.6)
    image = draw(
        make_renderer(size, size), scene_of(panel(2, material, uv_range=repeats), lights=lights)
    )
    errors = np.abs(image - truth.lit_panel(material, lights, size, 2, repeats))
    assert errors.max() < 3
    assert errors.mean() < 0.8


def test_all_thirteen_lights_count(make_renderer):
    rng = np.random.default_rng(0)
    lights = Lights(
        (0, 0, 0),
        tuple(PointLight((1, *rng.uniform(-1, 1, 2)), (0.2, 0.1, 0.3)) for _ in range(10)),
        tuple(DirectionalLight((1, *rng.uniform(-1, 1, 2)), (0.1, 0.3, 0.2)) for _ in range(3)),
    )
    image = draw(make_renderer(32, 32), scene_of(panel(2), lights=lights))
    assert np.abs(image - truth.lit_panel(props.WHITE, lights, 32, 2, (0, 1))).max() < 1.5


def test_turning_the_world_and_the_camera_together_changes_nothing(make_renderer):
    renderer, mesh = make_renderer(32, 32), panel(2, _materials()["normal texture"])
    images = []
    for pose in (props.ORIGIN, camera_pose((3, -4, 1), 130, 40)):
        light = PointLight(tuple(transform(pose, np.array([1, 0.5, 0.2]))), (2, 2, 2))
        images.append(
            draw(renderer, scene_of(mesh, poses=[pose], lights=Lights(points=(light,))), pose)
        )
    assert np.abs(images[0] - images[1]).max() <= 1


@pytest.mark.parametrize("double_sided", [False, True])
def test_a_back_face_shows_only_if_double_sided_and_keeps_its_normal(make_renderer, double_sided):
    lights = Lights((0, 0, 0), directionals=(DirectionalLight((1, 0, 0), (1, 1, 1)),))
    scene = scene_of(panel(2, Material(double_sided=double_sided)), lights=lights)
    renderer, behind = make_renderer(16, 16), camera_pose((4, 0, 0), 180, 0)
    assert np.all(labels(renderer, scene, behind)[0] == (0 if double_sided else NO_TARGET))
    assert np.all((draw(renderer, scene, behind) > 100) == double_sided)


def test_alpha_zero_is_dropped(make_renderer):
    texels = np.full((1, 32, 4), 255, np.uint8)
    texels[:, :16, 3] = 0
    invisible, stencil = Material((0, 1, 0, 0)), Material(color_texture=Texture(texels))
    red = Material((1, 0, 0, 1))
    scene = scene_of(panel(1, invisible), panel(2, stencil), panel(3, red), lights=AMBIENT)
    renderer = make_renderer(16, 16)
    image, (ids, _) = draw(renderer, scene), labels(renderer, scene)
    assert np.all(image[:, :7] == (255, 0, 0))
    assert np.all(image[:, 9:] == 255)
    assert np.all(ids[:, :7] == 2)
    assert np.all(ids[:, 9:] == 1)


WALL = panel(3, Material((1, 0, 0, 1)))
FAR_GLASS, NEAR_GLASS = panel(2, Material((0, 1, 0, 0.5))), panel(1, Material((0, 0, 1, 0.5)))


@pytest.mark.parametrize(
    ("meshes", "sapiens_levels"),
    [
        ((WALL, FAR_GLASS), (64, 64, 0)),
        ((FAR_GLASS, WALL), (0, 64, 0)),
        ((WALL, FAR_GLASS, NEAR_GLASS), (32, 32, 64)),
        ((WALL, NEAR_GLASS, FAR_GLASS), (64, 0, 64)),
        ((WALL, panel(3, Material((0, 0, 1, 1)))), (0, 0, 255)),
        ((NEAR_GLASS, panel(0.5)), (255, 255, 255)),
    ],
)
def test_layers_combine_in_load_order(make_renderer, meshes, sapiens_levels):
    image = draw(make_renderer(16, 16), scene_of(*meshes, lights=AMBIENT))
    assert np.abs(image - sapiens_levels).max() <= 1


@pytest.mark.parametrize(
    ("distance", "drawn"), [(-1, False), (0.009, False), (0.011, True), (99, True), (101, False)]
)
def test_near_and_far_planes(make_renderer, distance, drawn):
    renderer, scene = make_renderer(8, 8), scene_of(panel(distance, GLOWING))
    assert np.all(draw(renderer, scene) == 255 * drawn)
    assert np.all(labels(renderer, scene)[0] == (0 if drawn else NO_TARGET))


@pytest.mark.large
def test_a_closed_surface_has_no_cracks_from_inside(make_renderer):
    renderer = make_renderer(201, 201)
    renderer.load(0, scene_of(props.ball(1.8, replace(GLOWING, double_sided=True), 5)))
    # The last two look straight at a vertex, and skim the surface.
    cameras = [*props.random_cameras(0, 8), props.ORIGIN, camera_pose((0, 0, -1.78), 0, 0)]
    assert np.all(renderer.draw(np.zeros(10, int), np.array(cameras)) == 255)


@pytest.mark.parametrize("size", [8, pytest.param(48, marks=pytest.mark.large)])
def test_a_grid_whose_vertices_are_pixel_centres_has_no_cracks(make_renderer, size):
    depths = np.random.default_rng(0).uniform(1, 3, (size, size, 1))
    a = np.arange(size * size).reshape(size, size)[:-1, :-1].ravel()
    triangles = np.column_stack([a, a + size, a + 1, a + 1, a + size, a + size + 1])
    grid = props.mesh_of((truth.pixel_rays(size) * depths).reshape(-1, 3), triangles)
    ids, _ = labels(make_renderer(size, size), scene_of(grid))
    assert np.all(ids[1:-1, 1:-1] == 0)


@pytest.mark.parametrize("height_m", [0.002, 0.05])
def test_a_floor_at_a_grazing_angle(make_renderer, height_m):
    corners = [(-50, -70, 0), (90, -70, 0), (90, 70, 0), (-50, 70, 0)]
    scene = scene_of(props.mesh_of(corners, [(0, 1, 2), (0, 2, 3)]))
    camera = camera_pose((0.3, 0.1, height_m), 20, -3)
    ids, depth_m = labels(make_renderer(64, 64), scene, camera)
    true_ids, true_depth_m = truth.ray_cast(scene, camera, 64)
    assert np.array_equal(ids, true_ids)
    assert np.allclose(depth_m, true_depth_m, rtol=0.01, atol=1e-3)


def test_triangles_with_no_area_or_seen_edge_on_draw_nothing(make_renderer):
    points = [(1, 0, 0), (1, 0.25, 0.25), (1, 0.5, 0.5), (-1, 1, 0), (2, -1, 0), (0, 0, 0)]
    triangles = [(0, 0, 0), (0, 1, 1), (0, 1, 2), (0, 3, 4), (5, 1, 4)]
    flat = props.mesh_of(points, triangles, Material(double_sided=True))
    assert np.all(labels(make_renderer(33, 33), scene_of(panel(3), flat))[0] == 0)


@pytest.mark.parametrize("sizes", [(9, 12), pytest.param((24, 32), marks=pytest.mark.large)])
def test_slots_are_independent_and_may_repeat(make_renderer, sizes):
    scenes, cameras = [props.clutter(seed) for seed in range(3)], props.random_cameras(0, 4)
    renderer, alone = make_renderer(*sizes), make_renderer(*sizes)
    for slot, scene in [(0, scenes[2]), (5, scenes[1]), (0, scenes[0])]:
        renderer.load(slot, scene)
    images = renderer.draw(np.array([5, 0, 0, 5]), cameras)
    assert (images.shape, images.dtype) == ((4, sizes[0], sizes[0], 3), np.uint8)
    renderer.draw(np.array([0, 5, 5, 0]), cameras)
    for image, scene, camera in zip(images, [1, 0, 0, 1], cameras, strict=True):
        assert np.array_equal(image, draw(alone, scenes[scene], camera))


def test_no_views(make_renderer):
    renderer, nothing = make_renderer(8, 8), (np.zeros(0, int), np.zeros((0, 4, 4)))
    assert renderer.draw(*nothing).shape == (0, 8, 8, 3)
    assert renderer.labels(*nothing).depth_m.shape == (0, 8, 8)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))])
@pytest.mark.parametrize(
    ("sizes", "count"), [((9, 12), 1), pytest.param((48, 64), 2, marks=pytest.mark.large)]
)
def test_a_copy_draws_the_same_and_both_outlive_a_close(make_renderer, clone, sizes, count):
    renderer, views = make_renderer(*sizes), (np.zeros(count, int), props.random_cameras(0, count))
    renderer.load(0, props.clutter(0))
    expected = renderer.draw(*views)
    twin = clone(renderer)
    renderer.close()
    renderer.close()
    assert np.array_equal(twin.draw(*views), expected)
    twin.close()
    assert np.array_equal(renderer.draw(*views), expected)


@pytest.mark.large
@pytest.mark.parametrize("sizes", [(20, 20), (15, 20)])
def test_slots_far_apart_stay_right_while_their_scenes_change(make_renderer, sizes, depth_rtol):
    """These slots lie in three of ManiSkill's groups. The truth is a ray cast, and a lone slot."""
    batch, alone, rng = make_renderer(*sizes), make_renderer(*sizes), np.random.default_rng(0)
    slots, scenes = np.array([33, 0, 15, 16, 0, 17]), {}
    for step, changing in enumerate([set(slots.tolist()), {15}, {0, 33}, {16}]):
        for slot in changing:
            scenes[slot] = props.clutter(int(rng.integers(5)))
            batch.load(slot, scenes[slot])
        cameras = props.random_cameras(step, len(slots))
        batch.draw(slots[:2], cameras[2:4])
        images, (ids, depth_m) = batch.draw_with_labels(slots, cameras)
        for view, (slot, camera) in enumerate(zip(slots.tolist(), cameras, strict=True)):
            assert np.abs(images[view] - draw(alone, scenes[slot], camera)).max() <= 1
            true_ids, true_depth_m = truth.ray_cast(scenes[slot], camera, sizes[0])
            is_near = np.isclose(depth_m[view], true_depth_m, depth_rtol, 1e-3)
            is_right = (ids[view] == true_ids) & is_near
            assert np.sum(~is_right) <= 2
