"""Envs over small scenes of boxes, which differ by name in their targets and their start."""

import zlib
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from support.toys import START, to_world, toy_scene

from scout_env import wrappers
from scout_env.scenes.pool import ScenePool

SMALL = {"image_size": 36, "render_size": 36, "max_turns": 5, "threads": 1}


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

    def make(scene=None, explore=False, **arguments):
        monkeypatch.setattr(ScenePool, "load", (lambda *_: scene) if scene else _scene_of_boxes)
        factory = gym.make_vec if "num_envs" in arguments else gym.make
        if explore:
            made.append(factory("SpatialScoutExplore-v0", **SMALL | arguments))
        else:
            made.append(factory("SpatialScout-v0", **SMALL | {"action_mode": "arrays"} | arguments))
        return made[-1]

    yield make
    for env in made:
        env.close()


@pytest.fixture(params=["boxes", "explore"])
def make_trainable(request, make):
    """Makes each kind of env that has only `Box`es to observe, and one array for an action."""

    def make_trainable(**arguments):
        if request.param == "explore":
            return make(explore=True, **arguments)
        module = wrappers.vector if "num_envs" in arguments else wrappers
        env = module.TrainingReward(make(**arguments), measure="distance", dense=True)
        return module.FlatObservations(module.FlatActions(env), boxes=True)

    return make_trainable
