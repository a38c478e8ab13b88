"""What real furniture costs, as ratios to plain homes in the same run, in CPU time on one thread.

python benchmarks/furniture.py LIBRARY

Making a home is its layout, its scene and its packing for the rasteriser, after every model has
been used once. Frames are drawn at 512 px and scaled to 384, in eight directions from each start.
The last lines time folders of 30 and of 300 made-up meshes, each in a process of its own.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import process_time

import numpy as np
import trimesh

from scout_env.render.raster import RasterRenderer
from scout_env.scenes.homes.library.cache import open_library
from scout_env.scenes.sources import find_scene
from scout_env.task.camera import camera_pose

ROUNDS, HOMES_MADE, HOMES_DRAWN = 5, 100, 16


def make(renderer, library, seeds):
    began = process_time()
    for seed in seeds:
        renderer.prepare(find_scene(f"train_{seed}", furniture=library).load())
    return (process_time() - began) / len(seeds)


def draw(renderer, library, seeds):
    seconds = 0.0
    for seed in seeds:
        home = find_scene(f"train_{seed}", furniture=library).load()
        renderer.load(0, home)
        poses = np.array([camera_pose(home.start.position, yaw, -12) for yaw in range(0, 360, 45)])
        began = process_time()
        renderer.draw(np.zeros(len(poses), int), poses)
        seconds += (process_time() - began) / len(poses)
    return seconds / len(seeds)


def compare(library):
    renderer = RasterRenderer(384, 512, threads=1)
    for each in (None, library):
        make(renderer, each, range(10_000, 10_600))
        draw(renderer, each, [0])
    for name, measure, count in (("a home", make, HOMES_MADE), ("a frame", draw, HOMES_DRAWN)):
        seeds = [range(start * count, (start + 1) * count) for start in range(ROUNDS)]
        times = [[measure(renderer, each, some) for each in (None, library)] for some in seeds]
        ratios = [furnished / plain for plain, furnished in times]
        plain_ms, furnished_ms = 1000 * np.median(times, axis=0)
        print(
            f"{name}: {plain_ms:.1f} ms plain, {furnished_ms:.1f} ms furnished, "
            f"ratio {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        )


def use_made_up_library(count):
    """Prints the seconds to prepare it, the seconds for 200 homes, and the peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        rows = ["mesh,category,height_m"]
        for number in range(count):
            trimesh.creation.icosphere(4).export(Path(folder, f"{number}.glb"))
            rows.append(f"{number}.glb,{('vase', 'mug', 'bowl')[number % 3]},0.12")
        Path(folder, "furniture.csv").write_text("\n".join(rows))
        began = process_time()
        library = open_library(folder)
        prepared = process_time() - began
        homes = 200 * make(RasterRenderer(64, 64, threads=1), library, range(200))
    print(prepared, homes, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)


if __name__ == "__main__":
    if sys.argv[1].isdigit():
        use_made_up_library(int(sys.argv[1]))
    else:
        compare(open_library(sys.argv[1]))
        runs = (subprocess.check_output([sys.executable, __file__, n]) for n in ("30", "300"))
        few, many = (np.array(run.split(), float) for run in runs)
        for name, ratio in zip(("preparing", "200 homes", "memory"), many / few, strict=True):
            print(f"ten times the models, {name}: ratio {ratio:.1f}")
