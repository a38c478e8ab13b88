"""Whether each target of `rooms` shows from some place that a solid camera can reach.

python benchmarks/reachable.py

It aims with the true centres, but gets to each view by the env's own moves.
"""

import gymnasium as gym
import numpy as np

from scout_env import scene_names
from scout_env.agents.calls import call
from scout_env.agents.pilots import Navigator
from scout_env.mapping.view import View
from scout_env.task.camera import heading_deg, invert, transform

IMAGE_SIZE, LEAST_PIXELS, TRIES = 128, 50, 20


def targets_shown(scene):
    """For each target's id, whether some frame had `LEAST_PIXELS` of it."""
    sizes = {"image_size": IMAGE_SIZE, "render_size": IMAGE_SIZE, "threads": 1}
    budget = {"max_turns": 1000, "max_images": 1000}
    with gym.make("SpatialScout-v0", scenes=scene, camera="solid", **sizes, **budget) as env:
        ids = [entity["id"] for entity in env.reset(seed=0)[1]["inventory"]]
        obs, *_ = env.step(call("rotate_camera", yaw_deg=90, pitch_deg=0))
        navigator = Navigator(obs["pose"].astype(float), float(obs["radius"][0]))
        while turn := navigator.explore():
            navigator.learn(env.step(turn)[4]["results"])

        privileged, rng = env.unwrapped.privileged, np.random.default_rng(0)
        shown = np.zeros(len(ids), bool)
        centres = _true_centres(privileged.ground_truth(), navigator.task_to_level)
        for target in np.tile(np.arange(len(ids)), TRIES):
            if shown[target]:
                continue
            centre, side = centres[ids[target]], rng.normal((0, 0, 0.3), (0.5, 0.5, 0.3))
            position = navigator.space.nearest(centre + side)
            env.step(navigator.photograph(View(position, *heading_deg(centre - position))))
            pixels = np.bincount(privileged.instance_ids().ravel() + 1, minlength=len(ids) + 1)
            shown |= pixels[1:] >= LEAST_PIXELS
    return dict(zip(ids, shown.tolist(), strict=True))


def _true_centres(truth, task_to_level):
    task_to_world = np.eye(4)
    task_to_world[:3] = np.c_[truth["camera_to_world_rotation"], truth["origin_world_m"]]
    return {
        each["id"]: transform(
            task_to_level @ invert(task_to_world),
            np.mean([each["bbox_world_min_m"], each["bbox_world_max_m"]], axis=0),
        )
        for each in truth["objects"]
    }


if __name__ == "__main__":
    shown = {
        f"{home} {target}": shows
        for home in scene_names("rooms")
        for target, shows in targets_shown(home).items()
    }
    print(f"{sum(shown.values())} of {len(shown)} targets show")
    print("hidden:", [name for name, shows in shown.items() if not shows])
