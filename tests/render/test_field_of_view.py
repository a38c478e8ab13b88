"""`fov_deg`, from the env's argument to the pixels and back to a point."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from render import props
from support.toys import call, to_world, toy_scene
from support.vulkan import require_maniskill

from scout_env import ScoutError

SIZE = 128


def marker_at(task_point, radius_m):
    ball = props.ball(radius_m, props.GLOWING, 3)
    scene = toy_scene({"marker-0": (0, 0, 0)})
    pose = props.pose_at(to_world(task_point))
    (marker,) = props.scene_of(ball, poses=[pose]).objects
    return replace(scene, objects=(marker,), lights=props.DARK)


def centroid(weights):
    return [float(weights.sum(axis) @ (np.arange(SIZE) + 0.5) / weights.sum()) for axis in (0, 1)]


@pytest.mark.parametrize("renderer", ["raster", "maniskill"])
@pytest.mark.parametrize("fov_deg", [20, 110])
@pytest.mark.filterwarnings("ignore:.*may not be in metres")  # A narrow view needs a tiny marker.
def test_a_marker_triangulates_to_where_it_is(renderer, fov_deg):
    if renderer == "maniskill":
        require_maniskill()
    half_width_m = 2 * np.tan(np.radians(fov_deg) / 2)  # Of the view, at the marker's 2 m.
    point = np.array([2, -0.5 * half_width_m, 0.25 * half_width_m])
    arguments = {"renderer": renderer, "fov_deg": fov_deg, "image_size": SIZE}
    with gym.make(
        "SpatialScout-v0", scenes=marker_at(point, half_width_m / 30), **arguments
    ) as env:
        first, info = env.reset(seed=0)
        jump = call("set_camera_position", x=0, y=-half_width_m, z=0)
        second = env.step([jump, call("capture_image")])[0]
        pixels = [centroid(obs["rgb"][..., 0]) for obs in (first, second)]
        seen = [{"frame": f"frame_000{n}.png", "pixel_xy": xy} for n, xy in enumerate(pixels)]
        turn = call("triangulate_observations", id=info["inventory"][0]["id"], observations=seen)
        (met,) = env.step(turn)[4]["results"]
        mask = env.unwrapped.privileged.instance_ids(0) == 0
        assert first in env.observation_space
    np.testing.assert_allclose(pixels, [[96, 48], [32, 48]], atol=0.25)
    np.testing.assert_allclose(centroid(mask), [96, 48], atol=0.5)
    np.testing.assert_allclose(met["xyz_m"], point, atol=0.015)


def test_the_vector_env_draws_and_triangulates_arrays_at_that_angle():
    arguments = {"fov_deg": 90, "image_size": SIZE, "action_mode": "arrays", "max_targets": 1}
    envs = gym.make_vec("SpatialScout-v0", 2, scenes=marker_at([2, -1, 0.5], 0.07), **arguments)
    first, _ = envs.reset(seed=0)
    action = {key: 0 * value for key, value in envs.action_space.sample().items()}
    action["tools"][:, [2, 5]], action["position"][:, 1] = 1, [-2, -1]
    second = envs.step(action)[0]
    action["tools"][:], action["mark_frames"][:] = np.eye(10)[7], [0, 1, -1, -1]
    for view, obs in enumerate([first, second]):
        action["mark_pixels"][:, 0, view] = [centroid(image[..., 0]) for image in obs["rgb"]]
    points = envs.step(action)[0]["triangulated"][:, 0, :3]
    envs.close()
    np.testing.assert_allclose(first["intrinsics"][1], [[64, 0, 64], [0, 64, 64], [0, 0, 1]])
    np.testing.assert_allclose(points, [[2, -1, 0.5]] * 2, atol=0.015)


@pytest.mark.parametrize("fov_deg", [1.0, 151, np.nan, "wide", True])
def test_a_wrong_angle_is_refused(fov_deg):
    with pytest.raises(ScoutError, match=r"^fov_deg="):
        gym.make("SpatialScout-v0", fov_deg=fov_deg)
