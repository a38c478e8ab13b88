"""Each tool's rule, through the env, against the protocol."""

import json

import jsonschema
import numpy as np
import pytest
from support.toys import (
    CENTRES,
    START,
    call,
    pixel_of,
    play,
    rotation,
    to_task,
    to_world,
    toy_scene,
)

import scout_env
from scout_env.task.camera import CameraStart

MUG = to_task(CENTRES["mug-0"])
POSE_KEYS = {"xyz_m", "camera_to_task_rotation", "axes", "units"}


def world_rotation(pose):
    return rotation(START.yaw_deg, START.pitch_deg) @ pose["camera_to_task_rotation"]


def two_marks(env, point, right=0.5, size=384):
    first = play(env, "get_camera_pose")
    play(env, "move_camera", forward=0, right=right, up=0)
    second = play(env, "capture_image")
    return [
        {"frame": "frame_0000.png", "pixel_xy": pixel_of(point, first, size)},
        {"frame": second["frame"], "pixel_xy": pixel_of(point, second["pose"], size)},
    ]


def test_the_first_pose_is_the_task_frame(make_toy_env):
    pose = play(make_toy_env(), "get_camera_pose")
    assert pose.keys() == POSE_KEYS
    assert (pose["xyz_m"], pose["camera_to_task_rotation"]) == ([0, 0, 0], np.eye(3).tolist())
    assert "-0.0" not in json.dumps(pose)


@pytest.mark.parametrize(("protocol", "size"), [("standard", 384), ("reference", 512)])
def test_pixels_are_those_of_the_preset(make_toy_env, protocol, size):
    env = make_toy_env(protocol=protocol)
    obs, *_, info = env.step(call("get_camera_intrinsics"))
    optics = info["results"][0]
    assert optics.keys() == {"K", "fx", "fy", "cx", "cy", "width", "height", "near_m", "far_m"}
    assert (optics["width"], optics["cy"]) == (size, size / 2)
    assert optics["fx"] == pytest.approx(468.6049 * size / 512)
    np.testing.assert_allclose(obs["intrinsics"], optics["K"], rtol=1e-6)
    assert obs["rgb"].shape == (384, 384, 3)
    met = play(
        env, "triangulate_observations", id="mug-0", observations=two_marks(env, MUG, size=size)
    )
    np.testing.assert_allclose(met["xyz_m"], MUG, atol=1e-4)


def test_a_move_is_level_and_follows_the_yaw(make_toy_env):
    env = make_toy_env()
    play(env, "rotate_camera", yaw_deg=60, pitch_deg=-40)  # Now it faces world +y.
    pose = play(env, "move_camera", forward=0.5, right=0.25, up=-0.1)
    np.testing.assert_allclose(to_world(pose["xyz_m"]), [0.75, 0.2, 1.35], atol=1e-5)
    np.testing.assert_allclose(world_rotation(pose), rotation(90, -52), atol=1e-5)


def test_a_jump_is_in_the_task_frame_and_keeps_the_orientation(make_toy_env):
    env = make_toy_env()
    turned = play(env, "rotate_camera", yaw_deg=-180, pitch_deg=5)
    assert play(env, "set_camera_position", x=3, y=-2, z=1) == turned | {"xyz_m": [3, -2, 1]}


def test_pitch_is_clamped_in_the_world(make_toy_env):
    env = make_toy_env()
    for asked, reached in [(180, 85), (-10, 75), (-180, -85)]:
        pose = play(env, "rotate_camera", yaw_deg=0, pitch_deg=asked)
        np.testing.assert_allclose(world_rotation(pose), rotation(30, reached), atol=1e-5)


def test_the_bound_is_on_world_coordinates(make_toy_env):
    env = make_toy_env()

    def jump_to(world):
        return play(env, "set_camera_position", **dict(zip("xyz", to_task(world), strict=True)))

    assert "error" in jump_to([0, 0, 15.01])
    assert "error" not in jump_to([-14.9, 14.9, 14.9])
    assert "error" in play(env, "move_camera", forward=0, right=0, up=0.2)
    assert "error" not in play(env, "move_camera", forward=0, right=0.0, up=-1)


def test_the_first_frame_counts_and_a_capture_past_the_budget_only_fails(make_toy_env):
    obs, _, ended, _, info = make_toy_env(max_images=3).step([call("capture_image")] * 3)
    names = ["frame_0001.png", "frame_0002.png"]
    assert [result.get("frame") for result in info["results"]] == [*names, None]
    assert [frame["name"] for frame in info["frames"]] == names
    assert info["results"][0].keys() == {"frame", "width", "height", "pose"}
    assert (ended, obs["budget"].tolist(), obs["frame_index"].tolist()) == (False, [99, 0], [2])


