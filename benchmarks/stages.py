"""Where a frame's time goes on the CPU, and how it grows with ten times the triangles.

Stages are fused, and cannot be timed apart. So each rung of a ladder adds one stage to the last,
and a stage's time is the difference. All rungs alternate on one thread, and the quickest counts.
"""

import time
from dataclasses import replace
from functools import cache, partial

import numba
import numpy as np

from scout_env.render.raster import RasterRenderer
from scout_env.render.raster.frame import rasterised_band
from scout_env.render.raster.layout import band_rows
from scout_env.scenes.lights import Lights
from scout_env.scenes.mesh import TEXTURE_SLOTS, Mesh

ROUNDS = 7
STAGES = "visibility", "attributes", "colour and output", "textures", "lights", "scaling"


def print_stages(suites, render_sizes):
    """`suites` has each one's scenes, and poses (steps, scenes, 4, 4)."""
    columns = "suite", "px", "a frame", *STAGES, "triangles", "with ten times as many"
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for suite, (scenes, poses) in suites.items():
        triangles = np.mean([sum(len(m.triangles) for m in s.meshes) for s in scenes])
        for sizes in render_sizes.items():
            *ladder, finer = quickest(rungs(scenes, *sizes), poses)
            shares = " | ".join(f"{part / ladder[-1]:.0%}" for part in np.diff([0, *ladder]))
            print(
                f"| {suite} | {sizes[0]} | {1000 * ladder[-1]:.2f} ms | {shares} "
                f"| {triangles:,.0f} | {finer / ladder[-1]:.2f} times as long |"
            )


def rungs(scenes, image_size, render_size):
    def renderer(scenes, size=render_size):
        loaded = RasterRenderer(size, render_size, threads=1)
        for slot, scene in enumerate(scenes):
            loaded.load(slot, scene)
        return loaded

    unlit = [replace(scene, lights=Lights()) for scene in scenes]
    plain = [with_meshes(scene, without_textures) for scene in unlit]
    finer = [with_meshes(scene, with_ten_times_the_triangles) for scene in scenes]
    return [
        partial(only_rasterise, renderer(plain), False),
        partial(only_rasterise, renderer(plain), True),
        renderer(plain).draw,
        renderer(unlit).draw,
        renderer(scenes).draw,
        renderer(scenes, image_size).draw,
        renderer(finer, image_size).draw,
    ]


def quickest(draws, poses):
    """Seconds a frame, for each way to draw."""
    slots, seconds = np.arange(poses.shape[1]), np.empty((ROUNDS, len(poses), len(draws)))
    for round_, step, rung in np.ndindex(seconds.shape):
        began = time.perf_counter()
        draws[rung](slots, poses[step])
        seconds[round_, step, rung] = time.perf_counter() - began
    return seconds.min(axis=0).mean(axis=0) / len(slots)


def only_rasterise(renderer, attributes, slots, poses):
    views = renderer._views(slots, poses, renderer._optics[renderer.render_size][0])
    _rasterise(views, renderer._workspace(), attributes)


@numba.njit(_nrt=False)
def _rasterise(views, workspace, attributes):
    size = views.lens.size
    for view in range(len(views.scenes)):
        for top in range(0, size, band_rows(size)):
            rasterised_band(views, view, workspace, top, size, attributes)


def with_meshes(scene, change):
    objects = tuple(replace(obj, meshes=tuple(map(change, obj.meshes))) for obj in scene.objects)
    return replace(scene, stage=tuple(map(change, scene.stage)), objects=objects)


@cache
def without_textures(mesh):
    return replace(mesh, material=replace(mesh.material, **dict.fromkeys(TEXTURE_SLOTS)))


@cache
def with_ten_times_the_triangles(mesh):
    """The same surface. Each triangle is cut into three rows of nine in all, and one is halved."""
    points = [(a, b, 3 - a - b) for a in range(4) for b in range(4 - a)] + [(2, 0.5, 0.5)]
    parts = [(0, 4, 1), (1, 5, 2), (2, 6, 3), (4, 7, 5), (5, 8, 6), (4, 5, 1), (5, 6, 2), (7, 8, 5)]
    parts += [(7, 9, 10), (10, 9, 8)]
    weights = np.array(points, np.float32) / 3
    vertices, normals, uvs = (
        np.concatenate(weights @ array[mesh.triangles])
        for array in (mesh.vertices, mesh.normals, mesh.uvs)
    )
    triangles = np.add.outer(np.arange(0, len(vertices), len(points)), parts).reshape(-1, 3)
    return Mesh(vertices, normals, uvs, triangles.astype(np.int32), mesh.material)
