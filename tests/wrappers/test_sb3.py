import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from support.extras import require
from support.toys import to_world, toy_scene

require("stable_baselines3")

from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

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
    rng = np.random.default_rng(0)
    ends = play_alike(ours, theirs, rng.uniform(-1, 1.3, (15, 3, *ours.action_space.shape)))
    assert len({length for length, _ in ends}) > 2


@pytest.mark.parametrize("output", ["numpy", "torch"])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_equals_them_on_explore_with_a_time_limit(make, mode, output):
    scene = toy_scene({"mug-0": to_world([1.5, 0, 0])})
    arguments = {"scene": scene, "explore": True, "max_episode_steps": 3}
    ours = vector.SB3VecEnv(make(num_envs=3, autoreset_mode=mode, output=output, **arguments))
    theirs = DummyVecEnv([lambda: Monitor(make(**arguments))] * 3)
    ends = play_alike(ours, theirs, np.random.default_rng(0).integers(5, size=(30, 3)), "toy")
    assert ends >= {(1, False), (3, False), (3, True)}


def play_alike(ours, theirs, all_actions, scene="rooms_007"):
    """Gives the episodes' lengths, each with whether a time limit cut it."""
    for each in ours, theirs:
        each.seed(5)
        each.set_options([{}, {"scene": "rooms_007"}, {}])
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()))
    assert ours.reset_infos[1]["scene"] == scene
    ends = set()
    for actions in all_actions:
        (*got, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(got, expected)
        assert ours.reset_infos == theirs.reset_infos
        for info, theirs_info in zip(infos, their_infos, strict=True):
            if episode := theirs_info.pop("episode", None):
                our_episode = info.pop("episode")
                assert our_episode["r"] == pytest.approx(episode["r"], abs=1e-6)
                assert our_episode["l"] == episode["l"]
                ends.add((episode["l"], info["TimeLimit.truncated"]))
            np.testing.assert_equal({"TimeLimit.truncated": False} | info, theirs_info)
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()))  # The seeds were used up.
    return ends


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


@pytest.mark.parametrize("native", [False, True], ids=["DummyVecEnv", "SB3VecEnv"])
def test_ppo_trains_on_stacked_and_normalised_observations(make_trainable, native):
    if native:
        envs = vector.SB3VecEnv(make_trainable(num_envs=2))
    else:
        envs = DummyVecEnv([lambda: Monitor(make_trainable())] * 2)
    vectors = [key for key in envs.observation_space if key != "rgb"]
    envs = VecNormalize(VecFrameStack(envs, 2), norm_obs_keys=vectors)
    model = PPO("MultiInputPolicy", envs, n_steps=8, batch_size=16, n_epochs=1, seed=0)
    before = model.policy.parameters_to_vector().copy()
    model.learn(16)
    after = model.policy.parameters_to_vector()
    assert np.isfinite(after).all()
    assert (after != before).any()
    assert [episode["l"] for episode in model.ep_info_buffer] == [5] * 2
    stored = model.rollout_buffer.observations
    assert stored["rgb"].shape == (16, 6, 36, 36)
    for key in vectors:  # An integer space would have had them rounded.
        assert stored[key].dtype == np.float32


def test_ppo_bootstraps_where_a_time_limit_cuts_explore(make):
    far = toy_scene({"mug-0": to_world([9, 0, 0])})
    envs = vector.SB3VecEnv(make(far, explore=True, num_envs=2, max_episode_steps=3))
    envs = VecNormalize(VecFrameStack(envs, 2), norm_obs_keys=["vector"])
    model = PPO("MultiInputPolicy", envs, n_steps=6, batch_size=12, n_epochs=1, seed=0).learn(12)
    # Nothing is found, so any reward is the value that PPO adds for the episode's remainder.
    assert np.flatnonzero(model.rollout_buffer.rewards.all(axis=1)).tolist() == [2, 5]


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
