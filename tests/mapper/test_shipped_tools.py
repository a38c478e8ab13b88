"""The three extra tools that ship."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from support.extras import needs
from support.toys import call

import scout_env
from scout_env.envs.single import ScoutEnv
from scout_env.extra_tools import detect_objects, draw_map, match_pixel
from scout_env.scenes import Scene, SceneObject, from_trimesh
from scout_env.task.camera import project

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
SHIPPED = [detect_objects, match_pixel, draw_map]


def ball(name, category, centre):
    return SceneObject(
        name, category, from_trimesh(trimesh.creation.icosphere(2, 0.3).apply_translation(centre))
    )


def output(env, name, **arguments):
    return env.step(call(name, **arguments))[4]["results"][0]["output"]


def test_moving_an_unseen_target_changes_no_result():
    def told(hidden_at):
        objects = [ball("seen", "ball", (2, 0, 1)), ball("hidden", "vase", hidden_at)]
        scene = Scene("balls", objects=[*objects, ball("far", "sprocket", (-6, 0, 1))])
        env = ScoutEnv(scenes=scene, extra_tools=SHIPPED, image_size=128)
        env.reset(seed=0)
        mark = {"frame": "frame_0000.png", "pixel_xy": [64, 48], "other_frame": "frame_0001.png"}
        turn = [call("move_camera", forward=0, right=0.2, up=0), call("capture_image")]
        info = env.step(
            [*turn, call("detect_objects"), call("match_pixel", **mark), call("draw_map")]
        )[4]
        return info["results"], info["tool_images"][0]["image"].tobytes()

    results, _ = one = told((-2, 1, 1))
    assert one == told((-3, -2, 0.4))
    assert all("output" in each for each in results[2:])
    assert results[2]["output"]["cannot_detect"] == ["sprocket"]


@pytest.mark.parametrize("protocol", ["standard", "reference"])
def test_detections_lie_on_true_centres_in_the_tools_pixels(protocol):
    env = ScoutEnv(scenes="validation_000", extra_tools=SHIPPED, protocol=protocol)
    env.reset(seed=0)
    truth, errors = env.privileged.ground_truth()["objects"], []
    for found in output(env, "detect_objects")["objects"]:
        centres = np.array(
            [each["xyz_m"] for each in truth if each["category"] == found["category"]]
        )
        pixels = project(np.eye(4), env.rules.intrinsics, centres)[0]
        errors.append(np.linalg.norm(pixels - found["pixel_xy"], axis=1).min())
    assert len(errors) >= 5
    assert np.median(errors) < 0.01 * env.rules.pixel_grid


def test_matches_agree_with_true_depth_and_hidden_points_get_none():
    trials = runpy.run_path(str(BENCHMARKS / "matching.py"))["trials"]
    env, rng = ScoutEnv(extra_tools=SHIPPED), np.random.default_rng(0)
    tried = [each for scene in ("train_0", "train_1") for each in trials(env, scene, rng)]
    near = [error for angle_deg, is_shown, error in tried if is_shown and angle_deg < 10]
    found = [error for error in near if error is not None]
    hidden = [error is None for _, is_shown, error in tried if not is_shown]
    assert len(found) > 0.5 * len(near)
    assert np.median(found) < 1
    assert np.mean(hidden) > 0.8


def test_matching_says_why_it_fails():
    env = ScoutEnv(scenes=Scene("one", objects=[ball("a", "ball", (2, 0, 1))]), extra_tools=SHIPPED)
    env.reset(seed=0)
    env.step([call("capture_image"), call("move_camera", forward=0, right=1, up=0)])
    env.step(call("capture_image"))

    def match(pixel_xy, other):
        frames = {"frame": "frame_0000.png", "other_frame": f"frame_000{other}.png"}
        return env.step(call("match_pixel", pixel_xy=pixel_xy, **frames))[4]["results"][0]

    assert match([20, 20], 2)["output"].startswith("No match: the image is too plain")
    assert "one position" in match([20, 20], 1)["error"]
    assert "outside" in match([384, 20], 2)["error"]


def test_the_map_has_a_point_ahead_and_left_at_its_top_left():
    env = ScoutEnv(scenes="train_0", extra_tools=SHIPPED, image_size=48)
    name = env.reset(seed=0)[1]["inventory"][0]["id"]
    submit = call("submit_positions", predictions=[{"id": name, "xyz_m": [2, 1, 0]}])
    (drawn,) = env.step([submit, call("draw_map")])[4]["tool_images"]
    up, left = 256 - np.argwhere((drawn["image"] == (0, 100, 0)).all(axis=2)).mean(axis=0)
    assert left > 10
    assert up / left == pytest.approx(2 * np.cos(np.radians(12)), abs=0.1)


@needs("pydantic_ai")
def test_a_model_that_reads_only_text_scores_with_them(tmp_path):
    script = BENCHMARKS / "text_only_model.py"
    subprocess.run([sys.executable, script, tmp_path, "--limit", "1"], check=True)
    scores = scout_env.score_run(tmp_path)
    assert scores.finished.macro["all_mean_iou"] >= 0.35
    assert not scores.privileged
