import itertools
import math

import numpy as np
import pytest
from support.toys import START, to_task

from scout_env.task.scoring import macro, micro, score
from scout_env.task.truth import GroundTruth, group_of


def truth_of(groups, centres, sizes):
    centres, sizes = np.array(centres, float), np.array(sizes, float)
    ids = tuple(f"{group}-{index}" for index, group in enumerate(groups))
    boxes = np.stack([centres - sizes / 2, centres + sizes / 2], axis=1)
    return GroundTruth(ids, tuple(groups), tuple(groups), boxes, centres, START.task_to_world, 9.0)


def score_in_world(truth, targets, points):
    in_task = np.array([to_task(point) for point in points]).reshape(-1, 3)
    return score(truth, np.array(targets, int), in_task)


def plain_iou(centre_a, size_a, centre_b, size_b):
    shared = math.prod(
        max(0, min(a + s / 2, b + t / 2) - max(a - s / 2, b - t / 2))
        for a, s, b, t in zip(centre_a, size_a, centre_b, size_b, strict=True)
    )
    return shared / (math.prod(size_a) + math.prod(size_b) - shared)


@pytest.mark.parametrize("seed", range(40))
def test_the_matching_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    groups = rng.choice(["book", "mug"], 6).tolist()
    centres, sizes = rng.uniform(0, 0.4, (6, 3)), rng.uniform(0.8, 1.0, (6, 3))
    targets = rng.permutation(6)[: rng.integers(1, 7)]
    points = centres[targets] + rng.normal(size=(len(targets), 3)) * rng.choice([0.01, 0.2, 0.7])

    ious = np.array(
        [
            [
                plain_iou(point, sizes[own], centres[other], sizes[other])
                * (groups[own] == groups[other])
                for own, point, other in zip(targets, points, matched, strict=True)
            ]
            for matched in itertools.permutations(range(6), len(targets))
        ]
    )
    best = [gain.sum(axis=1).max() for gain in (ious, ious > 0, ious > 0.5, ious > 0.9)]

    metrics = score_in_world(truth_of(groups, centres, sizes), targets, points).metrics
    expected = [total / count for count in (6, len(targets)) for total in best]
    np.testing.assert_allclose(list(metrics.values()), expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_relabelling_equal_boxes_of_a_group_leaves_the_score_alone(seed):
    rng = np.random.default_rng(seed)
    centres = rng.uniform(0, 2, (7, 3))
    truth = truth_of(["chair"] * 7, centres, [[0.5, 0.6, 0.9]] * 7)
    points = centres[:5] + rng.normal(0, 0.05, (5, 3))
    own = score_in_world(truth, range(5), points).metrics
    assert own["all_mean_iou"] > 0.2
    assert score_in_world(truth, rng.permutation(7)[:5], points).metrics == pytest.approx(own)


def test_a_flat_box_and_an_empty_map_score_nothing():
    truth = truth_of(["poster"], [[1, 1, 1]], [[0, 1, 1]])
    assert set(score_in_world(truth, [0], [[1, 1, 1]]).metrics.values()) == {0.0}
    assert set(score_in_world(truth, [], []).metrics.values()) == {0.0}


def test_macro_averages_episodes_and_micro_pools_objects():
    one = score_in_world(truth_of(["a"], [[0, 0, 0]], [[1, 1, 1]]), [0], [[0, 0, 0]])
    three = score_in_world(truth_of("abc", np.eye(3), np.ones((3, 3))), [], [])
    assert macro([one, three])["all_mean_iou"] == pytest.approx(1 / 2)
    assert micro([one, three])["all_mean_iou"] == pytest.approx(1 / 4)
    assert macro([one, three])["submitted_gt90"] == pytest.approx(1 / 2)
    assert micro([one, three])["submitted_gt90"] == pytest.approx(1)


def test_a_group_drops_one_trailing_number():
    assert [group_of(name) for name in ("book_02", "a_1_2", "mp3")] == ["book", "a_1", "mp3"]
