"""Alternates our env with the reference stack, on the same scenes, poses and cores.

python benchmarks/speed.py --data-dir DIR

It needs Linux, the maniskill extra and a Vulkan driver. With no data, it plays only `rooms`.

The reference stack is what the benchmark's harness draws with: ManiSkill with the `minimal` shader,
scaled by Pillow. On a CPU it runs on lavapipe. On CUDA it is our ManiSkill renderer, which makes
SAPIEN's batched call.

- Each side has its own process. Both draw from the same random poses within 1 m of the start, and
  the PSNR compares their last frames of each round.
- A 384 px frame is drawn at 512 px and scaled. A 128 px frame is drawn at 128 px.
- Our side is a whole step that jumps, rotates, captures and builds the observation. The reference
  only sets the pose, draws and scales, with no physics.
- With many envs, the reference plays both in one process and with a process for each core, and the
  quicker of the two counts.
- The first frame is timed from a new process's start, at 384 px, as the median of three. The caches
  are Numba's and Mesa's. On `rooms`, the reference's time includes writing our meshes as GLB.
- Memory is the host's peak after one round, against the reference in one process.
"""

import argparse
import os
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from contenders import BatchedReference, Flight, Match, Ours, Reference, Team

RENDER_SIZES = {384: 512, 128: 128}
FRAMES_A_ROUND = {384: 80, 128: 96}
STEPS_ON_A_GPU = 20
STARTS = 3
CORES = len(os.sched_getaffinity(0))
MOST_SCENES = 16


def main():
    # Imported here, since each contender's process imports this file too.
    from stages import print_stages

    from scout_env import scene_names
    from scout_env.scenes.sources import find_scene

    options = parse_arguments()
    suites = {"rooms": scene_names("rooms")[:: 80 // MOST_SCENES]}
    if options.data_dir:
        suites["replicacad"] = scene_names("replicacad")
    scenes = {
        suite: [find_scene(name, options.data_dir).load() for name in names]
        for suite, names in suites.items()
    }
    print(f"{CORES} cores, on {options.device}. Ours / the reference's.\n")
    columns = "suite", "px", "envs", "frames a second", "ratio", "peak MB", "least PSNR"
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for suite, size, count in product(suites, options.sizes, options.envs):
        where = options.data_dir, options.device
        match = Match(suites[suite], *where, count, size, RENDER_SIZES[size])
        figures = play(match, scenes[suite], options.rounds)
        print(f"| {suite} | {size} | {count} | {' | '.join(figures)} |", flush=True)
    if options.device == "cpu":
        print("\n| suite | first frame, s, with nothing cached | with the caches |\n|---|---|---|")
        for suite, names in suites.items():
            match = Match(names, options.data_dir, "cpu", 1, 384, RENDER_SIZES[384])
            print(f"| {suite} | {' | '.join(first_frames(match, scenes[suite]))} |", flush=True)
    flights = {suite: (each, flight(each, len(each), 6).poses) for suite, each in scenes.items()}
    print_stages(flights, {size: RENDER_SIZES[size] for size in options.sizes})


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data-dir", type=Path, help="holds the ReplicaCAD data")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--envs", type=int, nargs="*", default=[1, 16, 256])
    parser.add_argument("--sizes", type=int, nargs="*", default=[384, 128], choices=RENDER_SIZES)
    parser.add_argument("--rounds", type=int, default=6)
    return parser.parse_args()


def play(match, scenes, rounds):
    """The reference plays in one process and in one a core, and its quicker round counts."""
    peer, peers_scenes = Reference, list(map(without_official_meshes, scenes))
    steps = max(FRAMES_A_ROUND[match.image_size] // match.env_count, 1)
    process_counts = sorted({1, min(CORES, match.env_count)})
    if match.device != "cpu":
        peer, peers_scenes, steps, process_counts = BatchedReference, scenes, STEPS_ON_A_GPU, [1]
    our_side = partial(Ours, scene_workers=0)  # So that the memory is all in one process.
    # So that compiling adds to no peak of memory.
    Team(our_side, replace(match, env_count=1)).close()
    with ExitStack() as stack:
        teams = [stack.enter_context(closing(Team(our_side, match)))]
        for count in process_counts:
            teams.append(stack.enter_context(closing(Team(peer, match, peers_scenes, count))))
        flights = [flight(scenes, match.env_count, steps, seed) for seed in range(rounds)]
        results = [[team.play(each) for team in teams] for each in flights]

    rates = steps * match.env_count / np.array([[r.seconds for r in row] for row in results])
    ours, theirs = rates[:, 0], rates[:, 1:].max(axis=1)
    low, ratio, high = np.percentile(ours / theirs, [0, 50, 100])
    least_db = min(min(map(psnr_db, a.last_frames, b.last_frames)) for a, b, *_ in results)
    return [
        f"{np.median(ours):,.0f} / {np.median(theirs):,.0f}",
        f"**{ratio:.1f}** ({low:.1f} to {high:.1f})",
        f"{results[0][0].peak_mb:,.0f} / {results[0][1].peak_mb:,.0f}",
        f"{least_db:.1f} dB",
    ]


def first_frames(match, scenes):
    """From a new process's start. The caches are Numba's, and Mesa's of compiled shaders."""
    sides = (Ours, match), (Reference, match, list(map(without_official_meshes, scenes)))
    seconds = np.empty((STARTS, 2, len(sides)))
    for each in seconds:
        with TemporaryDirectory() as folder:
            caches = dict.fromkeys(["NUMBA_CACHE_DIR", "MESA_SHADER_CACHE_DIR"], folder)
            with patch.dict(os.environ, caches):
                for cached, side in np.ndindex(each.shape):
                    with closing(Team(*sides[side])) as team:
                        each[cached, side] = team.first_frame_s
    return [f"{ours:.1f} / {theirs:.1f}" for ours, theirs in np.median(seconds, axis=0)]


def flight(scenes, env_count, steps, seed=0):
    """Random views within 1 m of the start. A lone env is in another scene for each seed."""
    from scout_env.task.camera import camera_pose, transform

    rng = np.random.default_rng(seed)
    scene_numbers = (np.arange(env_count) + seed * (env_count == 1)) % len(scenes)
    starts = [scenes[n].start for n in scene_numbers]
    positions = rng.uniform([-0.7, -0.7, -0.1], [0.7, 0.7, 0.1], (steps, env_count, 3))
    turns_deg = rng.uniform([-180, 0], [180, 0], (steps, env_count, 2))
    poses = camera_pose(
        transform(np.array([start.task_to_world for start in starts]), positions),
        np.array([start.yaw_deg for start in starts]) + turns_deg[..., 0].cumsum(axis=0),
        np.array([start.pitch_deg for start in starts]),
    )
    return Flight(scene_numbers, positions, turns_deg, poses)


def without_official_meshes(scene):
    """The reference reads those from their files, and should not pay for our copy."""
    if not scene.config_file:
        return scene
    return replace(scene, stage=(), objects=tuple(replace(o, meshes=()) for o in scene.objects))


def psnr_db(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a.astype(float) - b) ** 2), 1e-9))


if __name__ == "__main__":
    main()
