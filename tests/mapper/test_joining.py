"""Joining, on sightings that are projected here from known centres."""

import numpy as np
import pytest
from support.toys import rotation

from scout_env.agents.mapper import Detections, Sightings, join
from scout_env.mapping.sightings import from_boxes

SIZE_PX, FOCAL_PX, SIDE_M = 384, 350.0, 0.2
INTRINSICS = np.array([[FOCAL_PX, 0, SIZE_PX / 2], [0, FOCAL_PX, SIZE_PX / 2], [0, 0, 1]])


def sight(rng, centres, columns, misnamed=0.0, missed=0.0, ghosts=0, views=16):
    """From a ring of cameras, with half a pixel of noise."""
    categories, frames = max(columns) + 1, []
    for frame, yaw_deg in enumerate(np.linspace(0, 360, views, endpoint=False)):
        pose = np.eye(4)
        pose[:3, :3] = rotation(yaw_deg, rng.uniform(-50, -10))
        pose[:3, 3] = -3.5 * pose[:3, 0]
        shown = rng.random(len(centres)) >= missed
        points = np.vstack([centres[shown], rng.uniform(-1, 1, (ghosts, 3))])
        names = np.concatenate([np.compress(shown, columns), rng.integers(categories, size=ghosts)])
        wrong = rng.random(len(names)) < misnamed
        names[wrong] = rng.integers(categories, size=wrong.sum())
        ahead, left, up = ((points - pose[:3, 3]) @ pose[:3, :3]).T
        pixels = SIZE_PX / 2 - FOCAL_PX * np.column_stack([left, up]) / ahead[:, None]
        pixels += rng.normal(0, 0.5, pixels.shape)
        scores = 0.85 * np.eye(categories)[names] + 0.1 / categories
        found = Detections(pixels, scores, FOCAL_PX * SIDE_M / ahead)
        frames.append(Sightings.of(found, frame, pose, INTRINSICS))
    return Sightings._make(map(np.concatenate, zip(*frames, strict=True)))


