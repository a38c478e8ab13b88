"""Envs over small scenes of boxes, which differ by name in their targets and their start."""

import zlib
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from support.toys import START, to_world, toy_scene

from scout_env.scenes.pool import ScenePool

SMALL = {"action_mode": "arrays", "image_size": 36, "render_size": 36, "max_turns": 5, "threads": 1}


def _scene_of_boxes(_pool, name):
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    start = replace(START, yaw_deg=rng.uniform(0, 360))
    centres = {
        f"{rng.choice(['mug', 'book'])}-{index}": to_world(rng.normal([2, 0, 0], 0.6), start)
        for index in range(rng.integers(3, 8))
    }
    return replace(toy_scene(centres, start, size=rng.uniform(0.5, 0.9)), name=name)


@pytest.fixture
def make(monkeypatch):
    """Makes a single env, or with `num_envs` a vector env, in `scene` if one is given."""
    made = []

    def make(scene=None, **arguments):
        monkeypatch.setattr(ScenePool, "load", (lambda *_: scene) if scene else _scene_of_boxes)
        factory = gym.make_vec if "num_envs" in arguments else gym.make
        made.append(factory("scout_env:SpatialScout-v0", **SMALL | arguments))
        return made[-1]

    yield make
    for env in made:
        env.close()
