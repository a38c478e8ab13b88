"""Plays the runs behind docs/mapper.md. Run it again to resume.

python benchmarks/ceiling.py OUT [DATA_DIR]

With the ReplicaCAD data, it plays those six scenes too. docs/figures/ceiling.py reads OUT.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from scout_env import evaluate
from scout_env.agents.ceiling import CeilingAgent


class Unscaled(CeilingAgent):
    """Flies as well as ever, and gives the tool the 384 px coordinates that it sees."""

    def __init__(self):
        super().__init__(point="surface")

    def act(self, obs, info):
        turn = super().act(obs, info)
        for call in turn:
            for seen in call["arguments"].get("observations", ()):
                seen["pixel_xy"] = [value * 384 / 512 for value in seen["pixel_xy"]]
        return turn


RUNS = {
    f"{point}-{images}-images-{noise}-px": (
        partial(CeilingAgent, noise, point),
        {"max_images": images},
    )
    for images, noise in [(100, 0), (100, 1), (30, 0), (10, 0)]
    for point in ("center", "surface")
} | {"unscaled": (Unscaled, {"protocol": "reference"})}


def play(job):
    suite, name = job
    agent, arguments = RUNS[name]
    out, data_dir = Path(sys.argv[1], suite, name), dict(enumerate(sys.argv)).get(2)
    scores = evaluate(
        agent, name=name, out=out, scenes=suite, data_dir=data_dir, threads=1, **arguments
    )
    print(f"{suite} {name}: {scores.finished.macro['all_mean_iou']:.1%}", flush=True)


if __name__ == "__main__":
    suites = ["rooms", "replicacad"][: len(sys.argv) - 1]
    with ProcessPoolExecutor() as pool:
        list(pool.map(play, [(suite, name) for suite in suites for name in RUNS]))
