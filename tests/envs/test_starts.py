"""`random_start`, and `target_count` at reset."""

import gc
import json
from collections import Counter
from contextlib import closing
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from support.command import scout
from support.toys import call, toy_scene

import scout_env
from scout_env import ProviderError, ScoutError
from scout_env.errors import ScoutWarning
from scout_env.records.replay import replay_run
from scout_env.report.pages import write_report
from scout_env.scenes import Scene
from scout_env.scenes.homes.suites import fixed_layout
from scout_env.wrappers import Record

ID = "scout_env:SpatialScout-v0"
make = partial(gym.make, ID, image_size=16)


def truth_of(env, **reset):
    env.reset(**reset)
    return env.unwrapped.privileged.ground_truth()


def in_world(truth):
    return [(each["id"], each["center_world_m"]) for each in truth["objects"]]


def test_starts_are_indoors_and_in_nothing_and_keep_the_targets():
    rooms = fixed_layout(79).rooms
    arguments = {"scenes": "rooms_079", "target_count": 20, "episodes_per_scene": None}
    with make(**arguments) as env:
        fixed = truth_of(env, seed=0)
    with make(random_start=True, **arguments) as env:
        truths = [truth_of(env, seed=0), *(truth_of(env) for _ in range(60))]
        assert truths[0] == truth_of(env, seed=0) != truth_of(env, seed=1)
    visits = Counter()
    for truth in truths:
        assert in_world(truth) == in_world(fixed)
        x, y, z = origin = np.array(truth["origin_world_m"])
        assert z == fixed["origin_world_m"][2]
        visits.update(r for r in rooms if r.west < x < r.east and r.south < y < r.north)
        for each in truth["objects"]:
            assert not np.all(
                (each["bbox_world_min_m"] < origin) & (origin < each["bbox_world_max_m"])
            )
        reach_m = max(np.linalg.norm(each["center_world_m"] - origin) for each in truth["objects"])
        assert truth["target_radius_m"] == pytest.approx(reach_m)
    assert len({truth["target_radius_m"] for truth in truths}) == len(truths)
    assert len(visits) > 1
    assert visits.total() >= len(truths) - 2  # A doorway is in no room.


def test_each_room_has_its_share_of_the_starts():
    rooms, count = fixed_layout(79).rooms, 150
    with make(scenes="rooms_079", random_start=True) as env:
        places = [truth_of(env, seed=seed)["origin_world_m"] for seed in range(count)]
    visits = [
        sum(r.west < x < r.east and r.south < y < r.north for x, y, _ in places) for r in rooms
    ]
    areas = np.array([np.prod(room.size) for room in rooms])
    np.testing.assert_allclose(visits, count * areas / areas.sum(), rtol=0.5)


def test_a_table_of_the_fixed_answers_scores_nothing_and_the_new_truth_scores_all():
    def score(env, truth):
        points = [{key: each[key] for key in ("id", "xyz_m")} for each in truth["objects"]]
        return env.step([call("submit_positions", predictions=points), call("finish_mapping")])[1]

    with make(scenes="rooms_011") as env:
        table = truth_of(env, seed=0)
    with make(scenes="rooms_011", random_start=True) as env:
        assert score(env, truth_of(env, seed=0)) == pytest.approx(1)
        env.reset(seed=0)
        assert score(env, table) < 0.02


def test_the_first_frame_is_from_the_new_start_and_a_scene_needs_no_stage():
    with make(scenes=toy_scene(), random_start=True, image_size=32) as env:
        env.reset(seed=0, options={"start": (2.5, -1.0, 90)})
        assert env.unwrapped.privileged.instance_ids()[18:24, 14:18].max() == 0
        x, y, _ = truth_of(env, seed=0)["origin_world_m"]
        assert -1 <= x <= 5
        assert -1.8 <= y <= 2.9


def test_a_seed_draws_the_same_homes_with_and_without_it():
    names = []
    for random_start in False, True:
        with gym.make("SpatialScoutTrain-v0", image_size=16, random_start=random_start) as env:
            names.append([env.reset(seed=seed)[1]["scene"] for seed in (4, None, None)])
    assert names[0] == names[1]
    assert all(name.startswith("train_") for name in names[0])


def test_it_passes_the_checker_and_a_state_carries_its_start():
    arguments = {"scenes": "rooms_011", "random_start": True, "camera": "solid"}
    with make(**arguments) as env, make(**arguments) as other:
        check_env(env.unwrapped, skip_render_check=True)
        truth = truth_of(env, seed=1, options={"target_count": 4})
        obs, *_ = env.step([call("move_camera", forward=1, right=0, up=0), call("capture_image")])
        restored, _ = other.unwrapped.set_state(env.unwrapped.get_state())
        assert data_equivalence(restored, obs, exact=True)
        assert other.unwrapped.privileged.ground_truth() == truth


def test_a_count_at_reset_lasts_and_equals_the_argument():
    arguments = {"scenes": ["rooms_011", "rooms_020"], "episodes_per_scene": 2}
    with make(target_count=3, **arguments) as env, make(target_count=9, **arguments) as nine:
        assert len(truth_of(env, seed=0)["objects"]) == 3
        nine.reset(seed=0)
        assert truth_of(env, options={"target_count": 9}) == truth_of(nine)
        assert truth_of(env) == truth_of(nine)
        assert truth_of(env, seed=5) == truth_of(nine, seed=5)
        with pytest.warns(ScoutWarning, match="target_count=80"):
            env.reset(options={"target_count": 80})


