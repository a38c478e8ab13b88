import copy
import gc
import itertools
import pickle
import threading
import warnings

import gymnasium as gym
import numpy as np
import psutil
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from support.toys import call, play

import scout_env
from scout_env import ScoutError

MODES = ["calls", "arrays"]


def make(**arguments):
    return gym.make("SpatialScout-v0", **{"image_size": 32} | arguments)


def rollout(env, steps=12):
    env.action_space.seed(5)
    history = []
    while len(history) < steps and not (history and history[-1][2]):
        history.append(env.step(env.action_space.sample()))
    return history


@pytest.mark.parametrize("action_mode", MODES)
def test_check_env(action_mode):
    env = gym.make("SpatialScout-v0", action_mode=action_mode, render_mode="rgb_array")
    with env, warnings.catch_warnings():
        if action_mode == "arrays":
            # Actions are in metres, degrees and pixels on purpose: they are the tools' arguments.
            warnings.filterwarnings("ignore", ".*symmetric and normalized space")
        check_env(env.unwrapped)


@pytest.mark.parametrize("action_mode", MODES)
def test_twins_agree_and_stay_in_their_spaces(action_mode):
    with make(action_mode=action_mode) as one, make(action_mode=action_mode, threads=1) as two:
        assert data_equivalence(one.reset(seed=3), two.reset(seed=3), exact=True)
        history = rollout(one)
        assert data_equivalence(history, rollout(two), exact=True)
        assert all(step[0] in one.observation_space for step in history)
        assert one.action_space == two.action_space


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_episode_goes_on_identically(duplicate):
    with make() as env:
        env.reset(seed=1)
        env.step([call("move_camera", forward=0.4, right=0, up=0), call("capture_image")])
        with duplicate(env) as twin:
            assert data_equivalence(rollout(env), rollout(twin), exact=True)
            assert data_equivalence(env.reset(), twin.reset(), exact=True)


def test_kept_observations_stay_and_editing_them_does_no_harm():
    with make(render_mode="rgb_array") as env:
        first, info = env.reset(seed=0)
        kept = copy.deepcopy((first, info))
        turn = [call("rotate_camera", yaw_deg=90, pitch_deg=0), call("capture_image")]
        obs, *_, step_info = env.step(turn)
        assert data_equivalence((first, info), kept, exact=True)
        assert np.array_equal(env.render(), obs["rgb"])
        assert np.array_equal(step_info["frames"][0]["image"], obs["rgb"])
        assert not np.array_equal(obs["rgb"], first["rgb"])
        for value in first.values():
            value[...] = 0
        info["inventory"][0]["id"] = "mine"
        assert play(env, "list_entities")["entities"] == kept[1]["inventory"]
        assert data_equivalence(env.reset(seed=0), kept, exact=True)


def test_category_and_group_follow_the_inventory(make_toy_env):
    obs, info = make_toy_env().reset()
    assert [entity["group"] for entity in info["inventory"]] == ["mug", "mug", "sofa"]
    assert obs["group"].tolist() == [1, 1, 2] + [0] * 37
    assert [scout_env.CATEGORIES[index] for index in obs["category"][2:4]] == ["sofa", "padding"]


@pytest.mark.parametrize("action_mode", MODES)
def test_samples_are_valid_seeded_and_seldom_finish(action_mode):
    space = make(action_mode=action_mode).action_space
    space.seed(0)
    samples = [space.sample() for _ in range(1000)]
    assert all(sample in space for sample in samples)
    finishes = [
        s["tools"][9] if action_mode == "arrays" else "finish" in s[-1]["name"] for s in samples
    ]
    assert 0 < sum(map(int, finishes)) < 30
    space.seed(0)
    assert data_equivalence(space.sample(), samples[0], exact=True)
    assert [call("fly")] not in space


