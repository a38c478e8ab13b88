"""The teacher, against the true masks and the walls."""

import json
import math
import re
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from support.extras import require
from support.toys import pixel_of

from scout_env import evaluate
from scout_env.agents.teacher import TeacherAgent
from scout_env.errors import InputError
from scout_env.scenes.pool import ScenePool

TASK = {"target_count": 10, "max_images": 20, "image_size": 192}


def play(scene, teacher=None, **arguments):
    """Each turn's calls and results, and the env at the end."""
    env = gym.make("SpatialScout-v0", scenes=scene, **arguments)
    teacher, turns = teacher or TeacherAgent(), []
    obs, info = env.reset(seed=0)
    teacher.use_privileged(env.unwrapped.privileged)
    teacher.reset(obs, info)
    while "metrics" not in info:
        calls = teacher.act(obs, info)
        obs, _, _, _, info = env.step(calls)
        turns.append(list(zip(calls, info["results"], strict=True)))
    env.close()
    return turns, env.unwrapped.privileged


def test_its_default_scenes_are_not_the_test_set():
    with gym.make("SpatialScout-v0", scenes=TeacherAgent.default_scenes, image_size=16) as env:
        assert env.reset(seed=0)[1]["scene"].startswith("train_")


@pytest.mark.parametrize("camera", ["free", "solid"])
@pytest.mark.parametrize("scene", ["validation_003", "validation_041", "validation_077"])
def test_it_submits_what_it_triangulated_from_marks_on_what_shows(scene, camera):
    turns, privileged = play(scene, camera=camera, scenery=True, **TASK)
    truth = privileged.ground_truth()["objects"]
    groups, found = {each["id"]: each["group"] for each in truth}, {}

    def named(result):
        alike = (n for n, each in enumerate(truth) if each["group"] == groups[result["id"]])
        return min(alike, key=lambda n: math.dist(truth[n]["xyz_m"], result["xyz_m"]))

    poses = {"frame_0000.png": {"xyz_m": [0, 0, 0], "camera_to_task_rotation": np.eye(3)}}
    for turn in turns:
        known = dict(found), dict(poses)
        for call, result in turn:
            assert not result.keys() & {"error"}
            assert not result.get("caution")
            for each in call["arguments"].get("predictions", ()):
                assert each["xyz_m"] == known[0][each["id"]]
            for mark in call["arguments"].get("observations", ()):
                target, pose = named(result), known[1][mark["frame"]]
                centre = pixel_of(truth[target]["xyz_m"], pose, 192)
                assert mark["pixel_xy"] == pytest.approx(centre, abs=0.25)
                ids, depth_m = privileged.labels(mark["frame"])
                across, down = map(int, mark["pixel_xy"])
                ahead = np.array(pose["camera_to_task_rotation"])[:, 0]
                away_m = np.subtract(truth[target]["xyz_m"], pose["xyz_m"]) @ ahead
                assert (ids == target).any()
                assert ids[down, across] == target or not 0 < depth_m[down, across] < away_m
                found[result["id"]] = result["xyz_m"]
            poses |= {result["frame"]: result["pose"]} if "frame" in result else {}
    assert turns[-1][-1][1]["finished"]
    assert privileged.metrics()["all_mean_iou"] > 0.6
    assert not re.search(r"\.\d{5}", json.dumps([call for turn in turns for call, _ in turn]))


def test_a_free_camera_goes_only_where_a_solid_one_can():
    def frames(camera):
        turns, _ = play("validation_060", camera=camera, **TASK | {"target_count": 25})
        return [result["pose"] for turn in turns for _, result in turn if "frame" in result]

    free = frames("free")
    assert max(np.linalg.norm(pose["xyz_m"]) for pose in free) > 2
    assert free == frames("solid")


def test_a_target_that_has_not_shown_does_not_steer_it():
    home = ScenePool(["validation_060"], None, 8).load("validation_060")
    start = np.array(home.start.position)

    def with_one_outside(side):
        *others, last = home.objects
        moved = last.model_to_world.copy()
        moved[:3, 3] += np.add(start, (2 * side, 0, -4)) - last.box.mean(axis=0)  # Under the floor.
        objects = (*others, replace(last, model_to_world=moved))
        turns, _ = play(replace(home, name="mine", objects=objects), max_images=14, image_size=96)
        return [call for turn in turns for call, _ in turn]

    assert with_one_outside(1) == with_one_outside(-1)


def test_it_scores_85_per_cent_with_ten_targets_and_twenty_images():
    ends = (play(f"validation_0{n}0", target_count=10, max_images=20)[1] for n in range(8))
    assert np.mean([privileged.metrics()["all_mean_iou"] for privileged in ends]) > 0.85


@pytest.mark.parametrize("marks", [None, "pixels", "0-1000"])
def test_a_slip_is_refused_and_fixed_in_the_next_turn(marks):
    turns, privileged = play("validation_003", TeacherAgent(marks, slips=0.5), **TASK)
    tried = [
        {call["arguments"]["id"]: result for call, result in turn if "id" in call["arguments"]}
        for turn in turns
    ]
    failed = [{i for i, result in each.items() if "error" in result} for each in tried]
    assert 0.2 < sum(map(len, failed)) / sum(map(len, tried)) < 0.8  # Of about twenty.
    assert all(ids <= later.keys() for ids, later in zip(failed, [*tried[1:], {}], strict=True))
    _, sure = play("validation_003", TeacherAgent(marks), **TASK)
    assert privileged.metrics()["all_mean_iou"] > sure.metrics()["all_mean_iou"] - 0.02
    assert play("validation_003", TeacherAgent(marks, slips=0.5), **TASK)[0] == turns


@pytest.mark.parametrize("slips", [-0.1, 1, 60, "0.5", math.nan])
def test_slips_must_be_a_probability(slips):
    with pytest.raises(InputError, match="slips must be a probability"):
        TeacherAgent(slips=slips)


def test_a_run_with_slips_says_so_in_its_card_and_does_not_resume_without(tmp_path):
    require("datasets")
    from scout_env.report.export.run import export_run

    task = {"scenes": "train", "limit": 1, "target_count": 2, "max_images": 8, "image_size": 64}
    evaluate(lambda: TeacherAgent(slips=0.5), out=tmp_path / "run", **task)
    export_run(tmp_path / "run", tmp_path / "data", rows="episode", min_score=0)
    assert "slipped on purpose" in (tmp_path / "data" / "README.md").read_text()
    with pytest.raises(InputError, match=r"slips was 0\.5 and is now 0"):
        evaluate(TeacherAgent, out=tmp_path / "run", **task)


def test_it_revises():
    turns, _ = play("validation_010", **TASK | {"target_count": 20, "max_images": 40})
    asked = [result["id"] for turn in turns for _, result in turn if "ray_rms_m" in result]
    assert len(asked) > len(set(asked))


@pytest.mark.parametrize(
    "arguments",
    [
        {"max_turns": 1},
        {"max_turns": 4},
        {"max_images": 1},
        {"protocol": "reference"},
        {"fov_deg": 120},
    ],
    ids=str,
)
def test_it_finishes_under_other_rules(arguments):
    turns, privileged = play("validation_000", **TASK | arguments)
    assert turns[-1][-1][1]["finished"]
    assert (privileged.metrics()["all_mean_iou"] > 0.3) == (1 not in arguments.values())
    assert (turns[0][0][0]["name"] == "list_entities") == ("protocol" in arguments)
