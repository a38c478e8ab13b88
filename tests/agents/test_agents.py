from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from support.playing import play_out

from scout_env import ScoutError
from scout_env.agents.random_agent import RandomAgent
from scout_env.agents.sweep import SweepAgent
from scout_env.envs.marking import detect


def sweep_with_masks_only(env):
    """It gets the masks by value: there is nothing else to reach, no box and no depth."""
    agent = SweepAgent()
    agent.use_privileged(
        SimpleNamespace(instance_ids=lambda frame: env.unwrapped.privileged.instance_ids(frame))
    )
    return agent


def share_near_their_boxes(env):
    truth = env.unwrapped.privileged.ground_truth()
    points = {p["id"]: p["xyz_m"] for p in env.unwrapped.privileged.predictions()["predictions"]}
    near = 0
    for obj in truth["objects"]:
        if obj["id"] in points:
            point = np.dot(truth["camera_to_world_rotation"], points[obj["id"]])
            point += truth["origin_world_m"]
            inside = np.clip(point, obj["bbox_world_min_m"], obj["bbox_world_max_m"])
            near += np.linalg.norm(point - inside) <= 0.05
    return near / len(truth["objects"])


@pytest.mark.parametrize("protocol", ["standard", "reference"])
def test_sweep_maps_a_real_apartment_from_masks_alone(data_dir, protocol):
    with gym.make("SpatialScout/replicacad_apt_1-v0", data_dir=data_dir, protocol=protocol) as env:
        info, results = play_out(sweep_with_masks_only(env), env)
        assert info["finished"]
        assert not [result for result in results if "error" in result]
        assert share_near_their_boxes(env) >= 0.9


def test_sweep_submits_only_what_the_tool_triangulated():
    with gym.make("SpatialScout-v0", image_size=128) as env:
        info, results = play_out(sweep_with_masks_only(env), env)
        triangulated = {met["id"]: met["xyz_m"] for met in results if "caution" in met}
        predictions = env.unwrapped.privileged.predictions()["predictions"]
    assert info["metrics"]["all_mean_iou"] > 0.3
    assert all(triangulated[each["id"]] == each["xyz_m"] for each in predictions)


@pytest.mark.parametrize(
    ("turns", "images"), [(1, 100), (2, 1), (3, 2), (5, 20), (100, 1), (30, 9)]
)
@pytest.mark.parametrize("make_agent", [sweep_with_masks_only, lambda _: RandomAgent()])
def test_agents_finish_within_any_budget(make_agent, turns, images):
    with gym.make("SpatialScout-v0", image_size=48, max_turns=turns, max_images=images) as env:
        info, results = play_out(make_agent(env), env)
    assert info["finished"]
    assert not [result for result in results if "error" in result]


def test_sweep_says_what_it_lacks(make_toy_env):
    with pytest.raises(ScoutError, match="use_privileged"):
        SweepAgent().reset(*make_toy_env().reset())


def test_marks_are_centroids_in_the_tools_pixels():
    ids = np.full((6, 6), -1)
    ids[1:3, 2:5], ids[5, 0] = 0, 2
    marks = detect(ids, target_count=3, pixel_grid=12)
    assert marks.pixels[[0, 2]].tolist() == [[7, 4], [1, 11]]
    assert (marks.areas.tolist(), marks.cut_off.tolist()) == ([24, 0, 4], [False, False, True])
