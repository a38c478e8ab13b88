"""Times `scout scenes import`. The peer is trimesh's load of the same scan.

python benchmarks/importing.py
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import trimesh

from scout_env.report.scene_picture import scene_picture
from scout_env.scenes.user.importing.importer import import_scene
from scout_env.scenes.user.importing.pieces import Choices

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import room_files
from support.gltf_builder import Gltf


def save_scan(path, triangle_count):
    """A room with 40 boxes in it, each face a fine grid with a colour at each vertex."""
    rng, side = np.random.default_rng(0), round(np.sqrt(triangle_count / 2 / 6 / 80))
    boxes = [((0, 0, 1.3), (-8, 6, 2.6), round(side * np.sqrt(40)))]
    boxes += [((x, y, 0.3), (0.4, 0.4, 0.6), side) for x, y in rng.uniform(-2.5, 2.5, (40, 2))]
    positions, faces, labels = [], [], []
    for label, (centre, size, cells) in enumerate(boxes):
        grid = np.indices((cells + 1, cells + 1)).reshape(2, -1).T / cells - 0.5
        corners = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
        halves = (corners + np.array([0, cells + 1, 1, 1, cells + 1, cells + 2])).reshape(-1, 3)
        for axis, sign in np.ndindex(3, 2):
            flat = np.column_stack([np.full(len(grid), sign - 0.5), grid])
            faces.append(sum(map(len, positions)) + halves[:, :: 2 * sign - 1])
            positions.append(np.roll(flat, axis, axis=1) * size + centre)
            labels.append(np.full(len(halves), label, "i4"))
    positions = np.concatenate(positions)
    vertex = room_files.vertex_columns(positions, 128 + 100 * np.sin(5 * positions))
    face = {"object_id": np.concatenate(labels)}
    return room_files.save_ply(path, vertex, np.concatenate(faces), face)


def save_copies(path, count, instanced):
    """A stool, and so many more as nodes or as GPU instances."""
    gltf = Gltf([[0, 0, 0], [1, 0, 1], [0, 2, 0]])
    gltf.node["name"] = "Stool"
    places = np.random.default_rng(0).uniform(0, (5, 0.5, 5), (count, 3))
    if instanced:
        extension = {"attributes": {"TRANSLATION": gltf.accessor(places)}}
        node = {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": extension}}
    else:
        children = [gltf.add("nodes", {"mesh": 0, "translation": at}) for at in places.tolist()]
        node = {"children": children}
    gltf.json["scenes"][0]["nodes"].append(gltf.add("nodes", node | {"name": "Walls"}))
    return gltf.save_glb(path)


def to_first_frame(source):
    """Seconds: for the import with its preview, and for a new env's first frame."""
    began = time.perf_counter()
    scene_picture(import_scene(source, out := source.with_suffix(".json"), Choices()).scene)
    imported = time.perf_counter()
    with gym.make("scout_env:SpatialScout-v0", scenes=out) as env:
        env.reset(seed=0)
    return imported - began, time.perf_counter() - imported


def in_a_new_process(work, small, source):
    def measure():
        work(small)  # Imports and compiled code are loaded by then, on both sides.
        seconds = work(source)
        results.put((seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6))

    results = (context := multiprocessing.get_context("fork")).Queue()
    context.Process(target=measure).start()
    return results.get()


def trimesh_load(source):
    began = time.perf_counter()
    trimesh.load(source)
    return time.perf_counter() - began


with tempfile.TemporaryDirectory() as name, multiprocessing.get_context("fork").Pool(1) as pool:
    folder = Path(name)
    scans = [pool.apply(save_scan, (folder / f"{n}.ply", n)) for n in (20_000, 200_000, 2_000_000)]
    peer_s, _ = in_a_new_process(trimesh_load, scans[0], scans[2])
    (import_s, frame_s), peak_gb = in_a_new_process(to_first_frame, scans[0], scans[2])
    print(
        f"2 million triangles: import {import_s:.2f} s, first frame {frame_s:.2f} s, trimesh "
        f"{peer_s:.2f} s: {(import_s + frame_s) / peer_s:.2f} times. Peak {peak_gb:.2f} GB"
    )
    tenth_s = sum(in_a_new_process(to_first_frame, scans[0], scans[1])[0])
    print(f"Ten times the triangles: {(import_s + frame_s) / tenth_s:.1f} times")
    to_first_frame(scans[0])
    for what, instanced in ("nodes", False), ("instances", True):
        few, many = (save_copies(folder / f"{n}.glb", n, instanced) for n in (2_000, 20_000))
        few_s, many_s = (sum(to_first_frame(each)) for each in (few, many))
        print(f"Ten times the {what}: {many_s / few_s:.1f} times")
