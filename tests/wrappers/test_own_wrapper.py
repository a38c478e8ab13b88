"""A user's wrappers, written from public names alone."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from support.extras import OUTPUTS

from scout_env import ScoutError, wrappers

SMALL = {"scenes": ["rooms_000", "rooms_001"], "action_mode": "arrays", "image_size": 24}
SPACES = {"nearest_m": gym.spaces.Box(0, 100, (), np.float32), "turn": gym.spaces.Discrete(9)}


def observe(env, slots):
    depth = np.asarray(env.privileged.batched.depth(slots=slots))
    turn = env.rules.max_turns - env.episodes.turns_left[slots]
    return {"nearest_m": depth.min(axis=(1, 2)), "turn": turn}


def wrap(env):
    kind = wrappers if isinstance(env, gym.Env) else wrappers.vector
    env = kind.PrivilegedLabels(kind.FlatActions(env, allow_finish=True), keys=["depth"])
    return kind.AddObservations(env, SPACES, observe)


def single():
    return wrap(gym.make("SpatialScout-v0", max_turns=4, **SMALL))


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_labels_of_ones_own_in_every_autoreset_mode(mode, output):
    arguments = {"autoreset_mode": mode, "output": output, "max_turns": 4, **SMALL}
    ours = wrap(gym.make_vec("SpatialScout-v0", 3, **arguments))
    theirs, checked = SyncVectorEnv([single] * 3, autoreset_mode=mode), []

    def check(got, expected):
        assert np.array_equal(got["nearest_m"], np.asarray(got["depth"]).min(axis=(-2, -1)))
        assert np.array_equal(got["turn"], 4 - got["budget"][..., 0])
        assert all(np.array_equal(got[key], expected[key]) for key in expected)
        checked.append(np.asarray(got["nearest_m"]).tobytes())

    assert ours.observation_space == theirs.observation_space
    check(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    theirs.action_space.seed(0)
    for _ in range(10):
        actions = theirs.action_space.sample()
        actions[:, -1] += 0.4  # So that they end at different times.
        got, expected = ours.step(actions), theirs.step(actions)
        check(got[0], expected[0])
        if (ended := expected[2]).any() and mode == AutoresetMode.DISABLED:
            check(*(envs.reset(options={"reset_mask": ended.copy()})[0] for envs in (ours, theirs)))
        for slot in np.flatnonzero(ended & (mode == AutoresetMode.SAME_STEP)):
            check(got[4]["final_obs"][slot], expected[4]["final_obs"][slot])
    assert len(set(checked)) > 6
    assert ours.unwrapped.privileged.used.all()
    ours.close()
    theirs.close()


def test_a_wrong_entry_is_named():
    env = gym.make("SpatialScout-v0", **SMALL)
    env = wrappers.AddObservations(env, SPACES, lambda env, slots: {"nearest_m": 1})
    with env, pytest.raises(ScoutError, match=r"'nearest_m' with the shape \(1,\)"):
        env.reset(seed=0)


class Odometer(wrappers.StepListener):
    def __init__(self, env):
        self.episodes, self.totals = env.episodes, []
        self.turns = env.slot_array("turns", 0)
        env.add_listener(self)

    def after_step(self, step):
        self.turns[step.slots] += 1

    def before_reset(self, slots):
        self.totals += self.turns[slots].tolist()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_listener_sees_whole_episodes_and_paused_slots_wait(mode):
    envs = gym.make_vec("SpatialScout-v0", 3, autoreset_mode=mode, max_turns=3, **SMALL)
    envs, odometer = wrappers.vector.FlatActions(envs), Odometer(envs.unwrapped)
    envs.reset(seed=0)
    actions = np.zeros(envs.action_space.shape)
    with envs.unwrapped.paused([1]):
        for _ in range(4):
            obs, *_ = envs.step(actions)
    assert (odometer.totals, odometer.turns[1], obs["budget"][1, 0]) == ([3, 3], 0, 3)
    assert envs.step(actions)[0]["budget"][1, 0] == 2
    envs.close()
