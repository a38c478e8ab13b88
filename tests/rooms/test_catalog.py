"""What holds for every model. A new category is tested by being registered."""

import inspect

import numpy as np
import pytest
from rooms.probing import corners_of, face_normals, heights_over, share_seen_from_behind
from scipy.spatial.transform import Rotation

from scout_env.errors import InputError
from scout_env.scenes.homes import catalog
from scout_env.scenes.homes.catalog import FINISH_COUNT, Model, categories, model, shape_count
from scout_env.scenes.homes.catalog.models import SUPPORT_TOLERANCE_M
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import board, box, palette, support

SHAPES = [(name, shape) for name in categories() for shape in range(shape_count(name))]
# From above, where a home is seen from: a base that stands on something may be open.
VIEWS = [
    Rotation.from_euler("xz", (tilt, turn), degrees=True).as_matrix()
    for tilt, turn in ((70, 25), (50, 140), (80, 260), (10, 0))
]

every_shape = pytest.mark.parametrize(("category", "shape"), SHAPES)


def triangle_set(meshes):
    """The same however the triangles are shared out among materials."""
    return sorted(triangle.tobytes() for triangle in corners_of(meshes))


@pytest.mark.parametrize("category", categories())
def test_a_category_has_three_different_shapes(category):
    sizes = [model(category, shape, 0).size for shape in range(shape_count(category))]
    assert len(set(sizes)) == len(sizes) >= 3


def test_no_shape_is_left_unregistered():
    builders = [
        function
        for _, module in inspect.getmembers(catalog, inspect.ismodule)
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if not name.startswith("_") and function.__annotations__.get("finish") is Finish
    ]
    assert len(builders) == len(SHAPES)


@every_shape
def test_a_model_is_a_solid_of_household_size_resting_at_the_origin(category, shape):
    built = model(category, shape, 0)
    low, high = built.bounds
    assert [*(low + high)[:2], low[2]] == pytest.approx([0, 0, 0], abs=2e-6)
    assert 0.005 <= min(built.size) <= max(built.size) <= 3.2
    assert len(corners_of(built.meshes)) <= 3000


@every_shape
def test_meshes_are_well_formed(category, shape):
    for mesh in model(category, shape, 0).meshes:
        assert mesh.vertices.dtype == mesh.normals.dtype == mesh.uvs.dtype == np.float32
        assert mesh.triangles.dtype == np.int32
        assert len(np.unique(mesh.triangles)) == len(mesh.vertices)
        assert np.isfinite(mesh.uvs).all()
        assert np.abs(np.linalg.norm(mesh.normals, axis=1) - 1).max() < 1e-5
        assert mesh.material.metallic <= 0.4


@every_shape
def test_faces_and_normals_point_outwards(category, shape):
    meshes = model(category, shape, 0).meshes
    assert max(share_seen_from_behind(meshes, view) for view in VIEWS) <= 0.03

    faces = face_normals(corners_of(meshes))
    shading = np.concatenate([mesh.normals[mesh.triangles].sum(axis=1) for mesh in meshes])
    areas = np.linalg.norm(faces, axis=1)
    assert areas[(faces * shading).sum(axis=1) < 0].sum() < 0.002 * areas.sum()


@every_shape
def test_a_finish_changes_the_swatches_and_not_the_geometry(category, shape):
    first, *others = (model(category, shape, finish) for finish in range(FINISH_COUNT))
    triangles = triangle_set(first.meshes)
    for other in others:
        assert triangle_set(other.meshes) == triangles
        assert other.supports == first.supports
    assert len({tuple(mesh.material for mesh in each.meshes) for each in (first, *others)}) > 1


@every_shape
def test_supports_lie_on_the_mesh_with_room_above(category, shape):
    built = model(category, shape, 0)
    corners = corners_of(built.meshes)
    spread = np.array([(x, y) for x in (-0.49, 0, 0.49) for y in (-0.49, 0, 0.49)])
    for top in built.supports:
        points = spread * (top.width, top.depth) + (top.x, top.y)
        gaps = np.abs(heights_over(corners, points) - top.z).min(axis=1)
        assert gaps.max() <= SUPPORT_TOLERANCE_M, top
        assert top.headroom >= 0.05, top


def test_headroom_reaches_the_part_above_and_supports_follow_the_centring():
    shelves = board(1, 0.4, 0.02, palette.OAK).row(2, z=0.3).turned(z=90).at(3, 2, 1)
    lower, upper = Model.from_part("shelves", shelves).supports
    assert lower == pytest.approx((0, 0, 0.02, 0.39, 0.99, 0.28), abs=2e-6)
    assert upper.headroom == np.inf


@pytest.mark.parametrize("turn", [{"x": 10}, {"x": 90}, {"z": 30}])
def test_a_tilted_or_skew_support_is_refused(turn):
    with pytest.raises(ValueError, match="level"):
        Model.from_part("ramp", box(1, 1, 1, palette.OAK) + support(1, 0.5).turned(**turn))


def test_placed_models_share_meshes_and_face_where_the_yaw_says():
    placed = model("sofa", 0, 0).placed("sofa-0", (1, 2, 0), yaw_deg=90)
    assert placed.meshes is model("sofa", 0, 0).meshes
    assert placed.model_to_world @ [0, -1, 0, 1] == pytest.approx([2, 2, 0, 1])


def test_the_finishes_go_through_every_option():
    picks = {Finish(number, "sofa 0").pick(range(FINISH_COUNT)) for number in range(FINISH_COUNT)}
    assert len(picks) == FINISH_COUNT


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (("soffa", 0, 0), "nearest are sofa"),
        (("sofa", -1, 0), "shapes 0 to"),
        (("sofa", 0, FINISH_COUNT), "finishes 0 to"),
    ],
)
def test_an_unknown_model_is_refused_with_the_choices(asked, message):
    with pytest.raises(InputError, match=message):
        model(*asked)


@pytest.mark.parametrize(
    ("category", "message"), [("book_2", "lower-case"), ("Sofa", "lower-case"), ("sofa", "already")]
)
def test_a_bad_or_taken_category_name_is_refused(category, message):
    with pytest.raises(ValueError, match=message):
        register(category, lambda finish: [])
