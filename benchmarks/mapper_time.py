"""Times the mapper's episodes. The peer is a capture in the same homes, at the defaults.

python benchmarks/mapper_time.py
"""

import time

import gymnasium as gym
import numpy as np

from scout_env import scene_names
from scout_env.agents.mapper import Mapper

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