def test_triangulation_reports_and_does_not_submit(make_toy_env):
    env = make_toy_env()
    obs, *_, info = env.step(
        call("triangulate_observations", id="mug-1", observations=two_marks(env, MUG))
    )
    met = info["results"][0]
    assert (met["id"], met["caution"], met["observation_count"]) == ("mug-1", None, 2)
    assert met["ray_distances_m"] == [0, 0]
    stored = [*met["xyz_m"], met["ray_rms_m"], met["max_parallax_deg"]]
    np.testing.assert_allclose(obs["triangulated"][1], stored, rtol=1e-6)
    assert np.flatnonzero(obs["triangulated_mask"]).tolist() == [1]
    assert not obs["submitted_mask"].any()


@pytest.mark.parametrize(
    ("point", "right", "pixel_error", "caution"),
    [
        (MUG * 3, 0.06, 0, "radius"),
        (MUG, 0.06, 0, "unreliable"),
        (MUG, 0.9, 45, "unreliable"),
    ],
)
def test_cautions(make_toy_env, point, right, pixel_error, caution):
    env = make_toy_env()
    marks = two_marks(env, point, right)
    marks[1]["pixel_xy"][1] += pixel_error
    assert (
        caution in play(env, "triangulate_observations", id="mug-0", observations=marks)["caution"]
    )


def test_submit_takes_what_it_can_and_overwrites(make_toy_env):
    env = make_toy_env()
    radius = play(env, "list_entities")["target_radius_m"]
    assert radius == pytest.approx(np.linalg.norm(to_task(CENTRES["sofa-0"])), abs=1e-6)
    entries = [
        ("mug-0", [1, 0, 0]),
        ("ghost", [1, 0, 0]),
        ("mug-0", [0, radius + 0.499, 0]),
        ("mug-1", [0, radius + 0.501, 0]),
        ("sofa-0", [1e308, 1e308, 0]),
    ]
    predictions = [{"id": name, "xyz_m": xyz} for name, xyz in entries]
    obs, *_, info = env.step(call("submit_positions", predictions=predictions))
    assert info["results"][0] == {
        "accepted": 1,
        "rejected_unknown_ids": ["ghost"],
        "rejected_outside_radius": ["mug-1", "sofa-0"],
        "target_radius_m": radius,
        "submitted_total": 1,
        "entity_total": 3,
    }
    np.testing.assert_allclose(obs["submitted"][0], entries[2][1], rtol=1e-6)
    assert play(env, "submit_positions", predictions=[])["accepted"] == 0


def test_calls_after_the_finish_fail_and_the_episode_counts(make_toy_env):
    late = call(
        "submit_positions", predictions=[{"id": "mug-1", "xyz_m": to_task(CENTRES["mug-1"])}]
    )
    timely = call("submit_positions", predictions=[{"id": "mug-0", "xyz_m": MUG}])
    _, reward, terminated, truncated, info = make_toy_env().step(
        [timely, call("finish_mapping"), late]
    )
    assert info["results"][1] == {"finished": True, "submitted": 1, "total": 3}
    assert "error" in info["results"][2]
    assert (terminated, truncated, info["finished"]) == (True, False, True)
    assert reward == info["metrics"]["all_mean_iou"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("arguments", "turns", "reason"),
    [
        ({}, "x.", "no_tool_call"),
        ({"protocol": "reference"}, "..x..?...", "no_tool_call"),
        ({"max_turns": 3}, "x?x", "out_of_turns"),
        ({"max_turns": 2}, "xf", "finished"),
    ],
)
def test_how_an_episode_ends(make_toy_env, arguments, turns, reason):
    actions = {".": [], "x": call("list_entities"), "?": call("fly"), "f": call("finish_mapping")}
    env = make_toy_env(**arguments)
    steps = [env.step(actions[turn]) for turn in turns]
    assert [step[2] for step in steps] == [False] * (len(turns) - 1) + [True]
    assert (steps[-1][4]["end_reason"], steps[-1][4]["finished"]) == (reason, reason == "finished")


def test_a_level_start_needs_no_special_case(make_toy_env):
    env = make_toy_env(toy_scene(start=CameraStart((0, 0, 1), 0, 0)))
    assert play(env, "move_camera", forward=0.6, right=0.8, up=0)["xyz_m"] == [0.6, -0.8, 0]


def test_the_schemas_are_valid_plain_and_describe_the_sampled_calls(make_toy_env):
    schemas = {tool["name"]: tool for tool in scout_env.tool_schemas()}
    assert tuple(schemas) == scout_env.TOOLS
    assert "$ref" not in json.dumps(schemas)
    for tool in schemas.values():
        jsonschema.Draft202012Validator.check_schema(tool["parameters"])
        assert tool["parameters"]["additionalProperties"] is False
        assert tool["parameters"].get("required", []) == list(tool["parameters"]["properties"])
    space = make_toy_env().action_space
    space.seed(0)
    for sampled in (each for _ in range(40) for each in space.sample()):
        jsonschema.validate(sampled["arguments"], schemas[sampled["name"]]["parameters"])
