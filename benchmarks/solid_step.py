"""Times a step of 1,024 solid cameras that move and turn, and take no frame.

python benchmarks/solid_step.py

The peer is the same step with free cameras. Then one stage is split into ever more triangles.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle

import gymnasium as gym
import numpy as np
import trimesh

from scout_env import TOOLS
from scout_env.scenes import Mesh, Scene
from scout_env.scenes.sources import find_scene

ENVS, ROUNDS = 1024, 60


def stepper(scenes: str | Scene, camera: str) -> Callable[[], object]:
    arguments = {"action_mode": "arrays", "image_size": 4, "max_turns": 10_000}
    envs = gym.make_vec("SpatialScout-v0", ENVS, scenes=scenes, camera=camera, **arguments)
    envs.reset(seed=0)
    idle = {key: np.zeros(box.shape, box.dtype) for key, box in envs.action_space.items()}
    idle["tools"][:] = np.isin(TOOLS, ["move_camera", "rotate_camera"])
    rng = np.random.default_rng(0)
    moves = rng.uniform((0, -0.5, -0.3), (0.8, 0.5, 0.3), (ROUNDS, ENVS, 3)).astype(np.float32)
    turns = rng.uniform(-60, 60, (ROUNDS, ENVS, 2)).astype(np.float32)
    actions = cycle(idle | {"move": a, "rotate": b} for a, b in zip(moves, turns, strict=True))
    return lambda: envs.step(next(actions))


def median_us(steps: list[Callable[[], object]]) -> np.ndarray:
    """An env's share of each of `steps`. They take turns. The first rounds spread the cameras."""
    seconds = np.zeros((2 * ROUNDS, len(steps)))
    for round_, index in np.ndindex(seconds.shape):
        start = time.process_time()
        steps[index]()
        seconds[round_, index] = time.process_time() - start
    return np.median(seconds[ROUNDS:], axis=0) * 1e6 / ENVS


def subdivided(scene: Scene, least_count: int) -> tuple[Scene, int]:
    stage = trimesh.util.concatenate(
        trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False) for mesh in scene.stage
    )
    while len(stage.faces) < least_count:
        stage = stage.subdivide()
    mesh = Mesh(stage.vertices, triangles=stage.faces)
    return replace(scene, name=f"split_{least_count}", stage=(mesh,)), len(stage.faces)


def main() -> None:
    free, solid = median_us([stepper("rooms", camera) for camera in ("free", "solid")])
    print(f"rooms: free {free:.2f} us an env, solid {solid:.2f}, ratio {solid / free:.2f}")
    home = replace(find_scene("rooms_005").load(), name="whole")
    for least_count in 1, 10_000, 100_000, 1_000_000:
        scene, count = subdivided(home, least_count)
        free, solid = median_us([stepper(home, "free"), stepper(scene, "solid")])
        print(f"{count:9,} triangles: free {free:.2f}, solid {solid:.2f}, ratio {solid / free:.2f}")


if __name__ == "__main__":
    main()
