"""Finding the way with a solid camera, held to floor plans that the agents never see."""

import runpy
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from support.toys import START, call, rotation, to_world, toy_scene

from scout_env.agents.ceiling import CeilingAgent
from scout_env.agents.pilots import Navigator, is_solid
from scout_env.agents.sweep import SweepAgent
from scout_env.envs.privileged import VectorPrivileged
from scout_env.mapping.survey import survey
from scout_env.mapping.view import View
from scout_env.scenes import Mesh
from scout_env.scenes.homes.suites import train_layout

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

OUTLINE = [(-2, -2), (7, -2), (7, 3), (-2, 3), (-2, -2)]
DOORWAY = [[(3, -2), (3, 2)], [(3, 2.7), (3, 3)]]
NO_DOORWAY = [[(3, -2), (3, 3)]]
CENTRES = {"mug-0": (1.5, 1.0, 0.8), "mug-1": (6.3, -1.3, 0.8)}  # The second is behind the wall.


def two_rooms(partition=DOORWAY):
    """With no floor or ceiling, and walls with no thickness that hide from both sides."""
    triangles = [
        corners
        for line in (OUTLINE, *partition)
        for a, b in pairwise(line)
        for corners in ([(*a, 0), (*b, 0), (*b, 2.5)], [(*a, 0), (*b, 2.5), (*a, 2.5)])
    ]
    corners = np.reshape([triangles, np.flip(triangles, axis=1)], (-1, 3))
    stage = Mesh(corners, triangles=np.arange(len(corners)).reshape(-1, 3))
    return replace(toy_scene(CENTRES), stage=(stage,))


def solid_env(scenes, **arguments):
    defaults = {"camera": "solid", "image_size": 96, "render_size": 128}
    return gym.make("scout_env:SpatialScout-v0", scenes=scenes, **defaults | arguments)


def explored(env, seed=0, detour=()):
    env.reset(seed=seed)
    obs, *_ = env.step(call("rotate_camera", yaw_deg=40, pitch_deg=0))
    so_far = env.step(detour)[4]["results"] if detour else ()
    navigator, calls = Navigator(obs["pose"].astype(float), float(obs["radius"][0]), so_far), 0
    while turn := navigator.explore():
        navigator.learn(env.step(turn)[4]["results"])
        calls += len(turn)
    return navigator, calls


def level(*world_points):
    return np.subtract(world_points, START.position) @ rotation(START.yaw_deg, 0)


def world(level_points):
    return level_points @ rotation(START.yaw_deg, 0).T + START.position


def ends_of_routes(env, navigator, world_points):
    """All in one turn."""
    turn = [each for at in level(*world_points) for each in navigator.photograph(View(at, 70, -30))]
    return [result["pose"] for result in env.step(turn)[4]["results"] if "frame" in result]


@pytest.mark.parametrize(
    "detour",
    [
        (),
        (
            call("set_camera_position", x=9, y=1, z=1.5),
            call("rotate_camera", yaw_deg=100, pitch_deg=20),
            call("move_camera", forward=0.5, right=0.8, up=0),
        ),
    ],
)
def test_routes_end_at_the_wanted_pose_on_either_side_of_a_wall(detour):
    wanted = np.random.default_rng(0).uniform((-1.6, -1.6, 0.4), (6.6, 2.6, 1.9), (40, 3))
    wanted = wanted[abs(wanted[:, 0] - 3) > 0.3]
    with solid_env(two_rooms()) as env:
        poses = ends_of_routes(env, explored(env, detour=detour)[0], wanted)
    np.testing.assert_allclose([to_world(pose["xyz_m"]) for pose in poses], wanted, atol=1e-4)
    turned = rotation(START.yaw_deg, START.pitch_deg) @ poses[-1]["camera_to_task_rotation"]
    np.testing.assert_allclose(turned, rotation(START.yaw_deg + 70, -30), atol=1e-4)


def test_a_place_out_of_reach_gives_the_nearest_within_it():
    with solid_env(two_rooms(NO_DOORWAY)) as env:
        (pose,) = ends_of_routes(env, explored(env)[0], [(5, 0, 9)])
    np.testing.assert_allclose(to_world(pose["xyz_m"]), (2.9, 0, 2), atol=0.35)


def test_lines_of_sight_and_vantages_respect_the_wall():
    with solid_env(two_rooms()) as env:
        space = explored(env)[0].space
    west, east, doorway = (1, 0, 1), (5, 0, 1), (5, 2.35, 1)
    seen = space.in_sight(level(west, west, (1, 2.35, 1)), level((2, 2, 1), east, doorway))
    assert seen.tolist() == [True, False, True]
    assert space.in_sight(level(west, east), level((3.1, 0, 1))).tolist() == [False, True]
    np.testing.assert_allclose(world(space.vantage(*level(west, east))), (3.1, 0, 1), atol=0.1)


