from dataclasses import replace

import numpy as np
import pytest
from support.toys import CENTRES, START, box_object, pixel_of, to_task, to_world, toy_scene

from scout_env import TOOLS, ScoutError, wrappers
from scout_env.task.episodes import Episodes
from scout_env.task.faults import Fault

TRIANGULATE = TOOLS.index("triangulate_observations")
NOT_CALLED, DONE, ERROR = range(3)


def action_of(env, camera=(), targets=()):
    action = np.zeros(env.action_space.shape, np.float32)
    action[: len(camera)] = camera
    action[6 : 6 + 7 * len(targets)] = np.ravel(targets)
    return action


def marks_of_centres(obs, grid):
    pose = {"xyz_m": obs["frame_pose"][:3, 3], "camera_to_task_rotation": obs["frame_pose"][:3, :3]}
    pixels = np.array([pixel_of(to_task(centre), pose, grid) for centre in CENTRES.values()])
    return [(1, u, v, 0, 0, 0, 0) for u, v in 2 * pixels / grid - 1]


@pytest.mark.parametrize(("protocol", "grid"), [("standard", 36), ("reference", 48)])
def test_marking_the_centres_from_two_places_scores_one(make, protocol, grid):
    env = wrappers.FlatActions(make(toy_scene(), max_turns=2, protocol=protocol, render_size=48))
    for _ in range(2):  # The second episode must not use the first's marks.
        obs, _ = env.reset(seed=0)
        obs, *_ = env.step(action_of(env, (0, 0.3, 0, 0, 0, 1), marks_of_centres(obs, grid)))
        assert obs["tool_status"][TRIANGULATE] == NOT_CALLED
        _, reward, ended, _, info = env.step(action_of(env, (), marks_of_centres(obs, grid)))
        assert reward == pytest.approx(1, abs=1e-3)
        assert ended
        assert info["finished"]


def test_a_new_mark_of_a_frame_replaces_the_old_and_the_oldest_view_drops_out(make):
    env = wrappers.FlatActions(make(toy_scene(), max_views=2, max_turns=9))
    env.reset(seed=0)
    step_aside, wrong = (0, 0.2, 0, 0, 0, 1), [(1, 0.5, 0.5, 0, 0, 0, 0)] * 3
    obs, *_ = env.step(action_of(env, step_aside, wrong))
    obs, *_ = env.step(action_of(env, step_aside, marks_of_centres(obs, 36)))
    obs, *_ = env.step(action_of(env, (), wrong))
    obs, *_ = env.step(action_of(env, (), marks_of_centres(obs, 36)))
    expected = [to_task(centre) for centre in CENTRES.values()]
    np.testing.assert_allclose(obs["submitted"][:3], expected, atol=1e-3)


def test_the_camera_and_the_points_are_in_the_documented_units(make):
    env = wrappers.FlatActions(make(toy_scene()))
    env.reset(seed=0)
    points = [(0, 0, 0, 1, 0.5, 0, 0), (0, 0, 0, 1, 0, 1, 1), (0, 0, 0, -1, 0.5, 0, 0)]
    obs, *_ = env.step(action_of(env, (1, 0, 1, 1 / 3, 12 / 85), points))
    ahead = np.array([np.sqrt(3) / 2, 0.5, 1]) / np.sqrt(2)
    np.testing.assert_allclose(to_world(obs["pose"][:3, 3]) - START.position, ahead, atol=1e-6)
    np.testing.assert_allclose(to_world(obs["pose"][:3, 0]) - START.position, [0, 1, 0], atol=1e-6)
    expected = obs["radius"] * [[0.5, 0, 0], [0, 0.5**0.5, 0.5**0.5], [0, 0, 0]]
    np.testing.assert_allclose(obs["submitted"][:3], expected, atol=1e-6)
    assert obs["submitted_mask"][:3].tolist() == [1, 1, 0]


def test_the_camera_slides_along_its_bounds(make):
    env = wrappers.FlatActions(make(replace(toy_scene(), camera_bounds=((0, -9, 0), (1, 9, 9)))))
    env.reset(seed=0)
    obs, *_ = env.step(action_of(env, (1,)))
    np.testing.assert_allclose(to_world(obs["pose"][:3, 3]), (1, 0.2, 1.45), atol=1e-5)


