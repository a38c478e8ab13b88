"""`SpatialScoutExplore-v0`, held to Gymnasium's checks and to its rule worked out one by one."""

import pickle
from contextlib import closing
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from support.toys import CENTRES, START, toy_scene

from scout_env import ScoutError

ID = "scout_env:SpatialScoutExplore-v0"
FORWARD, TURN_LEFT, TURN_RIGHT, STEP_LEFT, STEP_RIGHT = range(5)
HOMES = ["rooms_005", "rooms_008"]
AHEAD = {"mug-0": np.add(START.position, (1.3, 0.75, -0.3))}


def rollout(env, seed=0, steps=30):
    actions = np.random.default_rng(seed).integers(5, size=(steps, *env.action_space.shape))
    history = [env.reset(seed=seed)]
    for action in actions:
        history.append(env.step(action))
        ended = history[-1][2] | history[-1][3]
        if env.metadata.get("autoreset_mode") == AutoresetMode.DISABLED and ended.any():
            history.append(env.reset(options={"reset_mask": ended}))
    return history


def test_check_env():
    with gym.make(ID, render_mode="rgb_array") as env:
        check_env(env.unwrapped)
        assert all(isinstance(box, gym.spaces.Box) for box in env.observation_space.values())
        assert env.reset(seed=0)[1]["scene"].startswith("train_")


def test_twins_and_a_pickled_copy_agree_and_stay_in_their_space():
    with gym.make(ID, random_start=True) as one, gym.make(ID, random_start=True) as two:
        history = rollout(one)
        assert data_equivalence(history, rollout(two), exact=True)
        assert all(step[0] in one.observation_space for step in history)
        with pickle.loads(pickle.dumps(one)) as copy:
            for action in [FORWARD, STEP_LEFT, TURN_LEFT] * 5:
                assert data_equivalence(one.step(action), copy.step(action), exact=True)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [{"max_turns": 9}, {"max_episode_steps": 9}])
def test_the_vector_env_equals_gymnasiums(mode, limit):
    arguments = {"scenes": HOMES, "random_start": True} | limit
    with (
        closing(gym.make_vec(ID, 3, autoreset_mode=mode, **arguments)) as ours,
        closing(gym.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **arguments)) as theirs,
    ):
        history = rollout(ours)
        assert data_equivalence(history, rollout(theirs), exact=True)
    assert sum(step[1].sum() for step in history if len(step) == 5) > 0


def test_the_reward_follows_its_rule():
    rng, paid = np.random.default_rng(0), 0
    with gym.make(ID, scenes=HOMES, random_start=True) as env:
        for seed in range(3):
            obs, _ = env.reset(seed=seed)
            privileged, episodes = env.unwrapped.privileged, env.unwrapped.episodes
            centres = np.array([each["xyz_m"] for each in privileged.ground_truth()["objects"]])
            first_rays, found, reward, done, step = {}, set(), 0, False, 0
            while True:
                ids, before = privileged.instance_ids(), len(found)
                for target, ray in enumerate(centres - episodes.frame_poses[0, step, :3, 3]):
                    if (ids == target).mean() >= 0.001 and np.linalg.norm(ray) <= 2:
                        ray /= np.linalg.norm(ray)
                        if ray @ first_rays.setdefault(target, ray) <= np.cos(np.radians(10)):
                            found.add(target)
                assert reward == pytest.approx((len(found) - before) / len(centres))
                if done:
                    break
                obs, reward, done, _, info = env.step(rng.integers(5))
                step += 1
            assert (info["found"], info["sighted"]) == (len(found), len(first_rays))
            assert (step, obs["vector"][4]) == (64, 0)
            paid += len(found)
    assert paid > 10


def test_turning_finds_nothing_and_a_step_aside_finds_it_once():
    with gym.make(ID, scenes=toy_scene(AHEAD | {"sofa-0": (-6, -6, 0.4)})) as env:
        env.reset(seed=0)
        actions = [TURN_LEFT] * 12 + [STEP_LEFT, STEP_RIGHT, STEP_RIGHT]
        assert [env.step(action)[1] for action in actions] == [0] * 12 + [0.5, 0, 0]


def test_finding_every_target_ends_it():
    with gym.make(ID, scenes=toy_scene(AHEAD)) as env:
        env.reset(seed=0)
        _, reward, terminated, truncated, info = env.step(STEP_LEFT)
    assert (reward, terminated, truncated, info["end_reason"]) == (1, True, False, "all_found")


