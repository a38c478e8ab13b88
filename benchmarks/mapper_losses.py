"""Where the mapper loses its score. `baselines.py` prints it."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from scout_env.mapping.sightings import size_m
from scout_env.task.camera import invert, transform
from scout_env.task.scoring import box_iou

CAUSES = "unseen", "misnamed", "wrongly joined", "off-centre", "another's box"


def losses_by_cause(env, mapper):
    """With the score, they sum to 1."""
    truth, progress = env.unwrapped.privileged.batched.targets(), mapper._progress()
    count, sightings = len(progress.estimates), progress.sightings
    truth = truth._make([*(part[:, :count] for part in truth[:3]), truth.task_to_world])
    task_to_level = progress.poses[0]
    centres = transform(task_to_level @ invert(truth.task_to_world[0]), truth.centres[0])
    sizes_m = size_m(np.diff(truth.boxes[0], axis=1)[:, 0])

    episodes = env.unwrapped.episodes
    points, submitted = episodes.submitted[:, :count], episodes.submitted_mask[:, :count]
    offsets = transform(truth.task_to_world[0], points[0])[:, None] - truth.centres[0]
    allowed = submitted[0][:, None] & (truth.groups[0][:, None] == truth.groups[0])
    # What each would score under its own id, and so with its own box.
    gains = allowed * box_iou(truth.boxes[0] + offsets[:, :, None], truth.boxes[0])
    ids, targets = linear_sum_assignment(gains, maximize=True)
    ious = np.bincount(targets, gains[ids, targets], count)

    # (targets, sightings): the ray passes near its centre, and the size is right to a factor of 2.
    towards = centres[:, None] - sightings.origins
    depths_m = np.vecdot(towards, sightings.forwards).clip(1e-3)
    misses = np.linalg.norm(towards / depths_m[..., None] - sightings.rays, axis=-1)
    widths = sizes_m[:, None] / depths_m
    on = (misses < 0.3 * widths) & (abs(np.log2(sightings.sizes / widths)) < 1)
    named = (on @ sightings.scores).argmax(axis=1) == mapper._columns
    # A thin box has no IoU with a centre that is only a little off.
    near = (allowed & (np.linalg.norm(offsets, axis=-1) < 0.5 * sizes_m)).any(axis=0)

    causes = np.select([(ious > 0) | near, on.sum(axis=1) < 2, ~named], [3, 0, 1], 2)
    losses = np.bincount(causes, 1 - ious, 4) / count
    swapped = ious.mean() - env.unwrapped.privileged.metrics()["all_mean_iou"]
    return dict(zip(CAUSES, [*losses, swapped], strict=True))