def test_a_solid_camera_stops_at_a_wall_and_slides_along_its_heights(make):
    (wall,) = box_object("wall", (0, 0, 0), (0.1, 99, 7)).meshes
    wall = replace(wall, vertices=wall.vertices + np.float32([2.05, 0, 0]))
    scene = replace(toy_scene(), stage=(wall,))
    envs = wrappers.vector.FlatActions(make(scene, num_envs=16, camera="solid", max_turns=40))
    envs.reset(seed=0)
    episodes, rng = envs.unwrapped.episodes, np.random.default_rng(0)
    low, high = START.position[2] - 1.2, START.position[2] + 0.6
    stops, heights = 0, []
    for _ in range(30):
        actions = rng.uniform(-0.57, 0.57, envs.action_space.shape)  # No move is over 1 m.
        yaw, (forward, right, up) = np.radians(episodes.yaw_deg), actions[:, :3].T
        level = (forward - 1j * right) * np.exp(1j * yaw)
        wished = episodes.position + np.column_stack([level.real, level.imag, up])
        wished[:, 2] = wished[:, 2].clip(low, high)
        obs, *_ = envs.step(actions)
        assert not (np.delete(obs["tool_status"], TRIANGULATE, axis=1) == ERROR).any()
        clear = wished[:, 0] < 1.5
        np.testing.assert_allclose(episodes.position[clear], wished[clear], atol=1e-6)
        assert (episodes.position[:, 0] < 2).all()
        stops += np.count_nonzero(wished[:, 0] > 2)
        heights += episodes.position[:, 2].tolist()
    assert stops > 3
    assert (min(heights), max(heights)) == pytest.approx((low, high))


@pytest.mark.parametrize("reach", [(15, 15, 15), (0.4, 0.3, 0.2), (0, 2, 0)])
def test_only_geometry_can_fail_a_tool(make, monkeypatch, reach):
    faults, triangulate = set(), Episodes.triangulate

    def recording(*arguments):
        met = triangulate(*arguments)
        faults.update(met.faults.tolist())
        return met

    monkeypatch.setattr(Episodes, "triangulate", recording)
    bounds = np.subtract(START.position, reach), np.add(START.position, reach)
    scene = replace(toy_scene(), camera_bounds=bounds)
    envs = wrappers.vector.FlatActions(make(scene, num_envs=16, max_turns=30, max_images=6))
    envs.reset(seed=0)
    rng = np.random.default_rng(0)
    for step in range(1, 62):
        actions = rng.uniform(-1, 1, envs.action_space.shape)
        actions[:8] = rng.choice([-1, 0, 1, 7, np.nan, np.inf, -np.inf], actions[:8].shape)
        actions[0], actions[1], actions[2] = -1, 0, 1
        obs, _, ended, _, _ = envs.step(actions)
        assert not (np.delete(obs["tool_status"], TRIANGULATE, axis=1) == ERROR).any()
        assert ended.tolist() == [step in (30, 61)] * 16
    assert Fault.NONE in faults
    assert faults <= {Fault.NONE, Fault.PARALLEL_RAYS, Fault.BEHIND_CAMERA}


@pytest.mark.parametrize(("value", "turns", "finished"), [(0.95, 1, True), (0.85, 5, False)])
def test_finishing_is_the_policys_own_with_allow_finish(make, value, turns, finished):
    env = wrappers.FlatActions(make(), allow_finish=True)
    env.reset(seed=0)
    action = np.append(np.zeros(6 + 7 * 40), value)
    steps = [env.step(action) for _ in range(turns)]
    assert steps[-1][4]["finished"] is finished


@pytest.mark.parametrize("action", [np.zeros(3), np.zeros((1, 286)), ["x"] * 286, {}, [[1], []]])
def test_a_wrong_form_names_the_right_shape(make, action):
    env = wrappers.FlatActions(make())
    env.reset(seed=0)
    with pytest.raises(ScoutError, match=r"shape \(286,\)"):
        env.step(action)