def test_an_episode_that_a_time_limit_cuts_reports_its_figures():
    with gym.make(ID, scenes="rooms_005", max_episode_steps=30) as env:
        steps = rollout(env)[1:]
    _, _, terminated, truncated, info = steps[-1]
    assert (terminated, truncated) == (False, True)
    assert 0 < info["found_share"] == pytest.approx(sum(step[1] for step in steps))
    assert info["blocked_moves"] == sum(step[0]["vector"][5] for step in steps)


def test_the_vector_tells_where_the_camera_is():
    with gym.make(ID, scenes=toy_scene()) as env:
        env.reset(seed=0)
        for action in [FORWARD] * 4 + [TURN_LEFT] * 3 + [FORWARD, STEP_RIGHT]:
            obs, *_ = env.step(action)
    np.testing.assert_allclose(obs["vector"][:6], [0.25, 0.05, 0, 1, 55 / 64, 0], atol=1e-6)
    here, ahead, left, right, _ = obs["vector"][6:11]
    assert here > 0 == ahead == right < left


def test_the_vector_tells_nothing_of_the_targets():
    moved = {name: np.multiply(centre, (-1, 1, 1)) for name, centre in CENTRES.items()}
    far = {"lamp-0": (9, 9, 1)}  # Out of reach, so that each walk goes on.
    one, two = (gym.make(ID, scenes=toy_scene(centres | far)) for centres in (CENTRES, moved))
    with one, two:
        pairs = [(a[0], b[0]) for a, b in zip(rollout(one), rollout(two), strict=True)]
        assert not one.unwrapped.privileged.batched.used.any()
    assert all(np.array_equal(a["vector"], b["vector"]) for a, b in pairs)
    assert not all(np.array_equal(a["rgb"], b["rgb"]) for a, b in pairs)


def test_a_state_holds_what_was_sighted():
    scene = replace(toy_scene(AHEAD | {"sofa-0": (-6, -6, 0.4)}), name="two")
    with gym.make(ID, scenes=scene) as env:
        env.reset(seed=0)
        before = env.unwrapped.get_state()
        assert env.step(STEP_LEFT)[1] == 0.5
        after = env.unwrapped.get_state()
        for state, reward in (before, 0.5), (after, 0):
            env.unwrapped.set_state(state)
            assert env.step(STEP_LEFT)[1] == reward


def test_the_floor_plan_shows_finds_and_is_privileged():
    def green_pixels(image):
        return (image[..., 1].astype(int) - image[..., 0] > 30).sum()

    with gym.make(ID, scenes=toy_scene(AHEAD | {"sofa-0": (-3, -3, 0.4)})) as env:
        env.reset(seed=0)
        before = env.unwrapped.floor_plan(size_px=200)
        assert env.unwrapped.privileged.batched.used.all()
        env.step(STEP_LEFT)
        assert before.shape == (200, 200, 3)
        assert green_pixels(before) == 0 < green_pixels(env.unwrapped.floor_plan(size_px=200))


@pytest.mark.parametrize("action", [5, -1, 0.5, [0, 1], "forward", None])
def test_a_wrong_action_is_refused(action):
    with gym.make(ID, scenes=toy_scene()) as env:
        env.reset(seed=0)
        with pytest.raises(ScoutError, match="action"):
            env.step(action)


@pytest.mark.parametrize(
    "argument",
    [
        {"max_images": 5},
        *({"max_turns": bad} for bad in (0, 10**5, np.array([1, 2]))),
        *({"max_episode_steps": bad} for bad in (0, True)),
    ],
)
def test_a_wrong_argument_is_named(argument):
    with pytest.raises(ScoutError, match=next(iter(argument))):
        gym.make_vec(ID, 1, **argument)


def test_the_vector_env_takes_any_time_limit_that_the_single_one_does():
    with closing(gym.make_vec(ID, 1, scenes=toy_scene(), max_episode_steps=10**5)) as envs:
        assert not rollout(envs, steps=1)[-1][3].any()


@pytest.mark.parametrize(
    "argument", [{"size_px": 0}, {"size_px": 2.5}, {"slot": None}, {"slot": 2}]
)
def test_a_wrong_floor_plan_is_refused_and_reads_no_truth(argument):
    with closing(gym.make_vec(ID, 2, scenes=toy_scene())) as envs:
        envs.reset(seed=0)
        with pytest.raises(ScoutError, match=next(iter(argument))):
            envs.unwrapped.floor_plan(**argument)
        assert not envs.unwrapped.privileged.used.any()