def test_a_count_that_a_later_scene_has_no_room_for_is_refused_at_once():
    small, large = "homes_0-office-5targets", "homes_0-6rooms"
    with make(scenes=[small, large], target_count=3) as env:
        with pytest.raises(ScoutError, match="Raise max_targets"):
            env.reset(options={"scene": small, "target_count": 50})
        assert len(env.reset(options={"scene": large})[1]["inventory"]) == 3


@pytest.mark.filterwarnings("error")
def test_a_count_that_cuts_a_scene_from_elsewhere_gives_no_warning():
    with make(scenes="rooms_011", max_targets=50) as env:
        _, info = env.reset(options={"scene": "homes_0-6rooms", "target_count": 50})
    assert len(info["inventory"]) == 50


def test_a_curriculum_of_counts_lets_go_of_its_scenes():
    with make(scenes="train_120") as env:
        for count in range(1, 21):
            env.reset(options={"target_count": count})
        gc.collect()
        assert (
            sum(type(each) is Scene and each.name == "train_120" for each in gc.get_objects()) < 12
        )


def test_each_slot_has_its_own_count_through_autoresets():
    arguments = {"scenes": "rooms_011", "image_size": 16, "random_start": True}
    with closing(gym.make_vec(ID, 3, **arguments)) as envs:
        envs.reset(seed=0, options={"target_count": 2})
        envs.reset(options={"target_count": [5, None, 7], "reset_mask": np.array([1, 1, 0], bool)})
        for _ in range(2):
            obs, *_ = envs.step([[call("finish_mapping")]] * 3)
        assert (obs["group"] > 0).sum(axis=1).tolist() == [5, 2, 2]
        with make(target_count=2, **arguments) as env:
            assert env.reset(seed=8)[0]["radius"] == envs.reset(seed=7)[0]["radius"][1]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        *(({"target_count": bad}, "target_count") for bad in (0, -1, 2.5, True, "many")),
        ({"target_count": 9}, "max_targets"),
        ({"start": (0, 0)}, "start="),
        ({"start": (0, np.nan, 0)}, "finite"),
        ({"start": (99, 0, 0)}, "outside"),
    ],
)
def test_a_wrong_option_is_refused_and_changes_nothing(options, said):
    with make(scenes="rooms_011", target_count=3, max_targets=4, random_start=True) as env:
        with pytest.raises(ScoutError, match=said):
            env.reset(options=options)
        assert len(env.reset()[1]["inventory"]) == 3


def test_a_recorded_count_and_start_replay(tmp_path):
    with Record(make(scenes="rooms_011", random_start=True), tmp_path) as env:
        first = truth_of(env, options={"target_count": 2})["objects"][0]
        points = [{key: first[key] for key in ("id", "xyz_m")}]
        env.step([call("submit_positions", predictions=points), call("finish_mapping")])
    assert list(dict(replay_run(tmp_path, None)).values()) == [None]


class Walker:
    radii, fail_at = None, None

    def reset(self, obs, info):
        self.radii.append(obs["radius"].item())
        self.number = 0

    def act(self, obs, info):
        if self.number == self.fail_at:
            raise ProviderError("Down.")
        self.recall(obs, info, {})
        return (
            call("finish_mapping")
            if self.number > 2
            else call("set_camera_position", x=5, y=0, z=1)
        )

    def memo(self):
        return {}

    def recall(self, obs, info, memo):
        self.number += 1


def test_a_run_resumes_from_its_recorded_start_even_if_draws_change(tmp_path, monkeypatch):
    task = {"scenes": "train_1", "image_size": 16, "camera": "solid", "random_start": True}
    run, radii = partial(scout_env.evaluate, out=tmp_path / "run", seed=3, **task), []
    monkeypatch.setattr(Walker, "radii", radii)
    monkeypatch.setattr(Walker, "fail_at", 1)
    run(Walker)
    monkeypatch.setattr(Walker, "fail_at", None)
    monkeypatch.setattr("scout_env.envs.obstacles.starts.draw_start", lambda *_: (0.0, 0.0, 0.0))
    for _ in range(2):
        assert run(Walker).end_counts == {"finished": 1}
    assert radii[0] == radii[1]
    assert dict(replay_run(tmp_path / "run", None)) == {"train_1": None}
    assert write_report([tmp_path / "run"], tmp_path / "report").problems == []
    with pytest.raises(ScoutError, match="seed was 3 and is now 4"):
        run(Walker, seed=4)


def test_the_command_takes_a_seed_and_each_repeat_has_its_own_start(tmp_path):
    flags = "--agent random --limit 1 --image-size 16 --max-turns 2 --camera solid --random-start"
    done = scout("run", *flags.split(), "--seed", 7, "--repeats", 2, "--out", tmp_path)
    assert "camera=solid; random_start=True" in done.stdout, done.stderr
    with make(scenes="rooms_000", random_start=True) as env:
        for repeat in 0, 1:
            path = tmp_path / f"repeat_{repeat}" / "rooms_000" / "ground_truth.json"
            assert json.loads(path.read_text()) == truth_of(env, seed=7 + repeat)
    assert scout_env.compare_runs(tmp_path / "repeat_0", tmp_path / "repeat_1").unpaired == {}


@pytest.mark.parametrize("scenes", ["rooms", "train"])
def test_a_start_is_not_taken_into_a_scene_that_is_drawn(scenes):
    with make(scenes=scenes, random_start=True) as env:
        env.reset(seed=0)
        with pytest.raises(ScoutError, match="give the option scene too"):
            env.reset(options=env.unwrapped.reset_options())
