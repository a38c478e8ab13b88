"""Times an `arrays` step that moves, triangulates 40 targets from 2 views, and submits them.

python benchmarks/vector_step.py

The peer is NumPy's `eigvalsh` and `solve` on the same 3x3 systems, and nothing else of a step.
"""

import time
import tracemalloc
from collections.abc import Callable

import gymnasium as gym
import numpy as np

from scout_env import TOOLS
from scout_env.task.camera import project
from scout_env.task.triangulation import pixel_rays

ROUNDS = 25
TARGETS = 40


def prepare(
    count: int, mode: str | None = None
) -> tuple[Callable[[], object], Callable[[], object]]:
    """A step of `count` envs that hold two frames each, and the peer's work for that step."""
    envs = gym.make_vec(
        "scout_env:SpatialScout-v0",
        count,
        mode,
        scenes="rooms_005",
        action_mode="arrays",
        image_size=64,
        max_turns=10_000,
    )
    envs.reset(seed=0)
    action = {key: np.zeros_like(value) for key, value in envs.action_space.sample().items()}
    action["tools"][:] = np.isin(TOOLS, ["move_camera", "capture_image"])
    action["move"][:, 1] = 0.4
    obs, *_ = envs.step(action)

    points = np.random.default_rng(0).uniform(
        [2, -0.5, -0.5], [3, 0.5, 0.5], (count, TARGETS, 1, 3)
    )
    poses = np.array([np.eye(4), obs["frame_pose"][0]])
    pixels, _ = project(poses, obs["intrinsics"][0], points)
    action["tools"][:] = np.isin(
        TOOLS, ["move_camera", "triangulate_observations", "submit_positions"]
    )
    action["move"][:, 1], action["submit"][:] = 0.001, 2
    action["mark_frames"][:], action["mark_pixels"][:, :, :2] = [0, 1, -1, -1], pixels
    obs, *_ = envs.step(action)
    np.testing.assert_allclose(obs["submitted"], points[:, :, 0], atol=1e-3)

    origins, directions = pixel_rays(poses, obs["intrinsics"][0], pixels)
    across = np.eye(3) - directions[..., None] * directions[..., None, :]
    normal, right_side = across.sum(axis=2), (across @ origins[..., None]).sum(axis=2)
    return (
        lambda: envs.step(action),
        lambda: (np.linalg.eigvalsh(normal), np.linalg.solve(normal, right_side)),
    )


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_bytes(count: int) -> int:
    """Of making the envs and stepping them, less what the peer's own arrays take."""
    tracemalloc.start()
    step = prepare(count)[0]
    tracemalloc.reset_peak()
    step()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    cases = {f"vector env, {count} envs": (count, *prepare(count)) for count in (100, 1000, 1024)}
    cases["SyncVectorEnv, 32 envs"] = (32, *prepare(32, "sync"))
    rounds = [
        [[seconds(work) / case[0] for work in case[1:]] for case in cases.values()]
        for _ in range(ROUNDS)
    ]
    print(f"microseconds an env, median of {ROUNDS}     step    peer   ratio")
    for name, (step_us, peer_us) in zip(cases, 1e6 * np.median(rounds, axis=0), strict=True):
        print(f"{name:34} {step_us:8.1f} {peer_us:7.1f} {step_us / peer_us:7.2f}")
    for count in (100, 1000):
        print(f"peak memory, {count} envs: {peak_bytes(count) / count / 1000:.0f} kB an env")


if __name__ == "__main__":
    main()
