"""What holds for every generated home, checked on the built scene's own triangles."""

from itertools import combinations

import numpy as np
import pytest
from rooms.probing import corners_of, heights_over
from scipy.stats import spearmanr

from scout_env.scenes import Homes
from scout_env.scenes.homes.catalog import model
from scout_env.scenes.homes.layout import CEILING_M
from scout_env.scenes.homes.library.cache import open_library
from scout_env.scenes.homes.suites import build_home, fixed_layout, ordered_layout, train_layout

HANGING = {
    *("picture", "mirror", "wall_clock", "whiteboard", "wall_shelf", "towel_rack"),
    *("kitchen_cupboard", "range_hood", "light_switch", "hand_towel", "toilet_paper_hanger"),
}
ORDERS = [Homes(8), Homes(6, 160, "seen"), Homes(3, 9), Homes(["bathroom"] * 3, 60, "unseen")]
FURNISHED_COUNT = 32
LAYOUTS = {
    "rooms": lambda: map(fixed_layout, range(80)),
    "train": lambda: map(train_layout, range(40)),
    "ordered": lambda: (ordered_layout(order, seed) for order in ORDERS for seed in range(5)),
}


@pytest.fixture(scope="module", params=[*LAYOUTS, "furnished"])
def homes(request):
    if request.param in LAYOUTS:
        return [(layout, build_home("home", layout)) for layout in LAYOUTS[request.param]()]
    library = open_library(request.getfixturevalue("sweet_home"))
    layouts = [train_layout(seed, library) for seed in range(FURNISHED_COUNT)]
    layouts += [fixed_layout(index, "unseen", library) for index in range(0, 80, 10)]
    return [(layout, build_home("home", layout, library)) for layout in layouts]


def triangles_of(obj):
    return corners_of(obj.meshes) @ obj.model_to_world[:3, :3].T + obj.model_to_world[:3, 3]


def pierces(triangles, other):
    """Whether an edge of one set passes through a triangle of the other, by Cramer's rule."""
    starts = triangles.reshape(-1, 1, 3)
    edges = np.roll(triangles, -1, axis=1).reshape(-1, 1, 3) - starts
    first, second, offset = (
        other[:, 1] - other[:, 0],
        other[:, 2] - other[:, 0],
        starts - other[:, 0],
    )
    normal, swept = np.cross(first, second), np.cross(offset, edges)
    with np.errstate(all="ignore"):
        scale = -1 / (edges * normal).sum(-1)
        t = (offset * normal).sum(-1) * scale
        u, v = (second * swept).sum(-1) * scale, -(first * swept).sum(-1) * scale
        return bool(((t > 0) & (t < 1) & (u > 0) & (v > 0) & (u + v < 1)).any())


def intersect(a, b, slack_m=0.015):
    """Whether two objects' surfaces cross, once the upper is lifted off what it rests on."""
    lower, upper = sorted((a, b), key=lambda obj: obj.box[0, 2])
    low = np.maximum(lower.box[0], upper.box[0] + [0, 0, slack_m])
    high = np.minimum(lower.box[1], upper.box[1] + [0, 0, slack_m])
    if (low >= high).any():
        return False
    near = [
        each[((each.max(axis=1) >= low) & (each.min(axis=1) <= high)).all(axis=1)]
        for each in (triangles_of(lower), triangles_of(upper) + np.array([0, 0, slack_m]))
    ]
    return pierces(*near) or pierces(*near[::-1])


def test_the_overlap_check_sees_an_overlap():
    sofa, lamp = model("sofa", 0, 0).placed("a", (0, 0, 0)), model("floor_lamp", 0, 0)
    assert intersect(sofa, lamp.placed("b", (0, 0, 0)))
    assert not intersect(sofa, model("book", 0, 0).placed("b", (0, -0.2, 0.44)))


def test_nothing_overlaps(homes):
    for _, scene in homes:
        for a, b in combinations(scene.objects, 2):
            assert not intersect(a, b), (a.id, b.id)


def test_everything_is_in_a_room_and_rests_on_something_or_hangs_on_a_wall(homes):
    for layout, scene in homes:
        for obj in scene.objects:
            (west, south, bottom), (east, north, top) = obj.box
            gaps = max(
                (
                    [west - r.west, south - r.south, r.east - east, r.north - north]
                    for r in layout.rooms
                ),
                key=min,
            )
            assert min(*gaps, bottom, CEILING_M - top) > -1e-4, obj.id
            if obj.category in HANGING:
                assert min(gaps) < 0.002, obj.id
            elif bottom > 1e-4:
                middle = obj.model_to_world[:2, 3]
                under = [
                    triangles_of(other)
                    for other in scene.objects
                    if other is not obj
                    and (other.box[0, :2] < middle).all()
                    and (middle < other.box[1, :2]).all()
                ]
                # Several points, since a pan's middle may lie over a gap in the hob's grate.
                points = middle + np.linspace(-0.3, 0.3, 21)[:, None] * np.ptp(obj.box, axis=0)[:2]
                heights = heights_over(np.concatenate(under), points)
                assert np.abs(heights - bottom).min() <= 0.0125, obj.id


def test_no_box_is_flat_and_a_third_stand_askew(homes):
    objects = [obj for _, scene in homes for obj in scene.objects]
    for obj in objects:  # A real butter knife is 3 mm thick.
        assert np.ptp(obj.box, axis=0).min() > (0.002 if obj.category == "butter_knife" else 0.005)
    off_axis = [np.abs(obj.model_to_world[:2, 0]).min() for obj in objects]
    assert np.mean(np.array(off_axis) > np.sin(np.radians(10))) > 1 / 3


def test_the_camera_starts_in_free_space(homes):
    for layout, scene in homes:
        (x, y, z), boxes = scene.start.position, scene.truth.boxes
        assert (z, scene.start.pitch_deg) == (1.45, -12)
        assert any(
            r.west + 0.3 < x < r.east - 0.3 and r.south + 0.3 < y < r.north - 0.3
            for r in layout.rooms
        )
        assert (
            np.linalg.norm(np.clip([x, y, z], boxes[:, 0], boxes[:, 1]) - [x, y, z], axis=1).min()
            > 0.2
        )


def test_rooms_are_joined_by_doorways_that_line_up(homes):
    for layout, _ in homes:
        doorways = [
            np.array(room.walls[opening.wall].middle.shifted(opening.offset, 0.06)[:2])
            for room in layout.rooms
            for opening in room.openings
            if opening.kind == "doorway"
        ]
        pairs = [pair for pair in combinations(doorways, 2) if np.allclose(*pair, atol=1e-3)]
        assert len(pairs) == len(layout.rooms) - 1 == len(doorways) / 2


def test_the_order_tells_nothing_of_position(homes):
    correlations = []
    for _, scene in homes:
        centres = scene.truth.centres
        distances = np.linalg.norm(centres - scene.start.position, axis=1)
        order = np.arange(len(centres))
        correlations.append([spearmanr(order, each).statistic for each in (*centres.T, distances)])
    assert np.abs(np.mean(correlations, axis=0)).max() < 0.08
