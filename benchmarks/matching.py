"""Measures `match_pixel` against true depth, for docs/tools.md.

python benchmarks/matching.py [--scenes validation] [--limit 20]

It marks random pixels of objects in each home's first frame. The camera then swings about the
frame's middle, and the true match is where the pixel's true depth projects in the new frame.
"""

import argparse
from collections import defaultdict

import gymnasium as gym
import numpy as np

import scout_env
from scout_env.extra_tools import match_pixel
from scout_env.task.camera import camera_pose, invert, project, transform

SWINGS_DEG, BINS_DEG, MARKS = (3, 7, -14, 28, -50), (0, 5, 10, 20, 40, 90), 6


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def trials(env, scene, rng):
    """Yields each mark's baseline angle, whether the other frame shows it, and any error."""
    env.reset(options={"scene": scene})
    intrinsics, size = env.rules.intrinsics, env.rules.pixel_grid
    ids, depths = env.privileged.labels("frame_0000.png")
    to_level = camera_pose(np.zeros(3), 0, env.episodes.pitch_deg[0])
    on_objects = np.argwhere(ids >= 0)
    pivot, yaw_deg = to_level[:3, 0] * np.median(depths[ids >= 0]), 0
    for swing_deg in SWINGS_DEG:
        place = pivot - transform(camera_pose(np.zeros(3), swing_deg, 0), pivot)
        x, y, z = transform(invert(to_level), place)
        turn = call("rotate_camera", yaw_deg=swing_deg - yaw_deg, pitch_deg=0)
        obs, *_, info = env.step(
            [call("set_camera_position", x=x, y=y, z=z), turn, call("capture_image")]
        )
        other, yaw_deg = info["results"][-1]["frame"], swing_deg
        other_depths = env.privileged.labels(other)[1]
        for row, column in rng.choice(on_objects, MARKS):
            pixel = (np.array([column, row]) + 0.5) * size / len(ids)
            point = depths[row, column] * np.array([1, *(size / 2 - pixel) / intrinsics[0, 0]])
            truth, depth = project(obs["frame_pose"], intrinsics, point)
            u, v = np.floor(truth * len(ids) / size).astype(int)
            is_inside = min(u, v) >= 0 and max(u, v) < len(ids)
            is_shown = is_inside and abs(other_depths[v, u] - depth) < 0.03
            rays = [each / np.linalg.norm(each) for each in (point, point - (x, y, z))]
            asked = {"frame": "frame_0000.png", "pixel_xy": pixel, "other_frame": other}
            found = env.step(call("match_pixel", **asked))[4]["results"][0]["output"]
            error = None if isinstance(found, str) else np.linalg.norm(found["pixel_xy"] - truth)
            yield np.degrees(np.arccos(rays[0] @ rays[1])), is_shown, error


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", default="validation")
    parser.add_argument("--limit", type=int, default=20)
    options = parser.parse_args()
    env = gym.make("SpatialScout-v0", extra_tools=[match_pixel]).unwrapped
    rng, errors = np.random.default_rng(0), defaultdict(list)
    for number in range(options.limit):
        is_train = options.scenes == "train"
        scene = f"train_{number}" if is_train else scout_env.scene_names(options.scenes)[number]
        for angle_deg, is_shown, error in trials(env, scene, rng):
            errors[np.digitize(angle_deg, BINS_DEG[:-1]) if is_shown else 0].append(error)
    for key, tried in sorted(errors.items()):
        found = np.array([error for error in tried if error is not None])
        name = f"{BINS_DEG[key - 1]} to {BINS_DEG[key]} degrees" if key else "not in the frame"
        line = f"{name}: {len(tried)} marks, {len(found) / len(tried):.0%} matched"
        if key and len(found):
            line += f", median {np.median(found):.1f} px, {np.mean(found > 3):.0%} over 3 px"
        print(line)
