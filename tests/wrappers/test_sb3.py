import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from support.extras import require

require("stable_baselines3")

from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from scout_env import ScoutError, extras, wrappers
from scout_env.wrappers import vector


def trainable(env, module, **arguments):
    env = module.TrainingReward(env, measure="distance", dense=True)
    return module.FlatObservations(module.FlatActions(env, **arguments))


@pytest.mark.parametrize("labels", [False, True])
def test_sb3s_checker_has_no_warning(make, labels):
    env = make(render_mode="rgb_array")
    env = wrappers.PrivilegedLabels(env) if labels else env
    check_env(trainable(env, wrappers), skip_render_check=False)


@pytest.mark.parametrize("output", ["numpy", "torch"])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_equals_sb3s_own_vec_env_of_single_envs(make, mode, output):
    envs = make(num_envs=3, autoreset_mode=mode, output=output)
    ours = vector.SB3VecEnv(trainable(envs, vector, allow_finish=True))
    theirs = DummyVecEnv([lambda: Monitor(trainable(make(), wrappers, allow_finish=True))] * 3)
    for each in ours, theirs:
        each.seed(5)
        each.set_options([{}, {"scene": "rooms_007"}, {}])
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()))
    assert ours.reset_infos[1]["scene"] == "rooms_007"
    rng, lengths = np.random.default_rng(0), set()
    for _ in range(15):
        actions = rng.uniform(-1, 1.3, (3, *ours.action_space.shape))
        (*got, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(got, expected)
        assert ours.reset_infos == theirs.reset_infos
        for info, theirs_info in zip(infos, their_infos, strict=True):
            if episode := theirs_info.pop("episode", None):
                our_episode = info.pop("episode")
                assert our_episode["r"] == pytest.approx(episode["r"], abs=1e-6)
                assert our_episode["l"] == episode["l"]
                lengths.add(episode["l"])
            np.testing.assert_equal({"TimeLimit.truncated": False} | info, theirs_info)
    assert len(lengths) > 2
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()))  # The seeds were used up.


def test_ppo_trains_across_episode_ends(make):
    envs = vector.SB3VecEnv(trainable(make(num_envs=2, max_turns=3), vector))
    model = PPO("MultiInputPolicy", envs, n_steps=8, batch_size=16, n_epochs=1, seed=0)
    before = model.policy.parameters_to_vector().copy()
    model.learn(32)
    after = model.policy.parameters_to_vector()
    assert np.isfinite(after).all()
    assert (after != before).any()
    assert [episode["l"] for episode in model.ep_info_buffer] == [3] * 10
    assert evaluate_policy(model, envs, 2, return_episode_rewards=True)[1] == [3, 3]


def test_attributes_methods_and_pictures_reach_through_the_wrappers(make):
    envs = vector.SB3VecEnv(trainable(make(num_envs=2, render_mode="rgb_array"), vector))
    np.testing.assert_array_equal(envs.reset()["rgb"], envs.get_images())
    assert envs.get_attr("rules", 1)[0].max_turns == 5
    assert not envs.has_attr("compute_reward")
    assert envs.env_is_wrapped(vector.FlatActions) == [True, True]
    assert envs.env_is_wrapped(vector.PrivilegedLabels) == [False, False]
    assert len(envs.env_method("render")[0]) == 2
    envs.set_attr("note", 7)
    assert envs.get_attr("note") == [7, 7]
    with pytest.raises(ScoutError, match="only some of them"):
        envs.set_attr("note", 8, indices=0)


def test_mistakes_name_the_fix(make, monkeypatch):
    with pytest.raises(ScoutError, match="FlatActions"):
        vector.SB3VecEnv(make(num_envs=1))
    with pytest.raises(ScoutError, match="make_vec"):
        vector.SB3VecEnv(make())
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(ScoutError, match=r'pip install "\.\[rl\]"'):
        _ = vector.SB3VecEnv
