"""A restored episode goes on exactly as the original does, wrappers and all."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from support.script import SCENES, SMALL, TURNS, scripted_turn, true_metrics
from support.toys import call

import scout_env
from scout_env import ScoutError, wrappers
from scout_env.records.replay import replay_run
from scout_env.report.pages import write_report

FLAT = {"action_mode": "arrays", "image_size": 64, "max_turns": 12, "max_images": 6}


def scout(**arguments):
    return gym.make("SpatialScout-v0", **{"scenes": SCENES[0]} | SMALL | arguments)


def script():
    with scout() as env:
        env.reset(seed=0)
        turns, results = [], []
        for number in range(TURNS):
            turns.append(scripted_turn(SCENES[0], number, results))
            results += env.step(turns[-1])[4]["results"]
    return turns


def copied(state):
    return pickle.loads(pickle.dumps(state))


@pytest.mark.parametrize("at", range(TURNS))
@pytest.mark.parametrize("wrap", [lambda env: env, wrappers.Chat], ids=["bare", "chat"])
def test_another_env_goes_on_from_any_turn(wrap, at):
    turns = script()
    with wrap(scout()) as env, wrap(scout(scenes=SCENES[1])) as other:
        seen, _ = env.reset(seed=0)
        for turn in turns[:at]:
            seen = env.step(turn)[0]
        state = copied(env.unwrapped.get_state())
        expected = [env.step(turn) for turn in turns[at:]]
        assert expected[-1][1] == true_metrics()["all_mean_iou"]

        np.testing.assert_equal(other.reset(options={"state": state})[0], seen)
        env.unwrapped.set_state(state)
        for each in env, other:
            np.testing.assert_equal([each.step(turn) for turn in turns[at:]], expected)


def test_a_state_is_small_with_every_image_spent():
    with wrappers.Chat(gym.make("SpatialScout-v0", scenes="rooms_005")) as env:
        inventory = env.reset(seed=0)[1]["inventory"]
        guesses = [{"id": each["id"], "xyz_m": [1, 0, 0]} for each in inventory]
        for _ in range(99):
            env.step([call("capture_image")])
        state = env.unwrapped.get_state()
        assert len(pickle.dumps(state)) < 100_000
        env.step(call("submit_positions", predictions=guesses))
        assert env.unwrapped.set_state(state)[0]["submitted_mask"].sum() == 0


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("actions_by", ["FlatActions", "ViewPlanning"])
def test_one_slots_state_goes_into_many(actions_by, mode):
    envs = gym.make_vec("SpatialScout-v0", 4, autoreset_mode=mode, **FLAT)
    envs = wrappers.vector.TrainingReward(envs, dense=True, measure="distance")
    envs = wrappers.vector.PrivilegedLabels(getattr(wrappers.vector, actions_by)(envs))
    envs.reset(seed=0)
    envs.action_space.seed(1)
    scale, circle = (0.1, [0, 0, 0, 0.3, -0.6, 0.5]) if actions_by == "ViewPlanning" else (0.5, 0)
    actions = (scale * envs.action_space.sample() + circle for _ in range(99))
    paid = sum(envs.step(next(actions))[1] for _ in range(3))
    base = envs.unwrapped
    untouched = base.get_state(slots=1)
    base.set_state(copied(base.get_state(slots=2)), slots=[0, 3])
    np.testing.assert_equal(base.get_state()[1].episode, untouched.episode)

    total, ended = np.zeros(4), [False]
    while not ended[0]:
        obs, rewards, ended, _, info = envs.step(np.tile(next(actions)[0], (4, 1)))
        obs = (
            info["final_obs"]
            if "final_obs" in info
            else [{k: v[i] for k, v in obs.items()} for i in range(4)]
        )
        assert all(data_equivalence(obs[slot], obs[2], exact=True) for slot in (0, 3))
        assert not data_equivalence(obs[1], obs[2])
        total += rewards
    assert total[0] == total[3] == total[2] != 0 != paid[2]
    envs.close()


def test_a_list_of_states_goes_to_the_slots_in_their_order(make):
    envs = make(num_envs=3)
    names = envs.reset(seed=0)[1]["scene"].tolist()
    _, info = envs.unwrapped.set_state(envs.unwrapped.get_state(slots=[0, 1]), slots=[2, 0])
    assert [state.scene for state in envs.unwrapped.get_state()] == [names[1], names[1], names[0]]
    assert info["_inventory"].tolist() == envs.unwrapped.privileged.used.tolist() == [1, 0, 1]


def test_a_restored_episode_is_privileged_and_replays(tmp_path):
    turns = script()
    with wrappers.Record(scout(), tmp_path / "run") as env:
        env.reset(seed=0)
        for turn in turns[:3]:
            env.step(turn)
        state = env.unwrapped.get_state()
        for turn in turns[3:]:
            env.step(turn)
        assert not scout_env.score_run(tmp_path / "run").privileged
        env.unwrapped.set_state(state)
        for turn in turns[3:]:
            env.step(turn)

    scores = scout_env.score_run(tmp_path / "run")
    first, second = scores.episodes
    assert (scores.privileged, list(scores.episodes.values())) == (True, [true_metrics()] * 2)
    assert scores.diagnoses[second].images == scores.diagnoses[first].images == 4
    for frame in (tmp_path / "run" / first).glob("*.png"):
        assert frame.read_bytes() == (tmp_path / "run" / second / frame.name).read_bytes()
    assert dict(replay_run(tmp_path / "run", None)) == {first: None, second: None}
    assert write_report([tmp_path / "run"], tmp_path / "report").problems == []


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: scout(max_turns=7), "had max_turns=100, and this one has 7"),
        (lambda: scout(target_count=4), "had other targets"),
        (lambda: wrappers.Chat(scout()), "wrappers keep Chat"),
    ],
)
def test_a_state_of_another_kind_of_env_is_refused_and_changes_nothing(other, message):
    with scout() as env, other() as other:
        with pytest.raises(ResetNeeded):
            env.unwrapped.get_state()
        env.reset(seed=0)
        other.reset(seed=0)
        other.step([call("capture_image")])
        for state, text in (env.unwrapped.get_state(), message), ({}, "what get_state returned"):
            with pytest.raises(ScoutError, match=text):
                other.unwrapped.set_state(state)
        assert other.unwrapped.episodes.frame_count == 2