def test_a_survey_covers_both_rooms_in_a_few_views():
    with solid_env(two_rooms()) as env:
        views = list(survey(explored(env)[0].space, np.tan(0.5), np.random.default_rng(0)))
    assert len(views) < 12
    spots = np.array(
        [(x, y, 1) for x in np.arange(-1.75, 7, 0.5) for y in np.arange(-1.75, 3, 0.5)]
    )
    framed = np.zeros(len(spots), bool)
    for view in views:
        ahead, left, _ = ((level(*spots) - view.position) @ rotation(view.yaw_deg, 0)).T
        same_room = (spots[:, 0] < 3) == (world(view.position)[0] < 3)
        framed |= same_room & (abs(left) < np.tan(0.5) * ahead)
    assert framed.mean() > 0.9


def test_it_finds_the_whole_floor_of_homes_in_few_calls():
    with solid_env("train", random_start=True, image_size=8) as env:
        for seed in range(4):
            rooms = train_layout(int(env.reset(seed=seed)[1]["scene"].split("_")[1])).rooms
            navigator, calls = explored(env, seed)
            floor_m2 = sum(np.prod(np.subtract(room.size, 0.1)) for room in rooms)
            assert navigator.space.area_m2 == pytest.approx(floor_m2, rel=0.04)
            assert calls < 500 * len(rooms)


def test_it_explores_inside_tight_bounds():
    scene = replace(two_rooms(), camera_bounds=((-2, -2, 0), (7, 3, 2.5)))
    with solid_env(scene) as env:
        (pose,) = ends_of_routes(env, explored(env)[0], [(5, -1, 1)])
    np.testing.assert_allclose(to_world(pose["xyz_m"]), (5, -1, 1), atol=1e-4)


@pytest.mark.parametrize("camera", ["free", "solid"])
def test_one_move_tells_the_camera(camera):
    with solid_env(two_rooms(), camera=camera) as env:
        env.reset(seed=0)
        info = env.step(call("set_camera_position", x=0, y=0, z=0))[4]
    assert is_solid(info["results"]) == (camera == "solid")


def play_with_masks_only(agent, env):
    """It gets no scene's name either."""
    privileged = env.unwrapped.privileged
    agent.use_privileged(SimpleNamespace(instance_ids=lambda frame: privileged.instance_ids(frame)))
    obs, info = env.reset(seed=1)
    agent.reset(obs, {"inventory": info["inventory"]})
    while "metrics" not in info:
        told = {key: info.get(key, []) for key in ("results", "frames")}
        obs, _, _, _, info = env.step(agent.act(obs, told))
        assert not [result for result in info["results"] if "error" in result]
    assert info["finished"]
    return info["metrics"]["all_mean_iou"]


@pytest.mark.parametrize("make_agent", [SweepAgent, CeilingAgent])
@pytest.mark.parametrize("variant", [{}, {"protocol": "reference", "random_start": True}])
def test_agents_map_a_target_behind_a_wall(make_agent, variant, monkeypatch):
    for name in ("targets", "ground_truth", "metrics", "depth"):
        monkeypatch.setattr(VectorPrivileged, name, partial(pytest.fail, f"{name} was read"))
    with solid_env(two_rooms(), max_images=25, **variant) as env:
        assert play_with_masks_only(make_agent(), env) > 0.75  # One target alone gives 0.5 at most.


def test_with_no_doorway_that_target_is_lost():
    with solid_env(two_rooms(NO_DOORWAY), max_images=25) as env:
        assert 0.35 < play_with_masks_only(CeilingAgent(), env) <= 0.5


@pytest.mark.parametrize(("turns", "images"), [(3, 9), (5, 20), (6, 20), (7, 40), (100, 3)])
def test_a_solid_sweep_finishes_within_any_budget(turns, images):
    with solid_env(two_rooms(), image_size=16, max_turns=turns, max_images=images) as env:
        assert play_with_masks_only(SweepAgent(), env) >= 0


def test_with_no_walls_at_all_it_stays_near_the_targets():
    with solid_env(toy_scene(), max_images=20) as env:
        assert play_with_masks_only(CeilingAgent(), env) > 0.75


def test_every_target_shows_from_a_place_that_a_solid_camera_reaches():
    shown = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/reachable.py"))[
        "targets_shown"
    ]
    for home in ("rooms_000", "rooms_031", "rooms_062"):
        assert all(shown(home).values())
    assert shown(two_rooms(NO_DOORWAY)) == {"mug-0": True, "mug-1": False}
