"""Generated THOR scenes of the likely real size: speed against ManiSkill, memory, and the check.

python benchmarks/thor_stage.py [--checkout OTHER [--data-dir DIR]]

Each scene has 300,000 triangles and sixty KTX2 textures of 1,024 px, and is played at the defaults,
one env at a time.

It needs Linux, the maniskill and dev extras, and a Vulkan driver. With `--checkout`, it also
alternates with that copy of scout-env on scenes that have no mip levels.
"""

import argparse
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from contenders import Match, Ours, OursElsewhere, Reference, Team, memory_mb
from speed import CORES, RENDER_SIZES, flight, psnr_db, without_official_meshes

PARTS = ("speed", "memory", "check", "checkout")
STEPS_WITH_MANISKILL = 12


def main():
    # Imported here, since each contender's process imports this file too.
    import thor_data

    options = parse_arguments()
    data = thor_data.generated(options.cache)
    print(f"{CORES} cores, with a load of {os.getloadavg()[0]:.1f} beforehand.")
    if "speed" in options.parts:
        against_maniskill(thor_data.CENTRED, data, options.rounds)
    if "memory" in options.parts:
        in_new_process(watch_memory, thor_data.SCENES, data)
    if "check" in options.parts:
        in_new_process(time_check, thor_data.SCENES, data)
    if "checkout" in options.parts and options.checkout:
        against_checkout(options.checkout, options.data_dir, 10 * options.rounds)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "scout-env/benchmarks")
    parser.add_argument("--cache", type=Path, default=cache, help="for the generated scenes")
    parser.add_argument("--checkout", type=Path, help="of another version of scout-env")
    parser.add_argument("--data-dir", type=Path, help="holds the ReplicaCAD data, for --checkout")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    return parser.parse_args()


def against_maniskill(names, data, rounds):
    """Each round starts both sides anew. Each then flies through the scenes in turn."""
    from scout_env.scenes.official import load_official

    scenes = [without_official_meshes(load_official(name, data)) for name in names]
    match = Match(names, data, "cpu", 1, 384, RENDER_SIZES[384])
    Team(Ours, match).close()  # So that both find their files and compiled code cached.
    Team(Reference, match, scenes).close()
    starts, results = [], []
    for number in range(rounds):
        with closing(Team(Ours, match)) as ours, closing(Team(Reference, match, scenes)) as theirs:
            starts.append((ours.first_frame_s, theirs.first_frame_s))
            for scene in range(len(scenes)):
                views = flight(scenes, 1, STEPS_WITH_MANISKILL, seed=number * len(scenes) + scene)
                results.append((ours.play(views), theirs.play(views)))

    print("\n| | scout-env | ManiSkill | ratio |\n|---|---|---|---|")
    print_row("first frame of a new process, s", starts)
    later = [pair for n, pair in enumerate(results) if n % len(scenes)]
    print_row("first frame of another scene, s", figures(later, "entering_s"))
    print_row("a frame, ms", figures(results, "seconds") * 1000 / STEPS_WITH_MANISKILL)
    print_row("a frame's CPU time, ms", figures(results, "cpu_s") * 1000 / STEPS_WITH_MANISKILL)
    print_row("peak MB with one scene", figures(results[:: len(scenes)], "peak_mb"))
    agreement = [psnr_db(a.last_frames[0], b.last_frames[0]) for a, b in results]
    print(f"\nPSNR: least {min(agreement):.1f} dB, mean {np.mean(agreement):.1f} dB", flush=True)


def against_checkout(checkout, data_dir, rounds):
    from scout_env import scene_names
    from scout_env.scenes.sources import find_scene

    print(f"\n| ms a frame | this | {checkout} | ratio |\n|---|---|---|---|")
    for suite in ("rooms", "replicacad") if data_dir else ("rooms",):
        names = scene_names(suite)[:6]
        scenes = [find_scene(name, data_dir).load() for name in names]
        for size, env_count, steps in ((384, 1, 40), (128, 16, 25)):
            match = Match(names, data_dir, "cpu", env_count, size, RENDER_SIZES[size])
            other = partial(OursElsewhere, checkout.absolute())
            with closing(Team(Ours, match)) as ours, closing(Team(other, match)) as theirs:
                results = []
                for seed in range(rounds):
                    views, turn = flight(scenes, env_count, steps, seed), (-1) ** seed
                    results.append([team.play(views) for team in (ours, theirs)[::turn]][::turn])
            label, to_ms = f"{suite}, {env_count} at {size} px", 1000 / (steps * env_count)
            print_row(label, figures(results, "seconds") * to_ms)
            print_row("  its CPU time", figures(results, "cpu_s") * to_ms)


def watch_memory(names, data):
    import gymnasium as gym

    resident_mb = []
    with gym.make("scout_env:SpatialScout-v0", scenes=names, data_dir=data) as env:
        for name in names:
            env.reset(options={"scene": name})
            env.step([{"name": "capture_image"}])
            resident_mb.append(memory_mb("VmRSS"))
    print("\n| scenes played | most resident MB |\n|---|---|")
    for first, last in ((1, 1), (2, 10), (11, 30), (31, 50), (51, len(names))):
        print(f"| {first} to {last} | {max(resident_mb[first - 1 : last]):,.0f} |")
    print(f"| peak, while loading | {memory_mb('VmHWM'):,.0f} |", flush=True)


def time_check(names, data):
    """Its peer is to load the same scenes whole, with no texture decoded."""
    from scout_env.runner.preflight import require_official_truth
    from scout_env.scenes.official import load_official

    began = time.process_time()
    require_official_truth(names, data)
    checked, peak_mb = time.process_time(), memory_mb("VmHWM")
    for name in names:
        load_official(name, data)
    print(
        f"\nThe check before a run of {len(names)} scenes: {checked - began:.1f} s of CPU time, "
        f"and {peak_mb:,.0f} MB. Reading them whole: {time.process_time() - checked:.1f} s.",
        flush=True,
    )


def in_new_process(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(work, *arguments).result()


def figures(results, field):
    return np.array([[getattr(result, field) for result in pair] for pair in results])


def print_row(label, pairs):
    """Medians, and the range of the other side's figure over ours."""
    ours, theirs = np.transpose(pairs)
    low, ratio, high = np.percentile(theirs / ours, [0, 50, 100])
    medians = " | ".join(f"{np.median(side):.4g}" for side in (ours, theirs))
    print(f"| {label} | {medians} | **{ratio:.2f}** ({low:.2f} to {high:.2f}) |", flush=True)


if __name__ == "__main__":
    main()
