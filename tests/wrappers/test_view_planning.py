"""View planning: its camera, its detector, and that it works only through the tools."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from support.extras import OUTPUTS, require
from support.toys import START, to_task, to_world, toy_scene

from scout_env import ScoutError, wrappers
from scout_env.task.camera import project

SHORT = {"max_images": 5, "max_turns": 10}
FLAWLESS = {"pixel_noise": 0, "min_area": 0, "miss_rate": 0}
CIRCLE = np.array([0, 0, 0, 0.4, -0.5, 0.9])
HIGH_CIRCLE = np.array([0, 0, 0, 0.4, -0.8, 1])
CUBE = np.array([2.0, 0.5, 0.8])


def play(env, action=CIRCLE, seed=0):
    env.reset(seed=seed)
    steps = [env.step(action)]
    while not steps[-1][2]:
        steps.append(env.step(action))
    return steps


def one_cube(make, **flaws):
    env = make(toy_scene({"mug-0": CUBE}), **SHORT, image_size=96, render_size=96)
    return wrappers.ViewPlanning(env, keep=["pose", "submitted"], **FLAWLESS | flaws)


def test_a_constant_action_flies_a_circle_about_the_focus(make):
    env = one_cube(make)
    focus, radius_m = np.add(START.position, [0, 0, -0.7]), np.linalg.norm(CUBE - START.position)
    poses = [observation["pose"] for observation, *_ in play(env)]
    places = np.array([to_world(pose[:3, 3]) for pose in poses])
    assert np.linalg.norm(places - focus, axis=1) == pytest.approx(radius_m / 2 * 4**0.9, 1e-5)
    bearings = np.unwrap(np.arctan2(*(places - focus)[:, 1::-1].T))
    assert np.degrees(np.diff(bearings)) == pytest.approx(72, abs=1e-3)
    for pose in poses:
        pixel, _ = project(pose, env.unwrapped.rules.intrinsics, to_task(focus))
        assert pixel == pytest.approx([48, 48], abs=1e-3)


def test_it_spends_the_budget_and_finishes_with_the_target_found(make):
    steps = play(one_cube(make), HIGH_CIRCLE)
    observation, reward, _, _, info = steps[-1]
    assert (len(steps), info["finished"]) == (4, True)
    assert to_world(observation["submitted"][0]) == pytest.approx(CUBE, abs=0.03)
    assert reward == info["metrics"]["all_mean_iou"] > 0.7


@pytest.mark.parametrize("flaw", [{"pixel_noise": 5}, {"min_area": 5000}, {"miss_rate": 0.999}])
def test_each_flaw_costs_score(make, flaw):
    action = HIGH_CIRCLE
    flawed = np.mean([play(one_cube(make, **flaw), action, seed)[-1][1] for seed in range(5)])
    assert flawed < play(one_cube(make), action)[-1][1] - 0.3


def test_the_summary_does_not_know_of_a_target_that_no_frame_has_shown(make):
    summaries = []
    for hidden in ([0, 0, -9], [0, 0.9, -np.sqrt(81 - 0.81)]):  # Equal radii, far under the floor.
        scene = toy_scene({"mug-0": CUBE, "book-1": np.add(START.position, hidden)})
        env = wrappers.ViewPlanning(make(scene, **SHORT, image_size=96, render_size=96))
        summaries.append([step[0]["summary"] for step in play(env, [0, 0, 0, 0.1, 0, -1])])
    np.testing.assert_allclose(*summaries, atol=1e-6)
    assert summaries[0][-1][7] == 0.5  # The share that has been seen.


def test_every_action_is_a_legal_flight(make):
    env = wrappers.ViewPlanning(make(max_images=40, max_turns=80), keep=["tool_status"])
    env.reset(seed=0)
    rng = np.random.default_rng(0)
    for number in range(1, 40):
        observation, *_ = env.step(rng.choice([-np.inf, -1, 0.3, 1, 7, np.nan], 6))
        assert observation in env.observation_space
        assert env.unwrapped._batch.episodes.frame_count[0] == number + 1


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_wrapper_equals_a_sync_vector_env_of_single_ones(make, mode, output):
    def wrap(env):
        module = wrappers if isinstance(env, gym.Env) else wrappers.vector
        return module.ViewPlanning(module.TrainingReward(env, dense=True), keep=["rgb", "budget"])

    ours = wrap(make(num_envs=3, autoreset_mode=mode, output=output, **SHORT))
    theirs = SyncVectorEnv([lambda: wrap(make(**SHORT))] * 3, autoreset_mode=mode)
    envs, rng, paid = (ours, theirs), np.random.default_rng(0), 0
    for env in envs:
        env.reset(seed=3)
    for step in range(14):
        actions = CIRCLE + rng.normal(0, 0.1, (3, 6))
        got, wanted = (env.step(actions) for env in envs)
        assert list(got[0]) == ["rgb", "budget", "summary"]
        for key in wanted[0]:
            np.testing.assert_allclose(got[0][key], wanted[0][key], atol=1e-6)
        np.testing.assert_allclose(got[1], wanted[1], atol=1e-6)
        np.testing.assert_equal(np.asarray(got[2]), wanted[2])
        assert got[4].keys() == wanted[4].keys()
        for row in np.flatnonzero(wanted[4].get("_final_obs", [])):
            last = [each[4]["final_obs"][row]["summary"] for each in (got, wanted)]
            np.testing.assert_allclose(*last, atol=1e-6)
        paid += wanted[1].sum()
        restart = wanted[2] if mode == AutoresetMode.DISABLED else np.zeros(3, bool)
        restart = restart | (np.arange(3) == step - 1)  # Puts the envs out of step.
        for env in envs if restart.any() else ():
            env.reset(options={"reset_mask": restart.copy()})
    assert paid > 1


def test_a_copy_goes_on_identically(make):
    env = wrappers.ViewPlanning(make(**SHORT))
    env.reset(seed=0)
    env.step(CIRCLE)
    twin = copy.deepcopy(env)
    np.testing.assert_equal(env.step(CIRCLE), twin.step(CIRCLE))


def test_wrapping_in_mid_episode_asks_for_a_reset(make):
    env = make(**SHORT)
    env.reset(seed=0)
    with pytest.raises(gym.error.ResetNeeded, match="ViewPlanning"):
        wrappers.ViewPlanning(env).step(CIRCLE)


def test_stable_baselines_accepts_it(make):
    check_env = require("stable_baselines3.common.env_checker").check_env
    check_env(wrappers.ViewPlanning(make(**SHORT), keep=["rgb"]))


@pytest.mark.parametrize(
    ("env_arguments", "arguments", "message"),
    [
        ({"action_mode": "calls"}, {}, "arrays"),
        ({"max_images": 6}, {}, "two turns on each image"),
        ({}, {"miss_rate": 1}, "miss_rate"),
        ({}, {"pixel_noise": -1}, "pixel_noise"),
        ({}, {"keep": ["depth"]}, "depth"),
    ],
)
def test_mistakes_are_named(make, env_arguments, arguments, message):
    with pytest.raises(ScoutError, match=message):
        wrappers.ViewPlanning(make(**SHORT | env_arguments), **arguments)
