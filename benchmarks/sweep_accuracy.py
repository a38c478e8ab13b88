"""How many of a run's predictions lie within 5 cm of their own target's true box.

scout run --agent sweep --out runs/sweep && python benchmarks/sweep_accuracy.py runs/sweep
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from scout_env.records.reader import read_run
from scout_env.task.camera import transform

targets, near = Counter(), Counter()
for episode in read_run(Path(sys.argv[1])).episodes:
    points = transform(episode.truth.task_to_world, episode.points)
    low, high = episode.truth.boxes[episode.targets].swapaxes(0, 1)
    hits = episode.targets[np.linalg.norm(points - points.clip(low, high), axis=1) <= 0.05]
    targets.update(episode.truth.groups)
    near.update(episode.truth.groups[target] for target in hits)

print(f"{near.total()} of {targets.total()} targets: {near.total() / targets.total():.1%}")
print("most missed:", ", ".join(f"{group} {n}" for group, n in (targets - near).most_common(6)))