def scatter(rng, count):
    """No two are closer than their size."""
    cells = rng.choice(27, count, replace=False)
    return 0.6 * (np.column_stack(np.unravel_index(cells, (3, 3, 3))) - 1) + rng.uniform(
        -0.15, 0.15, (count, 3)
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("faults", [{}, {"misnamed": 0.15, "missed": 0.3, "ghosts": 2}], ids=str)
def test_every_object_is_found_once_under_its_own_category(seed, faults):
    rng, columns = np.random.default_rng(seed), [0, 0, 0, 0, 0, 1, 1, 2, 3, 3]
    centres = scatter(rng, len(columns))
    estimates = join(sight(rng, centres, columns, **faults), columns, 2.0)
    apart_m = np.linalg.norm([each.point - centres for each in estimates], axis=-1)
    nearest = apart_m.argmin(axis=1)
    assert sorted(nearest) == list(range(len(columns)))
    assert np.take(columns, nearest).tolist() == columns
    assert apart_m.min(axis=1).max() < 0.03


@pytest.mark.parametrize("turn_deg", [0, 30, 65])
@pytest.mark.parametrize("range_m", [2.4, 1.8], ids=["whole", "cut off"])
def test_boxes_place_a_long_object_that_their_middles_miss(turn_deg, range_m):
    corners = np.indices((2, 2, 2)).reshape(3, -1).T * (1.6, 0.5, 0.7) - (0.8, 0.25, 0.35)
    corners = corners @ rotation(turn_deg, 0).T

    def error_m(with_boxes):
        frames = []
        for frame, yaw_deg in enumerate(range(-60, 61, 15)):
            pose = np.eye(4)
            pose[:3, :3] = rotation(yaw_deg, -30 - 3 * frame)
            pose[:3, 3] = -range_m * pose[:3, 0]
            ahead, left, up = ((corners - pose[:3, 3]) @ pose[:3, :3]).T
            pixels = SIZE_PX / 2 - FOCAL_PX * np.column_stack([left, up]) / ahead[:, None]
            box = np.concatenate([pixels.min(axis=0), pixels.max(axis=0)])
            found = from_boxes(box[None], np.array([[0.9]]), SIZE_PX)
            found = found if with_boxes else found._replace(boxes=None)
            frames.append(Sightings.of(found, frame, pose, INTRINSICS))
        (estimate,) = join(Sightings._make(map(np.concatenate, zip(*frames, strict=True))), [0], 2)
        return np.linalg.norm(estimate.point)

    assert error_m(with_boxes=True) < min(0.05, error_m(with_boxes=False) / 2)


@pytest.mark.parametrize(
    ("usual_sizes_m", "named"), [((0, 0), 0), ((1.2, 0.25), 1), ((1.2, 0), 1), ((0.2, 0.25), 0)]
)
def test_a_close_call_goes_to_the_name_that_suits_the_size(usual_sizes_m, named):
    seen = sight(np.random.default_rng(0), np.zeros((1, 3)), [1])
    rows = np.ones((len(seen.frames), 1))
    seen = seen._replace(scores=rows * [0.5, 0.3], usual_sizes_m=rows * usual_sizes_m)
    estimates = join(seen, [0, 1], 2.0)
    assert [each is not None for each in estimates] == [named == 0, named == 1]


def test_a_target_that_never_showed_has_no_estimate():
    rng = np.random.default_rng(0)
    estimates = join(sight(rng, scatter(rng, 2), [0, 1]), [0, 0, 1], 2.0)
    assert [each is None for each in estimates].count(True) == 1
    assert estimates[2] is not None


def test_of_two_alike_the_one_within_the_radius_is_the_target():
    centres = np.array([[1.3, 0, 0], [0, 0.3, 0]])
    (estimate,) = join(sight(np.random.default_rng(0), centres, [0, 0]), [0], 0.6)
    assert estimate.point == pytest.approx(centres[1], abs=0.01)


def test_one_frame_places_an_object_whose_size_the_detector_tells():
    centres = np.array([[0.4, -0.3, 0.2], [-0.8, 0.5, 0]])
    seen = sight(np.random.default_rng(0), centres, [0, 1], views=1)
    estimates = join(seen._replace(extents_m=np.full((2, 3), SIDE_M)), [0, 1], 2.0)
    assert np.array([each.point for each in estimates]) == pytest.approx(centres, abs=0.02)


def test_alike_neighbours_that_fit_each_other_keep_their_own_sightings():
    centres = np.array([[0, 0, 0], [0, 0, 0.03]])
    estimates = join(sight(np.random.default_rng(0), centres, [0, 0]), [0, 0], 2.0)
    lower, upper = sorted(estimates, key=lambda each: each.point[2])
    assert (lower.rows.tolist(), upper.rows.tolist()) == ([*range(0, 32, 2)], [*range(1, 32, 2)])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("least", [0.7, 1], ids=["varied scores", "equal scores"])
def test_rounding_does_not_choose_among_look_alikes(seed, least):
    rng, columns = np.random.default_rng(seed), [0, 1, 0, 1, 0, 0, 1, 2, 0, 2]
    seen = sight(rng, scatter(rng, len(columns)), columns, misnamed=0.2, missed=0.3, ghosts=2)
    seen = seen._replace(scores=seen.scores * rng.uniform(least, 1, seen.scores.shape))

    def points():
        nudged = seen._replace(scores=seen.scores * rng.normal(1, 1e-13, seen.scores.shape))
        return np.array([each.point for each in join(nudged, columns, 2.0)])

    assert np.ptp([points() for _ in range(8)], axis=0).max() < 1e-6


def boxed(blocks, scores, range_m=2.4):
    """Sights blocks, each a centre and its extents, by the boxes around their corners."""
    corners = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
    frames = []
    for frame, yaw_deg in enumerate(range(0, 360, 30)):
        pose = np.eye(4)
        pose[:3, :3] = rotation(yaw_deg, -15 - 3 * frame)
        pose[:3, 3] = -range_m * pose[:3, 0]
        boxes = []
        for centre, extents_m in blocks:
            ahead, left, up = ((centre + corners * extents_m - pose[:3, 3]) @ pose[:3, :3]).T
            pixels = SIZE_PX / 2 - FOCAL_PX * np.column_stack([left, up]) / ahead[:, None]
            boxes.append([*pixels.min(axis=0), *pixels.max(axis=0)])
        found = from_boxes(np.array(boxes), np.array(scores), SIZE_PX)
        frames.append(Sightings.of(found, frame, pose, INTRINSICS))
    return Sightings._make(map(np.concatenate, zip(*frames, strict=True)))


LAMP, SHADE = ((0, 0, 0), (0.3, 0.3, 0.6)), ((0, 0, 0.17), (0.28, 0.28, 0.26))
VASE, JUG = ((0.7, 0, 0), (0.2, 0.2, 0.3)), ((-0.6, 0.3, 0), (0.2, 0.2, 0.3))


def test_a_part_gives_way_to_a_fainter_whole():
    seen = boxed([LAMP, SHADE, VASE], [[0.5, 0.05], [0.05, 0.4], [0.05, 0.2]])
    lamp, vase = join(seen, [0, 1], 2.0)
    assert np.array([lamp.point, vase.point]) == pytest.approx(
        np.array([LAMP[0], VASE[0]]), abs=0.02
    )


def namer_of(logits_by_x):
    def namer(sightings, objects):
        return np.array([logits_by_x[round(each.block.centre[0], 1)] for each in objects], float)

    return namer


def test_a_namer_overrules_the_detectors_names():
    seen = boxed([VASE, JUG], [[0.4, 0.2], [0.2, 0.4]])
    assert join(seen, [0, 1], 2.0)[0].point == pytest.approx(VASE[0], abs=0.02)
    namer = namer_of({0.7: [-6, 0], -0.6: [0, -6]})
    assert join(seen, [0, 1], 2.0, namer)[0].point == pytest.approx(JUG[0], abs=0.02)


def test_an_object_that_fits_no_name_is_dropped():
    seen = boxed([VASE, JUG], [[0.5], [0.3]])
    assert join(seen, [0], 2.0)[0].point == pytest.approx(VASE[0], abs=0.02)
    namer = namer_of({0.7: [-12], -0.6: [0]})
    assert join(seen, [0], 2.0, namer)[0].point == pytest.approx(JUG[0], abs=0.02)


def test_one_box_places_an_object_whose_size_the_detector_tells():
    seen = boxed([VASE], [[0.5]]).take(np.array([0]))
    (estimate,) = join(seen._replace(extents_m=np.array([[0.25, 0.25, 0.3]])), [0], 2.0)
    assert estimate.point == pytest.approx(VASE[0], abs=0.4)