def test_target_count_keeps_the_nearest():
    def distances(env):
        env.reset(seed=0)
        objects = env.unwrapped.privileged.ground_truth()["objects"]
        return sorted(np.linalg.norm(obj["xyz_m"]) for obj in objects)

    with make() as whole, make(target_count=5, max_targets=5) as few:
        assert distances(few) == distances(whole)[:5]
        assert few.reset(seed=0)[0]["radius"][0] == pytest.approx(distances(whole)[4])


def test_every_fixed_scene_has_an_id(data_dir):
    for name in scout_env.scene_names("rooms") + scout_env.scene_names("official"):
        assert gym.spec(f"SpatialScout/{name}-v0").kwargs == {"scenes": name}
    with gym.make("SpatialScout/replicacad_apt_4-v0", data_dir=data_dir) as env:
        assert env.reset()[1]["scene"] == "replicacad_apt_4"


@pytest.mark.parametrize(("per_scene", "run"), [(1, 1), (3, 3), (None, 12)])
def test_episodes_per_scene(data_dir, per_scene, run):
    with make(scenes="replicacad", data_dir=data_dir, episodes_per_scene=per_scene) as env:
        names = [env.reset(seed=1 if episode == 0 else None)[1]["scene"] for episode in range(12)]
    assert names == np.repeat(names[::run], run).tolist()
    assert len(set(names)) > 1 or per_scene is None


def test_stepping_outside_an_episode_raises():
    env = make().unwrapped
    with pytest.raises(ResetNeeded, match="not begun"):
        env.step([])
    env.reset()
    with pytest.raises(ScoutError, match="list of calls"):
        env.step("capture_image")
    env.step(call("finish_mapping"))
    with pytest.raises(ResetNeeded, match="has ended"):
        env.step(call("capture_image"))
    env.close()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scenes": "replicacad_apt0"}, "nearest names are: .*replicacad_apt_0"),
        ({"scenes": []}, "at least 1"),
        ({"protocol": "paper"}, "'standard' or 'reference'"),
        ({"image_size": 4000}, "limit is 4,096"),
        ({"render_size": 4097}, "4096"),
        ({"max_turns": 0}, "max_turns"),
        ({"max_turns": True}, "max_turns"),
        ({"max_targets": 5}, "target_count"),
        ({"imagesize": 64}, "image_size"),
        ({"device": "cuda"}, "cuda"),
        ({"scenes": "replicacad", "data_dir": "/nowhere"}, "scout scenes pull"),
    ],
)
def test_a_wrong_argument_names_the_fix(arguments, message):
    with pytest.raises(ScoutError, match=message):
        make(**arguments).reset()


def test_a_refused_reset_leaves_the_episode_going():
    with make() as env:
        env.reset(seed=0)
        for options in ({"scene": "room_000"}, {"scenes": "rooms_000"}):
            with pytest.raises(ScoutError):
                env.reset(options=options)
        assert "error" not in play(env, "capture_image")


def resident_mb_after(work, rounds):
    for _ in range(rounds):
        work()
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6


def test_memory_levels_off_over_scene_changes():
    # Twelve are more than the env keeps, so it builds them again and again.
    with make(scenes=scout_env.scene_names("rooms")[:12]) as env:
        names = itertools.cycle(env.unwrapped.scene_names)

        def change_scene():
            env.reset(options={"scene": next(names)})

        warm_mb = resident_mb_after(change_scene, 36)
        assert resident_mb_after(change_scene, 200) < warm_mb + 10


def test_memory_and_threads_level_off_over_make_and_close():
    def cycle():
        with make(scenes="rooms_005", image_size=192, threads=3) as env:
            env.reset()

    warm_mb, threads = resident_mb_after(cycle, 15), threading.active_count()
    assert resident_mb_after(cycle, 100) < warm_mb + 15
    assert threading.active_count() <= threads


def test_closing_one_env_leaves_another_working():
    with make(scenes="rooms_005") as one:
        with make(scenes="rooms_005") as other:
            first = one.reset()[0]["rgb"]
            other.reset()
        assert np.array_equal(one.step(call("capture_image"))[0]["rgb"], first)
