"""Each built-in agent draws from the seed in its first `info`."""

import gymnasium as gym
import pytest
from support.toys import toy_scene

import scout_env
from scout_env.agents.builtin import AGENTS
from scout_env.agents.ceiling import CeilingAgent
from scout_env.agents.random_agent import RandomAgent
from scout_env.agents.teacher import TeacherAgent

SMALL = {"scenes": "validation_003", "target_count": 8, "image_size": 96, "max_images": 20}


def turns_of(agent, env, **seed):
    obs, info = env.reset(seed=0)
    if hasattr(agent, "use_privileged"):
        agent.use_privileged(env.unwrapped.privileged)
    agent.reset(obs, info | seed)
    turns = []
    while "metrics" not in info:
        turns.append(agent.act(obs, info))
        obs, _, _, _, info = env.step(turns[-1])
    return turns


# `learned` draws nothing, and `open-mapper` has the planner of `mapper`.
@pytest.mark.parametrize("name", sorted(AGENTS.keys() - {"learned", "open-mapper"}))
def test_the_seed_decides_the_episode_and_is_0_if_absent(name):
    with gym.make("SpatialScout-v0", action_mode=AGENTS[name].action_mode, **SMALL) as env:
        unseeded = turns_of(AGENTS[name](), env)
        assert turns_of(AGENTS[name](), env, seed=0) == unseeded
        assert turns_of(AGENTS[name](), env, seed=1) != unseeded


def test_the_teachers_slips_follow_the_seed():
    def first_draw(seed):
        teacher = TeacherAgent(slips=0.5)
        teacher.use_privileged(env.unwrapped.privileged)
        obs, info = env.reset(seed=0)
        teacher.reset(obs, info | {"seed": seed})
        return teacher._slips._rng.random()

    with gym.make("SpatialScout-v0", **SMALL) as env:
        assert first_draw(0) == first_draw(0) != first_draw(1)


def test_the_shuffle_of_ids_follows_the_seed():
    def ids_by_target(seed):
        *_, (submit, _) = turns_of(CeilingAgent(0, "surface", shuffle_ids=True), env, seed=seed)
        predictions = sorted(submit["arguments"]["predictions"], key=lambda each: each["xyz_m"][1])
        return tuple(each["id"] for each in predictions)

    scene = toy_scene({"mug-0": (2.5, 0.2, 0.9), "mug-1": (3.0, 1.4, 0.6)})
    with gym.make("SpatialScout-v0", scenes=scene, image_size=48, max_images=12) as env:
        assert set(map(ids_by_target, range(6))) == {("mug-0", "mug-1"), ("mug-1", "mug-0")}


def test_a_run_gives_each_repeat_the_next_seed(tmp_path):
    seeds = []

    class Noting(RandomAgent):
        def reset(self, obs, info):
            seeds.append(info["seed"])
            super().reset(obs, info)

    scout_env.evaluate(Noting, seed=5, repeats=2, out=tmp_path / "run", **SMALL)
    assert sorted(seeds) == [5, 6]
