"""The planner, on made-up progress."""

import numpy as np
import pytest

from scout_env.agents.mapper import Detections, Estimate, GainPlanner, Progress, Sightings

INTRINSICS = np.array([[350.0, 0, 192], [0, 350, 192], [0, 0, 1]])
FRAMES = 40


@pytest.mark.parametrize("with_boxes", [False, True])
def test_a_doubt_that_many_clear_views_left_is_dropped_for_a_detector_of_boxes(with_boxes):
    boxes = np.array([[150, 150, 234, 234]]) if with_boxes else None
    found = Detections(np.full((1, 2), 192), np.ones((1, 1)), np.full(1, 84.0), boxes=boxes)
    frames = [Sightings.of(found, frame, np.eye(4), INTRINSICS) for frame in range(FRAMES)]
    sightings = Sightings._make(map(np.concatenate, zip(*frames, strict=True)))
    placed, extents_m = 1e-10 * np.eye(3), np.full(3, 0.2)
    stared_at = Estimate(np.array([0.8, 0, 0]), placed, extents_m, np.arange(FRAMES), 0.4)
    glimpsed = Estimate(np.array([0, 6.0, 0]), placed, extents_m, np.arange(1), 0.7)
    poses = np.tile(np.eye(4), (FRAMES, 1, 1))
    plan, progress = GainPlanner(), Progress([stared_at, glimpsed], sightings, poses, 7, 1, None)
    plan(progress, 100)  # The opening views.
    firsts = [plan(progress, 1)[0].position for _ in range(10)]
    assert all((position[1] > 3) == with_boxes for position in firsts)
