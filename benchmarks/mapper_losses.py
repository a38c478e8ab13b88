"""Where the mapper loses its score. `baselines.py` prints it."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from scout_env.agents.mapper.joining import size_m
from scout_env.task.camera import invert, transform
from scout_env.task.scoring import pair_ious

CAUSES = "unseen", "misnamed", "wrongly joined", "off-centre"


def losses_by_cause(env, mapper):
    """Each target's 1 - IoU goes to one cause. With the score, they sum to 1."""
    truth, progress = env.unwrapped.privileged.batched.targets(), mapper._progress()
    count, sightings = len(progress.estimates), progress.sightings
    truth = truth._make([*(part[:, :count] for part in truth[:3]), truth.task_to_world])
    task_to_level = progress.poses[0]
    centres = transform(task_to_level @ invert(truth.task_to_world[0]), truth.centres[0])
    sizes_m = size_m(np.diff(truth.boxes[0], axis=1)[:, 0])

    episodes = env.unwrapped.episodes
    points, submitted = episodes.submitted[:, :count], episodes.submitted_mask[:, :count]
    gains = pair_ious(truth, points, submitted)[0]
    ids, targets = linear_sum_assignment(gains, maximize=True)
    ious = np.bincount(targets, gains[ids, targets], count)

    # (targets, sightings): the ray passes near its centre, and the size is right to a factor of 2.
    widths = sizes_m[:, None] / sightings.depths_m(centres).clip(1e-3)
    on = (sightings.misses(centres) < 0.3 * widths) & (abs(np.log2(sightings.sizes / widths)) < 1)
    named = (on @ sightings.scores).argmax(axis=1) == mapper._columns
    # A thin box has no IoU with a centre that is only a little off.
    offsets = transform(task_to_level, points[0])[:, None] - centres
    near = np.linalg.norm(offsets, axis=-1) < 0.5 * sizes_m
    near &= submitted[0][:, None] & (truth.groups[0][:, None] == truth.groups[0])

    causes = np.select([(ious > 0) | near.any(axis=0), on.sum(axis=1) < 2, ~named], [3, 0, 1], 2)
    return dict(zip(CAUSES, np.bincount(causes, 1 - ious, len(CAUSES)) / count, strict=True))
