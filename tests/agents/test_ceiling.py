from functools import partial
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from support.toys import CENTRES, call, toy_scene

import scout_env
from scout_env.agents.ceiling import CeilingAgent
from scout_env.agents.ceiling.extent import tangents_in


def play(agent, env):
    """The agent can reach the masks, and nothing else."""
    privileged = env.unwrapped.privileged
    agent.use_privileged(SimpleNamespace(instance_ids=lambda frame: privileged.instance_ids(frame)))
    obs, info = env.reset(seed=0)
    agent.reset(obs, info)
    while "metrics" not in info:
        obs, reward, _, _, info = env.step(agent.act(obs, info))
    assert info["finished"]
    assert reward == info["metrics"]["all_mean_iou"]
    return reward


def test_centres_beat_surfaces_and_noise_costs():
    with gym.make("SpatialScout-v0", scenes="rooms_017", max_images=40) as env:
        exact, surface = (play(CeilingAgent(point=point), env) for point in ("center", "surface"))
        noisy = play(CeilingAgent(pixel_noise=4), env)
    assert exact > 0.8
    assert exact > max(surface, noisy) + 0.08


def test_it_maps_a_real_apartment_under_the_reference_preset(data_dir):
    arguments = {"data_dir": data_dir, "protocol": "reference", "max_images": 40}
    with gym.make("SpatialScout/replicacad_apt_2-v0", **arguments) as env:
        assert play(CeilingAgent(), env) > 0.7


@pytest.mark.parametrize(
    ("turns", "images", "can_map"),
    [(1, 100, False), (3, 2, False), (100, 1, False), (12, 30, True)],
)
def test_it_finishes_within_any_budget(turns, images, can_map):
    with gym.make("SpatialScout-v0", image_size=48, max_turns=turns, max_images=images) as env:
        assert play(CeilingAgent(1), env) > 0 or not can_map


def test_noise_differs_between_repeats_and_not_between_runs(tmp_path):
    small = {"limit": 1, "repeats": 2, "image_size": 64, "max_images": 12, "target_count": 6}
    one, other = (
        scout_env.evaluate(partial(CeilingAgent, 1), out=tmp_path / name, **small) for name in "ab"
    )
    assert one.episodes == other.episodes
    assert one.privileged
    assert one.finished.repeat_deviation["all_mean_iou"] > 0


def test_shuffled_ids_move_the_same_points_within_their_groups():
    def points_of(agent):
        play(agent, env)
        submitted = env.unwrapped.privileged.predictions()["predictions"]
        return {tuple(each["xyz_m"]): each["id"] for each in submitted}

    with gym.make("SpatialScout-v0", scenes="rooms_017", image_size=96, max_images=12) as env:
        known, shuffled = points_of(CeilingAgent(1)), points_of(CeilingAgent(1, shuffle_ids=True))
        groups = {each["id"]: each["group"] for each in env.reset(seed=0)[1]["inventory"]}
    assert known.keys() == shuffled.keys()
    assert known != shuffled
    assert all(groups[known[point]] == groups[shuffled[point]] for point in known)
    assert CeilingAgent().settings == {"pixel_noise": 0, "point": "center"}
    assert CeilingAgent(shuffle_ids=True).settings["shuffle_ids"]


@pytest.mark.parametrize(
    "settings", [{"pixel_noise": -1}, {"point": "middle"}, {"shuffle_ids": "no"}]
)
def test_a_wrong_dial_is_named(settings):
    with pytest.raises(scout_env.ScoutError, match=next(iter(settings))):
        CeilingAgent(**settings)


def test_each_tangent_plane_grazes_the_true_box(make_toy_env):
    centre = CENTRES["mug-0"]
    env = make_toy_env(toy_scene({"mug-0": centre}, size=(0.3, 0.5, 0.4)))
    obs, *_ = env.step([call("move_camera", forward=0.6, right=0.2, up=0), call("capture_image")])
    to_world = toy_scene().start.task_to_world @ obs["frame_pose"]
    masks = env.unwrapped.privileged.instance_ids()
    (planes,) = tangents_in(masks, to_world, obs["intrinsics"], np.zeros((1, 2))).values()
    reach = planes.normals @ centre + abs(planes.normals) @ [0.15, 0.25, 0.2]
    past_the_plane_m = reach - np.einsum("ij,ij->i", planes.normals, planes.cameras)
    assert len(reach) >= 8
    assert np.all((past_the_plane_m > -1e-4) & (past_the_plane_m < 0.01))  # Two pixels.
