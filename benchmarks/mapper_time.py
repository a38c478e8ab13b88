"""Times the mapper's episodes against a capture in the same homes, and its detector at each size.

python benchmarks/mapper_time.py
"""

import time
from functools import partial
from timeit import repeat

import gymnasium as gym
import numpy as np

from scout_env import scene_names
from scout_env.agents.mapper import Mapper, load_detector

HOMES, CAPTURES = scene_names("validation")[:6], 99


def episode_s(env, home):
    (obs, info), mapper = env.reset(options={"scene": home}), Mapper()
    began = time.perf_counter()
    mapper.reset(obs, info)
    while "metrics" not in info:
        obs, _, _, _, info = env.step(mapper.act(obs, info))
    return time.perf_counter() - began


def capture_s(env, home):
    """A step that turns the camera and takes a frame."""
    env.reset(options={"scene": home})
    turn = {"name": "rotate_camera", "arguments": {"yaw_deg": 37, "pitch_deg": 0}}
    began = time.perf_counter()
    for _ in range(CAPTURES):
        env.step([turn, {"name": "capture_image"}])
    return (time.perf_counter() - began) / CAPTURES


for camera in "free", "solid":
    with gym.make("SpatialScout-v0", camera=camera) as env:
        # The first home warms the caches.
        _, *times = ([episode_s(env, home), capture_s(env, home)] for home in HOMES)
    (episode, capture), ratios = np.mean(times, axis=0), np.divide(*np.transpose(times))
    print(
        f"{camera}: an episode {episode:.1f} s, a capture {1000 * capture:.2f} ms, "
        f"ratio {episode / capture:,.0f} (at most {ratios.max():,.0f})"
    )


def frame_s(size_px):
    """The detector's time for the first frames of the homes."""
    detector, seconds = load_detector(), 0
    with gym.make("SpatialScout-v0", image_size=size_px) as env:
        for home in HOMES:
            obs, info = env.reset(options={"scene": home})
            words = sorted({each["category"] for each in info["inventory"]})
            seconds += min(repeat(partial(detector, obs["rgb"], words), number=1, repeat=5))
    return seconds / len(HOMES)


full = frame_s(384)
for size_px in 256, 128:
    print(
        f"a frame of {size_px} px: {frame_s(size_px) / full:.2f} of {1000 * full:.0f} ms at 384 px"
    )
