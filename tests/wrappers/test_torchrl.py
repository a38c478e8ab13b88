import multiprocessing
import sys

import numpy as np
import pytest
from support.extras import require
from support.toys import to_world, toy_scene

BATCHED = {"num_envs": 2, "autoreset_mode": "Disabled"}


@pytest.fixture(scope="module")
def torchrl():
    method = multiprocessing.get_start_method(allow_none=True)
    for module in "envs", "collectors":
        require(f"torchrl.{module}")
    multiprocessing.set_start_method(method, force=True)  # The import changes it for every test.
    return sys.modules["torchrl"]


@pytest.mark.parametrize("count", [{}, BATCHED], ids=["single", "batched"])
def test_its_checker_passes_and_its_collector_gives_the_envs_own_steps(
    torchrl, make_trainable, count
):
    env = torchrl.envs.GymWrapper(make_trainable(**count), categorical_action_encoding=True)
    torchrl.envs.check_env_specs(env, seed=0)
    slots = count.get("num_envs", 1)
    env.set_seed(7)
    collector = torchrl.collectors.Collector(env, None, frames_per_batch=12 * slots)
    batch = next(iter(collector)).reshape(slots, 12)
    collector.shutdown()
    for slot, steps in enumerate(batch):
        assert_replays(steps, make_trainable(), seed=7 + slot)
        assert steps["next", "terminated"].sum() >= 2


@pytest.mark.parametrize("count", [{}, BATCHED], ids=["single", "batched"])
def test_time_limits_and_ends_at_different_steps(torchrl, make, count):
    arguments = {"scene": toy_scene({"mug-0": to_world([1.5, 0, 0])}), "explore": True}
    arguments["max_episode_steps"] = 3
    env = torchrl.envs.GymWrapper(make(**arguments | count), categorical_action_encoding=True)
    turn, aside = 1, 3  # Turning finds nothing, and a step aside finds the target.
    plans = require("torch").tensor([[turn] * 3 + [aside] * 5, [aside] * 2 + [turn] * 6])
    actions = iter(plans.T if count else plans[0])

    def policy(tensordict):
        return tensordict.set("action", next(actions))

    batch = env.rollout(8, policy, break_when_any_done=False).reshape(-1, 8)
    for steps in batch:
        assert_replays(steps, make(**arguments), seed=0)
        assert steps["next", "terminated"].any()
        assert (steps["next", "truncated"] & ~steps["next", "terminated"]).any()
    assert not count or (batch[0]["next", "done"] != batch[1]["next", "done"]).any()


def assert_replays(steps, env, seed):
    """A single env with no TorchRL around it gives the same, across resets."""
    env.reset(seed=seed)  # TorchRL's `set_seed` spends a reset.
    obs, _ = env.reset()
    for step in steps:
        np.testing.assert_equal({key: step[key].numpy() for key in obs}, obs)
        obs, reward, terminated, truncated, _ = env.step(step["action"].numpy())
        after = step["next"]
        np.testing.assert_equal({key: after[key].numpy() for key in obs}, obs)
        assert after["reward"].item() == pytest.approx(reward, abs=1e-6)
        assert (after["terminated"].item(), after["truncated"].item()) == (terminated, truncated)
        if terminated or truncated:
            obs, _ = env.reset()


def test_it_makes_an_env_from_its_id(torchrl):
    env = torchrl.envs.GymEnv("SpatialScoutExplore-v0", scenes="rooms_005")
    assert env.rollout(3)["next", "rgb"].shape == (3, 48, 48, 3)
    env.close()
