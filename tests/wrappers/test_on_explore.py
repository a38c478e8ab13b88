"""Each wrapper works on `SpatialScoutExplore-v0`, or refuses it."""

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image
from support.toys import to_world, toy_scene

import scout_env
from scout_env import ScoutError, wrappers
from scout_env.records.reader import read_turns
from scout_env.records.replay import replay_run

FORWARD, TURN_LEFT, TURN_RIGHT, LEFT, RIGHT = range(5)
NEAR = {"mug-0": to_world([1.5, 0, 0])}  # One step aside finds it.
FAR = {"mug-0": to_world([6, 0, 0])}


@pytest.mark.parametrize("name", ["Chat", "FlatActions", "TrainingReward", "ViewPlanning"])
def test_those_that_need_a_map_refuse(make, name):
    message = f"{name} needs tools and a map, and SpatialScoutExplore-v0 has neither"
    with pytest.raises(ScoutError, match=message):
        getattr(wrappers, name)(make(explore=True))
    if name != "Chat":
        with pytest.raises(ScoutError, match=message):
            getattr(wrappers.vector, name)(make(explore=True, num_envs=2))


def test_changed_frames_leave_the_reward_alone(make):
    plain, env = (make(toy_scene(NEAR), explore=True) for _ in range(2))
    env = wrappers.TransformFrames(env, lambda image, view: 255 - image[:20], size=(20, 36))
    for each in plain, env:
        each.reset(seed=0)
    (expected, *_), (obs, reward, *_) = plain.step(LEFT), env.step(LEFT)
    assert obs in env.observation_space
    np.testing.assert_array_equal(obs["rgb"], 255 - expected["rgb"][:20])
    assert reward == 1


def test_a_stack_describes_the_last_frame_of_an_episode_that_is_cut(make):
    def stacked(env, module):
        env = module.TransformFrames(env, lambda image, view: 255 - image)
        return module.FlatObservations(module.PrivilegedLabels(env), boxes=True)

    arguments = {"scene": toy_scene(FAR), "explore": True, "max_episode_steps": 2}
    env = stacked(make(**arguments), wrappers)
    envs = stacked(make(num_envs=2, autoreset_mode="SameStep", **arguments), wrappers.vector)
    first, _ = env.reset(seed=0)
    envs.reset(seed=0)
    for _ in range(2):
        last, *_ = env.step(LEFT)
        obs, _, _, cut, info = envs.step([RIGHT, LEFT])
    assert cut.all()
    assert last in env.observation_space
    np.testing.assert_equal(info["final_obs"][1], last)
    np.testing.assert_equal({key: rows[1] for key, rows in obs.items()}, first)
    # The target is 6 m ahead and now 1 m to the right, and the focal length is 18 px.
    np.testing.assert_allclose(last["center_pixels"][:2], [18 + 18 / 6, 18], atol=1e-3)


@pytest.mark.parametrize("count", [{}, {"num_envs": 1, "autoreset_mode": "Disabled"}])
@pytest.mark.parametrize(
    ("centres", "steps", "reason"), [(NEAR, 1, "abandoned"), (FAR, 5, "out_of_turns")]
)
def test_record_keeps_the_walk_and_its_frames(make, tmp_path, count, centres, steps, reason):
    module = wrappers.vector if count else wrappers
    env = module.Record(make(toy_scene(centres), explore=True, **count), tmp_path)
    env.reset(seed=0)
    for _ in range(steps):
        obs, _, ended, *_ = env.step([LEFT] if count else LEFT)
    assert ended
    env.close()
    ((name, why),) = scout_env.score_run(tmp_path).end_reasons.items()
    assert why == reason
    assert len(read_turns(tmp_path / name)) == steps
    saved = Image.open(max((tmp_path / name).rglob("*.png")))
    np.testing.assert_array_equal(saved, np.squeeze(obs["rgb"]))


def test_a_recorded_walk_replays(tmp_path):
    env = gym.make("SpatialScoutExplore-v0", scenes="rooms_000", max_turns=6, random_start=True)
    with wrappers.Record(env, tmp_path / "run") as env:
        env.reset(seed=0)
        for action in FORWARD, TURN_LEFT, FORWARD, LEFT, TURN_RIGHT, RIGHT:
            env.step(action)
    assert [difference for _, difference in replay_run(tmp_path / "run", None)] == [None]
